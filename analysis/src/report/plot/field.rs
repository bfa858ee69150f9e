//! The visual field around gaze: a ring for each eccentricity, in four quarters.

use super::*;
use crate::{FieldSector, measures::SECTORS, report::format::number};

const RING_PX: f64 = 46.0;
const ARC_STEPS: u32 = 24;
const MEASURE: &str = "Chance of being seen";

pub struct Field<'a> {
    pub title: String,
    /// From the centre outwards.
    pub sectors: &'a [FieldSector],
}

impl Field<'_> {
    fn rings(&self) -> Vec<&[FieldSector]> {
        self.sectors.chunk_by(|a, b| a.eccentricity_deg == b.eccentricity_deg).collect()
    }

    /// The centre stays empty unless pops touched the point of gaze.
    fn first_ring(&self) -> usize {
        usize::from(self.sectors.first().is_some_and(|sector| sector.eccentricity_deg > 0.0))
    }

    fn radius_px(&self) -> i32 {
        ((self.first_ring() + self.rings().len()) as f64 * RING_PX) as i32
    }
}

/// One hue from light to dark, which reads the same in grey.
fn shade(chance: f64) -> RGBColor {
    let mix = |light: f64, dark: f64| (light + chance * (dark - light)) as u8;
    RGBColor(mix(240.0, 8.0), mix(246.0, 48.0), mix(252.0, 107.0))
}

impl Plot for Field<'_> {
    fn height_px(&self) -> u32 {
        (TITLE_PX + 2 * self.radius_px().max(90) + 50) as u32
    }

    fn draw(&self, area: &Area) -> Drawn<()> {
        let radius_px = self.radius_px();
        let centre_px = (radius_px + 60, TITLE_PX + radius_px.max(90) + 22);
        let at = |rings: f64, quarters: f64| {
            let (sin, cos) = (quarters * std::f64::consts::FRAC_PI_2).sin_cos();
            (
                centre_px.0 + (rings * RING_PX * cos).round() as i32,
                centre_px.1 - (rings * RING_PX * sin).round() as i32,
            )
        };
        title(area, &self.title, 0)?;
        let rings: Vec<_> =
            self.rings().into_iter().zip((self.first_ring()..).map(|ring| ring as f64)).collect();
        for &(sectors, ring) in &rings {
            for sector in sectors {
                let quarter =
                    SECTORS.iter().position(|name| *name == sector.direction).map(|quarter| quarter as f64);
                let (from, span) = quarter.map_or((0.0, 4.0), |quarter| (quarter - 0.5, 1.0));
                let arc = |rings: f64| {
                    (0..=ARC_STEPS)
                        .map(move |step| at(rings, from + span * f64::from(step) / f64::from(ARC_STEPS)))
                };
                let mut outline: Vec<_> = arc(ring + 1.0).collect();
                outline.extend(arc(ring).rev().filter(|_| quarter.is_some()));
                outline.push(outline[0]);
                area.draw(&Polygon::new(outline.clone(), sector.chance.value.map_or(WHITE, shade).filled()))?;
                line(area, &outline, RGBColor(150, 150, 150))?;
                let ink = if sector.chance.value > Some(0.55) { WHITE } else { BLACK };
                let style = text(FontStyle::Bold, HPos::Center);
                area.draw_text(
                    &number(sector.chance.value, 2),
                    &style.color(&ink),
                    quarter.map_or(centre_px, |quarter| at(ring + 0.5, quarter)),
                )?;
            }
        }
        for &(sectors, ring) in &rings {
            let (label, (x_px, y_px)) = (format!("{}°", sectors[0].eccentricity_deg), at(ring + 0.6, 0.5));
            let reach_px = width_px(&label) / 2 + 3;
            area.draw(&Rectangle::new(
                [(x_px - reach_px, y_px - 9), (x_px + reach_px, y_px + 8)],
                WHITE.filled(),
            ))?;
            write(area, &label, HPos::Center, (x_px, y_px))?;
        }
        let outer = f64::from(radius_px) / RING_PX;
        for (name, quarter) in SECTORS.iter().zip(0..) {
            write(
                area,
                name,
                HPos::Center,
                at(outer + if quarter % 2 == 0 { 0.55 } else { 0.3 }, quarter.into()),
            )?;
        }
        let key_px = centre_px.0 + radius_px + 80;
        write(area, MEASURE, HPos::Left, (key_px, centre_px.1 - 85))?;
        for step in 0..=5 {
            let (chance, y_px) = (1.0 - f64::from(step) / 5.0, centre_px.1 - 70 + 24 * step);
            area.draw(&Rectangle::new([(key_px, y_px), (key_px + 24, y_px + 24)], shade(chance).filled()))?;
            write(area, &number(chance, 1), HPos::Left, (key_px + 30, y_px + 12))?;
        }
        Ok(())
    }

    fn data(&self) -> Vec<Datum> {
        let datum = |sector: &FieldSector| Datum {
            panel: self.title.clone(),
            series: sector.direction.clone(),
            mark: "group",
            x_measure: "Eccentricity (°)".into(),
            x: Some(sector.eccentricity_deg),
            measure: MEASURE.into(),
            estimate: sector.chance,
        };
        self.sectors.iter().filter(|sector| sector.chance.value.is_some()).map(datum).collect()
    }
}
