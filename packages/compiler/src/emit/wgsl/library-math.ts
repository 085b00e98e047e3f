/** `Math` for f32. WGSL's own functions are too rough: its sine may be wrong in the fourth digit. */

/** Horner's form of the polynomial in `x` whose coefficient `k` is `term(k)`. */
function series(x: string, terms: number, term: (k: number) => number): string {
  return Array.from({ length: terms }, (_, k) => term(k).toExponential(9)).reduceRight(
    (rest, coefficient) => `(${coefficient} + ${x} * ${rest})`,
  );
}

const factorial = (n: number): number => (n < 2 ? 1 : n * factorial(n - 1));

/** A constant as 12 leading bits, whose products are exact, and the rest. */
function split(name: string, value: number): string {
  const unit = 2 ** (Math.floor(Math.log2(value)) - 11);
  const head = Math.floor(value / unit) * unit;
  return `const ${name} = ${value}f;\nconst ${name}_HEAD = ${head}f;\nconst ${name}_TAIL = ${value - head}f;`;
}

export const MATH = `
const PI = ${Math.PI}f;
${split('LN2', Math.LN2)}
${split('LOG2E', Math.LOG2E)}
fn notANumber() -> f32 { return real(0x7fc00000u); }
fn infinity() -> f32 { return real(0x7f800000u); }
fn head(a: f32) -> f32 { return bitcast<f32>(bitcast<u32>(a) & 0xfffff000u); }
// a * 2^n, for a that is normal and positive.
fn scaled(a: f32, n: i32) -> f32 {
  let exponent = exponentOf(a) + n;
  if (exponent > 127) { return infinity(); }
  if (exponent > -127) { return bitcast<f32>(bitcast<i32>(a) + (n << 23u)); }
  return bitcast<f32>(((digitsOf(a) >> u32(min(-127 - exponent, 31))) + 1u) >> 1u);
}

fn expm1Near0(x: f32) -> f32 { return x + x * x * ${series('x', 8, (k) => 1 / factorial(k + 2))}; }
// e^x * 2^n.
fn expScaled(x: f32, n: i32) -> f32 {
  let bounded = clamp(x, -200.0, 200.0);
  let twos = round(bounded * LOG2E);
  let rest = sub_f32(sub_f32(bounded, twos * LN2_HEAD), twos * LN2_TAIL);
  return select(scaled(1.0 + expm1Near0(rest), i32(twos) + n), x, isNaN_f32(x));
}
fn exp_f32(x: f32) -> f32 { return expScaled(x, 0); }
fn expm1_f32(x: f32) -> f32 {
  return select(sub_f32(exp_f32(x), 1.0), withSignOf(expm1Near0(x), x), abs(x) < 0.7);
}

// A positive x as (f, n), where x = (1 + f) * 2^n and 1 + f is within a factor of √2 of 1.
fn nearOne(x: f32) -> vec2f {
  let tiny = magnitude(x) < 0x800000u;
  let bits = bitcast<i32>(select(x, f32(magnitude(x)), tiny));
  let n = (bits - 0x3f3504f3) >> 23u;
  return vec2f(sub_f32(bitcast<f32>(bits - (n << 23u)), 1.0), f32(n - select(0, 149, tiny)));
}
// atanh(s) / s - 1.
fn atanhExcess(s: f32) -> f32 { let z = s * s; return z * ${series('z', 6, (k) => 1 / (2 * k + 3))}; }
fn log1pNear0(f: f32) -> f32 {
  let s = f / (2.0 + f);
  return sub_f32(f, s * sub_f32(f, 2.0 * atanhExcess(s)));
}
fn logarithm(x: f32, ofTwo: f32, ofE: f32) -> f32 {
  if (magnitude(x) == 0u) { return -infinity(); }
  if (isMinus(x) || !isFinite_f32(x)) { return select(x, notANumber(), isMinus(x)); }
  let parts = nearOne(x);
  return parts.y * ofTwo + log1pNear0(parts.x) * ofE;
}
fn log_f32(x: f32) -> f32 { return logarithm(x, LN2, 1.0); }
fn log2_f32(x: f32) -> f32 { return logarithm(x, 1.0, LOG2E); }
fn log10_f32(x: f32) -> f32 { return logarithm(x, ${Math.log10(2)}, ${Math.LOG10E}); }
fn log1p_f32(x: f32) -> f32 {
  return select(log_f32(1.0 + x), withSignOf(log1pNear0(x), x), x > -0.3 && x < 0.42);
}

// x^y for a finite x above 0. The logarithm has 29 bits, as a head and a tail.
fn positivePower(x: f32, y: f32) -> f32 {
  let parts = nearOne(x);
  let f = parts.x;
  let d = 2.0 + f;
  let s = div_f32(f, d);
  let dTail = sub_f32(f, sub_f32(head(d), 2.0));
  let sTail = sub_f32(sub_f32(f, head(s) * head(d)), head(s) * dTail) / d;
  let lead = 2.0 * LOG2E_HEAD * head(s);
  let trail = 2.0 * (LOG2E_TAIL * head(s) + LOG2E * (sTail + s * atanhExcess(s)));
  let logHead = head(parts.y + lead + trail);
  let logTail = sub_f32(trail, sub_f32(sub_f32(logHead, parts.y), lead));
  let rough = y * (logHead + logTail);
  if (abs(rough) > 200.0) { return select(infinity(), 0.0, rough < 0.0); }
  let twos = round(rough);
  let rest = sub_f32(sub_f32(y, head(y)) * logHead + y * logTail, sub_f32(twos, head(y) * logHead));
  return scaled(1.0 + expm1Near0(rest * LN2), i32(twos));
}
fn pow_f32(x: f32, y: f32) -> f32 {
  let whole = y == trunc(y);
  // Products are exact for whole results, and close enough for small exponents.
  if (whole && y >= 0.0 && y <= select(8.0, 24.0, x == trunc(x))) {
    var result = real(0x3f800000u);
    for (var n = i32(y); n > 0; n--) { result *= x; }
    return result;
  }
  let size = abs(x);
  if (isNaN_f32(x) || isNaN_f32(y) || (size == 1.0 && !isFinite_f32(y))) { return notANumber(); }
  var result = select(0.0, infinity(), (size > 1.0) == (y > 0.0));
  if (magnitude(x) != 0u && isFinite_f32(x) && isFinite_f32(y)) {
    if (isMinus(x) && !whole) { return notANumber(); }
    result = positivePower(size, y);
  }
  return select(result, withSignOf(result, x), whole && (toUint32_f32(y) & 1u) == 1u);
}

// The binary digits of 2 / π, from the place of 2^31 down.
const TURNS = array(0u, 0xa2f9836eu, 0x4e441529u, 0xfc2757d1u, 0xf534ddc0u, 0xdb629599u, 0x3c439041u, 0xfe5163abu);
fn turnDigits(at: u32) -> u32 { return shiftLeft(vec2u(TURNS[(at >> 5u) + 1u], TURNS[at >> 5u]), at & 31u).y; }
// |x| as (r, k), where |x| = r + k * π / 2 modulo 2π. Integers keep this exact for any size of x.
fn quarterTurns(x: f32) -> vec2f {
  if (abs(x) < 0.78) { return vec2f(abs(x), 0.0); }
  if (!isFinite_f32(x)) { return vec2f(notANumber(), 0.0); }
  let at = u32(exponentOf(x) + 7);
  let digits = digitsOf(x);
  let outer = vec2u(fullProduct(digits, turnDigits(at + 64u)).y, digits * turnDigits(at));
  let turns = add_u64(fullProduct(digits, turnDigits(at + 32u)), outer);
  let k = (turns.y + 0x20000000u) >> 30u;
  let rest = turns - vec2u(0u, k << 30u);
  let size = vec2f(abs_i64(rest));
  let r = (size.y * 0x1p32f + size.x) * (PI * 0x1p-63f);
  return vec2f(select(r, -r, isNegative(rest)), f32(k));
}
// sin(r + k * π / 2).
fn sine(r: f32, k: u32) -> f32 {
  let z = r * r;
  let odd = r + r * z * ${series('z', 4, (k) => (-1) ** (k + 1) / factorial(2 * k + 3))};
  let even = ${series('z', 6, (k) => (-1) ** k / factorial(2 * k))};
  return real(bitcast<u32>(select(odd, even, (k & 1u) == 1u)) ^ ((k & 2u) << 30u));
}
fn signedBy(a: f32, b: f32) -> f32 { return select(a, neg_f32(a), isMinus(b)); }
fn sin_f32(x: f32) -> f32 { let t = quarterTurns(x); return signedBy(sine(t.x, u32(t.y)), x); }
fn cos_f32(x: f32) -> f32 { let t = quarterTurns(x); return sine(t.x, u32(t.y) + 1u); }
fn tan_f32(x: f32) -> f32 {
  let t = quarterTurns(x);
  return signedBy(div_f32(sine(t.x, u32(t.y)), sine(t.x, u32(t.y) + 1u)), x);
}

fn atan2_f32(y: f32, x: f32) -> f32 {
  if (isNaN_f32(x) || isNaN_f32(y)) { return notANumber(); }
  let steep = magnitude(y) > magnitude(x);
  var slope = div_f32(abs(select(y, x, steep)), abs(select(x, y, steep)));
  if (magnitude(x) == magnitude(y)) { slope = f32(magnitude(x) != 0u); }
  let far = slope > 0.4142;
  let t = select(slope, div_f32(sub_f32(slope, 1.0), slope + 1.0), far);
  let z = t * t;
  var angle = select(0.0, PI / 4, far) + (t + t * z * ${series('z', 9, (k) => (-1) ** (k + 1) / (2 * k + 3))});
  if (steep) { angle = sub_f32(PI / 2, angle); }
  if (isMinus(x)) { angle = sub_f32(PI, angle); }
  return withSignOf(angle, y);
}
fn atan_f32(x: f32) -> f32 { return atan2_f32(x, 1.0); }
fn otherLeg(x: f32) -> f32 { return sqrt_f32(sub_f32(1.0, x) * sub_f32(x, -1.0)); }
fn asin_f32(x: f32) -> f32 { return atan2_f32(x, otherLeg(x)); }
fn acos_f32(x: f32) -> f32 { return atan2_f32(otherLeg(x), x); }

fn sinh_f32(x: f32) -> f32 {
  let t = expm1_f32(abs(x));
  return withSignOf(select(expScaled(abs(x), -1), 0.5 * (t + div_f32(t, t + 1.0)), abs(x) < 10.0), x);
}
fn cosh_f32(x: f32) -> f32 { return expScaled(x, -1) + expScaled(-x, -1); }
fn tanh_f32(x: f32) -> f32 {
  let t = expm1_f32(2.0 * abs(x));
  return withSignOf(select(div_f32(t, t + 2.0), 1.0, abs(x) > 10.0), x);
}
fn asinh_f32(x: f32) -> f32 {
  if (abs(x) > 1e4) { return withSignOf(log_f32(abs(x)) + LN2, x); }
  return withSignOf(log1p_f32(abs(x) + div_f32(x * x, 1.0 + sqrt_f32(1.0 + x * x))), x);
}
fn acosh_f32(x: f32) -> f32 {
  if (x > 1e4) { return log_f32(x) + LN2; }
  let t = sub_f32(x, 1.0);
  return select(log1p_f32(t + sqrt_f32(t * (t + 2.0))), notANumber(), x < 1.0);
}
fn atanh_f32(x: f32) -> f32 {
  let size = abs(x);
  return select(withSignOf(0.5 * log1p_f32(div_f32(2.0 * size, sub_f32(1.0, size))), x), notANumber(), size > 1.0);
}

fn cbrt_f32(x: f32) -> f32 {
  if (magnitude(x) == 0u || !isFinite_f32(x)) { return x; }
  let parts = nearOne(abs(x));
  let thirds = i32(parts.y) / 3;
  let cube = scaled(1.0 + parts.x, i32(parts.y) - 3 * thirds);
  let guess = exp2(log2(cube) / 3.0);
  return withSignOf(scaled(sub_f32(guess, sub_f32(guess, div_f32(cube, guess * guess)) / 3.0), thirds), x);
}
fn hypot_f32(a: f32, b: f32) -> f32 {
  if (magnitude(a) == 0x7f800000u || magnitude(b) == 0x7f800000u) { return infinity(); }
  let n = clamp(max(exponentOf(a), exponentOf(b)), -126, 126);
  let sides = vec2f(mul_f32(a, scaled(1.0, -n)), mul_f32(b, scaled(1.0, -n)));
  return sqrt_f32(dot(sides, sides)) * scaled(1.0, n);
}
`;
