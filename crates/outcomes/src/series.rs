//! One value for each participant, compared within people or between them.

use terragaze_stats::{Estimate, mean_at_resolution};

use crate::{Answer, ParticipantRows};

#[derive(Clone, Debug, Default)]
pub(crate) struct Series {
    /// A condition, contrast or track.
    pub subject: String,
    pub measure: String,
    /// Whether the values are natural logarithms, whose differences are given as ratios.
    pub logarithmic: bool,
    /// Differences that spread less than this are all the same.
    pub resolution: f64,
    /// Whether the values say more about the range that was tried than about the people, and so cannot be tested.
    pub at_edge: bool,
    /// In the order of the people.
    pub values: Vec<Option<f64>>,
}

impl Series {
    pub fn new(subject: &str, measure: &str, values: impl IntoIterator<Item = Option<f64>>) -> Self {
        let values = values.into_iter().collect();
        Self {
            subject: subject.into(),
            measure: measure.into(),
            values,
            resolution: 1e-9,
            logarithmic: false,
            at_edge: false,
        }
    }

    /// Of those who have both.
    pub fn minus(&self, other: &Self) -> Vec<f64> {
        self.values.iter().zip(&other.values).filter_map(|(a, b)| Some((*a)? - (*b)?)).collect()
    }

    /// A paired t test.
    pub fn against(&self, other: &Self) -> Answer {
        let mean = mean_at_resolution(&self.minus(other), self.resolution);
        let answer = Answer::about(&self.subject, &other.subject, "", mean.n);
        if self.at_edge || other.at_edge {
            return self.in_unit(answer);
        }
        let answer = answer.tested(mean.estimate.value, mean.standard_error, mean.n as f64 - 1.0);
        self.in_unit(Answer { p: mean.p, effect_90: Estimate::default(), ..answer })
    }

    /// Welch's t test for each two levels of each factor between participants, over the other factors' levels.
    pub fn between_arms(&self, people: &[ParticipantRows]) -> Vec<Answer> {
        let factors = people.iter().take(1).flat_map(|person| &person.header.design().factors);
        let mut answers = Vec::new();
        for factor in factors.filter(|factor| factor.between) {
            let of_level = |level: &String| {
                let has_it =
                    |person: &ParticipantRows| person.header.schedule.groups.get(&factor.name) == Some(level);
                let values = people.iter().zip(&self.values).filter(|(person, _)| has_it(person));
                (
                    format!("{} {level}", factor.name),
                    mean_at_resolution(
                        &values.filter_map(|(_, value)| *value).collect::<Vec<_>>(),
                        self.resolution,
                    ),
                )
            };
            let levels: Vec<_> = factor.levels.iter().map(|level| of_level(&level.name)).collect();
            for [(name_a, a), (name_b, b)] in each_two(&levels) {
                let difference = a.estimate.value.zip(b.estimate.value).map(|(a, b)| a - b);
                let [var_a, var_b] = [a, b].map(|mean| mean.standard_error.unwrap_or(0.0).powi(2));
                let df = (var_a + var_b).powi(2)
                    / (var_a.powi(2) / (a.n as f64 - 1.0) + var_b.powi(2) / (b.n as f64 - 1.0));
                let error = (a.n.min(b.n) > 1 && !self.at_edge).then(|| (var_a + var_b).sqrt());
                let answer = Answer::about(name_a, name_b, "", a.n + b.n).tested(difference, error, df);
                let within = self.subject.clone();
                answers.push(self.in_unit(Answer { within, effect_90: Estimate::default(), ..answer }));
            }
        }
        answers
    }

    fn in_unit(&self, answer: Answer) -> Answer {
        match self.logarithmic {
            true => Answer { measure: format!("ratio of {}", self.measure), ..answer.into_ratio() },
            false => Answer { measure: format!("difference in {}", self.measure), ..answer },
        }
    }
}

pub(crate) fn each_two<T>(items: &[T]) -> impl Iterator<Item = [&T; 2]> {
    items.iter().enumerate().flat_map(|(index, a)| items[index + 1..].iter().map(move |b| [a, b]))
}

/// All pairs of one measure.
pub(crate) fn comparable(series: &[Series]) -> impl Iterator<Item = [&Series; 2]> {
    each_two(series).filter(|[a, b]| a.measure == b.measure && a.logarithmic == b.logarithmic)
}

/// Each condition against full detail, or all pairs if that is not among them.
pub(crate) fn against_baseline(series: &[Series], people: &[ParticipantRows]) -> Vec<Answer> {
    let baseline = people.first().and_then(|person| person.header.protocol.baseline());
    let is_baseline = |series: &Series| baseline.is_some_and(|baseline| baseline.name == series.subject);
    let has_baseline = series.iter().any(is_baseline);
    let answer = |[a, b]: [&Series; 2]| match is_baseline(a) {
        true => Some(b.against(a)),
        false => (is_baseline(b) || !has_baseline).then(|| a.against(b)),
    };
    comparable(series).filter_map(answer).collect()
}
