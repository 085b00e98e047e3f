// Measures and prints one group on each of its devices, and sends the rows to main.ts.
import * as sycl from 'tsycl';
import { meetsTarget, speedRatio, type Group, type Row } from './group';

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

async function run(name: string): Promise<void> {
  const { group } = require(`./groups/${name}`) as { group: Group };
  const devices = sycl.getDevices().filter(({ backend }) => group.backends.includes(backend));
  if (devices.length === 0) console.log(`\n${name}: needs ${group.backends.join(' or ')}`);
  for (const device of devices) {
    const { backend, info } = device;
    console.log(`\n${name}: ${device.name} (${backend}, ${info.maxComputeUnits} compute units)`);
    // A device that fails does not cost the others their figures.
    const rows = await group.measure(device).catch(fail);
    if (!rows) continue;
    print(rows);
    for (const row of rows) {
      const outcome = { ratio: speedRatio(row), met: meetsTarget(row) };
      process.send!({ group: name, device: device.name, backend, ...row, ...outcome });
    }
  }
}

function fail(error: unknown): undefined {
  console.error(error);
  process.exitCode = 1;
}

// A measurement that never settles would otherwise end the process with status 0.
let finished = false;
process.on('exit', () => finished || fail(new Error(`${process.argv[2]} did not finish.`)));
run(process.argv[2])
  .catch(fail)
  .finally(() => (finished = true));
