//! Working out a stream's mapping from its description. What would have to be guessed is refused.

use super::mapping::{Channel, Mapping};

const TITTA_FIRST_LABEL: &str = "x.position_on_display_area.gaze_point.left_eye";
const TITTA_CHANNELS: usize = 37;
const TITTA_MAPPING: &str = "left_x=0,left_y=1,left_valid=5,left_pupil=7,left_pupil_valid=8,right_x=18,\
                             right_y=19,right_valid=23,right_pupil=25,right_pupil_valid=26,unit=fraction";

const SCENE_CAMERA: &str = "its gaze is in the coordinates of a head-worn scene camera, not of the monitor: \
                            map it to the screen first, and send that as a stream of its own";

/// The mapping of the stream called `name`: the stated one, or else the one that its channels describe.
pub(super) fn mapping(name: &str, channels: &[Channel], stated: Option<&str>) -> Result<Mapping, String> {
    if name == "pupil_capture" || name.ends_with("Neon Gaze") {
        return Err(SCENE_CAMERA.into());
    }
    let mapping = match stated {
        Some(text) => {
            Mapping::parse(text, channels).map_err(|problem| format!("the mapping is wrong: {problem}"))
        }
        None => describe(channels).and_then(|text| Mapping::parse(&text, channels)).map_err(|problem| {
            format!("its channels are unclear ({problem}), so state a mapping such as x=0,y=1,unit=px")
        }),
    };
    let mapping = mapping.map_err(|problem| {
        let labels =
            channels.iter().enumerate().map(|(index, channel)| format!("{index} `{}`", channel.label));
        format!("{problem}. Its channels are {}", labels.collect::<Vec<_>>().join(", "))
    })?;
    // Pupil Capture types these as screen coordinates, whatever the stream is called.
    if mapping.position_channels().any(|index| channels[index].label.starts_with("norm_pos_")) {
        return Err(SCENE_CAMERA.into());
    }
    Ok(mapping)
}

/// The mapping that the channels describe, in the syntax of a stated one.
fn describe(channels: &[Channel]) -> Result<String, String> {
    if channels.len() == TITTA_CHANNELS && channels[0].label == TITTA_FIRST_LABEL {
        return Ok(TITTA_MAPPING.into());
    }
    let mut settings = Vec::new();
    let mut units = Vec::new();
    for (index, channel) in channels.iter().enumerate() {
        let Some((side, role)) = role(channel) else { continue };
        settings.push(format!("{side}{role}={index}"));
        if matches!(role, "x" | "y") {
            units.push(match channel.unit.to_lowercase().as_str() {
                "normalized" | "normalised" | "fraction" => "fraction",
                "pixels" | "pixel" | "px" => "px",
                "" => return Err(format!("`{}` has no unit", channel.label)),
                unit => return Err(format!("`{}` is in {unit}, not pixels or normalized", channel.label)),
            });
        }
    }
    units.dedup();
    match units.as_slice() {
        [unit] => Ok(format!("{},unit={unit}", settings.join(","))),
        [] => Err("none is a position on the screen".into()),
        _ => Err("its positions are in different units".into()),
    }
}

/// The key prefix of the channel's eye, and its role: by the XDF fields if it has them, else by its label.
fn role(channel: &Channel) -> Option<(&'static str, &'static str)> {
    let [label, eye, kind, unit] =
        [&channel.label, &channel.eye, &channel.kind, &channel.unit].map(|text| text.to_lowercase());
    let mut words: Vec<_> = label.split(|c: char| !c.is_alphanumeric()).collect();
    let is_of = |side| if eye.is_empty() { words.contains(&side) } else { eye == side };
    let side = match (is_of("left"), is_of("right")) {
        (true, _) => "left_",
        (_, true) => "right_",
        _ => "",
    };
    words.retain(|word| !["", "left", "right", "eye", "gaze", "screen"].contains(word));
    let in_mm = ["mm", "millimeters", "millimetres"].contains(&unit.as_str());
    let role = match (kind.as_str(), words.as_slice()) {
        ("screenx", _) | ("" | "gaze", ["x"]) => "x",
        ("screeny", _) | ("" | "gaze", ["y"]) => "y",
        ("confidence", _) | (_, ["valid" | "confidence"]) => "valid",
        ("diameter", _) | (_, ["pupil"] | ["pupil", "diameter"]) if in_mm => "pupil",
        _ => return None,
    };
    Some((side, role))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Channels are separated by spaces, and each is `label/eye/type/unit`.
    fn channels(text: &str) -> Vec<Channel> {
        let channel = |text: &str| {
            let field = |index| text.split('/').nth(index).unwrap_or_default().to_owned();
            Channel { label: field(0), eye: field(1), kind: field(2), unit: field(3) }
        };
        text.split(' ').map(channel).collect()
    }

    #[test]
    fn described_streams_need_no_mapping() {
        for (described, stated) in [
            (
                "a/right/ScreenX/pixels b/right/ScreenY/pixels c/both/Confidence d/right/Diameter/mm",
                "right_x=0,right_y=1,valid=2,right_pupil=3,unit=px",
            ),
            (
                "x/left/PositionX/mm Gaze_X///normalized Gaze_Y///normalized pupil///pixels",
                "x=1,y=2,unit=fraction",
            ),
            (
                "left_x///px left_y///px right_x///px right_y///px right_valid",
                "left_x=0,left_y=1,right_x=2,right_y=3,right_valid=4,unit=px",
            ),
        ] {
            let channels = channels(described);
            assert_eq!(mapping("gaze", &channels, None), Ok(Mapping::parse(stated, &channels).unwrap()));
        }
    }

    #[test]
    fn titta_is_known_by_its_first_label() {
        let channels = channels(&format!("{TITTA_FIRST_LABEL}{}", " other".repeat(36)));
        let mut values = [0.0; 37];
        values[..9].copy_from_slice(&[0.1, 0.2, 9.0, 9.0, 9.0, 0.0, 1.0, 3.0, 1.0]);
        values[18..27].copy_from_slice(&[0.25, 0.5, 9.0, 9.0, 9.0, 1.0, 1.0, 4.0, 0.0]);
        let eyes = mapping("Tobii_gaze", &channels, None).unwrap().eyes(&values);
        assert_eq!(eyes.map(|eye| eye.position), [None, Some(glam::vec2(0.25, 0.5))]);
        assert_eq!(eyes.map(|eye| eye.pupil_mm), [Some(3.0), None]);
    }

    #[test]
    fn what_would_have_to_be_guessed_is_refused() {
        let capture = "confidence norm_pos_x/both/ScreenX/normalized norm_pos_y/both/ScreenY/normalized";
        for (name, described, stated, complaint) in [
            ("pupil_capture", capture, None, "scene camera"),
            ("renamed", capture, None, "scene camera"),
            ("renamed", capture, Some("x=1,y=2,unit=fraction"), "scene camera"),
            ("Lab_Neon Gaze", "x///pixels y///pixels", Some("x=0,y=1,unit=px"), "scene camera"),
            ("gaze", "x y", None, "`x` has no unit"),
            ("gaze", "x///degrees y///degrees", None, "is in degrees"),
            ("gaze", "x///px y///normalized", None, "different units"),
            ("gaze", "a//ScreenX/px b//ScreenX/px c//ScreenY/px", None, "given twice"),
            ("eeg", "Cz Pz", None, "0 `Cz`, 1 `Pz`"),
        ] {
            let message = mapping(name, &channels(described), stated).unwrap_err();
            assert!(message.contains(complaint), "{described}: {message}");
        }
    }
}
