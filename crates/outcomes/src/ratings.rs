//! Ratings of the conditions.

use terragaze_protocols::{Scale, Task, TaskKind};
use terragaze_stats::{mean, wilcoxon};

use crate::{
    Answer, ParticipantRows,
    contrasts::planned_conditions,
    series::{Series, comparable},
};

/// Those on which conditions are rated, in the order in which they are met.
pub fn scales<'a>(person: &ParticipantRows<'a>) -> Vec<&'a Scale> {
    let mut scales: Vec<&Scale> = Vec::new();
    for trial in person.planned() {
        if let Task::Rating(scale) = &trial.task
            && scales.iter().all(|known| known.name != scale.name)
        {
            scales.push(scale);
        }
    }
    scales
}

/// The mean, if they were asked more than once.
pub fn mean_rating(person: &ParticipantRows, scale: &str, condition: &str) -> Option<f64> {
    let answers = person
        .answered(TaskKind::Rating)
        .filter(|(row, _)| row.scale.as_deref() == Some(scale) && row.condition == condition);
    mean(&answers.filter_map(|(_, answer)| answer.rating.map(f64::from)).collect::<Vec<_>>()).estimate.value
}

pub(crate) fn series(people: &[ParticipantRows]) -> Vec<Series> {
    let mut series = Vec::new();
    for scale in people.first().map(scales).unwrap_or_default() {
        for condition in planned_conditions(people, TaskKind::Rating) {
            let ratings = people.iter().map(|person| mean_rating(person, &scale.name, condition));
            series.push(Series::new(condition, &format!("rating of {}", scale.name), ratings));
        }
    }
    series
}

/// Ratings are ordinal, so p is Wilcoxon's.
pub(crate) fn answers(series: &[Series]) -> Vec<Answer> {
    let answer = |[a, b]: [&Series; 2]| {
        let (test, paired) = (wilcoxon(&a.minus(b)), a.against(b));
        let p = paired.p.map(|_| test.p_exact_sign_flip.or(test.p_normal_continuity).unwrap_or(1.0));
        Answer { p, t: None, df: None, ..paired }
    };
    comparable(series).map(answer).collect()
}
