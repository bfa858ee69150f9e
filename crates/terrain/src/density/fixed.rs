//! Fixed-point numbers with 16 fraction bits. Lengths are in metres.

pub const FRACTION_BITS: u32 = 16;
pub const ONE: i32 = 1 << FRACTION_BITS;

/// More than the rounding of any function here can move a result against its trend. Bounds widen by this.
pub const SLACK: i32 = 16;

/// The numerator must be under 32768.
pub const fn ratio(numerator: i32, denominator: i32) -> i32 {
    numerator * ONE / denominator
}

/// Less than two units below the exact product. It multiplies in parts, since WGSL has no 64-bit product.
#[inline(always)]
pub fn mul(a: i32, b: i32) -> i32 {
    (a >> 8) * (b >> 8) + (((a >> 8) * (b & 255) + (a & 255) * (b >> 8)) >> 8)
}

/// Rises from 0 to 1 as `t` does, with level ends.
#[inline(always)]
pub fn smoothstep(t: i32) -> i32 {
    let t = t.clamp(0, ONE) >> 1;
    (((t * t) >> 15) * (3 * ONE / 2 - 2 * t)) >> 14
}

/// A staircase through the whole numbers. Each riser takes the middle quarter of its step.
#[inline(always)]
pub fn terrace(t: i32) -> i32 {
    (t & -ONE) + smoothstep((t & (ONE - 1)) * 4 - 3 * ONE / 2)
}
