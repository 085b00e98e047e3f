import { inspect } from 'node:util';
import * as sycl from 'tsycl';
import { describeEachBackend } from '../../../test/support/devices';

describeEachBackend((device) => {
  const [x, y, counts] = [new Float32Array(8), new Float32Array(8), new Uint32Array(8)];

  test('explain gives the precision, the access modes and the types', () => {
    const half = (value: number): number => value * 0.5;
    function scale(i: number): void {
      let sum = 0;
      sum += half(x[i]);
      const area = counts[i]++ * 1000;
      y[i] = sum + area;
    }
    const explanation = sycl.explain(scale, { device, range: 8 });
    expect(explanation.precision).toBe('f32');
    expect(explanation.arrays).toEqual([
      { name: 'x', element: 'f32', space: 'global', access: 'read' },
      { name: 'counts', element: 'u32', space: 'global', access: 'readWrite' },
      { name: 'y', element: 'f32', space: 'global', access: 'write' },
    ]);
    expect(explanation.variables).toEqual([
      { scope: 'scale', name: 'i', type: 'i32' },
      { scope: 'scale', name: 'sum', type: 'f32' },
      { scope: 'half', name: 'value', type: 'f32' },
      { scope: 'scale', name: 'area', type: 'i64' },
    ]);
    expect(inspect(explanation)).toContain(`  scale area: i64\n\n${explanation.source}`);
    expect(counts).toEqual(new Uint32Array(8));
  });

  test('f32 data times a literal needs no double', () => {
    const kernel = sycl.kernel((i: number, a: sycl.Array1) => void (a[i] = a[i] * 0.5));
    const explain = (precision?: sycl.Precision) =>
      sycl.explain(kernel.with(x), { device, range: 8, precision });
    expect(explain().source).not.toMatch(/\bdouble\b/);
    if (device.has('fp64')) expect(explain('f64').source).not.toBe(explain().source);
    else expect(() => explain('f64')).toThrow('lacks the fp64 aspect');
  });

  test('an integer becomes a BigInt without a check', () => {
    const wide = new BigInt64Array(8);
    const { source } = sycl.explain((i) => void (wide[i] = BigInt(counts[i])), {
      device,
      range: 8,
    });
    expect(source).not.toMatch(/\bdouble\b|trunc/);
  });

  test('explain refuses what a launch would', () => {
    expect(() => sycl.explain(() => Math.random(), { device })).toThrow(/Math\.random/);
    expect(() => sycl.explain(7 as never, { device })).toThrow(/takes a kernel, not 7/);
    expect(() => sycl.explain(() => {}, { device, range: -1 })).toThrow(/A range must be/);
  });
});
