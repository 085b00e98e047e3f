// algorithms.slow.ts has the many sizes and types, on every backend.
import * as sycl from 'tsycl';
import { copyIf, exclusiveScan, histogram, inclusiveScan, matmul } from 'tsycl/algorithms';
import { reduce, sort, sortPairs, transformReduce } from 'tsycl/algorithms';
import { UrMock } from 'tsycl/mock';
import { describeBackend } from '../../../test/support/devices';

describeBackend('reference', (device) => {
  let q: sycl.Queue;
  beforeAll(() => void (q = new sycl.Queue({ device })));
  afterAll(() => q.dispose());
  const floats = new Float32Array(6);
  const other = new Float32Array(6);
  const sizes = { m: 2, n: 2, k: 3 };

  test.each<[string, () => unknown]>([
    ['reduce', () => reduce(q, floats)],
    ['a scan', () => inclusiveScan(q, floats, other)],
    ['sort', () => sort(q, floats)],
    ['copyIf', () => copyIf(q, floats, other, (value) => value > 0)],
  ])('%s is refused while the queue is recorded', (_, call) => {
    const graph = new sycl.CommandGraph(q);
    graph.beginRecording(q);
    try {
      expect(call).toThrow('cannot be recorded in a graph');
    } finally {
      graph.endRecording();
    }
    expect(graph.size).toBe(0);
  });

  test.each<[string, () => unknown]>([
    ['takes a Queue first', () => sort(floats as never, floats)],
    ['must be a typed array', () => sort(q, [3, 1] as never)],
    ['one-dimensional Buffer', () => reduce(q, new sycl.Buffer(Float32Array, [2, 2]) as never)],
    ['6 keys and 5 values', () => sortPairs(q, floats, other.subarray(1))],
    ['keys and the values overlap', () => sortPairs(q, floats, floats)],
    ['the output only 5', () => inclusiveScan(q, floats, other.subarray(1))],
    ['but they overlap', () => inclusiveScan(q, floats.subarray(1), floats)],
    ['the other BigInts', () => inclusiveScan(q, floats, new BigInt64Array(6) as never)],
    ['needs the option `identity`', () => exclusiveScan(q, floats, other, { combiner: Math.max })],
    ['bitOr needs integers', () => inclusiveScan(q, floats, other, { combiner: 'bitOr' })],
    ['does not fit', () => exclusiveScan(q, floats, new Uint8Array(6), { initial: 256 })],
    ['Unknown option "init"', () => exclusiveScan(q, floats, other, { init: 1 } as never)],
    [
      'does not fit',
      () => reduce(q, floats, { combiner: Math.max, identity: -Infinity, type: Int32Array }),
    ],
    ['exactly one element', () => reduce(q, floats, { into: other })],
    ['must be a function', () => transformReduce(q, floats, 'plus' as never)],
    ['input and the output overlap', () => copyIf(q, floats, floats, () => true)],
    ['not a Float32Array', () => histogram(q, floats, other)],
    ['c must be 2 by 2', () => matmul(q, floats, floats, other, sizes)],
    ['a and c overlap', () => matmul(q, floats, other, floats.subarray(2), sizes)],
    ['all be Float32Arrays', () => matmul(q, floats, other, new Float64Array(4), sizes)],
    ['or the sizes', () => matmul(q, floats as never, floats as never, other as never)],
  ])('bad arguments are refused: %s', (message, call) => {
    expect(call).toThrow(expect.objectContaining({ code: 'invalid' }));
    expect(call).toThrow(message);
  });

  test('copyIf fills an output that is too short, and says so', async () => {
    const output = new Int32Array(2);
    const copied = copyIf(q, Int32Array.of(1, 2, 3, 5), output, (value) => value & 1);
    await expect(copied).rejects.toThrow('3 elements passed the predicate');
    expect([...output]).toEqual([1, 3]);
  });

  test("a fault in the caller's function rejects the result", async () => {
    const table = Float32Array.of(1, 2);
    const sum = transformReduce(q, Int32Array.of(0, 2), (value) => table[value]);
    await expect(sum).rejects.toBeInstanceOf(sycl.KernelFault);
  });

  test('a function sees what it captures at each call', async () => {
    const scaled = (factor: number) =>
      transformReduce(q, Uint8Array.of(200, 100), (x) => x * factor);
    expect([await scaled(1), await scaled(0.5)]).toEqual([300, 150]);
  });

  test("the library's kernels are in none of the user's bundles", () => {
    expect(sycl.getKernelIds()).toEqual([]);
  });
});

test('without f64, a sum of integers asks for a type and does not wrap', () => {
  using _mock = new UrMock({ devices: [{ aspects: { fp64: false } }] });
  expect(() => reduce(new sycl.Queue(), new Uint8Array(4))).toThrow('Set the option `type`');
});
