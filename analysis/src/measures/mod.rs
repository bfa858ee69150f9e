//! The measures, one a file: each for every participant, and summed up over participants.
//!
//! A row's fields are both its keys in `results.json` and its columns in a table.

mod cautions;
mod frame_quality;
mod geometry;
mod pool;
mod press_rates;
mod ratings;
mod same_different;
mod sessions;
mod stopped;
mod tracking;
mod validations;
mod window;

use serde::Serialize;
use terragaze_stats::{Mean, holm, mean};

pub(crate) use self::{
    cautions::cautions,
    frame_quality::frame_quality,
    geometry::geometry,
    pool::Pool,
    press_rates::press_rates,
    ratings::{rating_tests, ratings},
    same_different::same_different,
    stopped::stopped_trials,
    tracking::{gaze_limits, tracking},
    validations::{gaze_checks, validations},
    window::{DENSEST_PER_S, FEWEST_HITS, HIGHEST_CHANCE, window_test},
};
pub use self::{
    frame_quality::{FrameQuality, FrameTimes, PersonFrameQuality},
    geometry::{Geometry, PersonGeometry},
    pool::Cell,
    press_rates::{PersonPressRate, PressRate},
    ratings::{PersonRating, Rating, RatingTest},
    same_different::{Contrast, PersonContrast},
    sessions::{Ending, SessionSummary},
    stopped::{Attempts, PersonStopped, Stopped},
    tracking::{GazeLimits, Setup, Tracking},
    validations::{GazeCheck, OnTargets, PersonValidation, Stage, Validation},
    window::{PersonWindow, Window, WindowResult},
};

#[derive(Clone, Debug, Default, Serialize)]
pub struct Measure<Summary, Person> {
    pub summary: Vec<Summary>,
    pub by_participant: Vec<Person>,
}

impl<Summary, Person> FromIterator<(Summary, Vec<Person>)> for Measure<Summary, Person> {
    fn from_iter<I: IntoIterator<Item = (Summary, Vec<Person>)>>(rows: I) -> Self {
        let (summary, people): (_, Vec<_>) = rows.into_iter().unzip();
        Self { summary, by_participant: people.into_iter().flatten().collect() }
    }
}

/// The mean of those who have a value, each with the same weight.
fn mean_of<Person, Value: Into<Option<f64>>>(people: &[Person], value: impl Fn(&Person) -> Value) -> Mean {
    mean(&people.iter().filter_map(|person| value(person).into()).collect::<Vec<_>>())
}

/// Fills in Holm's correction. `p_values` gives a row's p and the place for its corrected p.
fn correct_family<Row>(family: &mut [Row], p_values: impl Fn(&mut Row) -> (Option<f64>, &mut Option<f64>)) {
    let (raw, places): (Vec<_>, Vec<_>) = family.iter_mut().map(p_values).unzip();
    places.into_iter().zip(holm(&raw)).for_each(|(place, corrected)| *place = corrected);
}

fn percent(part: i64, whole: i64) -> Option<f64> {
    (whole > 0).then(|| 100.0 * part as f64 / whole as f64)
}
