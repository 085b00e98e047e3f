import * as sycl from '@tsycl/sycl';
import { agrees, fails, noise, same, sequence, type Suite } from './suite';

const { vec, vec2, vec3, vec4 } = sycl;
const Point = sycl.struct({ x: 'f32', y: 'f32', z: 'f32' });
const Particle = sycl.struct({ kind: 'u8', at: Point, heat: 'f16', charge: 'i16', id: 'u64' });

/** The value of binary16 bits, from the definition. */
function halfValue(bits: number): number {
  const [exponent, fraction] = [(bits >> 10) & 31, (bits & 1023) / 1024];
  const special = fraction ? NaN : Infinity;
  const size =
    exponent === 31
      ? special
      : exponent
        ? (1 + fraction) * 2 ** (exponent - 15)
        : fraction * 2 ** -14;
  return bits >> 15 ? -size : size;
}

export const library: Suite = (test) => {
  test('an array of structs goes there and back unchanged', async (q) => {
    const from = Point.array([vec3(1, 2, 3), vec3(4.5, 5.5, 6.5)]);
    const to = Point.array(2);
    await q.parallelFor(2, (i) => void (to[i] = from[i]));
    same(to.data, [1, 2, 3, 4.5, 5.5, 6.5]);
  });

  test('fields of every width are read and written in place', async (q) => {
    const start = sequence(50, (i) => ({
      kind: i,
      at: vec3(i, 1, 2),
      heat: i / 4,
      charge: -i,
      id: BigInt(i),
    }));
    const stepOf = (particles: ReturnType<typeof Particle.array>) => (i: number) => {
      const particle = particles[i];
      const { at } = particle;
      particle.at = vec.add(at, vec3(0.5, particle.heat, particles.length));
      particle.kind += 250;
      particle.heat = at.x / 3;
      particle.charge *= 1000;
      particle.id <<= 60n;
    };
    const [onDevice, onHost] = [Particle.array(start), Particle.array(start)];
    await q.parallelFor(50, stepOf(onDevice));
    sequence(50, stepOf(onHost));
    same(onDevice.data, onHost.data);
    same([onDevice[9].kind, onDevice[9].at.y, onDevice[9].id], [3, 3.25, 9n << 60n]);
  });

  test('structs may lie in buffers and in local memory', async (q) => {
    const points = Point.array(sequence(4, (i) => vec3(i, 10 + i, 20 + i)));
    await using buffer = new sycl.Buffer(points.data);
    q.submit((h) => {
      const global = Point.view(buffer.access(h));
      const local = Point.view(h.localAccessor(Point.Array, 4 * Point.stride));
      h.parallelFor(sycl.ndRange(4, 4), (item) => {
        local[item.localId()] = global[item.localId()];
        item.barrier();
        global[item.localId()] = { ...local[3 - item.localId()], z: 0 };
      });
    });
    same(await buffer.read(), [3, 13, 0, 2, 12, 0, 1, 11, 0, 0, 10, 0]);
  });

  test('an index past the last struct is a fault', async (q) => {
    const points = Point.array(2);
    const launch = (): sycl.Event => q.parallelFor(3, (i) => void (points[i].x = 1));
    await fails(launch, 'kernel', /index 2 is out of bounds for points of length 2/);
  });

  test('every f16 loads exactly', async (q) => {
    const halves = sycl.f16.view(Uint16Array.from(sequence(2 ** 16, (bits) => bits)));
    const wide = new Float32Array(2 ** 16);
    await q.parallelFor(2 ** 16, (i) => void (wide[i] = halves[i]));
    same(wide, sequence(2 ** 16, halfValue));
  });

  test('a store to an f16 rounds to nearest, and ties to even', async (q) => {
    const cases = sequence(0x7bff, (bits) => bits).flatMap((bits) => {
      const [low, step] = [halfValue(bits), halfValue(bits + 1) - halfValue(bits)];
      return [
        [low + step * 0.49, bits],
        [low + step / 2, bits + (bits & 1)],
        [-low - step * 0.51, 0x8001 + bits],
      ];
    });
    cases.push([-0, 0x8000], [65519, 0x7bff], [65520, 0x7c00], [-Infinity, 0xfc00], [NaN, 0x7e00]);
    const wide = Float32Array.from(cases, ([value]) => value);
    const halves = sycl.f16.array(wide.length);
    await q.parallelFor(wide.length, (i) => void (halves[i] = wide[i]));
    same(
      halves.data,
      cases.map(([, bits]) => bits),
    );
  });

  test('vectors of every width', (q) =>
    agrees(
      q,
      16,
      { x: Float32Array.from(noise(16)), out: new Float32Array(16 * 4) },
      ({ x, out }) =>
        (i) => {
          const [a, b] = [vec3(x[i], 1, i), vec3(2, -x[i], 0.5)];
          const bounced = vec.reflect(a, vec.normalize(vec.cross(a, vec.mul(b, b))));
          const wide = vec.mix(vec4(1, 2, 3, x[i]), vec4(i, i, i, i), 0.25);
          out[4 * i] = vec.dot(vec.max(bounced, b), vec.min(a, b));
          out[4 * i + 1] = vec.length(vec.map(wide, Math.sqrt));
          out[4 * i + 2] = vec.distance(vec2(3, x[i]), vec.scale(vec2(1, i), 2));
          out[4 * i + 3] = vec.div(wide, vec4(1, 2, 3, 4)).w;
        },
      1e-5,
    ));

  test("threefry gives its authors' known answers", async (q) => {
    const inputs = Uint32Array.of(
      0,
      0,
      0,
      0,
      ~0,
      ~0,
      ~0,
      ~0,
      0x13198a2e,
      0x03707344,
      0x243f6a88,
      0x85a308d3,
    );
    const words = new Uint32Array(6);
    await q.parallelFor(3, (i) => {
      const at = (k: number): number => inputs[4 * i + k];
      [words[2 * i], words[2 * i + 1]] = sycl.threefry([at(0), at(1)], [at(2), at(3)]);
    });
    same(words, [0x6b200159, 0x99ba4efe, 0x1cb996fc, 0xbb002be7, 0xc4923a9c, 0x483df7a0]);
  });

  test("a random stream is the same as the host's", async (q) => {
    const seed = 2026;
    const arrays = { words: new Uint32Array(100), fractions: new Float32Array(300) };
    await agrees(q, 100, arrays, ({ words, fractions }) => (i) => {
      const random = sycl.randomStream(seed, i * 2 ** 30);
      for (let k = 0; k < 3; k++) fractions[3 * i + k] = random.uniform();
      words[i] = random.u32();
    });
    same([new Set(arrays.words).size, new Set(arrays.fractions).size], [100, 300]);
    const normals = { out: new Float32Array(100) };
    await agrees(
      q,
      100,
      normals,
      ({ out }) =>
        (i) =>
          (out[i] = sycl.randomStream(seed, i).normal()),
      1e-4,
    );
  });
};
