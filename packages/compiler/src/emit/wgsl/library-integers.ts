/** WGSL has no 64-bit integers. Here one is a `vec2u` with its low word first, and it wraps. */
export const INTEGERS = `
fn floorDiv_i32(a: i32, b: i32) -> i32 { return a / b - i32(a % b != 0 && (a < 0) != (b < 0)); }
fn floorDiv_u32(a: u32, b: u32) -> u32 { return a / b; }
fn minusOne() -> i32 { return i32(launch.zero) - 1; }
fn sign_i32(a: i32) -> i32 { return max(min(a, 1), minusOne()); }
fn sign_u32(a: u32) -> u32 { return min(a, 1u); }

fn i64_of_i32(a: i32) -> vec2u { return vec2u(u32(a), u32(a >> 31)); }
fn i64_of_u32(a: u32) -> vec2u { return vec2u(a, 0u); }
fn isZero(a: vec2u) -> bool { return (a.x | a.y) == 0u; }
fn isNegative(a: vec2u) -> bool { return a.y >= 0x80000000u; }
fn leadingZeros(a: vec2u) -> u32 {
  return select(countLeadingZeros(a.y), 32u + countLeadingZeros(a.x), a.y == 0u);
}
fn shiftLeft(a: vec2u, n: u32) -> vec2u {
  let near = vec2u(a.x << n, (a.y << n) | ((a.x >> 1u) >> (31u - n)));
  return select(select(near, vec2u(0u, a.x << n), n > 31u), vec2u(), n > 63u);
}
fn shiftRight(a: vec2u, n: u32) -> vec2u {
  let near = vec2u((a.x >> n) | ((a.y << 1u) << (31u - n)), a.y >> n);
  return select(select(near, vec2u(a.y >> n, 0u), n > 31u), vec2u(), n > 63u);
}
fn shiftRightSticky(a: vec2u, n: u32) -> vec2u {
  let kept = shiftRight(a, n);
  return kept | vec2u(u32(any(shiftLeft(kept, n) != a)), 0u);
}
fn fullProduct(a: u32, b: u32) -> vec2u {
  let low = vec2u(a, b) & vec2u(0xffffu);
  let high = vec2u(a, b) >> vec2u(16u);
  let first = high.x * low.y + ((low.x * low.y) >> 16u);
  let second = low.x * high.y + (first & 0xffffu);
  return vec2u(a * b, high.x * high.y + (first >> 16u) + (second >> 16u));
}
fn quotientAndRemainder(a: vec2u, b: vec2u) -> vec4u {
  if ((a.y | b.y) == 0u) { return vec4u(a.x / b.x, 0u, a.x % b.x, 0u); }
  var quotient = vec2u();
  var rest = a;
  for (var n = i32(leadingZeros(b)) - i32(leadingZeros(a)); n >= 0; n--) {
    let part = shiftLeft(b, u32(n));
    let fits = !lt_u64(rest, part);
    rest = select(rest, sub_u64(rest, part), fits);
    quotient = shiftLeft(quotient, 1u) | vec2u(u32(fits), 0u);
  }
  return vec4u(quotient, rest);
}

fn add_u64(a: vec2u, b: vec2u) -> vec2u { return a + b + vec2u(0u, u32(a.x + b.x < a.x)); }
fn sub_u64(a: vec2u, b: vec2u) -> vec2u { return a - b - vec2u(0u, u32(a.x < b.x)); }
fn neg_u64(a: vec2u) -> vec2u { return sub_u64(vec2u(), a); }
fn mul_u64(a: vec2u, b: vec2u) -> vec2u {
  return fullProduct(a.x, b.x) + vec2u(0u, a.x * b.y + a.y * b.x);
}
fn div_u64(a: vec2u, b: vec2u) -> vec2u { return quotientAndRemainder(a, b).xy; }
fn rem_u64(a: vec2u, b: vec2u) -> vec2u { return quotientAndRemainder(a, b).zw; }
fn pow_u64(a: vec2u, b: vec2u) -> vec2u {
  var result = vec2u(1u, 0u);
  var square = a;
  for (var n = b; !isZero(n); n = shiftRight(n, 1u)) {
    if ((n.x & 1u) != 0u) { result = mul_u64(result, square); }
    square = mul_u64(square, square);
  }
  return result;
}
fn eq_u64(a: vec2u, b: vec2u) -> bool { return all(a == b); }
fn lt_u64(a: vec2u, b: vec2u) -> bool { return select(a.y < b.y, a.x < b.x, a.y == b.y); }
fn le_u64(a: vec2u, b: vec2u) -> bool { return !lt_u64(b, a); }
fn min_u64(a: vec2u, b: vec2u) -> vec2u { return select(b, a, lt_u64(a, b)); }
fn max_u64(a: vec2u, b: vec2u) -> vec2u { return select(a, b, lt_u64(a, b)); }
fn shiftCount(b: vec2u) -> u32 { return select(64u, b.x, b.y == 0u); }
fn shl_u64(a: vec2u, b: vec2u) -> vec2u {
  let n = shiftCount(abs_i64(b));
  return select(shiftLeft(a, n), shiftRight(a, n), isNegative(b));
}
fn shr_u64(a: vec2u, b: vec2u) -> vec2u {
  let n = shiftCount(abs_i64(b));
  return select(shiftRight(a, n), shiftLeft(a, n), isNegative(b));
}

fn negatedIf(a: vec2u, negate: bool) -> vec2u { return select(a, neg_u64(a), negate); }
fn abs_i64(a: vec2u) -> vec2u { return negatedIf(a, isNegative(a)); }
fn sign_i64(a: vec2u) -> vec2u { return negatedIf(vec2u(u32(!isZero(a)), 0u), isNegative(a)); }
fn div_i64(a: vec2u, b: vec2u) -> vec2u {
  return negatedIf(div_u64(abs_i64(a), abs_i64(b)), isNegative(a ^ b));
}
fn rem_i64(a: vec2u, b: vec2u) -> vec2u {
  return negatedIf(rem_u64(abs_i64(a), abs_i64(b)), isNegative(a));
}
fn floorDiv_i64(a: vec2u, b: vec2u) -> vec2u {
  let both = quotientAndRemainder(abs_i64(a), abs_i64(b));
  return select(both.xy, select(~both.xy, neg_u64(both.xy), isZero(both.zw)), isNegative(a ^ b));
}
fn lt_i64(a: vec2u, b: vec2u) -> bool { return select(i32(a.y) < i32(b.y), a.x < b.x, a.y == b.y); }
fn le_i64(a: vec2u, b: vec2u) -> bool { return !lt_i64(b, a); }
fn min_i64(a: vec2u, b: vec2u) -> vec2u { return select(b, a, lt_i64(a, b)); }
fn max_i64(a: vec2u, b: vec2u) -> vec2u { return select(a, b, lt_i64(a, b)); }
fn shiftRightSigned(a: vec2u, n: u32) -> vec2u {
  let signs = vec2u(u32(i32(a.y) >> 31));
  return shiftRight(a ^ signs, n) ^ signs;
}
fn shl_i64(a: vec2u, b: vec2u) -> vec2u {
  let n = shiftCount(abs_i64(b));
  return select(shiftLeft(a, n), shiftRightSigned(a, n), isNegative(b));
}
fn shr_i64(a: vec2u, b: vec2u) -> vec2u {
  let n = shiftCount(abs_i64(b));
  return select(shiftRightSigned(a, n), shiftLeft(a, n), isNegative(b));
}
`;
