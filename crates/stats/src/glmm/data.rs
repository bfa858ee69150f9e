//! Named columns, and what a formula's expressions make of them.

use std::collections::HashMap;

use statrs::statistics::Statistics;

use super::{
    GlmmError,
    expression::{Expression, is_factor},
};

/// Columns of equal length. A row that misses a value which the formula needs is left out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Data(Vec<(String, Column)>);

#[derive(Clone, Debug, PartialEq)]
pub enum Column {
    /// NaN is missing.
    Numbers(Vec<f64>),
    Factor(Factor),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Factor {
    /// The first is the baseline.
    pub levels: Vec<String>,
    /// Each row's level.
    pub codes: Vec<Option<u32>>,
}

impl Factor {
    /// With the levels in alphabetical order. An empty label is missing.
    pub fn of<S: AsRef<str>>(labels: impl IntoIterator<Item = S>) -> Self {
        let labels: Vec<S> = labels.into_iter().collect();
        let (mut levels, mut known) = (Vec::new(), HashMap::new());
        let codes = labels.iter().map(AsRef::as_ref).map(|label: &str| {
            let new = || {
                levels.push(label.to_owned());
                levels.len() as u32 - 1
            };
            (!label.is_empty()).then(|| *known.entry(label).or_insert_with(new))
        });
        Self { codes: codes.collect(), levels }.sorted_by_key(str::to_lowercase)
    }

    /// With the levels in rising order.
    pub fn of_numbers(numbers: &[f64]) -> Self {
        let mut levels: Vec<f64> = numbers.iter().copied().filter(|number| !number.is_nan()).collect();
        levels.sort_unstable_by(f64::total_cmp);
        levels.dedup();
        let code = |x: &f64| (!x.is_nan()).then(|| levels.partition_point(|level| level < x) as u32);
        Self {
            codes: numbers.iter().map(code).collect(),
            levels: levels.iter().map(f64::to_string).collect(),
        }
    }

    /// Puts this level first, if there is one.
    pub fn with_baseline(self, baseline: &str) -> Self {
        self.sorted_by_key(|level| level != baseline)
    }

    /// Also drops the levels that no row has.
    pub fn sorted_by_key<K: Ord>(self, key: impl Fn(&str) -> K) -> Self {
        let mut renamed = vec![None; self.levels.len()];
        self.codes.iter().flatten().for_each(|&code| renamed[code as usize] = Some(0));
        let mut order: Vec<usize> = (0..self.levels.len()).filter(|&old| renamed[old].is_some()).collect();
        order.sort_by_cached_key(|&old| key(&self.levels[old]));
        order.iter().zip(0..).for_each(|(&old, new)| renamed[old] = Some(new));
        Self {
            levels: order.iter().map(|&old| self.levels[old].clone()).collect(),
            codes: self.codes.iter().map(|code| renamed[(*code)? as usize]).collect(),
        }
    }
}

impl Column {
    fn presence(&self) -> Vec<bool> {
        match self {
            Self::Numbers(numbers) => numbers.iter().map(|number| !number.is_nan()).collect(),
            Self::Factor(factor) => factor.codes.iter().map(Option::is_some).collect(),
        }
    }

    fn select(&self, rows: &[usize]) -> Self {
        match self {
            Self::Numbers(numbers) => Self::Numbers(rows.iter().map(|&row| numbers[row]).collect()),
            Self::Factor(Factor { levels, codes }) => {
                let codes = rows.iter().map(|&row| codes[row]).collect();
                Self::Factor(Factor { levels: levels.clone(), codes }.sorted_by_key(|_| ()))
            }
        }
    }

    pub fn into_factor(self) -> Factor {
        match self {
            Self::Numbers(numbers) => Factor::of_numbers(&numbers),
            Self::Factor(factor) => factor,
        }
    }
}

impl Data {
    pub fn with(mut self, name: &str, column: Column) -> Self {
        self.0.retain(|entry| entry.0 != name);
        self.0.push((name.into(), column));
        self
    }

    /// Takes `bool`s too.
    pub fn with_numbers(self, name: &str, numbers: impl IntoIterator<Item = impl Into<f64>>) -> Self {
        self.with(name, Column::Numbers(numbers.into_iter().map(Into::into).collect()))
    }

    pub fn with_labels(self, name: &str, labels: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.with(name, Column::Factor(Factor::of(labels)))
    }

    fn column(&self, name: &str) -> Result<&Column, GlmmError> {
        let entry = self.0.iter().find(|entry| entry.0 == name);
        entry.map(|entry| &entry.1).ok_or_else(|| GlmmError(format!("there is no column {name:?}")))
    }
}

/// The rows that have every column of a formula.
pub(super) struct CompleteRows {
    data: Data,
    pub count: usize,
    pub left_out: usize,
}

impl CompleteRows {
    pub fn of(data: &Data, names: &[&str]) -> Result<Self, GlmmError> {
        let columns = names.iter().map(|name| data.column(name)).collect::<Result<Vec<_>, _>>()?;
        let present: Vec<_> = columns.iter().map(|column| column.presence()).collect();
        let length = present.first().map_or(0, Vec::len);
        if present.iter().any(|column| column.len() != length) {
            return Err(GlmmError("the columns differ in length".into()));
        }
        let rows: Vec<usize> = (0..length).filter(|&row| present.iter().all(|column| column[row])).collect();
        if rows.is_empty() {
            return Err(GlmmError(format!("no row has a value in each of {}", names.join(", "))));
        }
        let selected =
            names.iter().zip(columns).map(|(name, column)| (name.to_string(), column.select(&rows)));
        Ok(Self { data: Data(selected.collect()), count: rows.len(), left_out: length - rows.len() })
    }

    pub fn evaluate(&self, expression: &Expression) -> Result<Column, GlmmError> {
        let map = |inner, function: &dyn Fn(f64) -> f64| -> Result<Vec<f64>, GlmmError> {
            Ok(self.numbers(inner)?.into_iter().map(function).collect())
        };
        let numbers = match expression {
            Expression::Name(name) => match self.data.column(name)? {
                Column::Numbers(numbers) => numbers.clone(),
                factor => return Ok(factor.clone()),
            },
            Expression::Number(number) => vec![*number; self.count],
            Expression::Bracket(inner) => return self.evaluate(inner),
            Expression::Negation(inner) => map(inner, &|x| -x)?,
            Expression::Call(function, arguments) => match (function.as_str(), &arguments[..]) {
                (function, [inner]) if is_factor(function) => {
                    return Ok(Column::Factor(self.evaluate(inner)?.into_factor()));
                }
                ("I" | "offset", [inner]) => self.numbers(inner)?,
                ("log", [inner]) => map(inner, &f64::ln)?,
                ("log2", [inner]) => map(inner, &f64::log2)?,
                ("log10", [inner]) => map(inner, &f64::log10)?,
                ("exp", [inner]) => map(inner, &f64::exp)?,
                ("sqrt", [inner]) => map(inner, &f64::sqrt)?,
                ("abs", [inner]) => map(inner, &f64::abs)?,
                ("scale", [inner]) => {
                    let numbers = self.numbers(inner)?;
                    let (mean, sd) = (numbers.iter().mean(), numbers.iter().std_dev());
                    map(inner, &|x| (x - mean) / sd)?
                }
                _ => {
                    return Err(GlmmError(format!(
                        "{expression} is unknown; the functions are factor, scale, log, log2, log10, exp, sqrt, \
                         abs, I and offset, each of one argument"
                    )));
                }
            },
            Expression::Binary(left, operator, right) => {
                let operation: fn(f64, f64) -> f64 = match *operator {
                    "+" => |a, b| a + b,
                    "-" => |a, b| a - b,
                    "*" => |a, b| a * b,
                    "/" => |a, b| a / b,
                    "^" => f64::powf,
                    _ => return Err(GlmmError(format!("{expression} is not arithmetic"))),
                };
                self.numbers(left)?
                    .into_iter()
                    .zip(self.numbers(right)?)
                    .map(|(a, b)| operation(a, b))
                    .collect()
            }
        };
        match numbers.iter().filter(|number| !number.is_finite()).count() {
            0 => Ok(Column::Numbers(numbers)),
            rows => Err(GlmmError(format!("{expression} is infinite or undefined in {rows} of the rows"))),
        }
    }

    pub fn numbers(&self, expression: &Expression) -> Result<Vec<f64>, GlmmError> {
        match self.evaluate(expression)? {
            Column::Numbers(numbers) => Ok(numbers),
            Column::Factor(factor) => {
                Err(GlmmError(format!("{expression} must hold numbers, but holds {:?}", factor.levels[0])))
            }
        }
    }
}
