//! A formula's matrices, with R's treatment contrasts and names.

use std::collections::HashMap;

use nalgebra::DMatrix;
use statrs::function::factorial::ln_binomial;

use super::{
    Column, Data, Formula, GlmmError,
    data::CompleteRows,
    expression::Expression,
    formula::{Term, Terms},
};

pub(super) const INTERCEPT: &str = "(Intercept)";
const MOST_COLUMNS: usize = 500;

pub(super) struct Design {
    /// Successes and failures.
    pub counts: Vec<[f64; 2]>,
    pub offsets: Vec<f64>,
    pub fixed: Effects,
    pub random: Vec<RandomEffects>,
    /// The binomial coefficients' share of the log-likelihood.
    pub log_coefficients: f64,
    /// Of the table, before equal rows were added up.
    pub rows_used: usize,
    pub rows_left_out: usize,
}

pub(super) struct Effects {
    pub names: Vec<String>,
    /// The name of each column's term.
    pub terms: Vec<String>,
    pub values: DMatrix<f64>,
}

pub(super) struct RandomEffects {
    pub effects: Effects,
    pub group: String,
    /// Each row's level, of `levels` that all occur.
    pub codes: Vec<u32>,
    pub levels: usize,
}

impl Design {
    pub fn new(formula: &Formula, data: &Data) -> Result<Self, GlmmError> {
        let rows = CompleteRows::of(data, &formula.columns())?;
        let counts = counts(&formula.response, &rows)?;
        let mut offsets = vec![0.0; rows.count];
        for offset in &formula.offsets {
            offsets.iter_mut().zip(rows.numbers(offset)?).for_each(|(sum, offset)| *sum += offset);
        }
        let mut random = Vec::new();
        for terms in &formula.random {
            let (mut codes, mut levels) = (vec![0; rows.count], 1);
            for variable in &terms.group {
                (codes, levels) = number(codes.into_iter().zip(rows.evaluate(variable)?.into_factor().codes));
            }
            let group = terms.group.iter().map(ToString::to_string).collect::<Vec<_>>().join(":");
            random.push(RandomEffects {
                effects: Effects::new(&terms.effects, &rows)?,
                group,
                codes,
                levels,
            });
        }
        let mixed = counts.iter().filter(|[successes, failures]| successes * failures > 0.0);
        let design = Self {
            log_coefficients: mixed.map(|&[yes, no]| ln_binomial((yes + no) as u64, yes as u64)).sum(),
            counts,
            offsets,
            fixed: Effects::new(&formula.fixed, &rows)?,
            random,
            rows_used: rows.count,
            rows_left_out: rows.left_out,
        };
        Ok(design.add_up_equal_rows())
    }

    /// Repeated trials of a condition become one count, which leaves the likelihood as it is.
    fn add_up_equal_rows(mut self) -> Self {
        let mut keys = Vec::new();
        for row in 0..self.counts.len() {
            keys.push(self.offsets[row].to_bits());
            keys.extend(self.fixed.values.row(row).iter().map(|value| value.to_bits()));
            for random in &self.random {
                keys.push(random.codes[row].into());
                keys.extend(random.effects.values.row(row).iter().map(|value| value.to_bits()));
            }
        }
        let (kinds, count) = number(keys.chunks_exact(keys.len() / self.counts.len()));
        let mut firsts = Vec::with_capacity(count);
        for (row, kind) in kinds.into_iter().enumerate() {
            match firsts.get(kind as usize) {
                None => firsts.push(row),
                Some(&first) => {
                    self.counts[first] = [0, 1].map(|at| self.counts[first][at] + self.counts[row][at])
                }
            }
        }
        firsts.retain(|&row| self.counts[row] != [0.0; 2]);
        self.select(&firsts)
    }

    pub fn select(mut self, rows: &[usize]) -> Self {
        self.counts = rows.iter().map(|&row| self.counts[row]).collect();
        self.offsets = rows.iter().map(|&row| self.offsets[row]).collect();
        self.fixed.values = self.fixed.values.select_rows(rows);
        for random in &mut self.random {
            random.effects.values = random.effects.values.select_rows(rows);
            (random.codes, random.levels) = number(rows.iter().map(|&row| random.codes[row]));
        }
        self
    }
}

/// Numbers the distinct items in order of appearance, and counts them.
fn number<T: Eq + std::hash::Hash>(items: impl Iterator<Item = T>) -> (Vec<u32>, usize) {
    let mut known = HashMap::new();
    let codes = items.map(|item| {
        let next = known.len() as u32;
        *known.entry(item).or_insert(next)
    });
    (codes.collect(), known.len())
}

fn counts(response: &Expression, rows: &CompleteRows) -> Result<Vec<[f64; 2]>, GlmmError> {
    if let Expression::Call(function, arguments) = response
        && let ("cbind", [successes, failures]) = (function.as_str(), &arguments[..])
    {
        let whole = |expression| {
            let counts = rows.numbers(expression)?;
            match counts.iter().find(|&&count| !(0.0..1e12).contains(&count) || count.fract() != 0.0) {
                Some(bad) => Err(GlmmError(format!("{expression} must be a count, but is {bad} in a row"))),
                None => Ok(counts),
            }
        };
        return Ok(whole(successes)?.into_iter().zip(whole(failures)?).map(Into::into).collect());
    }
    let refuse = |value: &str| {
        GlmmError(format!(
            "{response} must be 0 or 1, yes or no, or true or false, but is {value:?} in a row; for counts, \
             write cbind(successes, failures)"
        ))
    };
    let of_answer = |yes: bool| [f64::from(yes), f64::from(!yes)];
    match rows.evaluate(response)? {
        Column::Numbers(numbers) => (numbers.into_iter())
            .map(|x| if x == 0.0 || x == 1.0 { Ok(of_answer(x == 1.0)) } else { Err(refuse(&x.to_string())) })
            .collect(),
        Column::Factor(factor) => {
            let answers = factor.levels.iter().map(|level| is_success(level).ok_or_else(|| refuse(level)));
            let answers = answers.collect::<Result<Vec<_>, _>>()?;
            Ok(factor.codes.iter().flatten().map(|&code| of_answer(answers[code as usize])).collect())
        }
    }
}

/// Reads the words that people use for the two outcomes of a trial.
pub fn is_success(word: &str) -> Option<bool> {
    match word.to_lowercase().as_str() {
        "1" | "true" | "t" | "yes" | "y" | "correct" | "hit" | "seen" | "success" => Some(true),
        "0" | "false" | "f" | "no" | "n" | "incorrect" | "wrong" | "miss" | "unseen" | "failure" => {
            Some(false)
        }
        _ => None,
    }
}

impl Effects {
    fn new(terms: &Terms, rows: &CompleteRows) -> Result<Self, GlmmError> {
        let variables = terms.variables.iter().map(|variable| rows.evaluate(variable));
        let variables = variables.collect::<Result<Vec<_>, _>>()?;
        let (mut names, mut term_names, mut values) = (Vec::new(), Vec::new(), Vec::new());
        if terms.intercept {
            (names, term_names, values) =
                (vec![INTERCEPT.into()], vec![INTERCEPT.into()], vec![1.0; rows.count]);
        }
        // Without an intercept, the first factor gets a column for each level and so stands in for it.
        let mut has_constant = terms.intercept;
        for (index, term) in terms.terms.iter().enumerate() {
            let mut columns = vec![(Vec::new(), vec![1.0; rows.count])];
            for &variable in term {
                let name = terms.variables[variable].to_string();
                let parts: Vec<(String, Vec<f64>)> = match &variables[variable] {
                    Column::Numbers(numbers) => vec![(name, numbers.clone())],
                    Column::Factor(factor) => {
                        if names.len() + columns.len() * factor.levels.len() > MOST_COLUMNS {
                            return Err(GlmmError(format!(
                                "{name} has {} levels, which makes more than {MOST_COLUMNS} coefficients",
                                factor.levels.len()
                            )));
                        }
                        let has_baseline = match &term[..] {
                            [_] => std::mem::replace(&mut has_constant, true),
                            _ => covers_rest(&terms.terms[..index], term, variable),
                        };
                        let marks =
                            |code| factor.codes.iter().map(|&row| f64::from(row == Some(code))).collect();
                        // A factor of one level keeps it, so that it shows as a column that repeats another.
                        let baseline = usize::from(has_baseline && factor.levels.len() > 1);
                        let levels = factor.levels.iter().zip(0..).skip(baseline);
                        levels.map(|(level, code)| (format!("{name}{level}"), marks(code))).collect()
                    }
                };
                let product = |(names, a): &(Vec<String>, Vec<f64>), (name, b): &(String, Vec<f64>)| {
                    let names = names.iter().chain([name]).cloned().collect();
                    (names, a.iter().zip(b).map(|(a, b)| a * b).collect())
                };
                columns = parts
                    .iter()
                    .flat_map(|part| columns.iter().map(|so_far| product(so_far, part)))
                    .collect();
            }
            for (parts, column) in columns {
                names.push(parts.join(":"));
                term_names.push(terms.name(term));
                values.extend(column);
            }
        }
        Ok(Self { values: DMatrix::from_vec(rows.count, names.len(), values), names, terms: term_names })
    }
}

/// R's rule: a factor in an interaction loses its baseline if an earlier term holds all the other variables.
fn covers_rest(earlier: &[Term], term: &Term, factor: usize) -> bool {
    earlier.iter().any(|other| term.iter().all(|variable| *variable == factor || other.contains(variable)))
}
