// Marching cubes: the twin of `cubes.rs`, `vertex.rs` and `normal.rs` in the terrain crate's `mesh`.
//
// A thread takes one row of corners along x. Rows are counted and summed before anything is written, so each
// vertex and index goes to the place that it has on the CPU.

const ROWS = CORNERS * CORNERS;
const CROSSING_BITS = 9u;
const POSITION_BITS = 10u;
const NORMAL_ONE = 127;

// One bit for each corner of a row: 32 in x, and the last in y.
alias Bits = vec2<u32>;
// Of vertices and of indices.
alias Counts = vec2<u32>;

struct Row {
    // For each axis, the corners whose edge the surface crosses.
    crossed: array<Bits, 3>,
    // Its own at first, and then those of the chunk's rows before it.
    counts: Counts,
}

// For each task, by y and then z.
@group(0) @binding(4) var<storage, read_write> signs: array<Bits>;
@group(0) @binding(5) var<storage, read_write> rows: array<Row>;
// For each task: its own when they are counted, and those of the tasks before it when the meshes are written.
@group(0) @binding(6) var<storage, read_write> totals: array<Counts>;
@group(0) @binding(7) var<storage, read_write> vertices: array<vec2<u32>>;
// Two in a word, which neighbouring rows may share.
@group(0) @binding(8) var<storage, read_write> indices: array<atomic<u32>>;

// A row's first corner. `id.x` is the row and `id.y` the task.
fn row_start(id: vec3<u32>) -> vec3<u32> {
    return vec3(0, id.x / CORNERS, id.x % CORNERS);
}

fn is_meshed(id: vec3<u32>) -> bool {
    let task = tasks[id.y];
    let start = row_start(id);
    return start.y >= task.first_layer && start.y <= task.end_layer && start.z <= task.cells_across.y;
}

fn row_index(task: u32, corner: vec3<u32>) -> u32 {
    return task * ROWS + corner.y * CORNERS + corner.z;
}

fn sample_index(task: u32, corner: vec3<u32>) -> u32 {
    return task * CHUNK_SAMPLES + dot(corner + 1, vec3(1, LAYER_SAMPLES, ROW_SAMPLES));
}

// Up to 33.
fn first_bits(count: u32) -> Bits {
    return Bits(select((1u << count) - 1, 0xFFFFFFFFu, count >= 32), u32(count > 32));
}

fn count_bits(bits: Bits) -> u32 {
    return countOneBits(bits.x) + bits.y;
}

// Bit x + 1 in place of each bit x.
fn next_bits(bits: Bits) -> u32 {
    return (bits.x >> 1) | (bits.y << 31);
}

// The signs around one row of cells, at each cell's lower and upper x.
struct Cells {
    lower: vec4<u32>,
    upper: vec4<u32>,
    with_surface: u32,
}

fn cells_of(id: vec3<u32>) -> Cells {
    let task = tasks[id.y];
    let start = row_start(id);
    var cells = Cells();
    if start.y < task.end_layer && start.z < task.cells_across.y {
        for (var side = 0u; side < 4; side++) {
            let row = signs[row_index(id.y, start + vec3(0, side & 1, side >> 1))];
            cells.lower[side] = row.x;
            cells.upper[side] = next_bits(row);
        }
        let differing = (cells.lower ^ cells.lower.xxxx) | (cells.upper ^ cells.lower.xxxx);
        let mixed = differing.x | differing.y | differing.z | differing.w;
        cells.with_surface = mixed & first_bits(task.cells_across.x).x;
    }
    return cells;
}

fn case_of(cells: Cells, x: u32) -> u32 {
    let pairs = ((cells.lower >> vec4(x)) & vec4(1)) + 2 * ((cells.upper >> vec4(x)) & vec4(1));
    return dot(pairs, vec4(1, 4, 16, 64));
}

@compute @workgroup_size(WORKGROUP)
fn read_signs(@builtin(global_invocation_id) id: vec3<u32>) {
    if is_meshed(id) {
        let first = sample_index(id.y, row_start(id));
        var bits = 0u;
        for (var x = 0u; x < 32; x++) {
            bits |= u32(samples[first + x] < 0) << x;
        }
        signs[row_index(id.y, row_start(id))] = Bits(bits, u32(samples[first + 32] < 0));
    }
}

@compute @workgroup_size(WORKGROUP)
fn count_rows(@builtin(global_invocation_id) id: vec3<u32>) {
    if !is_meshed(id) {
        return;
    }
    let task = tasks[id.y];
    let start = row_start(id);
    // The last layer and row are their own neighbours, so no edge leaves the grid.
    let next = min(start + 1, vec3(0, task.end_layer, task.cells_across.y));
    let own = signs[row_index(id.y, start)];
    let corners = first_bits(task.cells_across.x + 1);
    let crossed = array(
        Bits(own.x ^ next_bits(own), 0) & first_bits(task.cells_across.x),
        (own ^ signs[row_index(id.y, vec3(0, next.y, start.z))]) & corners,
        (own ^ signs[row_index(id.y, vec3(0, start.y, next.z))]) & corners,
    );
    var counts = Counts(count_bits(crossed[0]) + count_bits(crossed[1]) + count_bits(crossed[2]), 0);
    let cells = cells_of(id);
    for (var rest = cells.with_surface; rest != 0; rest &= rest - 1) {
        counts.y += tables.cases[case_of(cells, firstTrailingBit(rest))][0];
    }
    rows[row_index(id.y, start)] = Row(crossed, counts);
}

var<workgroup> layer_counts: array<Counts, CORNERS>;

// Here a thread takes one layer.
@compute @workgroup_size(CORNERS)
fn sum_rows(@builtin(global_invocation_id) id: vec3<u32>) {
    let first = row_index(id.y, vec3(0, id.x, 0));
    var sum = Counts();
    for (var z = 0u; z < CORNERS; z++) {
        sum += rows[first + z].counts;
    }
    layer_counts[id.x] = sum;
    workgroupBarrier();
    sum = Counts();
    for (var y = 0u; y < id.x; y++) {
        sum += layer_counts[y];
    }
    for (var z = 0u; z < CORNERS; z++) {
        let own = rows[first + z].counts;
        rows[first + z].counts = sum;
        sum += own;
    }
    if id.x == CORNERS - 1 {
        totals[id.y] = sum;
    }
}

fn fraction(part: i32, whole: i32, bits: u32) -> i32 {
    var rest = part;
    var digits = 0;
    for (var bit = 0u; bit < bits; bit++) {
        let fits = 2 * rest >= whole;
        rest = 2 * rest - select(0, whole, fits);
        digits = 2 * digits + i32(fits);
    }
    return digits;
}

fn encode_normal(direction: vec3<i32>) -> u32 {
    let size = abs(direction);
    let whole = max(size.x + size.y + size.z, 1);
    let shares = vec2(fraction(size.x, whole, 9), fraction(size.z, whole, 9));
    let upper = ((2 * shares + 1) * NORMAL_ONE + 512) >> vec2(10u);
    let sizes = select(upper, NORMAL_ONE - upper.yx, direction.y < 0);
    let bytes = vec2<u32>(select(sizes, -sizes, direction.xz < vec2(0)) & vec2(255));
    return bytes.x | (bytes.y << 8);
}

fn differences(at: u32) -> vec3<i32> {
    return vec3(
        samples[at + 1] - samples[at - 1],
        samples[at + LAYER_SAMPLES] - samples[at - LAYER_SAMPLES],
        samples[at + ROW_SAMPLES] - samples[at - ROW_SAMPLES],
    );
}

fn vertex_on_edge(task: u32, corner: vec3<u32>, axis: u32) -> vec2<u32> {
    let along = vec3<u32>(vec3(axis) == vec3(0u, 1u, 2u));
    let start = sample_index(task, corner);
    let end = sample_index(task, corner + along);
    let sizes = abs(vec2(samples[start], samples[end]));
    let crossing = max(fraction(sizes.x, sizes.x + sizes.y, CROSSING_BITS), 1);
    let first = differences(start);
    let change = differences(end) - first;
    let shift = vec3(CROSSING_BITS);
    let direction = first + (change >> shift) * crossing + (((change & vec3(511)) * crossing) >> shift);
    let position = ((corner << shift) + along * u32(crossing)) << vec3(POSITION_BITS - CROSSING_BITS);
    return vec2(position.x | (position.y << 16), position.z | (encode_normal(direction) << 16));
}

fn index_of_edge(task: u32, corner: vec3<u32>, axis: u32) -> u32 {
    let row = &rows[row_index(task, corner)];
    var index = row.counts.x + count_bits(row.crossed[axis] & first_bits(corner.x));
    for (var earlier = 0u; earlier < axis; earlier++) {
        index += count_bits(row.crossed[earlier]);
    }
    return index;
}

@compute @workgroup_size(WORKGROUP)
fn write_meshes(@builtin(global_invocation_id) id: vec3<u32>) {
    if !is_meshed(id) {
        return;
    }
    let start = row_start(id);
    let row = &rows[row_index(id.y, start)];
    var next = totals[id.y] + row.counts;
    for (var axis = 0u; axis < 3; axis++) {
        var rest = row.crossed[axis];
        while any(rest != Bits()) {
            let x = min(firstTrailingBit(rest.x), 32);
            vertices[next.x] = vertex_on_edge(id.y, vec3(x, start.yz), axis);
            rest &= ~first_bits(x + 1);
            next.x++;
        }
    }
    let cells = cells_of(id);
    for (var rest = cells.with_surface; rest != 0; rest &= rest - 1) {
        let x = firstTrailingBit(rest);
        let edges = &tables.cases[case_of(cells, x)];
        for (var at = 1u; at <= edges[0]; at++) {
            let corner = vec3(x, start.yz) + ((vec3(edges[at]) >> vec3(0u, 1u, 2u)) & vec3(1));
            atomicOr(&indices[next.y / 2], index_of_edge(id.y, corner, edges[at] >> 3) << (next.y % 2 * 16));
            next.y++;
        }
    }
}
