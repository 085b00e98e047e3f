// npm run bench -- [GROUP…] [--json FILE]. docs/performance.md has the method.
import { readdirSync, writeFileSync } from 'node:fs';
import { join, parse } from 'node:path';
import { parseArgs } from 'node:util';
import * as sycl from 'tsycl';
import { meetsTarget, speedRatio, type Group, type Row } from './group';

const GROUPS = join(__dirname, 'groups');

function print(rows: Row[]): void {
  const rounded = (value?: number): number | '' =>
    value === undefined ? '' : Number(value.toPrecision(4));
  const lines = rows.map((row) => ({
    work: row.name,
    unit: row.unit,
    tsycl: rounded(row.tsycl),
    peer: rounded(row.peer?.value),
    against: row.peer?.name ?? '',
    ratio: rounded(speedRatio(row)),
    target: !row.target
      ? ''
      : 'ratio' in row.target
        ? `≥ ${row.target.ratio}`
        : `≤ ${row.target.atMost} ${row.unit}`,
    met: meetsTarget(row) ?? '',
  }));
  console.table(lines);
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
    const { group } = require(join(GROUPS, name)) as { group: Group };
    const devices = sycl.getDevices().filter(({ backend }) => group.backends.includes(backend));
    if (devices.length === 0) console.log(`\n${name}: needs ${group.backends.join(' or ')}`);
    for (const device of devices) {
      const { backend, info } = device;
      console.log(`\n${name}: ${device.name} (${backend}, ${info.maxComputeUnits} compute units)`);
      // A group that fails does not cost the others their figures.
      const rows = await group.measure(device).catch(fail);
      if (!rows) continue;
      print(rows);
      for (const row of rows) {
        const outcome = { ratio: speedRatio(row), met: meetsTarget(row) };
        results.push({ group: name, device: device.name, backend, ...row, ...outcome });
      }
      if (values.json) writeFileSync(values.json, `${JSON.stringify(results, null, 2)}\n`);
    }
  }
  if (results.length === 0)
    throw new Error(`Nothing was measured.\n${sycl.explainDefaultDevice()}`);
}

function fail(error: unknown): undefined {
  console.error(error);
  process.exitCode = 1;
}

main().catch(fail);
