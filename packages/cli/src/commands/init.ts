import { spawnSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve, sep } from 'node:path';
import type { Command } from '../command';
import { readManifest, type Manifest } from '../manifest';

const STARTER = join(__dirname, '../../starter');
const PROGRAM = ['src/main.ts', 'src/saxpy.ts', 'src/saxpy.test.ts'];
/** A project's own are kept. */
const SETTINGS = ['tsycl.config.json', 'tsconfig.json'];
const TOOLS = ['tsx', 'typescript', '@types/node'];
const SCRIPTS = {
  start: 'tsycl run src/main.ts',
  test: 'tsx --test src/saxpy.test.ts',
  typecheck: 'tsc --noEmit',
};

export const init: Command = {
  summary: 'Make a starter project: a program, a config file and a test on the mock',
  operands: '[FOLDER]',
  arity: [0, 1],
  options: { 'no-install': { help: 'Do not run npm install' } },
  run({ operands: [given = '.'], switches, root }) {
    const folder = resolve(given);
    const has = (file: string): boolean => existsSync(join(folder, file));
    const taken = PROGRAM.filter(has);
    if (taken.length > 0)
      throw new Error(`${folder} has ${taken.join(' and ')} already, so nothing was written.`);
    const manifest = has('package.json') ? readManifest(folder) : { private: true };
    const keptScripts = addStarter(manifest, root);
    const kept = [...SETTINGS.filter(has), ...keptScripts.map((name) => `the script "${name}"`)];
    const copied = [...PROGRAM, ...SETTINGS].filter((file) => !has(file));
    for (const file of copied) {
      mkdirSync(dirname(join(folder, file)), { recursive: true });
      copyFileSync(join(STARTER, file), join(folder, file));
    }
    writeFileSync(join(folder, 'package.json'), `${JSON.stringify(manifest, null, 2)}\n`);
    const installed = !switches.has('no-install');
    if (installed) install(folder);
    const written = [...copied, 'package.json'];
    const text = [
      `Wrote ${written.join(', ')} in ${folder}.`,
      ...(kept.length > 0 ? [`Kept ${kept.join(', ')}.`] : []),
      'Next, in that folder:',
      ...(installed ? [] : ['  npm install']),
      ...(['start', 'test'] as const).map((name) =>
        keptScripts.includes(name) ? `  npx ${SCRIPTS[name]}` : `  npm ${name}`,
      ),
    ];
    return { text: text.join('\n'), data: { folder, written, kept, installed } };
  },
};

/** Returns the names of the scripts that the project has its own of. */
function addStarter(manifest: Manifest, root: string): string[] {
  const lacks = (name: string): boolean =>
    !manifest.dependencies?.[name] && !manifest.devDependencies?.[name];
  if (lacks('tsycl')) (manifest.dependencies ??= {}).tsycl = originOf(root);
  const versions = readManifest(root).devDependencies!;
  for (const tool of TOOLS.filter(lacks)) (manifest.devDependencies ??= {})[tool] = versions[tool];
  const own = { ...manifest.scripts };
  // `npm init` leaves a test script that only fails.
  if (own.test?.includes('no test specified')) delete own.test;
  manifest.scripts = { ...SCRIPTS, ...own };
  return Object.keys(SCRIPTS).filter((name) => name in own);
}

/** Where npm can get this copy of tsycl. It cannot link to an installed one, which it would try to build. */
function originOf(root: string): string {
  const [project, ...inside] = root.split(`${sep}node_modules${sep}`);
  if (inside.length === 0) return `file:${root}`;
  const owner = existsSync(join(project, 'package.json')) ? readManifest(project) : {};
  const origin = owner.dependencies?.tsycl ?? owner.devDependencies?.tsycl;
  if (!origin) throw new Error('Install tsycl in the folder with npm first, and run init again.');
  return origin.replace(/^file:(.*)/, (_, path: string) => `file:${resolve(project, path)}`);
}

function install(cwd: string): void {
  const { status } = spawnSync('npm install', { cwd, shell: true, stdio: ['ignore', 2, 2] });
  if (status !== 0) throw new Error(`The files are written, but npm install failed in ${cwd}.`);
}
