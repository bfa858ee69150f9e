// The volume renderer of terragaze-voxel, with one invocation for each ray.

struct Job {
    eye: vec3f,
    pixel: f32,
    right: vec3f,
    lens_radius: f32,
    up: vec3f,
    cutoff_depth: f32,
    to_focus: vec3f,
    ambient: f32,
    background: vec3f,
    lattice_spacing: f32,
    end: vec3i,
    beams: u32,
    brick_counts: vec3i,
    layers_per_reading: i32,
    lattice_counts: vec3i,
    sample: u32,
    size_px: vec2u,
    first_row: u32,
    rows: u32,
    first_tile: u32,
}

struct Medium {
    // The extinction is in w.
    scattered: vec4f,
    emitted: vec4f,
}

struct Beam {
    start: vec3f,
    radius: f32,
    direction: vec3f,
    colour: vec3f,
}

@group(0) @binding(0) var<storage> job: Job;
@group(0) @binding(1) var<storage> table: array<u32>;
@group(0) @binding(2) var<storage> pool: array<u32>;
@group(0) @binding(3) var<storage> media: array<Medium>;
@group(0) @binding(4) var<storage> lattice: array<vec4f>;
@group(0) @binding(5) var<storage> beams: array<Beam>;
@group(0) @binding(6) var<storage, read_write> sums: array<vec4f>;

fn brick_id(cell: vec3i) -> u32 {
    let brick = cell >> vec3u(3);
    return table[(brick.z * job.brick_counts.y + brick.y) * job.brick_counts.x + brick.x];
}

fn medium_at(cell: vec3i) -> Medium {
    let offset = u32(dot(cell & vec3i(7), vec3i(1, 8, 64)));
    return media[(pool[brick_id(cell) * 128 + offset / 4] >> (offset % 4 * 8)) & 255];
}

// A ray's way through the voxels, layer by layer across its steepest axis.
struct Crossing {
    entry: vec3f,
    direction: vec3f,
    per_voxel: vec3f,
    length: f32,
    // One for the steepest axis and zero for the others, and likewise for those two.
    w: vec3i,
    u: vec3i,
    v: vec3i,
    step: i32,
    // The first layer of the current layer of bricks.
    layer: i32,
}

fn begin_crossing(origin: vec3f, heading: vec3f, longest: f32) -> Crossing {
    let direction = select(heading, vec3f(1e-12), abs(heading) < vec3f(1e-12));
    let per_voxel = 1 / direction;
    let a = -origin * per_voxel;
    let b = (vec3f(job.end) - origin) * per_voxel;
    let near = min(a, b);
    let far = max(a, b);
    let start = max(max(near.x, near.y), max(near.z, 0));
    let stop = min(min(far.x, far.y), min(far.z, longest));
    let steepness = abs(direction);
    var w = vec3i(1, 0, 0);
    if steepness.y > steepness.x {
        w = vec3i(0, 1, 0);
    }
    if steepness.z > max(steepness.x, steepness.y) {
        w = vec3i(0, 0, 1);
    }
    let entry = origin + direction * start;
    let is_falling = dot(direction, vec3f(w)) < 0;
    let layer = dot(cell_at(entry), w);
    let first = select(layer & ~7, layer | 7, is_falling);
    return Crossing(entry, direction, per_voxel, stop - start, w, w.zxy, w.yzx, select(1, -1, is_falling), first);
}

fn cell_at(point: vec3f) -> vec3i {
    return max(min(vec3i(floor(point)), job.end - 1), vec3i(0));
}

// The distance at which the ray enters a layer.
fn reaches(ray: Crossing, layer: i32) -> f32 {
    let plane = f32(layer + i32(ray.step < 0));
    return clamp((plane - dot(ray.entry, vec3f(ray.w))) * dot(ray.per_voxel, vec3f(ray.w)), 0, ray.length);
}

fn cell_in_layer(ray: Crossing, layer: i32, distance: f32) -> vec3i {
    return cell_at(ray.entry + ray.direction * distance) * (1 - ray.w) + layer * ray.w;
}

// Moves on to a layer of bricks in which the ray may meet something, if there is one.
fn find_stretch(crossing: ptr<function, Crossing>) -> bool {
    while (*crossing).length > 0 {
        let ray = *crossing;
        let start = reaches(ray, ray.layer);
        if u32(ray.layer) / 8 > u32(dot(job.end, ray.w) - 1) / 8 || start >= ray.length {
            break;
        }
        let first = cell_in_layer(ray, ray.layer, start);
        let span = cell_in_layer(ray, ray.layer, reaches(ray, ray.layer + 8 * ray.step)) - first;
        let ends = brick_id(first) | brick_id(first + span);
        if (ends | brick_id(first + span * ray.u) | brick_id(first + span * ray.v)) != 0 {
            return true;
        }
        (*crossing).layer += 8 * ray.step;
    }
    return false;
}

// Within a layer a ray meets at most three voxels.
struct Layer {
    cells: array<vec3i, 3>,
    // Where it enters each, and where it leaves the last.
    distances: vec4f,
}

fn cross_layer(ray: Crossing, layer: i32) -> Layer {
    let start = reaches(ray, layer);
    let stop = reaches(ray, layer + ray.step);
    let first = cell_in_layer(ray, layer, start);
    let is_rising = ray.direction > vec3f(0);
    let planes = vec3f(first + vec3i(is_rising));
    let leaves = clamp((planes - ray.entry) * ray.per_voxel, vec3f(start), vec3f(stop));
    let at_u = dot(leaves, vec3f(ray.u));
    let at_v = dot(leaves, vec3f(ray.v));
    let next = clamp(first + select(vec3i(-1), vec3i(1), is_rising), vec3i(0), job.end - 1);
    let steps = (next - first) * (1 - ray.w);
    let second = first + steps * select(ray.v, ray.u, at_u < at_v);
    return Layer(array(first, second, first + steps), vec4f(start, min(at_u, at_v), max(at_u, at_v), stop));
}

fn transmittance(origin: vec3f, direction: vec3f, longest: f32) -> f32 {
    var ray = begin_crossing(origin, direction, longest);
    var depth = 0.0;
    while find_stretch(&ray) {
        for (var k = 0; k < 8; k++) {
            let layer = cross_layer(ray, ray.layer + k * ray.step);
            let lengths = layer.distances.yzw - layer.distances.xyz;
            depth += medium_at(layer.cells[0]).scattered.w * lengths.x;
            depth += medium_at(layer.cells[1]).scattered.w * lengths.y;
            depth += medium_at(layer.cells[2]).scattered.w * lengths.z;
        }
        if depth >= DARK {
            return 0.0;
        }
        ray.layer += 8 * ray.step;
    }
    return exp(-depth);
}

fn lattice_along_x(index: i32, share: f32) -> vec3f {
    return mix(lattice[index].xyz, lattice[index + 1].xyz, share);
}

fn light_at(point: vec3f) -> vec3f {
    let at = clamp(point / job.lattice_spacing, vec3f(0), vec3f(job.lattice_counts - 1));
    let node = min(vec3i(at), job.lattice_counts - 2);
    let rest = at - vec3f(node);
    let row = job.lattice_counts.x;
    let plane = row * job.lattice_counts.y;
    let first = node.x + node.y * row + node.z * plane;
    let near = mix(lattice_along_x(first, rest.x), lattice_along_x(first + row, rest.x), rest.y);
    let far = mix(lattice_along_x(first + plane, rest.x), lattice_along_x(first + plane + row, rest.x), rest.y);
    return mix(near, far, rest.z);
}

// At an edge rounding cannot tell the face, so one that another surface covers is passed over.
fn entered_face(ray: Crossing, cell: vec3i) -> vec3f {
    let back = select(vec3i(1), vec3i(-1), ray.direction > vec3f(0));
    let entered = (vec3f(cell + max(back, vec3i(0))) - ray.entry) * ray.per_voxel;
    var normal = vec3f(0, 1, 0);
    var latest = -1e30;
    for (var axis = 0; axis < 3; axis++) {
        let outwards = vec3i(vec3i(0, 1, 2) == vec3i(axis)) * back;
        let before = cell + outwards;
        let is_covered = all(vec3u(before) < vec3u(job.end)) && medium_at(before).scattered.w == OPAQUE;
        let distance = entered[axis] - f32(is_covered);
        if distance > latest && abs(ray.direction[axis]) > 1e-6 {
            normal = vec3f(outwards);
            latest = distance;
        }
    }
    return normal;
}

fn reflected(ray: Crossing, cell: vec3i, distance: f32) -> vec3f {
    let normal = entered_face(ray, cell);
    let point = ray.entry + ray.direction * distance + normal * CLEARANCE;
    var light = vec3f(job.ambient * dot(vec4f(normal, 1), AMBIENT_BY_NORMAL));
    for (var index = 0u; index < job.beams; index++) {
        let beam = beams[index];
        let along = dot(point - beam.start, beam.direction);
        let inside = beam.radius - length(point - beam.start - beam.direction * along);
        let facing = -dot(normal, beam.direction);
        if min(min(along, inside), facing) > 0 {
            light += beam.colour * facing * transmittance(point, -beam.direction, along);
        }
    }
    let medium = medium_at(cell);
    return (medium.scattered.xyz * light + medium.emitted.xyz) / OPAQUE;
}

// The colour, and in w the share of the background that shows.
fn radiance(origin: vec3f, direction: vec3f) -> vec4f {
    var ray = begin_crossing(origin, direction, 1e30);
    var colour = vec3f(0);
    var depth = 0.0;
    // The opaque voxel that was met, and its distance, or a negative one.
    var surface = vec3i(0);
    var surface_distance = -1.0;
    while surface_distance < 0 && find_stretch(&ray) {
        var seen = vec4f(0);
        var moment = 0.0;
        for (var k = 0; k < 8; k++) {
            var layer = cross_layer(ray, ray.layer + k * ray.step);
            var sum = Medium();
            var crossed = 0.0;
            for (var voxel = 0; voxel < 3 && surface_distance < 0; voxel++) {
                let length = layer.distances[voxel + 1] - layer.distances[voxel];
                if length <= 0 {
                    continue;
                }
                let medium = medium_at(layer.cells[voxel]);
                if medium.scattered.w == OPAQUE {
                    surface = layer.cells[voxel];
                    surface_distance = layer.distances[voxel];
                } else {
                    sum.scattered += medium.scattered * length;
                    sum.emitted += medium.emitted * length;
                    crossed += length;
                }
            }
            if sum.scattered.w > 0 {
                let stopped = max(exp(-depth) - exp(-depth - sum.scattered.w), 0);
                let weight = stopped / max(sum.scattered.w, 1e-20);
                seen += sum.scattered * weight;
                colour += sum.emitted.xyz * weight;
                moment += stopped * (layer.distances.x + 0.5 * crossed);
                depth += sum.scattered.w;
            }
            if (k + 1) % job.layers_per_reading == 0 && seen.w > 0 {
                let centre = ray.entry + ray.direction * (moment / max(seen.w, 1e-20));
                colour += seen.xyz * (light_at(centre) + job.ambient);
                seen = vec4f(0);
                moment = 0.0;
            }
        }
        if surface_distance < 0 && depth > job.cutoff_depth {
            return vec4f(colour, 0);
        }
        ray.layer += 8 * ray.step;
    }
    if surface_distance >= 0 {
        return vec4f(colour + reflected(ray, surface, surface_distance) * exp(-depth), 0);
    }
    return vec4f(colour, 0) + vec4f(job.background, 1) * exp(-depth);
}

fn scramble(key: u32) -> u32 {
    let once = (key ^ (key >> 16)) * 0x7FEB352Du;
    let twice = (once ^ (once >> 15)) * 0x846CA68Bu;
    return twice ^ (twice >> 16);
}

@compute @workgroup_size(TILE_PX, TILE_PX)
fn add_sample(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) in_tile: vec3u) {
    let tiles = (vec2u(job.size_px.x, job.rows) + TILE_PX - 1) / TILE_PX;
    let tile = (job.first_tile + group.x) * TILE_STRIDE % (tiles.x * tiles.y);
    let in_band = vec2u(tile % tiles.x, tile / tiles.x) * TILE_PX + in_tile.xy;
    if in_band.x >= job.size_px.x || in_band.y >= job.rows {
        return;
    }
    let pixel = in_band + vec2u(0, job.first_row);
    let start = scramble((pixel.y << 16) | pixel.x);
    let starts = vec4u(1u << 31, 1u << 31, start, start << 16);
    let shares = vec4f((starts + job.sample * SAMPLE_STEPS) >> vec4u(8)) / 16777216;
    let at = (vec2f(pixel) + shares.xy - vec2f(job.size_px) / 2) * job.pixel;
    let angle = 6.2831855 * shares.z;
    let on_lens = (job.right * cos(angle) + job.up * sin(angle)) * sqrt(shares.w) * job.lens_radius;
    let direction = normalize(job.to_focus + job.right * at.x - job.up * at.y - on_lens);
    sums[in_band.y * job.size_px.x + in_band.x] += radiance(job.eye + on_lens, direction);
}
