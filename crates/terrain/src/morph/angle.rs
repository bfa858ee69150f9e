//! The angle between two encoded normals, in integers.

use crate::mesh::normal::{UNIT_BITS, UnitNormals};

const BITS: u32 = 2 * UNIT_BITS;
/// One radian. Its square is the unit of [`squared_angle`].
pub const RADIAN: u64 = 1 << UNIT_BITS;
const HALF_TURN: u64 = 51_472;

#[inline(always)]
pub fn squared_angle(units: &UnitNormals, a: [i8; 2], b: [i8; 2]) -> u64 {
    let (a, b) = (units.get(a), units.get(b));
    let squared_chord = (a - b).length_squared() as u64;
    if squared_chord <= 2 << BITS {
        squared_arc(squared_chord)
    } else {
        (HALF_TURN - squared_arc((a + b).length_squared() as u64).isqrt()).pow(2)
    }
}

/// The series of (2 asin(chord / 2))², which is good to 0.3% up to a right angle.
#[inline(always)]
fn squared_arc(squared_chord: u64) -> u64 {
    [3150, 560, 90, 12, 1]
        .into_iter()
        .fold(0, |sum, divisor| ((sum + (1 << BITS) / divisor) * squared_chord) >> BITS)
}
