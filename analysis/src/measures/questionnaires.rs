//! What people answered in questionnaires.

use std::collections::BTreeSet;

use serde::Serialize;
use terragaze_protocols::{Question, Task, TaskKind};
use terragaze_recording::{TrialRow, text_field};
use terragaze_stats::Estimate;

use super::{Pool, mean_of};
use crate::load::{Session, Trial};

/// A scale on one occasion, one option of a choice, or one typed answer.
#[derive(Clone, Debug, Default, Serialize)]
pub struct QuestionSummary {
    pub questionnaire: String,
    pub name: String,
    pub question: String,
    pub condition: String,
    /// From 1: which time this question was asked about this condition.
    pub occasion: usize,
    /// The option, the typed text, or the scale's ends.
    pub answer: String,
    pub participants: usize,
    pub mean: Estimate,
}

impl Session {
    pub(crate) fn occasion(&self, row: &TrialRow) -> usize {
        let earlier = self.attempts().filter(|other| {
            (&other.questionnaire, &other.scale, &other.condition)
                == (&row.questionnaire, &row.scale, &row.condition)
                && other.planned <= row.planned
        });
        earlier.map(|other| other.planned).collect::<BTreeSet<_>>().len()
    }
}

pub(crate) fn questionnaires(pool: &Pool) -> Vec<QuestionSummary> {
    let mut questions: Vec<(&String, &Question)> = Vec::new();
    for task in pool.planned_tasks() {
        if let Task::Question { questionnaire, question } = task
            && !questions.iter().any(|known| (known.0, known.1.name()) == (questionnaire, question.name()))
        {
            questions.push((questionnaire, question));
        }
    }
    questions
        .into_iter()
        .flat_map(|(questionnaire, question)| summaries(pool, questionnaire, question))
        .collect()
}

fn summaries(pool: &Pool, questionnaire: &String, question: &Question) -> Vec<QuestionSummary> {
    let mut asked: Vec<(&String, usize, &Trial)> = Vec::new();
    for session in pool.included() {
        let trials = session.counted(TaskKind::Question).filter(|Trial { row, .. }| {
            (row.questionnaire.as_ref(), row.scale.as_ref()) == (Some(questionnaire), Some(question.name()))
        });
        asked.extend(trials.map(|trial| (&trial.row.condition, session.occasion(&trial.row), trial)));
    }
    asked.sort_by_key(|&(condition, occasion, _)| (condition, occasion));
    let mut rows = Vec::new();
    for asked in asked.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        let answers: Vec<_> = asked.iter().filter_map(|asked| asked.2.answer.as_ref()).collect();
        let row = |answer: String, participants: usize| QuestionSummary {
            questionnaire: questionnaire.clone(),
            name: question.name().clone(),
            question: pool.protocol().fill_keys(question.text()),
            condition: asked[0].0.clone(),
            occasion: asked[0].1,
            answer,
            participants,
            mean: Estimate::default(),
        };
        match question {
            Question::Scale(scale) => rows.push(QuestionSummary {
                mean: mean_of(&answers, |answer| answer.rating.map(f64::from))
                    .estimate
                    .within(1.0, scale.points.into()),
                ..row(format!("1, {}, to {}, {}", scale.low, scale.points, scale.high), answers.len())
            }),
            Question::Choice { options, .. } => {
                rows.extend(options.iter().zip(1..).map(|(option, number)| {
                    row(
                        text_field(option),
                        answers.iter().filter(|answer| answer.rating == Some(number)).count(),
                    )
                }))
            }
            Question::Text { .. } => {
                let mut texts: Vec<_> =
                    answers.iter().map(|answer| answer.text.clone().unwrap_or_default()).collect();
                texts.sort();
                rows.extend(texts.chunk_by(String::eq).map(|same| row(same[0].clone(), same.len())));
            }
        }
    }
    rows
}
