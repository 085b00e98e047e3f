/**
 * IEEE 754 doubles in software, as their bits in a `vec2u`. They carry the whole numbers that no
 * analysis could bound, which so stay exact to 2^53 and round past that as JavaScript's do.
 */
export const DOUBLES = `
const SIGN64 = vec2u(0u, 0x80000000u);
const INFINITY64 = vec2u(0u, 0x7ff00000u);
const NAN64 = vec2u(0u, 0x7ff80000u);
const ONE64 = vec2u(0u, 0x3ff00000u);
// The magnitude is digits * 2^scale, with the top digit in bit 52.
struct Parts { digits: vec2u, scale: i32 }
fn partsOf(a: vec2u) -> Parts {
  let exponent = i32((a.y >> 20u) & 0x7ffu);
  let digits = vec2u(a.x, (a.y & 0xfffffu) | select(0x100000u, 0u, exponent == 0));
  let shift = leadingZeros(digits) - 11u;
  return Parts(shiftLeft(digits, shift), max(exponent, 1) - 1075 - i32(shift));
}
// The bits of the float with so many fraction bits and that bias which is nearest to digits * 2^scale.
fn nearestFloat(digits: vec2u, scale: i32, fraction: u32, bias: i32) -> vec2u {
  let zeros = leadingZeros(digits);
  let exponent = scale + 63 - i32(zeros) + bias;
  let guarded = shiftRightSticky(shiftLeft(digits, zeros), 61u - fraction + u32(max(1 - exponent, 0)));
  let rounded = shiftRight(add_u64(guarded, vec2u(1u + ((guarded.x >> 2u) & 1u), 0u)), 2u);
  let finite = add_u64(rounded, shiftLeft(vec2u(u32(max(exponent - 1, 0)), 0u), fraction));
  let infinite = shiftLeft(vec2u(u32(2 * bias + 1), 0u), fraction);
  return select(select(finite, infinite, exponent > 2 * bias), vec2u(), zeros == 64u);
}
fn nearest64(signed: vec2u, digits: vec2u, scale: i32) -> vec2u {
  return nearestFloat(digits, scale, 52u, 1023) | (signed & SIGN64);
}
fn nearest32(signed: vec2u, digits: vec2u, scale: i32) -> f32 {
  return real(nearestFloat(digits, scale, 23u, 127).x | (signed & SIGN64).y);
}
fn isNaN_f64(a: vec2u) -> bool { return lt_u64(INFINITY64, abs_f64(a)); }
fn isFinite_f64(a: vec2u) -> bool { return (a.y & 0x7ff00000u) != 0x7ff00000u; }
fn isZero_f64(a: vec2u) -> bool { return isZero(abs_f64(a)); }

fn f64_of_u32(a: u32) -> vec2u {
  let zeros = countLeadingZeros(a);
  let top = a << zeros;
  return select(vec2u(top << 21u, (top >> 11u) + ((1053u - zeros) << 20u)), vec2u(), a == 0u);
}
fn f64_of_i32(a: i32) -> vec2u { return f64_of_u32(u32(abs(a))) | (vec2u(u32(a)) & SIGN64); }
fn f64_of_u64(a: vec2u) -> vec2u { return nearest64(vec2u(), a, 0); }
fn f64_of_i64(a: vec2u) -> vec2u { return nearest64(a, abs_i64(a), 0); }
fn f64_of_f32(a: f32) -> vec2u {
  let bits = bitcast<u32>(a);
  let exponent = (bits >> 23u) & 0xffu;
  let fraction = bits & 0x7fffffu;
  let high = select(exponent + 896u, 0x7ffu, exponent == 0xffu) << 20u;
  let normal = vec2u(bits << 29u, high | (fraction >> 3u));
  let small = f64_of_u32(fraction) - vec2u(0u, select(149u << 20u, 0u, fraction == 0u));
  return select(normal, small, exponent == 0u) | (vec2u(bits) & SIGN64);
}
fn f32_of_u64(a: vec2u) -> f32 { return nearest32(vec2u(), a, 0); }
fn f32_of_i64(a: vec2u) -> f32 { return nearest32(a, abs_i64(a), 0); }
fn f32_of_f64(a: vec2u) -> f32 {
  let parts = partsOf(a);
  return select(nearest32(a, parts.digits, parts.scale), real(0x7fc00000u), isNaN_f64(a));
}
// The low 64 bits of the whole part, and 0 for what is not finite.
fn i64_of_f64(a: vec2u) -> vec2u {
  let scale = i32((a.y >> 20u) & 0x7ffu) - 1075;
  let digits = vec2u(a.x, (a.y & 0xfffffu) | 0x100000u);
  let whole = select(shiftLeft(digits, u32(scale)), shiftRight(digits, u32(-scale)), scale < 0);
  return negatedIf(whole, isNegative(a));
}
fn i64_of_f32(a: f32) -> vec2u { return i64_of_f64(f64_of_f32(a)); }
fn toBigU64_f64(a: vec2u) -> vec2u { return i64_of_f64(a); }
fn toBigU64_f32(a: f32) -> vec2u { return i64_of_f32(a); }
fn toUint32_f64(a: vec2u) -> u32 { return i64_of_f64(a).x; }
fn toClamped_f64(a: vec2u) -> i32 {
  if (!lt_f64(vec2u(), a)) { return 0; }
  // Adding 2^52 rounds to even, and leaves the whole number in the low word.
  return i32(add_f64(min_u64(a, f64_of_u32(255u)), vec2u(0u, 0x43300000u)).x);
}

fn neg_f64(a: vec2u) -> vec2u { return a ^ SIGN64; }
fn abs_f64(a: vec2u) -> vec2u { return a & ~SIGN64; }
fn rank(a: vec2u) -> vec2u { return negatedIf(abs_f64(a), isNegative(a)); }
fn ordered(a: vec2u, b: vec2u) -> bool { return !isNaN_f64(a) && !isNaN_f64(b); }
fn eq_f64(a: vec2u, b: vec2u) -> bool { return ordered(a, b) && all(rank(a) == rank(b)); }
fn lt_f64(a: vec2u, b: vec2u) -> bool { return ordered(a, b) && lt_i64(rank(a), rank(b)); }
fn le_f64(a: vec2u, b: vec2u) -> bool { return ordered(a, b) && le_i64(rank(a), rank(b)); }
fn min_f64(a: vec2u, b: vec2u) -> vec2u {
  return select(NAN64, select(b, a, lt_i64(rank(a), rank(b))) | ((a | b) & SIGN64), ordered(a, b));
}
fn max_f64(a: vec2u, b: vec2u) -> vec2u { return neg_f64(min_f64(neg_f64(a), neg_f64(b))); }
fn sign_f64(a: vec2u) -> vec2u {
  return select(ONE64 | (a & SIGN64), a, isZero_f64(a) || isNaN_f64(a));
}

fn add_f64(a: vec2u, b: vec2u) -> vec2u {
  let swap = lt_u64(abs_f64(a), abs_f64(b));
  let large = select(a, b, swap);
  let small = select(b, a, swap);
  let cancels = all(a == neg_f64(b));
  if (!isFinite_f64(large)) { return select(large, NAN64, cancels); }
  if (cancels) { return vec2u(); }
  let x = partsOf(large);
  let y = partsOf(small);
  let aligned = shiftRightSticky(shiftLeft(y.digits, 10u), u32(x.scale - y.scale));
  let sum = add_u64(shiftLeft(x.digits, 10u), negatedIf(aligned, isNegative(a ^ b)));
  return nearest64(large, sum, x.scale - 10);
}
fn sub_f64(a: vec2u, b: vec2u) -> vec2u { return add_f64(a, neg_f64(b)); }
fn mul_f64(a: vec2u, b: vec2u) -> vec2u {
  if (!isFinite_f64(a) || !isFinite_f64(b)) {
    return select(NAN64, INFINITY64 | ((a ^ b) & SIGN64), ordered(a, b) && !isZero_f64(a) && !isZero_f64(b));
  }
  let x = partsOf(a);
  let y = partsOf(b);
  let low = fullProduct(x.digits.x, y.digits.x);
  let crossed = add_u64(fullProduct(x.digits.x, y.digits.y), fullProduct(x.digits.y, y.digits.x));
  let middle = add_u64(crossed, vec2u(low.y, 0u));
  let high = add_u64(fullProduct(x.digits.y, y.digits.y), vec2u(middle.y, 0u));
  let digits = shiftLeft(high, 22u) | shiftRightSticky(vec2u(low.x, middle.x), 42u);
  return nearest64(a ^ b, digits, x.scale + y.scale + 42);
}
fn div_f64(a: vec2u, b: vec2u) -> vec2u {
  let signed = (a ^ b) & SIGN64;
  let huge = !isFinite_f64(a) || isZero_f64(b);
  let tiny = !isFinite_f64(b) || isZero_f64(a);
  if (huge || tiny) {
    return select(select(signed, signed | INFINITY64, huge), NAN64, huge == tiny || !ordered(a, b));
  }
  let x = partsOf(a);
  let y = partsOf(b);
  var quotient = vec2u();
  var rest = x.digits;
  for (var n = 0; n < 57; n++) {
    let fits = !lt_u64(rest, y.digits);
    rest = shiftLeft(select(rest, sub_u64(rest, y.digits), fits), 1u);
    quotient = shiftLeft(quotient, 1u) | vec2u(u32(fits), 0u);
  }
  return nearest64(signed, quotient | vec2u(u32(!isZero(rest)), 0u), x.scale - y.scale - 56);
}
fn rem_f64(a: vec2u, b: vec2u) -> vec2u {
  if (!isFinite_f64(a) || isNaN_f64(b) || isZero_f64(b)) { return NAN64; }
  if (lt_u64(abs_f64(a), abs_f64(b))) { return a; }
  let x = partsOf(a);
  let y = partsOf(b);
  var rest = x.digits;
  for (var n = x.scale - y.scale; n >= 0; n--) {
    rest = shiftLeft(select(sub_u64(rest, y.digits), rest, lt_u64(rest, y.digits)), 1u);
  }
  return nearest64(a, rest, y.scale - 1);
}
// The exponent is whole.
fn pow_f64(a: vec2u, b: vec2u) -> vec2u {
  if (isNaN_f64(b) || (!isFinite_f64(b) && all(abs_f64(a) == ONE64))) { return NAN64; }
  var result = ONE64;
  var square = a;
  // Every double from 2^62 up is even, and takes any base but 1 out of range.
  for (var n = i64_of_f64(min_u64(abs_f64(b), vec2u(0u, 0x43d00000u))); !isZero(n); n = shiftRight(n, 1u)) {
    if ((n.x & 1u) != 0u) { result = mul_f64(result, square); }
    square = mul_f64(square, square);
  }
  if (isNegative(b)) { return div_f64(ONE64, result); }
  return result;
}

fn trunc_f64(a: vec2u) -> vec2u {
  let exponent = i32((a.y >> 20u) & 0x7ffu) - 1023;
  return a & select(shiftLeft(vec2u(0xffffffffu), u32(max(52 - exponent, 0))), SIGN64, exponent < 0);
}
fn floor_f64(a: vec2u) -> vec2u {
  let whole = trunc_f64(a);
  if (isNegative(a) && any(whole != a)) { return sub_f64(whole, ONE64); }
  return whole;
}
fn ceil_f64(a: vec2u) -> vec2u { return neg_f64(floor_f64(neg_f64(a))); }
fn round_f64(a: vec2u) -> vec2u {
  let below = floor_f64(a);
  if (!le_f64(vec2u(0u, 0x3fe00000u), sub_f64(a, below))) { return below; }
  return add_f64(below, ONE64) | (a & SIGN64);
}
`;
