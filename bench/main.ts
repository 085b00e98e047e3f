// npm run bench -- [GROUP…] [--json FILE]. docs/performance.md has the method.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, writeFileSync } from 'node:fs';
import { join, parse } from 'node:path';
import { parseArgs } from 'node:util';
import * as sycl from 'tsycl';

const GROUPS = join(__dirname, 'groups');

/** In a fresh process, as its peers are, so that no group inherits another's heap or driver state. */
async function measure(group: string): Promise<object[]> {
  const child = fork(join(__dirname, 'run-group.ts'), [group], {
    execArgv: ['--require', require.resolve('ts-node/register/transpile-only')],
    env: { ...process.env, TS_NODE_PROJECT: join(__dirname, 'tsconfig.json') },
  });
  const rows: object[] = [];
  child.on('message', (row: object) => rows.push(row));
  const [status, signal] = await once(child, 'close');
  if (signal) console.error(`${group} ended by ${signal}.`);
  if (status !== 0) process.exitCode = 1;
  return rows;
}

async function main(): Promise<void> {
  const { positionals, values } = parseArgs({
    allowPositionals: true,
    options: { json: { type: 'string' } },
  });
  const known = readdirSync(GROUPS).map((file) => parse(file).name);
  const unknown = positionals.find((name) => !known.includes(name));
  if (unknown) throw new Error(`There is no group '${unknown}'. There are: ${known.join(', ')}.`);

  const results: object[] = [];
  for (const name of positionals.length > 0 ? positionals : known) {
    results.push(...(await measure(name)));
    if (values.json) writeFileSync(values.json, `${JSON.stringify(results, null, 2)}\n`);
  }
  if (results.length === 0)
    throw new Error(`Nothing was measured.\n${sycl.explainDefaultDevice()}`);
}

main().catch((error) => {
  console.error(error);
  process.exitCode = 1;
});
