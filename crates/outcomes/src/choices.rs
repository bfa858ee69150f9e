//! Forced choices and preferences between two conditions.

use rand::{SeedableRng, rngs::ChaCha8Rng};
use serde::Serialize;
use terragaze_protocols::TaskKind;
use terragaze_recording::Response;
use terragaze_stats::{ChoiceCounts, Estimate, ForcedChoice, JodPrior, Preferences};

use crate::{
    Answer, ParticipantRows,
    contrasts::{contrast_of, planned_contrasts},
    series::{Series, each_two},
};

#[derive(Clone, Debug, PartialEq)]
pub struct ChoiceContrast<'a> {
    pub a: &'a str,
    pub b: &'a str,
    /// For each person, how often they chose `a`: as the degraded one, or as the better-looking.
    pub people: Vec<ChoiceCounts>,
}

/// A condition's place on the scale of preference, where 1 JOD is 75% preference.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct JodValue {
    pub condition: String,
    /// The condition at 0. Only values with the same anchor can be compared.
    pub anchor: String,
    /// With the 95% interval from a bootstrap of participants.
    pub jod: Estimate,
}

/// `task` is forced choice or preference.
pub fn choices<'a>(people: &[ParticipantRows<'a>], task: TaskKind) -> Vec<ChoiceContrast<'a>> {
    let planned = planned_contrasts(people, task);
    let blank =
        |&[a, b]: &[&'a str; 2]| ChoiceContrast { a, b, people: vec![ChoiceCounts::default(); people.len()] };
    let mut contrasts: Vec<_> = planned.iter().map(blank).collect();
    for (index, person) in people.iter().enumerate() {
        for (row, answer) in person.answered(task) {
            let Some(contrast) = contrast_of(row, &planned).map(|at| &mut contrasts[at]) else { continue };
            contrast.people[index].add((answer.response == Response::First) == (row.condition == contrast.a));
        }
    }
    contrasts
}

impl ChoiceContrast<'_> {
    pub(crate) fn answer(&self, margin: f64) -> Answer {
        let test = ForcedChoice::of_group(&self.people, margin);
        Answer {
            effect: test.d_prime,
            effect_90: test.d_prime_90,
            margin: Some(margin),
            t: test.t,
            df: test.t.map(|_| test.people as f64 - 1.0),
            p: test.p,
            ..Answer::about(self.a, self.b, "d′", test.people)
        }
    }

    pub(crate) fn series(&self) -> Series {
        let values = self.people.iter().map(ChoiceCounts::log_linear_d_prime);
        Series::new(&format!("{} vs {}", self.a, self.b), "d′", values)
    }
}

pub(crate) fn rivals(people: &[ParticipantRows]) -> Vec<Answer> {
    let contrasts = choices(people, TaskKind::ForcedChoice);
    let have_met =
        |a, b| contrasts.iter().any(|pair| [pair.a, pair.b] == [a, b] || [pair.a, pair.b] == [b, a]);
    let series = |pair: &ChoiceContrast| Series {
        subject: pair.a.into(),
        measure: format!("d′ against {}", pair.b),
        ..pair.series()
    };
    let rivals = each_two(&contrasts).filter(|[one, other]| one.b == other.b && !have_met(one.a, other.a));
    rivals.map(|[one, other]| series(one).against(&series(other))).collect()
}

/// One scale for each set of conditions that comparisons link, anchored at full detail if that is among them.
pub fn preference_scale(people: &[ParticipantRows]) -> Vec<JodValue> {
    let Some(protocol) = people.first().map(|person| &person.header.protocol) else { return Vec::new() };
    let mut contrasts = choices(people, TaskKind::Preference);
    contrasts.retain(|contrast| contrast.people.iter().any(|counts| counts.trials > 0));
    let mut scale = Vec::new();
    while let Some(first) = contrasts.first() {
        let (mut names, mut linked) = (vec![first.a], Vec::new());
        while let Some(at) =
            contrasts.iter().position(|pair| names.contains(&pair.a) || names.contains(&pair.b))
        {
            let pair = contrasts.remove(at);
            names.extend([pair.a, pair.b].into_iter().find(|name| !names.contains(name)));
            linked.push(pair);
        }
        let place = |name: &str| names.iter().position(|known| *known == name);
        let votes = |person: usize| {
            let mut votes = Preferences::new(names.len());
            for pair in &linked {
                let ([a, b], counts) =
                    ([pair.a, pair.b].map(|name| place(name).unwrap_or(0)), pair.people[person]);
                votes.add(a, b, counts.correct.into());
                votes.add(b, a, (counts.trials - counts.correct).into());
            }
            votes
        };
        let has_voted = |person: &usize| linked.iter().any(|pair| pair.people[*person].trials > 0);
        let votes: Vec<_> = (0..people.len()).filter(has_voted).map(votes).collect();
        let anchor = protocol.baseline().and_then(|baseline| place(&baseline.name)).unwrap_or(0);
        let mut rng = ChaCha8Rng::seed_from_u64(protocol.seed);
        let values =
            Preferences::scale_group(&votes, anchor, JodPrior::None, &mut rng).expect("they are linked");
        let value = |(name, jod): (&&str, Estimate)| JodValue {
            condition: (*name).into(),
            anchor: names[anchor].into(),
            jod,
        };
        scale.extend(names.iter().zip(values).map(value));
    }
    scale
}
