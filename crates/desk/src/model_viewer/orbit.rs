//! The mouse moves the camera.

use eframe::egui::{PointerButton, Response};
use terragaze_voxel::Camera;

pub const HINT: &str =
    "Drag to orbit, drag with the right button to slide, and scroll to go nearer or inside";
const DEGREES_PER_POINT: f32 = 0.4;
const APPROACH_PER_POINT: f32 = 0.003;

pub fn steer(camera: &mut Camera, view: &Response) {
    let drag = view.drag_delta();
    if view.dragged_by(PointerButton::Primary) {
        camera.azimuth_deg = (camera.azimuth_deg - drag.x * DEGREES_PER_POINT) % 360.0;
        camera.elevation_deg = (camera.elevation_deg + drag.y * DEGREES_PER_POINT).clamp(-90.0, 90.0);
    } else if view.dragged() {
        let per_point = 2.0 * camera.distance * (camera.field_of_view_deg.to_radians() / 2.0).tan()
            / view.rect.size().min_elem();
        let axes = camera.axes();
        camera.target += (axes.y_axis * drag.y - axes.x_axis * drag.x) * per_point;
        camera.target = camera.target.clamp_length_max(10.0);
    }
    if view.hovered() {
        let scroll = view.ctx.input(|input| input.smooth_scroll_delta.y);
        camera.distance = (camera.distance * (-scroll * APPROACH_PER_POINT).exp()).clamp(0.01, 100.0);
    }
    // The sharp plane must stay in front of the lens.
    camera.focus_offset = camera.focus_offset.max(0.0075 - camera.distance);
}
