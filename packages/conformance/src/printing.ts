import assert from 'node:assert';
import { format } from 'node:util';
import { fails, same, type Suite } from './suite';

/** The lines that reach the console while `action` runs. */
async function printedBy(action: () => PromiseLike<unknown>): Promise<string[]> {
  const lines: string[] = [];
  const { log, warn } = console;
  console.log = console.warn = (...args) => void lines.push(format(...args));
  try {
    await action();
  } finally {
    Object.assign(console, { log, warn });
  }
  return lines;
}

export const printing: Suite = (test) => {
  test('console.log prints what it would on the host', async (q) => {
    const data = Float32Array.of(0.5, -0, NaN);
    const kernel = (i: number): void => {
      console.log(`item ${i}:`, data[i], i > 0, BigInt(i) - 2n ** 62n, (i + 1) * 2 ** 40);
      console.log('%d%% "\\n', i, { at: [i, data[i]], name: 'x' }, undefined);
    };
    const onHost = await printedBy(async () => [0, 1, 2].forEach(kernel));
    same((await printedBy(() => q.parallelFor(3, kernel))).sort(), onHost.sort());
  });

  test('a BigInt is printed with its sign', async (q) => {
    const data = BigUint64Array.of(1n, 2n ** 64n - 1n);
    const lines = await printedBy(() =>
      q.singleTask(() => console.log(data[0] - 3n, [data[1] - 3n], 4)),
    );
    same(lines, ['-2n [ 18446744073709551612n ] 4']);
  });

  test('lines past the end of the log are counted', async (q) => {
    const lines = await printedBy(() => q.parallelFor(70_000, (i) => console.log(i)));
    const [dropped] = lines.pop()!.match(/\d+(?= more lines)/)!;
    assert.ok(Number(dropped) > 0);
    same([new Set(lines).size + Number(dropped)], [70_000]);
  });

  test('what was printed before a fault is not lost', async (q) => {
    const data = new Int32Array(1);
    const kernel = (): void => {
      console.log('storing at', data[0] + 1);
      data[data[0] + 1] = 1;
    };
    const lines = await printedBy(() => fails(() => q.singleTask(kernel), 'kernel', /index 1 /));
    same(lines, ['storing at 1']);
  });
};
