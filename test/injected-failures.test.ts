import * as sycl from 'tsycl';
import { UrMock, UrResult, type MockOptions } from 'tsycl/mock';

const N = 64;
const RIGHT = { sum: N * (N - 1) + N, copied: 2 * (N - 1) + 1, seen: 3 };

const scale = sycl.kernel((i: number, to: sycl.Array1, from: sycl.Array1) => {
  sycl.assert(from[i] >= 0);
  to[i] = 2 * from[i];
});
const addOne = sycl.kernel((i: number, data: sycl.Array1, at: sycl.Array1) => void data[at[i]]++);

/** Buffers, a plain array, USM, an assert, a reduction and a host task, on two devices. */
async function typicalProgram() {
  const [first, second] = sycl.getDevices();
  await using q = new sycl.Queue({ device: first, profiling: true });
  await using other = new sycl.Queue({ device: second, inOrder: true });
  const indices = Int32Array.from({ length: N }, (_, i) => i);
  await using data = new sycl.Buffer(Int32Array, N);
  await using total = new sycl.Buffer(Int32Array, 1);
  const memory = sycl.mallocDevice(Int32Array, N, q);
  using owned = { memory, [Symbol.dispose]: () => sycl.free(memory) };
  const shared = sycl.mallocShared(Int32Array, N, q);
  let seen = 0;

  q.parallelFor(N, scale.with(data, indices));
  other.parallelFor(N, addOne.with(data, indices));
  other.submit((h) => {
    const cells = data.access(h, 'read');
    h.hostTask(() => void (seen = cells[1]));
  });
  q.submit((h) =>
    h.parallelFor(N, sycl.reduction(total, h, 'plus'), (i, sum) => sum.combine(data[i])),
  );
  q.copy(data, owned.memory);
  const copied = q.copy(owned.memory, shared);
  const [sum] = await total.read();
  await copied;
  await other.wait();
  return { sum, copied: shared[N - 1], seen };
}

/** `using` wraps errors that meet on the way out of a scope. */
function causesOf(error: unknown): unknown[] {
  const wrapper = error as { name: string; error: unknown; suppressed: unknown };
  if (wrapper.name !== 'SuppressedError') return [error];
  return [wrapper.error, wrapper.suppressed].flatMap(causesOf);
}

const DEVICES: Record<string, MockOptions['devices']> = {
  discrete: 2,
  'unified and mapping': [
    { hostUnifiedMemory: true, aspects: { nativeAssert: true } },
    { aspects: { usmHostAllocations: false } },
  ],
};

describe.each(Object.entries(DEVICES))('on %s devices', (_, devices) => {
  test('a failure of any one call gives a clear error, no hang and no leak', async () => {
    const clean = new UrMock({ execute: true, devices });
    expect(await typicalProgram()).toEqual(RIGHT);
    const names = clean.log.map(({ name }) => name);
    expect(clean.leaks()).toEqual([]);
    expect(new Set(names).size).toBeGreaterThan(20);

    const warnings = jest.spyOn(process, 'emitWarning').mockImplementation(() => {});
    const problems: string[] = [];
    for (const [skip, name] of names.entries()) {
      const mock = new UrMock({ execute: true, devices });
      mock.injectFailure('*', { skip, result: UrResult.ERROR_OUT_OF_RESOURCES });
      warnings.mockClear();
      const outcome = await typicalProgram().then(
        (result) => ({ result, errors: [] }),
        (error) => ({ result: undefined, errors: causesOf(error) }),
      );
      const failed = mock.log[skip];
      const complain = (problem: string) => problems.push(`call ${skip}, ${name}: ${problem}`);
      const namesTheCall = (text: unknown) => String(text).includes(`into ${failed.name}`);
      if (outcome.result) {
        // Only memory that no data depends on may fail to be released with just a warning.
        expect(outcome.result).toEqual(RIGHT);
        if (!warnings.mock.calls.some(([text]) => namesTheCall(text))) complain('unreported');
      }
      for (const error of outcome.errors) {
        if (!(error instanceof sycl.SyclError) || !namesTheCall(error)) complain(String(error));
      }
      const unreleasable: unknown[] = failed.name.endsWith('Release')
        ? Object.values(failed.params)
        : [];
      for (const leak of mock.leaks())
        if (!unreleasable.includes(leak)) complain(`${leak.kind} leaked`);
    }
    warnings.mockRestore();
    expect(problems).toEqual([]);
  });
});
