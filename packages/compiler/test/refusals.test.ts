import { sep } from 'node:path';
import * as sycl from 'tsycl';

sycl.configure({ deviceSelector: 'reference' });
const q = new sycl.Queue();
const out = new Float32Array(4);
const bytes = new Uint8Array(4);
const settings = { scale: 1 };
const points = sycl.struct({ x: 'f32', y: 'f32' }).array(4);
let total = 0;

function factorial(n: number): number {
  return n < 2 ? 1 : n * factorial(n - 1);
}

class Scaler {
  factor = 2;
  readonly kernel = (i: number) => (out[i] *= this.factor);
}

class Disc {
  radius = 2;
  get area(): number {
    return Math.PI * this.radius ** 2;
  }
}

const discs = [new Disc(), new Disc()];
const unfilled = new Array<number>(3);
const sizes = new Set([1, 2]);

const REFUSED: Record<string, (i: number) => unknown> = {
  recursion: (i) => (out[i] = factorial(i)),
  'a string as a value': (i) => (out[i] = Number('item ' + i)),
  'a template as a value': (i) => (out[i] = `${i}`.length),
  'an array of run-time size': (i) => (out[i] = new Float32Array(i + 1)[0]),
  this: new Scaler().kernel,
  await: async (i) => (out[i] = await 1),
  'assignment to a captured variable': (i) => (total += i),
  'assignment to a captured property': (i) => (settings.scale = i),
  'Math.random': (i) => (out[i] = Math.random()),
  'a class': (i) => new Map([[i, total]]),
  'a result of two types': (i) => (out[i] = Number(i > 1 && out[i])),
  'a change that a copy would hide': (i) => {
    const [a, b] = [{ x: 1 }, { x: 2 }];
    const chosen = i > 1 ? a : b;
    chosen.x = 3;
    out[i] = a.x;
  },
  'an atomic on bytes': (i) => Atomics.add(bytes, i, 1),
  'a bit atomic on floats': (i) => sycl.atomic.or(out, i, 1),
  'a collective without a group': (i) => sycl.groupReduce(i as never, 1),
  'vectors of different widths': (i) => sycl.vec.dot<sycl.Vec2>(sycl.vec3(i, 1, 2), points[i]),
  'a field that the struct lacks': (i) => ((points[i] as sycl.Vec3).z = 1),
  'a test of a result that may be null': (i) => {
    const hit = i > 1 ? { t: i } : null;
    if (hit) out[i] = hit.t;
  },
  'a default that only some paths take': (i) => ((_ = out[i]++) => 0)(i > 1 ? i : undefined),
  'a comparison of objects': (i) => (out[i] = Number([settings].some((each) => each === settings))),
  'an array with a hole': (i) => [1, , 3].forEach(() => out[i]++), // eslint-disable-line no-sparse-arrays
  'a captured array that ends in holes': (i) => (out[i] = [...unfilled].length),
  'a Set taken apart as an array': (i) => ([out[i] = 0] = sizes),
  'a getter of a copied instance': (i) => (out[i] = discs[i & 1].area ?? 0),
};

test.each(Object.keys(REFUSED))('%s is refused with its place and a remedy', (name) => {
  let error: unknown;
  try {
    q.parallelFor(4, REFUSED[name]);
  } catch (thrown) {
    error = thrown;
  }
  expect(error).toMatchObject({ name: 'SyclError', code: 'kernel' });
  expect((error as Error).message.replace(__dirname + sep, '')).toMatchSnapshot();
});
