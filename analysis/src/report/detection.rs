//! The report's section on isolated pops.

use maud::{Markup, html};
use terragaze_outcomes::{PopFit, PopModel};
use terragaze_stats::RandomComponent;

use super::{
    Section, Sheet,
    format::{capitalised, number, p_value, ratio, significant},
    plot::{Chart, Field, Point, Series},
};
use crate::{Detection, Group, measures::FEWEST_POPS_IN_SECTOR};

const CURVE_STEPS: u32 = 30;
const MARKS: &str =
    "Marks are means over participants, with their intervals, and lines are the model's median participant.";

#[derive(Clone, Copy, PartialEq)]
enum Against {
    Eccentricity,
    Size,
}

pub(super) fn section(group: &Group, fit: &PopFit, sheet: &mut Sheet) -> Section {
    let model = &fit.model;
    let [opens_s, closes_s] = group.response_window_s;
    let standard = group.visual_field.first().map(|sector| significant(sector.displacement_deg, 2, true));
    let field = Field {
        title: format!(
            "A pop of {}°; {}, {}",
            standard.unwrap_or_default(),
            model.condition,
            model.moment.words()
        ),
        sectors: &group.visual_field,
    };
    Ok(html! {
        (sheet.heading("Isolated pops"))
        p {
            "In a clip at full detail, one patch of ground moved once, and counts as seen if a press followed within " (opens_s) " to " (closes_s) " s. "
            "Eccentricity is from gaze to the patch's nearest edge, and size is how far the surface really moved. "
            (model.participants) " people saw " (model.seen) " of " (model.pops) " pops. "
            @if let Some(rate) = model.guess_rate { "They pressed in " (number(100.0 * rate, 1)) "% of " (model.empty_trials) " trials with no pop. " }
            @if model.adaptive { "Adaptive tracks chose these pops, so the less sensitive people got the larger ones, and the marks lie flatter than the model. Sizes are taken to the nearest power of two." }
        }
        @if !model.adaptive && model.eccentricity_deg[0] < model.eccentricity_deg[1] {
            (sheet.figure(group, "detection_by_eccentricity", &format!("Detection against eccentricity, for each planned size. {MARKS}"), &charts(group, model, Against::Eccentricity))?)
        }
        (sheet.figure(group, "detection_by_size", &format!("Detection against size, at each eccentricity. {MARKS}"), &charts(group, model, Against::Size))?)
        (coefficients(fit, sheet))
        (sheet.figure(group, "visual_field", &format!(
            "Sensitivity over the visual field, with gaze at the centre and a ring for each eccentricity, not to scale. Each sector has its own intercept, and the model's \
             effects of size, moment and condition bring its pops to one standard. A dash is a sector with under {FEWEST_POPS_IN_SECTOR} pops, and a gap one with none: \
             pops need ground, which is rarely far above gaze. The figure's table has the intervals, which take pops as independent."
        ), &[field])?)
    })
}

fn coefficients(fit: &PopFit, sheet: &mut Sheet) -> Markup {
    let spreads = fit.glmm.random.iter().filter_map(|component| match component {
        RandomComponent::Variance { group, term, sd, .. } => {
            Some(format!("{term} by {group} {}", number(*sd, 2)))
        }
        RandomComponent::Covariance { .. } => None,
    });
    let singular = "The fit is singular";
    html! {
        (sheet.table(
            "results.json, pop_model",
            "The logistic mixed model of whether a pop was seen. Intervals and tests use t with one degree of freedom fewer than there are participants, and p is not corrected.",
            &fit.tests,
            &[("Effect", &|row| row.subject()), ("Measure", &|row| row.measure.clone())],
            &[("Estimate", &|row| ratio(row.effect)), ("t", &|row| number(row.t, 2)), ("p", &|row| p_value(row.p))],
        ))
        p.small {
            "The model is " code { (fit.formula) } ". Standard deviations of its random effects, in log odds: " (spreads.collect::<Vec<_>>().join("; ")) ". "
            @if fit.glmm.singular { (singular) ": an effect whose standard deviation is 0 drops out, which leaves the other estimates as they are." }
        }
        @for warning in fit.glmm.warnings.iter().filter(|warning| !warning.starts_with(singular)) { p.caution { "About the model: " (warning) } }
    }
}

/// One for each condition and moment.
fn charts(group: &Group, model: &PopModel, against: Against) -> Vec<Chart> {
    let key = |cell: &Detection| {
        if against == Against::Size { cell.eccentricity_deg } else { cell.planned_displacement_deg }
    };
    let mut keys: Vec<f64> = group.detection.iter().map(key).collect();
    keys.sort_by(f64::total_cmp);
    keys.dedup();
    let conditions_differ = group.detection.iter().any(|cell| cell.condition != model.condition);
    let chart = |cells: &[Detection]| {
        let line = |(style, &value): (usize, &f64)| {
            let cells: Vec<&Detection> = cells.iter().filter(|cell| key(cell) == value).collect();
            (!cells.is_empty()).then(|| Series {
                label: format!("{} {value}°", if against == Against::Size { "at" } else { "size" }),
                style,
                ..series(&cells, model, against)
            })
        };
        let (moment, size) = (capitalised(cells[0].moment.words()), against == Against::Size);
        Chart {
            title: if conditions_differ { format!("{moment}, {}", cells[0].condition) } else { moment },
            axes: [if size { "Displacement (°)" } else { "Eccentricity (°)" }.into(), "Share seen".into()],
            logarithmic: [size, false],
            covers: [
                if size { model.displacement_deg } else { model.eccentricity_deg }.into(),
                vec![0.0, 1.0],
            ],
            series: keys.iter().enumerate().filter_map(line).collect(),
        }
    };
    group.detection.chunk_by(|a, b| (&a.condition, a.moment) == (&b.condition, b.moment)).map(chart).collect()
}

fn series(cells: &[&Detection], model: &PopModel, against: Against) -> Series {
    let Detection { condition, moment, eccentricity_deg, .. } = cells[0];
    let size_deg =
        (cells.iter().map(|cell| cell.displacement_deg.ln()).sum::<f64>() / cells.len() as f64).exp();
    let fitted = |step: u32| {
        let along = |[low, high]: [f64; 2]| low + (high - low) * f64::from(step) / f64::from(CURVE_STEPS);
        let at @ [angle_deg, size_deg] = match against {
            Against::Eccentricity => [along(model.eccentricity_deg), size_deg],
            Against::Size => [*eccentricity_deg, along(model.displacement_deg.map(f64::ln)).exp()],
        };
        Some([at[against as usize], model.chance(angle_deg, size_deg, *moment, condition)?])
    };
    let point = |cell: &&Detection| {
        Point::new([cell.eccentricity_deg, cell.displacement_deg][against as usize], cell.share_seen)
    };
    Series {
        points: cells.iter().map(point).collect(),
        fit: (0..=CURVE_STEPS).filter_map(fitted).collect(),
        ..Series::default()
    }
}
