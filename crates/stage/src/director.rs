//! The contract between the window and whatever decides what it shows.

use glam::{IVec2, UVec2, Vec2};
use terragaze_gaze::Display;
use terragaze_protocols::{Key, LabProfile};
use terragaze_session::{Page, Sight};
use terragaze_trackers::Placement;

use crate::{StageError, Tint, Uploads, paint::Mark};

/// The window and what it is on. Pixels are physical.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Venue {
    pub size_px: UVec2,
    /// Whether the window has left that size, so that angles would be wrong.
    pub resized: bool,
    pub focused: bool,
    pub monitor_px: UVec2,
    /// The window's top left corner, from the monitor's.
    pub origin_px: Vec2,
    pub pointer_px: Option<Vec2>,
    /// 0 when the system does not tell.
    pub refresh_hz: f64,
    pub gpu: String,
    pub software_drawing: bool,
    pub precise_keys: bool,
    /// The top left corner of the window's monitor on the desktop.
    pub monitor_corner_px: IVec2,
    /// The corner and size of the leftmost monitor that does not overlap it.
    pub other_monitor_px: Option<(IVec2, UVec2)>,
}

impl Venue {
    pub fn placement(&self, display: Display) -> Placement {
        Placement {
            display,
            monitor_px: self.monitor_px.as_vec2(),
            origin_px: self.origin_px,
            pointer_px: self.pointer_px,
        }
    }

    /// Why this cannot be the screen that the lab profile and the tracker describe, if it cannot.
    pub fn mismatch(&self, lab: &LabProfile, tracker_px: Option<[f32; 2]>) -> Option<String> {
        let (UVec2 { x: width, y: height }, [width_mm, height_mm]) = (self.monitor_px, lab.screen_mm);
        let misshapen = |[other_width, other_height]: [f32; 2]| {
            (other_width / other_height * height as f32 / width as f32 - 1.0).abs() > 0.07
        };
        if self.size_px.cmpgt(self.monitor_px).any() {
            Some(format!("the window is larger than the monitor's {width} x {height} pixels"))
        } else if misshapen(lab.screen_mm) {
            Some(format!(
                "{width} x {height} pixels are not the shape of the lab profile's {width_mm} x {height_mm} \
                 mm; check screen_mm, --monitor and the resolution"
            ))
        } else {
            let [other_width, other_height] = tracker_px.filter(|&size_px| misshapen(size_px))?;
            Some(format!(
                "the tracker is set up for {other_width} x {other_height} pixels, but this monitor has \
                 {width} x {height}; check --monitor"
            ))
        }
    }

    /// The window's geometry. Without a lab profile it gets the nominal field of view, whatever its size.
    pub fn display(&self, lab: Option<&LabProfile>) -> Display {
        let size_px = self.size_px.as_vec2();
        let (size_mm, distance_mm) = match lab {
            Some(lab) => (size_px / self.monitor_px.as_vec2() * Vec2::from(lab.screen_mm), lab.distance_mm),
            None => (size_px / size_px.x * Display::NOMINAL.size_mm[0], Display::NOMINAL.distance_mm),
        };
        Display { size_px: self.size_px.into(), size_mm: size_mm.into(), distance_mm }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WindowEvent {
    Key {
        key: Key,
        down: bool,
    },
    /// Only while the page takes text.
    Typed {
        letter: char,
    },
    MouseMotion {
        counts: Vec2,
    },
    /// False too while the window is not at the size it opened with.
    Focus {
        focused: bool,
    },
}

/// One frame's content.
#[derive(Default)]
pub struct Shot<'a> {
    pub terrain: Option<&'a Sight>,
    pub tint: Tint,
    pub wireframe: bool,
    /// Text is laid out a frame later than the rest, so nothing that must be timed may be text.
    /// With terrain, it is a caption under it.
    pub page: Option<&'a Page>,
    pub marks: &'a [Mark],
    pub title: Option<&'a str>,
    pub shows_pointer: bool,
    /// Keeps the pointer in the window, for steering.
    pub holds_pointer: bool,
    /// Takes the keyboard back from the console.
    pub takes_focus: bool,
}

pub trait Director: Send + 'static {
    /// Called once, when the window has its final size and everything is on the GPU.
    fn open(&mut self, _: &Venue, _: &Uploads) -> Result<(), StageError> {
        Ok(())
    }

    /// Called when the swapchain has a free image, with the stamped events since the last call.
    /// `None` closes the window.
    fn frame(&mut self, venue: &Venue, events: &[(i64, WindowEvent)])
    -> Result<Option<Shot<'_>>, StageError>;

    /// Called when that frame has gone to the GPU.
    fn submitted(&mut self) -> Result<(), StageError> {
        Ok(())
    }

    /// Called once when the window has closed, for whatever reason.
    fn close(&mut self) -> Result<(), StageError> {
        Ok(())
    }
}
