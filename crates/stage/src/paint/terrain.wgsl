// Nothing here may depend on a chunk's level, or the look would give the scheme away.

struct Camera {
    eye_m: vec3<f32>,
    right: vec3<f32>,
    up: vec3<f32>,
    back: vec3<f32>,
    @align(16) half_extent_tan: vec2<f32>,
    near_m: f32,
    far_m: f32,
    world_size_m: vec3<f32>,
    unit_m: f32,
}

@group(0) @binding(0) var<uniform> camera: Camera;

const TO_SUN = vec3(0.62, 0.55, 0.56);
const SUN = vec3(1.75, 1.6, 1.35);
const SKY_LIGHT = vec3(0.30, 0.37, 0.50);
const GROUND_LIGHT = vec3(0.10, 0.10, 0.07);
const HORIZON = vec3(0.50, 0.59, 0.68);
const ZENITH = vec3(0.13, 0.29, 0.62);

const LUSH_GRASS = vec3(0.055, 0.125, 0.030);
const DRY_GRASS = vec3(0.175, 0.185, 0.060);
const DARK_ROCK = vec3(0.125, 0.110, 0.095);
const PALE_ROCK = vec3(0.290, 0.245, 0.195);
const SNOW = vec3(0.56, 0.58, 0.61);

fn sky(ray: vec3<f32>) -> vec3<f32> {
    return mix(HORIZON, ZENITH, 1.0 - exp(-3.0 * max(ray.y, 0.0)));
}

struct Ground {
    @builtin(position) clip: vec4<f32>,
    // Centroid sampling keeps slivers at a grazing angle from being shaded far outside themselves.
    @location(0) @interpolate(perspective, centroid) position_m: vec3<f32>,
    @location(1) @interpolate(perspective, centroid) normal: vec3<f32>,
}

fn unpack_normal(bits: u32) -> vec3<f32> {
    let flat = unpack4x8snorm(bits).xy;
    let y = 1.0 - abs(flat.x) - abs(flat.y);
    let unfolded = flat - select(vec2(-1.0), vec2(1.0), flat >= vec2(0.0)) * max(-y, 0.0);
    return normalize(vec3(unfolded.x, y, unfolded.y));
}

@vertex
fn ground_vertex(@location(0) vertex: vec4<u32>, @location(1) place: vec4<u32>) -> Ground {
    // In integers until the last step, so that chunks agree on a shared vertex to the bit.
    let position_m = vec3<f32>((place.xyz + vertex.xyz) << vec3(place.w)) * camera.unit_m;
    let offset_m = position_m - camera.eye_m;
    let across = vec2(dot(offset_m, camera.right), dot(offset_m, camera.up)) / camera.half_extent_tan;
    return Ground(vec4(across, camera.near_m, -dot(offset_m, camera.back)), position_m, unpack_normal(vertex.w));
}

// Smooth value noise from 0 to 1.
fn mottle(at: vec2<f32>) -> f32 {
    let cell = bitcast<vec2<u32>>(vec2<i32>(floor(at)));
    var corners = (cell.xxxx + vec4(0u, 1u, 0u, 1u)) * 0x9e3779b1u + (cell.yyyy + vec4(0u, 0u, 1u, 1u)) * 0x85ebca77u;
    corners = (corners ^ (corners >> vec4(15u))) * 0x2c1b3c6du;
    let values = vec4<f32>(corners >> vec4(16u)) / 65535.0;
    let blend = smoothstep(vec2(0.0), vec2(1.0), fract(at));
    let rows = mix(values.xz, values.yw, blend.x);
    return mix(rows.x, rows.y, blend.y);
}

fn albedo(at_m: vec3<f32>, normal: vec3<f32>, distance_m: f32) -> vec3<f32> {
    let patches = 0.65 * mottle(at_m.xz / 47.0) + 0.35 * mottle(at_m.zx / 9.0);
    // Fades out before it would shimmer.
    let grain = (mottle((at_m.xz + at_m.y * vec2(0.7, -0.6)) / 1.3) - 0.5) / (1.0 + distance_m / 60.0);
    let height = at_m.y / camera.world_size_m.y + 0.12 * (patches - 0.5);
    let grass = mix(LUSH_GRASS, DRY_GRASS, saturate(1.5 * height + 0.7 * patches - 0.6));
    let strata = mottle(vec2(at_m.y / 3.0 + 2.0 * patches, (at_m.x + at_m.z) / 60.0));
    let cover = mix(grass, SNOW, smoothstep(0.66, 0.70, height));
    let bare = 1.0 - smoothstep(0.66, 0.80, normal.y + 0.1 * (patches - 0.5));
    return mix(cover, mix(DARK_ROCK, PALE_ROCK, strata), bare) * (1.0 + 0.5 * grain);
}

@fragment
fn ground_fragment(ground: Ground) -> @location(0) vec4<f32> {
    let offset_m = ground.position_m - camera.eye_m;
    let distance_m = length(offset_m);
    let normal = normalize(ground.normal);
    let light = SUN * max(dot(normal, TO_SUN), 0.0) + mix(GROUND_LIGHT, SKY_LIGHT, 0.5 + 0.5 * normal.y);

    // The ground is gone into the sky both at the view's end and at the world's edge.
    let reach = min(distance_m / camera.far_m, 1.0);
    let to_edge_m = min(ground.position_m.xz, camera.world_size_m.xz - ground.position_m.xz);
    let clear = (1.0 - 0.35 * reach * reach) * (1.0 - smoothstep(0.55, 1.0, reach))
        * smoothstep(0.0, 0.06 * camera.world_size_m.x, min(to_edge_m.x, to_edge_m.y));
    let lit = albedo(ground.position_m, normal, distance_m) * light;
    return vec4(mix(sky(offset_m / distance_m), lit, clear), 1.0);
}

struct Sky {
    @builtin(position) clip: vec4<f32>,
    @location(0) ray: vec3<f32>,
}

@vertex
fn sky_vertex(@builtin(vertex_index) corner: u32) -> Sky {
    let across = vec2(f32(corner & 1u), f32(corner >> 1u)) * 4.0 - 1.0;
    let tan = across * camera.half_extent_tan;
    return Sky(vec4(across, 0.0, 1.0), camera.right * tan.x + camera.up * tan.y - camera.back);
}

@fragment
fn sky_fragment(in: Sky) -> @location(0) vec4<f32> {
    return vec4(sky(normalize(in.ray)), 1.0);
}
