// Fails in a kernel. The arguments are the scenario, and the settings as JSON.
import * as sycl from 'tsycl';

interface Limits {
  readonly most: number;
}

function checked(value: number, limits: Limits): number {
  sycl.assert((value as number) * 1.0 <= Math.max(limits.most, 0));
  return value;
}

async function main(scenario: string) {
  const q = new sycl.Queue();
  const data = new Int32Array(32);
  data[2 * 8 + 5] = 11;
  const limits = { most: 10 };
  if (scenario === 'assert') {
    await q.parallelFor(sycl.ndRange([4, 8], [2, 4]), (item) => {
      data[item.globalLinearId()] = checked(data[item.globalLinearId()], limits);
    });
  }
  await q.parallelFor(32, (i) => {
    data[i + data[i]] = 0;
  });
  console.log('still alive');
}

sycl.configure(JSON.parse(process.argv[3]));
void main(process.argv[2]);
