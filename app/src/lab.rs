//! Finds the lab profile.

use std::path::{Path, PathBuf};

use terragaze_gaze::Display;
use terragaze_protocols::LabProfile;
use terragaze_trackers::SourceInfo;

/// How far a tracker's idea of the screen's size may be from the profile's.
const SIZE_TOLERANCE: f32 = 0.05;

fn settings_folder() -> Option<PathBuf> {
    Some(dirs::config_dir()?.join("terragaze"))
}

/// The chosen file, else the study's, else the user's.
pub fn find(chosen: Option<PathBuf>, study: Option<&Path>) -> anyhow::Result<Option<(PathBuf, LabProfile)>> {
    let folders = [study.map(PathBuf::from), settings_folder()];
    let mut usual = folders.into_iter().flatten().map(|folder| folder.join(LabProfile::FILE));
    let Some(path) = chosen.or_else(|| usual.find(|path| path.exists())) else { return Ok(None) };
    let profile = LabProfile::load(&path)?;
    Ok(Some((path, profile)))
}

/// The lab's field of view, for work with no window.
pub fn display(lab: Option<&LabProfile>) -> Display {
    lab.map_or(Display::NOMINAL, |lab| Display {
        size_mm: lab.screen_mm,
        distance_mm: lab.distance_mm,
        ..Display::NOMINAL
    })
}

pub fn how_to_make_one() -> String {
    format!(
        "Measure the screen and the viewing distance, and save them as {} in the study's folder or in {}: \
         {{\"screen_mm\": [597, 336], \"distance_mm\": 650}}",
        LabProfile::FILE,
        settings_folder().unwrap_or_default().display()
    )
}

/// If the two differ, one is wrong, and so would be every angle or every gaze point.
pub fn disagreement(lab: &LabProfile, tracker: &SourceInfo) -> Option<String> {
    let ([width, height], [lab_width, lab_height]) = (tracker.monitor_mm?, lab.screen_mm);
    ((width / lab_width - 1.0).abs().max((height / lab_height - 1.0).abs()) > SIZE_TOLERANCE).then(|| {
        format!(
            "the tracker is set up for a screen of {width:.0} x {height:.0} mm, but the lab profile says \
             {lab_width} x {lab_height} mm; measure the screen, and correct the one that is wrong"
        )
    })
}
