import * as sycl from '@tsycl/sycl';
import { agrees, fails, same, sequence, type Suite } from './suite';

enum Mode {
  Double = 1,
  Negate = 2,
}

export const captures: Suite = (test) => {
  test(
    'a captured value is read at each submission',
    async (q) => {
      const out = new Float64Array(2);
      for (const value of [1, 2, 2.5, -7, 2 ** 40, NaN, -0, 0]) {
        const flag = value > 1;
        await q.singleTask(() => {
          out[0] = value;
          out[1] = flag ? value % 4 : value | 0;
        });
        same(out, [value, flag ? value % 4 : value | 0]);
      }
    },
    ['fp64'],
  );

  test('a scalar that changes after submission does not reach the kernel', async (q) => {
    const out = new Int32Array(3);
    let step = 0;
    while (step < 3) {
      q.singleTask(() => void (out[step] = step + 10));
      step++;
    }
    await q.wait();
    same(out, [10, 11, 12]);
  });

  test("a helper's own captures stay current, and helpers of equal text stay apart", async (q) => {
    const out = new Int32Array(1);
    let offset = 1;
    const scaler = (factor: number) => (x: number) => x * factor + offset;
    const run = (f: (x: number) => number, g: (x: number) => number): sycl.Event =>
      q.singleTask(() => void (out[0] = f(g(1))));
    await run(scaler(2), scaler(3));
    same(out, [9]);
    offset = 5;
    await run(scaler(10), (x) => x - 3);
    same(out, [-15]);
  });

  test('objects, plain arrays and enums can be captured', (q) => {
    const settings = { mode: Mode.Negate, weights: [1, -2, 3], points: [{ at: 4 }, { at: 9 }] };
    return agrees(q, 12, { out: new Int32Array(12) }, (arrays) => (i) => {
      const value = settings.weights[i % settings.weights.length] + settings.points[i & 1].at;
      arrays.out[i] = settings.mode === Mode.Negate ? -value : value * Mode.Double;
    });
  });

  test('a property that a copy of a captured object lacks is refused, unless it is undefined', async (q) => {
    const out = new Int32Array(2);
    const chosen = (other: { x: number; h?: number }): sycl.Event =>
      q.parallelFor(2, (i) => (out[i] = (i ? other : { x: 1 }).h ?? 7));
    const later = (other: { x: number; h?: number }): sycl.Event =>
      q.parallelFor(2, (i) => {
        let held: typeof other = { x: 1 };
        for (let k = 0; k < 2; k++) {
          out[i] = held.h ?? 8;
          held = other;
        }
      });
    const hidden = Object.defineProperty({ x: 2 }, 'h', { value: 5 });
    const inherited = Object.assign(Object.create({ h: 5 }), { x: 2 });
    for (const [run, fallback] of [
      [chosen, 7],
      [later, 8],
    ] as const) {
      await run({ x: 2 });
      same(out, [fallback, fallback]);
      for (const other of [hidden, inherited])
        await fails(() => run(other), 'kernel', /h is not one of them/);
    }
  });

  test('locals may have names that other languages reserve', (q) =>
    agrees(q, 4, { out: new Int32Array(4) }, ({ out }) => (i) => {
      const [struct, half, kernel, global, fn, größe, $x, int, threadIdx] = [
        i,
        i + 1,
        2,
        3,
        4,
        i * 5,
        6,
        7,
        8,
      ];
      out[i] = struct + half * kernel + global + fn + größe + $x + int + threadIdx;
    }));

  test('a named kernel takes arguments of any type, and fixes its free variables', async (q) => {
    let bias = 1;
    const saxpy = sycl.kernel(
      (i: number, y: sycl.Array1, x: sycl.Array1, a: number) => void (y[i] += a * x[i] + bias),
      { name: 'saxpy */ "' },
    );
    const [y, whole] = [new Float32Array(4), new Int32Array(4)];
    await using x = new sycl.Buffer(Float32Array.from(sequence(4, (i) => i)));
    await q.parallelFor(4, saxpy.with(y, x, 0.5));
    bias = 100;
    await q.submit((h) => {
      h.setArgs(whole, x.access(h, 'read'), 2);
      h.parallelFor(4, saxpy);
    });
    same(y, [1, 1.5, 2, 2.5]);
    same(whole, [1, 3, 5, 7]);
  });

  test('an unsupported construct is refused at submission, and the queue goes on', async (q) => {
    const out = new Int32Array(1);
    let total = 0;
    await fails(
      () => q.parallelFor(4, (i) => (total += i)),
      'kernel',
      /captured variable total[^]*\^+\nPut the value in/,
    );
    await q.singleTask(() => void (out[0] = total + 7));
    same(out, [7]);
  });
};
