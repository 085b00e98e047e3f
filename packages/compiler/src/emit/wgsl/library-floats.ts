/**
 * f32 arithmetic as JavaScript has it. WGSL lets a driver regroup sums, assume that nothing is NaN
 * or infinite, and miss a quotient by 2.5 ulps. So constants and results pass through
 * `launch.zero`, whose value no driver can know, and special values are told by their bits. It is
 * added, because two exclusive ors would cancel.
 */
export const FLOATS = `
fn real(bits: u32) -> f32 { return bitcast<f32>(bits + launch.zero); }
fn magnitude(a: f32) -> u32 { return bitcast<u32>(a) & 0x7fffffffu; }
fn isNaN_f32(a: f32) -> bool { return magnitude(a) > 0x7f800000u; }
fn isFinite_f32(a: f32) -> bool { return magnitude(a) < 0x7f800000u; }
fn isNormal(a: f32) -> bool { return magnitude(a) - 0x800000u < 0x7f000000u; }
fn isMinus(a: f32) -> bool { return bitcast<i32>(a) < 0; }
fn exponentOf(a: f32) -> i32 { return i32(magnitude(a) >> 23u) - 127; }
fn digitsOf(a: f32) -> u32 { return (bitcast<u32>(a) & 0x7fffffu) | 0x800000u; }
fn withSignOf(a: f32, b: f32) -> f32 { return real(magnitude(a) | (bitcast<u32>(b) & 0x80000000u)); }
fn neg_f32(a: f32) -> f32 { return bitcast<f32>(bitcast<u32>(a) ^ (launch.zero | 0x80000000u)); }
fn opaque(a: f32) -> f32 { return real(bitcast<u32>(a)); }
fn f32_of_i32(a: i32) -> f32 { return opaque(f32(a)); }
fn f32_of_u32(a: u32) -> f32 { return opaque(f32(a)); }
fn add_f32(a: f32, b: f32) -> f32 { return opaque(a + b); }
fn sub_f32(a: f32, b: f32) -> f32 { return add_f32(a, neg_f32(b)); }
fn mul_f32(a: f32, b: f32) -> f32 { return opaque(a * b); }
// The driver's estimate, corrected by the remainder, which is small enough for wrapping integers.
fn div_f32(a: f32, b: f32) -> f32 {
  let divisor = digitsOf(b);
  let below = u32(digitsOf(a) < divisor);
  let dividend = digitsOf(a) << below;
  let inverse = 1.0 / f32(divisor);
  let guess = u32(f32(dividend << 7u) * 0x1p16f * inverse);
  let better = guess + u32(i32(round(f32(i32((dividend << 23u) - guess * divisor)) * inverse)));
  let twiceRest = i32((dividend << 24u) - 2u * better * divisor);
  let digits = better + u32(twiceRest > i32(divisor)) - u32(twiceRest < -i32(divisor));
  let exponent = u32(exponentOf(a) - exponentOf(b) + 126) - below;
  let signed = (bitcast<u32>(a) ^ bitcast<u32>(b)) & 0x80000000u;
  if (isNormal(a) && isNormal(b) && exponent < 254u) { return bitcast<f32>(signed | ((exponent << 23u) + digits)); }
  return opaque(opaque(a) / opaque(b));
}
fn sqrt_f32(a: f32) -> f32 {
  if (!isNormal(a) || isMinus(a)) { return select(sqrt(a), real(0x7fc00000u), a < 0.0); }
  let digits = digitsOf(a) << (u32(exponentOf(a)) & 1u);
  let estimate = sqrt(f32(digits) * 0x1p23f);
  let guess = u32(estimate);
  let better = guess + u32(i32(round(f32(i32((digits << 23u) - guess * guess)) * 0.5 / estimate)));
  let rest = i32((digits << 23u) - better * better);
  let root = better + u32(rest > i32(better)) - u32(rest <= -i32(better));
  return bitcast<f32>((u32((exponentOf(a) >> 1u) + 126) << 23u) + root);
}
fn rem_f32(a: f32, b: f32) -> f32 { return f32_of_f64(rem_f64(f64_of_f32(a), f64_of_f32(b))); }
fn min_f32(a: f32, b: f32) -> f32 {
  let signed = (bitcast<u32>(a) | bitcast<u32>(b)) & 0x80000000u;
  let least = select(bitcast<u32>(b), bitcast<u32>(a), a < b) | signed;
  return bitcast<f32>(select(least, 0x7fc00000u, max(magnitude(a), magnitude(b)) > 0x7f800000u));
}
fn max_f32(a: f32, b: f32) -> f32 {
  let signed = (bitcast<u32>(a) & bitcast<u32>(b)) | 0x7fffffffu;
  let greatest = select(bitcast<u32>(b), bitcast<u32>(a), a > b) & signed;
  return bitcast<f32>(select(greatest, 0x7fc00000u, max(magnitude(a), magnitude(b)) > 0x7f800000u));
}
fn sign_f32(a: f32) -> f32 { return select(withSignOf(1.0, a), a, magnitude(a) == 0u || isNaN_f32(a)); }
fn round_f32(a: f32) -> f32 {
  let below = floor(a);
  return withSignOf(select(below, below + 1.0, sub_f32(a, below) >= 0.5), a);
}
fn toUint32_f32(a: f32) -> u32 {
  let scale = exponentOf(a) - 23;
  let whole = select(digitsOf(a) << u32(scale), digitsOf(a) >> u32(-scale), scale < 0);
  return select(select(whole, 0u - whole, isMinus(a)), 0u, abs(scale) > 31);
}
fn toClamped_f32(a: f32) -> i32 { return select(i32(round(clamp(a, 0.0, 255.0))), 0, isNaN_f32(a)); }
`;
