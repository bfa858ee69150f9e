//! Makes each frame of terrain from a condition, a camera and gaze.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use terragaze_gaze::{Display, Estimate};
use terragaze_lod::{DrawList, Pose, Selector, Tree, View, Wish};
use terragaze_protocols::{Blur, Condition, Protocol};
use terragaze_recording::TargetRow;

use crate::Feed;

/// All that it takes to draw a frame of terrain.
pub struct Sight {
    pub tree: Arc<Tree>,
    pub view: View,
    pub draws: DrawList,
    /// With the gaze point that it is centred on.
    pub blur: Option<(Blur, Vec2)>,
    /// Of a pursuit.
    pub targets: Vec<TargetRow>,
}

impl Sight {
    pub fn new(tree: Arc<Tree>, display: Display, far_m: f32) -> Self {
        Self {
            view: View::new(Pose::default(), display, far_m),
            draws: DrawList::new(&tree),
            tree,
            blur: None,
            targets: Vec::new(),
        }
    }

    pub fn move_to(&mut self, pose: Pose) {
        self.view = View::new(pose, self.view.display, self.view.far_m);
    }
}

pub struct Picture {
    pub sight: Sight,
    pub selector: Selector,
    predict_landing: bool,
}

impl Picture {
    pub fn new(protocol: &Protocol, tree: Arc<Tree>, display: Display) -> Self {
        Self {
            selector: Selector::new(&tree, protocol.view),
            sight: Sight::new(tree, display, protocol.view.distance_m),
            predict_landing: protocol.gaze.predict_landing,
        }
    }

    /// Returns the gaze that the condition was given. `elapsed_us` is `None` at a clip's first frame.
    pub fn compose(
        &mut self,
        condition: &Condition,
        pose: Pose,
        feed: &Feed,
        t_us: i64,
        elapsed_us: Option<i64>,
    ) -> Estimate {
        let mut gaze = feed.estimate(t_us);
        gaze.position_px = gaze.landing_px.filter(|_| self.predict_landing).unwrap_or(gaze.position_px);
        let sight = &mut self.sight;
        sight.move_to(pose);
        let gaze_ray: Vec3 = sight.view.ray(gaze.position_px);
        let granted = condition
            .only_in_saccades
            .is_none_or(|gate| feed.was_blind(t_us, i64::from(gate.after_ms) * 1000));
        let wish = Wish {
            scheme: &condition.scheme,
            transition: condition.transition,
            eye_m: pose.position_m,
            gaze_ray,
            elapsed_us,
            granted,
        };
        self.selector.update(&sight.tree, wish);
        sight.draws.fill(&sight.tree, &self.selector.blend, &sight.view);
        sight.blur = condition.blur.map(|blur| (blur, gaze.position_px));
        gaze
    }
}
