//! Normals in two bytes: x and z on an octahedron that has y as its pole, times 127.

use std::sync::LazyLock;

use glam::{I16Vec3, IVec3, Vec3};

use super::vertex::fraction;

const ONE: i32 = 127;
const SHARE_BITS: u32 = 9;
/// The fraction bits of [`UnitNormals`].
pub const UNIT_BITS: u32 = 14;

/// A direction of zero gives straight up. The sizes of its parts must sum to less than 2^30.
#[inline(always)]
pub fn encode(x: i32, y: i32, z: i32) -> [i32; 2] {
    encode_with([x, y, z], |part, whole| fraction(part, whole, SHARE_BITS))
}

/// The same as [`encode`], and faster where the caller's loop does not vectorise.
#[inline(always)]
pub fn encode_one(direction: IVec3) -> [i8; 2] {
    let divide =
        |part, whole| (((part as u64) << SHARE_BITS) / whole as u64).min((1 << SHARE_BITS) - 1) as i32;
    encode_with(direction.into(), divide).map(|part| part as i8)
}

#[inline(always)]
fn encode_with([x, y, z]: [i32; 3], divide: impl Fn(i32, i32) -> i32) -> [i32; 2] {
    let length = (x.abs() + y.abs() + z.abs()).max(1);
    let rounded = |share: i32| ((2 * share + 1) * ONE + (1 << SHARE_BITS)) >> (SHARE_BITS + 1);
    let (size_x, size_z) = (rounded(divide(x.abs(), length)), rounded(divide(z.abs(), length)));
    let (size_x, size_z) = if y < 0 { (ONE - size_z, ONE - size_x) } else { (size_x, size_z) };
    [if x < 0 { -size_x } else { size_x }, if z < 0 { -size_z } else { size_z }]
}

fn on_octahedron(normal: [i8; 2]) -> IVec3 {
    let [x, z] = normal.map(i32::from);
    let y = ONE - x.abs() - z.abs();
    let unfolded = |part: i32| if part < 0 { part - y.min(0) } else { part + y.min(0) };
    IVec3::new(unfolded(x), y, unfolded(z))
}

pub fn decode(normal: [i8; 2]) -> Vec3 {
    on_octahedron(normal).as_vec3().normalize()
}

/// Every encoded normal at unit length, in integers.
pub struct UnitNormals(Vec<I16Vec3>);

impl UnitNormals {
    pub fn shared() -> &'static Self {
        static TABLE: LazyLock<UnitNormals> = LazyLock::new(|| {
            let unit = |code: u16| {
                let direction = on_octahedron(code.to_le_bytes().map(u8::cast_signed)).as_i64vec3() << 16_u32;
                ((direction << UNIT_BITS) / direction.length_squared().isqrt()).as_i16vec3()
            };
            UnitNormals((0..=u16::MAX).map(unit).collect())
        });
        &TABLE
    }

    #[inline(always)]
    pub fn get(&self, normal: [i8; 2]) -> IVec3 {
        self.0[usize::from(u16::from_le_bytes(normal.map(i8::cast_unsigned)))].as_ivec3()
    }
}
