//! Which channels of a stream hold gaze, and in what units.

use glam::Vec2;

use crate::live::{RawEye, Space};

/// Halfway between the flags 0 and 1, and a usual limit for a confidence.
const DEFAULT_MIN_VALID: f64 = 0.5;
const SIDES: [&str; 2] = ["left", "right"];

/// A channel as its stream describes it. Any field may be empty.
#[derive(Clone, Debug, Default)]
pub(super) struct Channel {
    pub label: String,
    pub eye: String,
    pub kind: String,
    pub unit: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct EyeChannels {
    position: [usize; 2],
    valid: Option<usize>,
    pupil: Option<usize>,
    pupil_valid: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Mapping {
    pub space: Space,
    eyes: [Option<EyeChannels>; 2],
    min_valid: f64,
}

impl Mapping {
    /// Reads the syntax in `docs/trackers/lsl.md`.
    pub fn parse(text: &str, channels: &[Channel]) -> Result<Self, String> {
        let mut settings = Settings::parse(text)?;
        let in_pixels = match settings.take("unit") {
            Some("fraction") => false,
            Some("px") => true,
            _ => return Err("it needs unit=fraction or unit=px".into()),
        };
        let from_bottom = match settings.take("origin") {
            None | Some("top-left") => false,
            Some("bottom-left") => true,
            Some(_) => return Err("origin is top-left or bottom-left".into()),
        };
        let min_valid = match settings.take("min_valid") {
            Some(text) => {
                text.parse().ok().filter(|limit: &f64| limit.is_finite()).ok_or("min_valid is a number")?
            }
            None => DEFAULT_MIN_VALID,
        };

        let mut per_eye = |role: &str| -> Result<[Option<usize>; 2], String> {
            let mut channel = |key: &str| settings.take(key).map(|name| find(name, channels)).transpose();
            let both = channel(role)?;
            let [left, right] = SIDES.map(|side| channel(&format!("{side}_{role}")));
            Ok([left?.or(both), right?.or(both)])
        };
        let (x, y) = (per_eye("x")?, per_eye("y")?);
        let (valid, pupil, pupil_valid) = (per_eye("valid")?, per_eye("pupil")?, per_eye("pupil_valid")?);
        if let Some((key, _)) = settings.0.first() {
            return Err(format!("`{key}` is not a setting, or is given twice"));
        }
        if x == [None; 2] || x.map(|x| x.is_some()) != y.map(|y| y.is_some()) {
            return Err("it needs x and y, or left_x and left_y, or right_x and right_y".into());
        }
        let eyes = [0, 1].map(|eye| {
            let position = [x[eye]?, y[eye]?];
            Some(EyeChannels {
                position,
                valid: valid[eye],
                pupil: pupil[eye],
                pupil_valid: pupil_valid[eye],
            })
        });
        Ok(Self { space: Space { in_pixels, from_bottom }, eyes, min_valid })
    }

    pub fn position_channels(&self) -> impl Iterator<Item = usize> {
        self.eyes.into_iter().flatten().flat_map(|eye| eye.position)
    }

    /// Left and right. `values` has one value for each channel that the mapping was made for.
    pub fn eyes(&self, values: &[f64]) -> [RawEye; 2] {
        let passes = |flag: Option<usize>| flag.is_none_or(|flag| values[flag] >= self.min_valid);
        self.eyes.map(|eye| {
            eye.map_or_else(RawEye::default, |eye| RawEye {
                position: passes(eye.valid).then(|| Vec2::from(eye.position.map(|axis| values[axis] as f32))),
                pupil_mm: eye
                    .pupil
                    .filter(|_| passes(eye.pupil_valid.or(eye.valid)))
                    .map(|mm| values[mm] as f32),
                distance_mm: None,
            })
        })
    }
}

struct Settings<'a>(Vec<(&'a str, &'a str)>);

impl<'a> Settings<'a> {
    fn parse(text: &'a str) -> Result<Self, String> {
        let pair = |part: &'a str| match part.split_once('=') {
            Some((key, value)) => Ok((key.trim(), value.trim())),
            None => Err(format!("`{part}` is not of the form KEY=VALUE")),
        };
        text.split(',').map(pair).collect::<Result<_, _>>().map(Self)
    }

    fn take(&mut self, key: &str) -> Option<&'a str> {
        let index = self.0.iter().position(|(name, _)| *name == key)?;
        Some(self.0.remove(index).1)
    }
}

/// A number counts from 0; anything else is a label.
fn find(name: &str, channels: &[Channel]) -> Result<usize, String> {
    let is_named =
        |&index: &usize| name.parse().map_or(channels[index].label == name, |number: usize| number == index);
    match (0..channels.len()).filter(is_named).collect::<Vec<_>>().as_slice() {
        [index] => Ok(*index),
        [] => Err(format!("there is no channel `{name}`")),
        _ => Err(format!("several channels are labelled `{name}`, so give its number")),
    }
}

#[cfg(test)]
mod tests {
    use glam::vec2;

    use super::*;

    fn channels() -> Vec<Channel> {
        ["gx", "gy", "ok", "size", "size"]
            .map(|label| Channel { label: label.into(), ..Channel::default() })
            .into()
    }

    #[test]
    fn one_point_serves_both_eyes_while_it_is_valid() {
        let mapping =
            Mapping::parse("x=gx, y=1, valid=ok, min_valid=0.8, left_pupil=3, unit=px", &channels()).unwrap();
        let right = RawEye { position: Some(vec2(10.0, 20.0)), ..RawEye::default() };
        assert_eq!(
            mapping.eyes(&[10.0, 20.0, 0.9, 3.0, 4.0]),
            [RawEye { pupil_mm: Some(3.0), ..right }, right]
        );
        for confidence in [0.7, f64::NAN] {
            assert_eq!(mapping.eyes(&[10.0, 20.0, confidence, 3.0, 4.0]), [RawEye::default(); 2]);
        }
    }

    #[test]
    fn an_eye_that_is_not_mapped_is_lost() {
        let mapping =
            Mapping::parse("right_x=0,right_y=1,unit=fraction,origin=bottom-left", &channels()).unwrap();
        assert_eq!(mapping.space, Space { in_pixels: false, from_bottom: true });
        assert_eq!(mapping.eyes(&[0.5; 5]).map(|eye| eye.position), [None, Some(Vec2::splat(0.5))]);
    }

    #[test]
    fn mistakes_are_named() {
        for (text, complaint) in [
            ("x=0,y=1", "unit=fraction or unit=px"),
            ("x=0,y=1,unit=deg", "unit=fraction or unit=px"),
            ("x=0,y=5,unit=px", "no channel `5`"),
            ("x=0,y=1,pupil=size,unit=px", "several channels"),
            ("x=0,y=1,z=2,unit=px", "`z` is not a setting"),
            ("x=0,x=2,y=1,unit=px", "given twice"),
            ("left_x=0,right_y=1,unit=px", "needs x and y"),
            ("unit=px", "needs x and y"),
            ("x=0,y=1,unit=px,origin=centre", "top-left or bottom-left"),
            ("x=0,y=1,unit=px,min_valid=nan", "a number"),
            ("x,y", "KEY=VALUE"),
        ] {
            let message = Mapping::parse(text, &channels()).unwrap_err();
            assert!(message.contains(complaint), "{text}: {message}");
        }
    }
}
