import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

/** What runs TypeScript, the quickest to start first. */
const LOADERS = {
  tsx: { module: 'tsx', flags: (path: string) => ['--import', pathToFileURL(path).href] },
  'ts-node': {
    module: 'ts-node/register/transpile-only',
    flags: (path: string) => ['--require', path],
  },
};

/** The flags with which Node runs the script. `caller` is named if a loader is missing. */
export function nodeFlagsFor(
  script: string,
  caller: string,
  wanted?: keyof typeof LOADERS,
): string[] {
  if (!/\.[cm]?tsx?$/.test(script)) return [];
  const loaders = Object.entries(LOADERS).filter(([name]) => name === (wanted ?? name));
  for (const [, { module, flags }] of loaders) {
    for (const importer of [script, join(process.cwd(), 'index.js'), __filename]) {
      const path = resolveFrom(importer, module);
      if (path) return flags(path);
    }
  }
  throw new Error(
    `${caller} needs ${wanted ?? 'tsx or ts-node'} to run ${script}. Install it with npm, or give a .js file.`,
  );
}

function resolveFrom(importer: string, module: string): string | undefined {
  try {
    return createRequire(importer).resolve(module);
  } catch {
    return undefined;
  }
}
