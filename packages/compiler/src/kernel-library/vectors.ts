// Ordinary code, which kernels inline. Which fields a vector has is known before the launch.

/** Any object with these fields serves the `vec` functions, a struct included. */
export interface Vec2 {
  x: number;
  y: number;
}

/** A vector of three components, which `vec.cross` needs. */
export interface Vec3 extends Vec2 {
  z: number;
}

/** A vector of four components. */
export interface Vec4 extends Vec3 {
  w: number;
}

type AnyVector = Vec2 & Partial<Vec4>;

/** Makes a plain `{ x, y }`, in a kernel or on the host. */
export function vec2(x: number, y: number): Vec2 {
  return { x, y };
}

/** Makes a plain `{ x, y, z }`, in a kernel or on the host. */
export function vec3(x: number, y: number, z: number): Vec3 {
  return { x, y, z };
}

/** Makes a plain `{ x, y, z, w }`, in a kernel or on the host. */
export function vec4(x: number, y: number, z: number, w: number): Vec4 {
  return { x, y, z, w };
}

/** A vector as wide as `V`, without any other fields that `V` has. */
type Like<V> = V extends Vec4 ? Vec4 : V extends Vec3 ? Vec3 : Vec2;

function zip<V extends AnyVector>(a: V, b: V, f: (a: number, b: number) => number): Like<V> {
  // A spread would be shorter, but is very slow on the host.
  const x = f(a.x, b.x);
  const y = f(a.y, b.y);
  if (a.z === undefined) return { x, y } as Like<V>;
  const z = f(a.z, b.z!);
  return (a.w === undefined ? { x, y, z } : { x, y, z, w: f(a.w, b.w!) }) as Like<V>;
}

function dot<V extends Vec2>(a: V, b: V): number {
  const { x, y, z, w }: AnyVector = zip(a, b, (p, q) => p * q);
  return z === undefined ? x + y : w === undefined ? x + y + z : x + y + z + w;
}

function length(a: Vec2): number {
  return Math.sqrt(dot(a, a));
}

function scale<V extends Vec2>(a: V, factor: number): Like<V> {
  return zip(a, a, (p) => p * factor);
}

function sub<V extends Vec2>(a: V, b: V): Like<V> {
  return zip(a, b, (p, q) => p - q);
}

/** Functions of vectors of two, three or four numbers. None changes its arguments. */
export const vec = {
  add: <V extends Vec2>(a: V, b: V): Like<V> => zip(a, b, (p, q) => p + q),
  sub,
  mul: <V extends Vec2>(a: V, b: V): Like<V> => zip(a, b, (p, q) => p * q),
  div: <V extends Vec2>(a: V, b: V): Like<V> => zip(a, b, (p, q) => p / q),
  min: <V extends Vec2>(a: V, b: V): Like<V> => zip(a, b, Math.min),
  max: <V extends Vec2>(a: V, b: V): Like<V> => zip(a, b, Math.max),
  map: <V extends Vec2>(a: V, f: (value: number) => number): Like<V> => zip(a, a, (p) => f(p)),
  scale,
  dot,
  length,
  distance: <V extends Vec2>(a: V, b: V): number => length(sub(a, b)),
  normalize: <V extends Vec2>(a: V): Like<V> => scale(a, 1 / length(a)),
  /** `a` at 0, and `b` at 1. */
  mix: <V extends Vec2>(a: V, b: V, t: number): Like<V> => zip(a, b, (p, q) => p + (q - p) * t),
  /** `normal` has length 1. */
  reflect: <V extends Vec2>(direction: V, normal: V): Like<V> => {
    const twice = 2 * dot(direction, normal);
    return zip(direction, normal, (p, q) => p - twice * q);
  },
  cross: (a: Vec3, b: Vec3): Vec3 => ({
    x: a.y * b.z - a.z * b.y,
    y: a.z * b.x - a.x * b.z,
    z: a.x * b.y - a.y * b.x,
  }),
};
