//! Maps values to pixels, and draws the scale.

use plotters::coord::{ranged1d::Ranged, types::RangedCoordf64};

use super::*;
use crate::report::format::significant;

/// Of the finite values' range: the margin, and how far beyond them infinity is drawn.
const MARGIN: f64 = 0.05;
const INFINITY_GAP: f64 = 0.14;
const MOST_TICKS: usize = 8;

pub(super) struct Axis {
    logarithmic: bool,
    /// These two are logarithms on such an axis.
    finite: [f64; 2],
    ends: [f64; 2],
    unbounded: [bool; 2],
    ends_px: [i32; 2],
}

pub(super) fn extent(values: impl Iterator<Item = f64>) -> [f64; 2] {
    let finite = values.filter(|value| value.is_finite());
    finite.fold([f64::MAX, f64::MIN], |[low, high], value| [low.min(value), high.max(value)])
}

impl Axis {
    pub fn new(values: impl Iterator<Item = f64>, logarithmic: bool, ends_px: [i32; 2]) -> Self {
        let places: Vec<f64> = values.map(|value| if logarithmic { value.log10() } else { value }).collect();
        let [low, high] = match extent(places.iter().copied()) {
            [low, high] if low > high => [0.0, 1.0],
            [low, high] if high - low < 1e-9 => [low - 0.5, high + 0.5],
            extent => extent,
        };
        let unbounded = [f64::NEG_INFINITY, f64::INFINITY].map(|end| places.contains(&end));
        let [below, above] =
            unbounded.map(|open| (high - low) * (MARGIN + if open { INFINITY_GAP } else { 0.0 }));
        Self { logarithmic, finite: [low, high], ends: [low - below, high + above], unbounded, ends_px }
    }

    pub fn px(&self, value: f64) -> i32 {
        let ([low, high], [first_px, last_px]) = (self.ends, self.ends_px);
        let place = if self.logarithmic { value.max(0.0).log10() } else { value };
        let margin = if place.is_finite() { 0.0 } else { MARGIN * (self.finite[1] - self.finite[0]) };
        let share = (place.max(low + margin).min(high - margin) - low) / (high - low);
        first_px + (share * f64::from(last_px - first_px)).round() as i32
    }

    fn ticks(&self) -> Vec<(i32, String)> {
        let margin = MARGIN * (self.finite[1] - self.finite[0]);
        let (low, high) = (self.finite[0] - margin, self.finite[1] + margin);
        let evenly = |low: f64, high: f64| RangedCoordf64::from(low..high).key_points(MOST_TICKS);
        let values = if self.logarithmic {
            let steps: &[f64] = if high - low > 2.7 { &[1.0] } else { &[1.0, 2.0, 5.0] };
            let decades = (low.floor() as i32..=high.ceil() as i32).map(|power| 10f64.powi(power));
            let mut round: Vec<f64> =
                decades.flat_map(|decade| steps.iter().map(move |step| step * decade)).collect();
            round.retain(|value| (low..=high).contains(&value.log10()));
            if round.len() > 2 { round } else { evenly(10f64.powf(low), 10f64.powf(high)) }
        } else {
            evenly(low, high)
        };
        let label =
            |value: f64| significant(if value.abs() < 1e-9 * (high - low) { 0.0 } else { value }, 6, true);
        let open = [if self.logarithmic { 0.0 } else { f64::NEG_INFINITY }, f64::INFINITY];
        let open = open.into_iter().zip(self.unbounded).filter(|end| end.1).map(|end| end.0);
        values.into_iter().chain(open).map(|value| (self.px(value), label(value))).collect()
    }

    pub fn draw_across(&self, area: &Area, name: &str, [top_px, bottom_px]: [i32; 2]) -> Drawn<()> {
        for (x_px, label) in self.ticks() {
            line(area, &[(x_px, top_px), (x_px, bottom_px)], GRID)?;
            line(area, &[(x_px, bottom_px), (x_px, bottom_px + 4)], BLACK)?;
            write(area, &label, HPos::Center, (x_px, bottom_px + 14))?;
        }
        line(area, &self.ends_px.map(|x_px| (x_px, bottom_px)), BLACK)?;
        let rightmost_px = area.dim_in_pixel().0 as i32 - width_px(name) / 2;
        write(
            area,
            name,
            HPos::Center,
            (((self.ends_px[0] + self.ends_px[1]) / 2).min(rightmost_px), bottom_px + 33),
        )
    }

    pub fn draw_upright(&self, area: &Area, name: &str, [left_px, right_px]: [i32; 2]) -> Drawn<()> {
        for (y_px, label) in self.ticks() {
            line(area, &[(left_px, y_px), (right_px, y_px)], GRID)?;
            line(area, &[(left_px - 4, y_px), (left_px, y_px)], BLACK)?;
            write(area, &label, HPos::Right, (left_px - 7, y_px))?;
        }
        line(area, &self.ends_px.map(|y_px| (left_px, y_px)), BLACK)?;
        let turned = text(FontStyle::Normal, HPos::Center).transform(FontTransform::Rotate270);
        area.draw_text(name, &turned, (12, (self.ends_px[0] + self.ends_px[1]) / 2))
    }
}
