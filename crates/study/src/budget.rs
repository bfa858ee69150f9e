//! How many triangles each condition draws, and the constants that make those equal.

use glam::Vec2;
use rayon::prelude::*;
use terragaze_gaze::{Display, SyntheticGaze};
use terragaze_lod::{Scheme, View};
use terragaze_protocols::{Clip, Condition, Problem, Protocol, Task};
use terragaze_session::{Feed, Picture, Scenery, Sight};

/// Budgets that differ by more than this share are a confound.
pub const BUDGET_TOLERANCE: f64 = 0.05;
const FRAME_US: i64 = 16_667;
const GAZE_RATE_HZ: f32 = 120.0;
/// Enough gaze to know a mean to about 1%. Shorter studies are flown again, and longer ones in part.
const REHEARSAL_US: i64 = 480_000_000;
const FITTING_STEPS: u64 = 12;

#[derive(Debug, thiserror::Error)]
#[error(
    "`{condition}` cannot draw {budget:.0} triangles: its constants reach {reached:.0} at best. Choose \
     another --budget"
)]
pub struct OutOfReach {
    condition: String,
    budget: f64,
    reached: f64,
}

/// A protocol's flights under simulated gaze.
pub struct Rehearsal<'a> {
    pub protocol: &'a Protocol,
    pub scenery: &'a Scenery,
    pub display: Display,
}

impl Rehearsal<'_> {
    /// The flights of a round of orders; in a study without any, its other clips; or else its paths.
    fn clips(&self) -> Vec<Clip> {
        let schedules: Vec<_> =
            (1..=self.protocol.order_count() as u32).map(|slot| self.protocol.schedule(slot)).collect();
        let tasks = || {
            schedules
                .iter()
                .flat_map(|schedule| schedule.trials())
                .filter(|trial| !trial.practice)
                .map(|trial| &trial.task)
        };
        let flies = tasks().any(|task| matches!(task, Task::Flight(_)));
        let mut clips: Vec<Clip> = Vec::new();
        for clip in tasks().filter(|task| !flies || matches!(task, Task::Flight(_))).filter_map(Task::clip) {
            if !clips.contains(clip) {
                clips.push(clip.clone());
            }
        }
        if clips.is_empty() {
            clips.extend(self.protocol.paths.iter().map(|path| Clip {
                path: path.name.clone(),
                start_permille: 0,
                duration_us: REHEARSAL_US,
            }));
        }
        let share = REHEARSAL_US as f64 / clips.iter().map(|clip| clip.duration_us).sum::<i64>() as f64;
        clips
            .iter_mut()
            .for_each(|clip| clip.duration_us = (clip.duration_us as f64 * share.min(1.0)) as i64);
        std::iter::repeat_n(clips, share.round().max(1.0) as usize).flatten().collect()
    }

    /// Shows every frame to `watch`, until that returns false.
    pub fn fly(&self, condition: &Condition, mut watch: impl FnMut(&Sight) -> bool) {
        let mut picture = Picture::new(self.protocol, self.scenery.tree.clone(), self.display);
        let mut feed = Feed::new(&self.protocol.gaze, condition.degrade_gaze, self.display, 0);
        let mut eyes = SyntheticGaze::new(0, self.display, GAZE_RATE_HZ, 0);
        let (mut t_us, mut samples) = (0, Vec::new());
        for clip in self.clips() {
            for clip_us in (0..clip.duration_us).step_by(FRAME_US as usize) {
                t_us += FRAME_US;
                eyes.drain_until(t_us, &mut samples);
                samples.drain(..).for_each(|sample| feed.push(&sample));
                feed.advance(t_us);
                picture.compose(
                    condition,
                    self.scenery.pose(&clip, clip_us),
                    &feed,
                    t_us,
                    (clip_us > 0).then_some(FRAME_US),
                );
                if !watch(&picture.sight) {
                    return;
                }
            }
        }
    }

    pub fn mean_triangles(&self, condition: &Condition) -> f64 {
        let (mut triangles, mut frames) = (0.0, 0.0);
        self.fly(condition, |sight| {
            (triangles, frames) = (triangles + f64::from(sight.draws.triangles), frames + 1.0);
            true
        });
        triangles / frames
    }

    /// Of every condition but the references.
    pub fn budgets(&self) -> Vec<(&str, f64)> {
        let budgeted = self.protocol.conditions.par_iter().filter(|condition| !condition.is_reference());
        budgeted.map(|condition| (condition.name.as_str(), self.mean_triangles(condition))).collect()
    }

    /// The condition with its constants changed to meet the budget, and the triangles that it then draws.
    pub fn fit(&self, condition: &Condition, budget: f64) -> Result<(Condition, f64), OutOfReach> {
        let miss = |triangles: f64| (triangles / budget - 1.0).abs();
        let mut best = (condition.clone(), self.mean_triangles(condition));
        // The fovea is narrowed only if nothing else will do, since it has to cover the tracker's error.
        for narrows_fovea in [false, true] {
            let mut tried = best.0.clone();
            let Some((_, [mut coarse, mut fine])) = constant_to_fit(&mut tried.scheme, narrows_fovea) else {
                break;
            };
            for _ in 0..FITTING_STEPS {
                if miss(best.1) < BUDGET_TOLERANCE / 10.0 {
                    break;
                }
                let middle = (coarse * fine).sqrt();
                if let Some((constant, _)) = constant_to_fit(&mut tried.scheme, narrows_fovea) {
                    *constant = format!("{middle:.2e}").parse().expect("three digits are a number");
                }
                let triangles = self.mean_triangles(&tried);
                *(if triangles < budget { &mut coarse } else { &mut fine }) = middle;
                if miss(triangles) < miss(best.1) {
                    best = (tried.clone(), triangles);
                }
            }
            if miss(best.1) < BUDGET_TOLERANCE / 2.0 {
                return Ok(best);
            }
        }
        Err(OutOfReach { condition: condition.name.clone(), budget, reached: best.1 })
    }

    /// The flaws that only the world can show.
    pub fn warnings(&self) -> Vec<Problem> {
        let mut warnings = Vec::new();
        let budgets = self.budgets();
        let (least, most) = budgets
            .iter()
            .fold((f64::MAX, 0.0), |(least, most), (_, budget)| (budget.min(least), budget.max(most)));
        if most > least * (1.0 + BUDGET_TOLERANCE) {
            let each: Vec<_> =
                budgets.iter().map(|(name, triangles)| format!("{name} {:.0}k", triangles / 1e3)).collect();
            let message = format!(
                "they draw different numbers of triangles ({}); unless that is the question, run `terragaze \
                 tune`",
                each.join(", ")
            );
            warnings.push(Problem { place: "conditions".into(), message });
        }
        for (index, path) in self.protocol.paths.iter().enumerate() {
            let foggy_percent = self.foggy_percent(&path.name);
            if foggy_percent > 20 {
                let message = format!(
                    "along {foggy_percent}% of it there is hardly any ground in view; lengthen \
                     view.distance_m, or fly lower"
                );
                warnings.push(Problem { place: format!("paths[{index}]"), message });
            }
        }
        warnings
    }

    /// Judged by the line of sight through the middle of the screen's lower half.
    fn foggy_percent(&self, path: &str) -> usize {
        let (path, ground) = (&self.scenery.paths[path], &self.scenery.tree.ground);
        let foggy = |percent: &i64| {
            let view = View::new(
                path.pose(path.lap_us() * percent / 100),
                self.display,
                self.protocol.view.distance_m,
            );
            let ray = view.ray(self.display.centre_px() * Vec2::new(1.0, 1.5));
            let mut points_m =
                (0..view.far_m as u32).map(|metres| view.pose.position_m + ray * metres as f32);
            points_m
                .find(|&point_m| point_m.y < ground.top_m(point_m))
                .is_none_or(|point_m| view.clearness(ground, point_m) < 0.5)
        };
        (0..100).filter(foggy).count()
    }
}

/// With its coarsest and its finest value.
fn constant_to_fit(scheme: &mut Scheme, narrows_fovea: bool) -> Option<(&mut f32, [f32; 2])> {
    match (scheme, narrows_fovea) {
        (Scheme::Distance { cell_deg } | Scheme::Hybrid { cell_deg, .. }, false) => {
            Some((cell_deg, [20.0, 0.001]))
        }
        (Scheme::Gaze { doubling_deg, .. }, false) => Some((doubling_deg, [0.1, 180.0])),
        (Scheme::Gaze { fovea_deg, .. }, true) => Some((fovea_deg, [0.01, 60.0])),
        _ => None,
    }
}
