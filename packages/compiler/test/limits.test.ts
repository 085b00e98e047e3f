import * as sycl from 'tsycl';
import { describeEachBackend } from '../../../test/support/devices';

const out = new Int32Array(1);

/** `body` sees `out` and `extra`. */
function taskOf(body: string, extra?: unknown): () => void {
  return new Function('out', 'extra', `return () => { ${body} }`)(out, extra);
}

function lines(count: number, line: (k: number) => string): string {
  return Array.from({ length: count }, (_, k) => line(k)).join('\n');
}

describe('on the reference device', () => {
  const queue = (): sycl.Queue =>
    new sycl.Queue({ device: sycl.getDevices().find(({ backend }) => backend === 'reference') });

  test('a kernel of 5,000 lines runs', async () => {
    const step = (k: number): string =>
      `if (s & ${1 << (k % 8)}) s = (s * 31 + ${k}) | 0; else s++;`;
    const task = taskOf(`let s = out[0]; ${lines(5000, step)} out[0] = s;`);
    out[0] = 1;
    task();
    const [expected] = out;
    out[0] = 1;
    await queue().singleTask(task);
    expect(out[0]).toBe(expected);
  });

  const doubling = lines(40, (k) => `const f${k + 1} = () => { f${k}(); f${k}(); };`);
  test.each([
    ['source', `/*${' '.repeat(1e6)}*/`, /past the limit of 1000000\./],
    ['inlined size', `const f0 = () => {}; ${doubling} f40();`, /limit of 1000000 syntax nodes/],
    ['a long sum', `out[0] = ${'out[0] + '.repeat(2000)}1;`, /more than 400 deep/],
    ['nested blocks', `${'{'.repeat(500)}${'}'.repeat(500)}`, /more than 400 deep/],
    ['private memory', 'new Float64Array(1e9);', /past the limit of 65536/],
    ['a plain array', 'for (const x of extra) out[0] += x;', /past the limit of 256/],
    ['one print', 'const a = new Int32Array(200); console.log(a, a);', /limit of 256 values/],
  ])('the limit on %s is a clear refusal', (_, body, message) => {
    expect(() => queue().singleTask(taskOf(body, new Array(300).fill(1)))).toThrow(message);
  });
});

describeEachBackend((device) => {
  test('names and strings never become code', async () => {
    const text = '*/ `"); }\n#error INJECTED \\\n${process.exit(1)} %n ??/';
    const literal = JSON.stringify(text);
    const body = `
      const __attribute__ = extra[${literal}], faultRecord = { [${literal}]: __attribute__[0] };
      const report = extra.elements[0][${literal}];
      extra.assert(faultRecord[${literal}] === 5, ${literal});
      if (report !== 6) throw new Error(${literal});
      console.log(${literal});
      out[0] = faultRecord[${literal}] + report;`;
    const elements = sycl.struct({ [text]: 'i32' }).array([{ [text]: 6 }]);
    const task = taskOf(body, { [text]: Int32Array.of(5), elements, assert: sycl.assert });
    const kernel = sycl.kernel(task, { name: text });
    const log = jest.spyOn(console, 'log').mockImplementation(() => {});
    await new sycl.Queue({ device }).singleTask(kernel);
    expect(log.mock.calls).toEqual([[text]]);
    log.mockRestore();
    expect(out[0]).toBe(11);
    expect(sycl.explain(kernel, { device }).source).not.toMatch(/#error|process\.exit|\?\?\/|%n/);
  });

  describe('an id past 2^31', () => {
    const [range, last] = [2 ** 31 + 8, new Uint32Array(1)];
    const kernel = (i: number): unknown => i === range - 1 && (last[0] = i);

    test('is a u32', () => {
      const { variables } = sycl.explain(kernel, { device, range });
      expect(variables.find(({ name }) => name === 'i')?.type).toBe('u32');
    });

    if (device.has('emulated')) return test.skip('is exact (too slow to emulate)', () => {});

    test('is exact', async () => {
      await new sycl.Queue({ device }).parallelFor(range, kernel);
      expect(last[0]).toBe(2_147_483_655);
    });
  });
});
