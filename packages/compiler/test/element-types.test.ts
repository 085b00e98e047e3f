import * as sycl from 'tsycl';

const Point = sycl.struct({ x: 'f32', y: 'f32' });
const Sample = sycl.struct({ flag: 'u8', time: 'f64', level: 'f16', at: Point, tail: 'i8' });

test("a struct has C's layout", () => {
  expect(Sample.offsets).toEqual({ flag: 0, time: 8, level: 16, at: 20, tail: 28 });
  expect([Sample.bytes, Sample.Array, Sample.stride]).toEqual([32, Float64Array, 4]);
});

test('an element refers into its array, and a spread copies it', () => {
  const points = Point.view(Float32Array.of(9, 1, 2, 3, 4).subarray(1));
  const [reference, copy] = [points[1], { ...points[1] }];
  points[1] = points[0];
  reference.x += 0.5;
  expect([...points.data]).toEqual([1, 2, 1.5, 2]);
  expect(copy).toEqual({ x: 3, y: 4 });
  expect([...sycl.f16.array([0.1, 70000])]).toEqual([0.0999755859375, Infinity]);
});

test('misuse is a clear error, and changes nothing', () => {
  const points = Point.array([{ x: 1, y: 2 }]);
  expect(() => (points[0] = { x: 7 } as never)).toThrow('lacks the field y');
  expect(() => points[1]).toThrow('Index 1 is out of bounds');
  expect([...points.data]).toEqual([1, 2]);
  expect(() => Point.array(1.5)).toThrow('whole number');
  expect(() => Point.view(new Int32Array(2))).toThrow('need a Float32Array');
  expect(() => Point.view(new Float32Array(3))).toThrow('not a whole number of elements');
  expect(() => Point.view(new sycl.Buffer(Float32Array, 2))[0]).toThrow('Only a kernel');
  expect(() => sycl.struct({ x: 'float' as never })).toThrow('The field x must be');
  expect(() => sycl.struct({})).toThrow('at least one field');
});

test('vector functions', () => {
  const { vec, vec2, vec3, vec4 } = sycl;
  expect(vec.cross(vec3(1, 2, 3), vec3(4, 5, 6))).toEqual(vec3(-3, 6, -3));
  expect(vec.dot(vec4(1, 2, 3, 4), vec4(5, 6, 7, 8))).toBe(70);
  expect(vec.distance(vec2(1, 1), vec2(4, 5))).toBe(5);
  expect(vec.normalize(vec3(0, -4, 0))).toEqual(vec3(0, -1, 0));
  expect(vec.reflect(vec2(3, -2), vec2(0, 1))).toEqual(vec2(3, 2));
  expect(vec.mix(vec2(0, 8), vec2(4, 0), 0.25)).toEqual(vec2(1, 6));
});

test('random numbers have the moments of their distributions', () => {
  const count = 4000;
  const moments = (draw: 'uniform' | 'normal'): number[] => {
    const values = Array.from({ length: count }, (_, i) => sycl.randomStream(1, i)[draw]());
    return [1, 2].map((power) => values.reduce((sum, x) => sum + x ** power, 0) / count);
  };
  expect(moments('uniform')).toEqual([expect.closeTo(1 / 2, 1.6), expect.closeTo(1 / 3, 1.6)]);
  expect(moments('normal')).toEqual([expect.closeTo(0, 1), expect.closeTo(1, 1)]);
});
