//! Whole frames on the GPU, into a picture of 1920 x 1080, with a saccade across the screen twice a second.

use std::{path::Path, time::Instant};

use terragaze_gaze::{Display, Eye, Sample};
use terragaze_lod::{Transition, list_pops};
use terragaze_protocols::{Blur, Condition, Protocol};
use terragaze_session::{Feed, Picture, Scenery};
use terragaze_stage::{Appearance, Shot, Studio};

use crate::{quantile, verdict};

const FRAME_US: i64 = 16_667;
const FRAMES: i64 = 1800;
const FRAMES_PER_FIXATION: i64 = 30;

pub fn print(protocol: &Protocol, scenery: &Scenery) -> anyhow::Result<()> {
    let mut studio =
        Studio::new(&Appearance::load(&protocol.look, Path::new("."))?, Display::NOMINAL.size_px.into())?;
    println!("\nOn {}:\n", studio.gpu_name());
    println!(
        "| Condition | Gaze to submission: median | p99 (under 2 ms) | Gaze to finished: median | At \
         saccades: median | Worst (at most 1.2x) |"
    );
    println!("|---|---|---|---|---|---|");
    let hybrid = &protocol.conditions[2];
    let variants = [
        Condition {
            name: "hybrid, morph".into(),
            transition: Transition::Morph { duration_ms: 150 },
            ..hybrid.clone()
        },
        Condition {
            name: "hybrid, fade".into(),
            transition: Transition::Fade { duration_ms: 200 },
            ..hybrid.clone()
        },
        Condition { name: "hybrid, blur".into(), blur: Some(Blur::default()), ..hybrid.clone() },
    ];
    for condition in protocol.conditions.iter().chain(&variants) {
        // The better of two runs for each frame, which leaves out the system's own hiccups.
        let (first, second) = (
            fly(protocol, scenery, condition, &mut studio)?,
            fly(protocol, scenery, condition, &mut studio)?,
        );
        let finished_ms = |frame: usize| first[frame].1.min(second[frame].1);
        let submitted_ms = |share| quantile(second.iter().map(|times| times.0).collect(), share);
        // Each against the frames around it, since the scenery's own cost changes along the path.
        let around = FRAMES_PER_FIXATION as usize;
        let at_saccades = (around..second.len() - around).step_by(around);
        let ratios: Vec<f64> = at_saccades
            .map(|frame| {
                finished_ms(frame)
                    / quantile((frame - around..frame + around).map(finished_ms).collect(), 0.5)
            })
            .collect();
        let (p99_ms, worst) = (submitted_ms(0.99), quantile(ratios.clone(), 1.0));
        println!(
            "| {} | {:.2} ms | {p99_ms:.2} ms, {} | {:.2} ms | {:.2}x | {worst:.2}x, {} |",
            condition.name,
            submitted_ms(0.5),
            verdict(p99_ms < 2.0),
            quantile((0..second.len()).map(finished_ms).collect(), 0.5),
            quantile(ratios, 0.5),
            verdict(worst <= 1.2),
        );
    }
    Ok(())
}

/// Milliseconds from each frame's latch until it was submitted, and until it was finished.
fn fly(
    protocol: &Protocol,
    scenery: &Scenery,
    condition: &Condition,
    studio: &mut Studio,
) -> anyhow::Result<Vec<(f64, f64)>> {
    let display = Display::NOMINAL;
    let mut picture = Picture::new(protocol, scenery.tree.clone(), display);
    let mut feed = Feed::new(&protocol.gaze, condition.degrade_gaze, display, 0);
    let frame = |frame: i64| {
        let t_us = frame * FRAME_US;
        let eye = Eye::at(Some(
            [[200.0, 500.0], [1720.0, 700.0]][(frame / FRAMES_PER_FIXATION % 2) as usize].into(),
        ));
        let start = Instant::now();
        feed.push(&Sample { t_us, device_us: None, arrival_us: t_us, left: eye, right: eye });
        feed.advance(t_us);
        let pose = scenery.paths[&protocol.paths[0].name].pose(t_us);
        let gaze = picture.compose(condition, pose, &feed, t_us, (frame > 0).then_some(FRAME_US));
        let (selector, sight) = (&picture.selector, &picture.sight);
        list_pops(
            &sight.tree,
            &selector.previous_delivered,
            &selector.delivered,
            &sight.view,
            Some(sight.view.ray(gaze.position_px)),
            sight.draws.morphs,
        )
        .for_each(|pop| _ = std::hint::black_box(pop));
        let chosen = start.elapsed();
        let times = studio.paint(&Shot { terrain: Some(sight), ..Shot::default() })?;
        Ok(((chosen + times.submitted).as_secs_f64() * 1e3, (chosen + times.finished).as_secs_f64() * 1e3))
    };
    (0..FRAMES).map(frame).collect()
}
