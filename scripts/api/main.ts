/** Rewrites the reports in api/. With --check it writes nothing, and fails if one is stale. */
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { printReport } from './report';
import { readSurfaces, ROOT } from './surface';

const FOLDER = join(ROOT, 'api');

function complain(message: string) {
  console.error(message);
  process.exitCode = 1;
}

async function main(checkOnly: boolean) {
  const reports = new Map<string, string>();
  for (const surface of readSurfaces()) {
    const stem = surface.entryPoint.slice('./'.length) || 'tsycl';
    reports.set(`${stem}.txt`, await printReport(surface));
    for (const { name, documented } of surface.exported) {
      if (!documented) complain(`${stem}: ${name} has no doc comment.`);
    }
  }

  mkdirSync(FOLDER, { recursive: true });
  for (const name of new Set([...reports.keys(), ...readdirSync(FOLDER)])) {
    const [path, report] = [join(FOLDER, name), reports.get(name)];
    if (existsSync(path) && readFileSync(path, 'utf8') === report) continue;
    if (checkOnly) complain(`api/${name} is stale. Run npm run api, and review the difference.`);
    else if (report === undefined) rmSync(path);
    else writeFileSync(path, report);
  }
}

main(process.argv.includes('--check'));
