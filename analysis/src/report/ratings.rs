//! The report's section on ratings.

use maud::html;

use super::{
    Section, Sheet,
    format::{estimate, number, p_value},
    plot::{Panel, Row},
    pops::MEANS,
};
use crate::{Group, PersonRating, Rating, RatingTest};

/// With fewer people, the χ² approximation to Friedman's statistic is rough.
const FEWEST_FOR_CHISQ: usize = 10;

pub(super) fn section(group: &Group, sheet: &mut Sheet) -> Section {
    let panels: Vec<Panel> = group.rating_tests.iter().map(|scale| panel(group, scale)).collect();
    Ok(html! {
        (sheet.heading("How did people rate the conditions?"))
        dl { @for scale in &group.rating_tests {
            dt { (scale.scale) }
            dd { "“" (scale.question) "” From 1, " (scale.low_label) ", to " (scale.points) ", " (scale.high_label) "." }
        } }
        (sheet.figure(group, "ratings", &format!("Ratings. {MEANS}"), &panels)?)
        (sheet.table(
            "ratings_summary",
            "Ratings, with one value for each person and condition.",
            &group.ratings.summary,
            &[("Scale", &|row| row.scale.clone()), ("Condition", &|row| row.condition.clone())],
            &[
                ("People", &|row| row.participants.to_string()),
                ("Median", &|row| number(row.median, 1)),
                ("Mean", &|row| estimate(row.mean, 2)),
            ],
        ))
        (sheet.table(
            "rating_tests",
            "Friedman's test of whether any conditions differ, corrected for ties, on the people who rated them all. \
             It needs two such people, and some ratings that differ. Holm's correction is over the scales. \
             F is a repeated-measures ANOVA with the Greenhouse–Geisser correction, as a check.",
            &group.rating_tests,
            &[("Scale", &|row| row.scale.clone())],
            &[
                ("People", &|row| row.participants.to_string()),
                ("χ²", &|row| number(row.chisq, 2)),
                ("df", &|row| number(row.df.map(|df| df as f64), 0)),
                ("p", &|row| p_value(row.p)),
                ("p, Holm", &|row| p_value(row.p_holm)),
                ("Kendall's W", &|row| number(row.kendall_w, 2)),
                ("F", &|row| number(row.anova_f, 2)),
                ("Its df", &|row| format!("{}, {}", number(row.anova_df1, 1), number(row.anova_df2, 1))),
                ("Its p", &|row| p_value(row.anova_p)),
                ("Generalised η²", &|row| number(row.generalized_eta_sq, 2)),
            ],
        ))
        @if group.rating_tests.iter().any(|test| test.p.is_some() && test.participants < FEWEST_FOR_CHISQ) {
            p.caution { "With fewer than " (FEWEST_FOR_CHISQ) " people, Friedman's p is only a rough approximation." }
        }
    })
}

fn panel(group: &Group, scale: &RatingTest) -> Panel {
    let row = |rating: &Rating| {
        let theirs =
            |person: &&PersonRating| person.scale == rating.scale && person.condition == rating.condition;
        let people = group.ratings.by_participant.iter().filter(theirs).map(|person| person.rating).collect();
        Row { label: rating.condition.clone(), people, group: rating.mean }
    };
    Panel {
        title: scale.scale.clone(),
        axis: format!("Rating, from 1 to {}", scale.points),
        covers: [1.0, scale.points.into()],
        rows: group.ratings.summary.iter().filter(|rating| rating.scale == scale.scale).map(row).collect(),
        ..Panel::default()
    }
}
