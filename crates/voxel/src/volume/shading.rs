//! Constants that the shader shares.

/// Beyond this optical depth nothing of a beam is left.
pub const DARK: f32 = 12.0;
/// Shadow rays start this many voxels off a face.
pub const CLEARANCE: f32 = 0.01;
/// By a face's normal, plus a constant. Were ambient light even, faces in shade would all look alike.
pub const AMBIENT_BY_NORMAL: [f32; 4] = [0.0, 0.2, 0.1, 0.8];
/// 2³² over the powers of the root of x⁵ = x + 1: steps that fill four dimensions evenly.
pub const SAMPLE_STEPS: [u32; 4] = [0xDB4F_0B91, 0xBBE0_5633, 0xA0F2_EC75, 0x89E1_8285];
