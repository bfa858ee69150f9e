// Finding the heights that can hold surface, and sampling them. A thread takes one vertical line.
// `source.rs` writes `elevation_bounds` and `sample_line`.

const WORKGROUP = 64u;
const CORNERS = 33u;
// A chunk's corners, and one more on each side for normals.
const ROW_SAMPLES = 35u;
const LAYER_SAMPLES = ROW_SAMPLES * ROW_SAMPLES;
const CHUNK_SAMPLES = LAYER_SAMPLES * ROW_SAMPLES;

struct Column {
    x_m: i32,
    z_m: i32,
    step_m: i32,
    lowest: atomic<i32>,
    highest: atomic<i32>,
}

struct Task {
    corner_m: vec3<i32>,
    step_m: i32,
    cells_across: vec2<u32>,
    first_layer: u32,
    end_layer: u32,
}

@group(0) @binding(1) var<storage, read_write> columns: array<Column>;
@group(0) @binding(2) var<storage> tasks: array<Task>;
// For each task. x runs fastest, then z, then y.
@group(0) @binding(3) var<storage, read_write> samples: array<i32>;

// An entry point's bindings must not depend on whether the field looks anything up.
fn bind_tables() {
    _ = tables.sine[0];
}

@compute @workgroup_size(WORKGROUP)
fn bound_columns(@builtin(global_invocation_id) id: vec3<u32>) {
    bind_tables();
    if id.x < CORNERS * CORNERS {
        let column = &columns[id.y];
        let steps_m = vec2<i32>(vec2(id.x % CORNERS, id.x / CORNERS)) * column.step_m;
        let bounds = elevation_bounds(column.x_m + steps_m.x, column.z_m + steps_m.y);
        atomicMin(&column.lowest, bounds.x);
        atomicMax(&column.highest, bounds.y);
    }
}

@compute @workgroup_size(WORKGROUP)
fn sample_chunks(@builtin(global_invocation_id) id: vec3<u32>) {
    bind_tables();
    if id.x < LAYER_SAMPLES {
        let task = tasks[id.y];
        let steps = vec3(id.x % ROW_SAMPLES, task.first_layer, id.x / ROW_SAMPLES);
        let at_m = task.corner_m + (vec3<i32>(steps) - 1) * task.step_m;
        let first = id.y * CHUNK_SAMPLES + task.first_layer * LAYER_SAMPLES + id.x;
        sample_line(at_m.x, at_m.z, at_m.y, task.step_m, task.end_layer - task.first_layer + 3, first);
    }
}
