struct Fragment {
    @builtin(position) clip: vec4<f32>,
    @location(0) offset_px: vec2<f32>,
    @location(1) @interpolate(flat) half_size_px: vec2<f32>,
    @location(2) @interpolate(flat) colour: vec4<f32>,
    @location(3) @interpolate(flat) hole_radius_px: f32,
}

@vertex
fn mark_vertex(
    @builtin(vertex_index) corner: u32,
    @location(0) centre_px: vec2<f32>,
    @location(1) half_size_px: vec2<f32>,
    @location(2) colour: vec4<f32>,
    @location(3) hole_radius_px: f32,
    @location(4) canvas_px: vec2<f32>,
) -> Fragment {
    // One pixel larger, for the soft edge.
    let offset_px = (vec2(f32(corner & 1u), f32(corner >> 1u)) * 2.0 - 1.0) * (half_size_px + 1.0);
    let across = (centre_px + offset_px) / canvas_px * 2.0 - 1.0;
    return Fragment(vec4(across.x, -across.y, 0.0, 1.0), offset_px, half_size_px, colour, hole_radius_px);
}

@fragment
fn mark_fragment(mark: Fragment) -> @location(0) vec4<f32> {
    let radius_px = length(mark.offset_px);
    var inside_px = mark.half_size_px.x - radius_px;
    if mark.hole_radius_px < 0.0 {
        let margins_px = mark.half_size_px - abs(mark.offset_px);
        inside_px = min(margins_px.x, margins_px.y);
    } else if mark.hole_radius_px > 0.0 {
        inside_px = min(inside_px, radius_px - mark.hole_radius_px);
    }
    return vec4(mark.colour.rgb, mark.colour.a * saturate(inside_px + 0.5));
}
