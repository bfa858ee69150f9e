//! Standard errors of a logistic regression that hold whatever the true shape of the response.

use nalgebra::{DMatrix, DVector};

const NEWTON_STEPS: usize = 30;

/// One participant's trials: the predictors, without the intercept's 1, and the response.
pub type Cluster = Vec<(Vec<f64>, bool)>;

/// Each slope with its standard error from leaving out one cluster at a time, by one Newton step.
/// `None` if a slope is unbounded, or rests on one cluster.
pub fn jackknifed_logistic(clusters: &[Cluster]) -> Option<Vec<(f64, f64)>> {
    let size = 1 + clusters.iter().flatten().next()?.0.len();
    let zero = || (DVector::<f64>::zeros(size), DMatrix::<f64>::zeros(size, size));
    let score_and_information = |cluster: &Cluster, beta: &DVector<f64>| {
        let (mut score, mut information) = zero();
        for (predictors, response) in cluster {
            let x = DVector::from_iterator(size, std::iter::once(1.0).chain(predictors.iter().copied()));
            let chance = 1.0 / (1.0 + (-x.dot(beta)).exp());
            score.axpy(f64::from(*response) - chance, &x, 1.0);
            information.ger(chance * (1.0 - chance), &x, &x, 1.0);
        }
        (score, information)
    };
    let mut beta = zero().0;
    for _ in 0..NEWTON_STEPS {
        let parts: Vec<_> = clusters.iter().map(|cluster| score_and_information(cluster, &beta)).collect();
        let (score, information) = parts.iter().fold(zero(), |sum, part| (sum.0 + &part.0, sum.1 + &part.1));
        let step = information.clone().cholesky()?.solve(&score);
        if step.amax() > 1e-8 {
            beta += step;
            continue;
        }
        let mut squares = zero().0;
        for (own_score, own_information) in parts {
            let shift = (&information - own_information).cholesky()?.solve(&own_score);
            squares += shift.component_mul(&shift);
        }
        let share = 1.0 - 1.0 / clusters.len() as f64;
        return Some((1..size).map(|index| (beta[index], (share * squares[index]).sqrt())).collect());
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn person(seen_of_ten: [usize; 2]) -> Cluster {
        let trials =
            |level: usize| (0..10).map(move |trial| (vec![level as f64], trial < seen_of_ten[level]));
        trials(0).chain(trials(1)).collect()
    }

    #[test]
    fn the_error_is_that_of_really_leaving_each_person_out() {
        let people: Vec<_> = (0..30).map(|n| person([2 + n % 4, 4 + n % 5])).collect();
        let (slope, error) = jackknifed_logistic(&people).unwrap()[0];
        let without = |n| jackknifed_logistic(&[&people[..n], &people[n + 1..]].concat()).unwrap()[0].0;
        let exact = ((0..30).map(|n| (without(n) - slope).powi(2)).sum::<f64>() * 29.0 / 30.0).sqrt();
        assert!((slope - (180.0f64 / 120.0 * 197.0 / 103.0).ln()).abs() < 1e-6);
        assert!((error / exact - 1.0).abs() < 0.02, "{error} {exact}");
        assert_eq!(jackknifed_logistic(&[person([0, 10]), person([0, 10])]), None);
    }
}
