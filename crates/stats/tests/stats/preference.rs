//! Preference scaling.

use terragaze_stats::{JodPrior, Link, Preferences};

use crate::{assert_near, covers, gaussian, seeded, successes};

fn votes(conditions: usize, counts: &[(usize, usize, u32)]) -> Preferences {
    let mut votes = Preferences::new(conditions);
    counts.iter().for_each(|&(preferred, other, count)| votes.add(preferred, other, count.into()));
    votes
}

fn values(votes: &Preferences, prior: JodPrior) -> Vec<Option<f64>> {
    votes.scale(0, prior).unwrap().iter().map(|estimate| estimate.value).collect()
}

#[test]
fn three_quarters_of_the_votes_make_one_jod() {
    let chain = values(&votes(3, &[(0, 1, 30), (1, 0, 10), (1, 2, 3), (2, 1, 1)]), JodPrior::None);
    chain.iter().zip([0.0, -1.0, -2.0]).for_each(|(&value, jod)| assert_near(value, jod, 1e-4));
}

#[test]
fn unanimous_votes_are_unbounded_until_the_prior_has_other_pairs_to_go_by() {
    let votes_of_three = votes(3, &[(0, 1, 15), (1, 0, 5), (0, 2, 20), (1, 2, 20)]);
    assert_eq!(values(&votes_of_three, JodPrior::None)[2], Some(f64::NEG_INFINITY));
    assert!((-6.0..-2.5).contains(&values(&votes_of_three, JodPrior::Gaussian)[2].unwrap()));
    assert_eq!(values(&votes(2, &[(1, 0, 10)]), JodPrior::Gaussian)[1], Some(f64::INFINITY));
    assert_eq!(values(&votes(3, &[(1, 0, 10), (1, 2, 10)]), JodPrior::None)[2], None);
}

#[test]
fn conditions_that_never_meet_are_refused() {
    let apart = votes(4, &[(0, 1, 3), (1, 0, 3), (2, 3, 3), (3, 2, 3)]);
    assert_eq!(apart.scale(0, JodPrior::Gaussian).unwrap_err().unlinked, [2, 3]);
}

#[test]
fn people_who_disagree_widen_the_interval() {
    let mut rng = seeded(7);
    let counts =
        [(); 12].map(|()| successes(50, Link::Probit.chance((1.0 + gaussian(&mut rng)) / 1.4826), &mut rng));
    let people = counts.map(|wins| votes(2, &[(0, 1, wins), (1, 0, 50 - wins)]));
    let group = Preferences::scale_group(&people, 0, JodPrior::None, &mut rng).unwrap()[1];
    let wins: u32 = counts.iter().sum();
    let pooled = votes(2, &[(0, 1, wins), (1, 0, 600 - wins)]).scale(0, JodPrior::None).unwrap()[1];
    assert_eq!(group.value, pooled.value);
    assert!(
        covers(group, pooled.low.unwrap() - 0.1) && covers(group, pooled.high.unwrap() + 0.1),
        "{group:?}"
    );
}
