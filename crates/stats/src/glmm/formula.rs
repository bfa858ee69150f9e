//! What a formula in lme4's notation asks for.

use std::str::FromStr;

use super::{
    GlmmError,
    expression::{Expression, is_factor},
};

const MOST_TERMS: usize = 500;

/// Such as `hit ~ scheme * ecc + (1 + ecc | participant) + (1 | path)`.
#[derive(Clone, Debug, PartialEq)]
pub struct Formula {
    /// Rows that miss one of these are left out.
    columns: Vec<String>,
    pub(super) response: Expression,
    pub(super) fixed: Terms,
    pub(super) offsets: Vec<Expression>,
    pub(super) random: Vec<RandomTerms>,
}

/// The rising indices of the variables that it multiplies.
pub(super) type Term = Vec<usize>;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Terms {
    pub intercept: bool,
    pub variables: Vec<Expression>,
    /// Main effects first.
    pub terms: Vec<Term>,
}

/// Effects that vary together from one level of a group to the next.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct RandomTerms {
    pub effects: Terms,
    /// The group has a level for each combination of these.
    pub group: Vec<Expression>,
}

impl FromStr for Formula {
    type Err = GlmmError;

    fn from_str(text: &str) -> Result<Self, GlmmError> {
        let whole = Expression::parse(text)?;
        let Expression::Binary(response, "~", right) = &whole else {
            return Err(GlmmError("a formula looks like hit ~ ecc + (1 | participant)".into()));
        };
        let (mut offsets, mut random) = (Vec::new(), Vec::new());
        let fixed = Terms::of(right, &mut |special| {
            match special {
                Expression::Binary(effects, bar, group) => {
                    random.extend(RandomTerms::of(effects, bar, group)?)
                }
                offset => offsets.push(offset.clone()),
            }
            Ok(())
        })?;
        let mut columns = Vec::new();
        whole.collect_names(&mut columns);
        Ok(Self { response: (**response).clone(), fixed, offsets, random, columns })
    }
}

impl Formula {
    /// The columns that it reads.
    pub fn columns(&self) -> Vec<&str> {
        self.columns.iter().map(String::as_str).collect()
    }

    /// The same model, on only the rows that a larger one can use too, so that the two can be compared.
    pub fn on_rows_of(&self, larger: &Self) -> Self {
        let more = larger.columns.iter().filter(|column| !self.columns.contains(column));
        Self { columns: self.columns.iter().chain(more).cloned().collect(), ..self.clone() }
    }

    /// Whether a column names groups or is inside `factor()`, so that its values need not be numbers.
    pub fn takes_as_labels(&self, column: &str) -> bool {
        let effects =
            self.random.iter().flat_map(|term| &term.effects.variables).chain(&self.fixed.variables);
        let factors =
            effects.filter(|variable| matches!(variable, Expression::Call(name, _) if is_factor(name)));
        factors
            .chain(self.random.iter().flat_map(|term| &term.group))
            .any(|variable| variable.to_string() == column)
    }

    /// For each fixed term that is part of no interaction, its name and the formula without it.
    pub fn without_each_term(&self) -> Vec<(String, Self)> {
        let terms = &self.fixed.terms;
        let is_part = |term: &Term| {
            terms.iter().any(|other| other != term && term.iter().all(|variable| other.contains(variable)))
        };
        let without = |term: &Term| {
            let mut smaller = self.clone();
            smaller.fixed.terms.retain(|other| other != term);
            (self.fixed.name(term), smaller)
        };
        terms.iter().filter(|term| !is_part(term)).map(without).collect()
    }
}

impl RandomTerms {
    fn of(effects: &Expression, bar: &str, group: &Expression) -> Result<Vec<Self>, GlmmError> {
        let mut refuse =
            |inner: &Expression| Err(GlmmError(format!("{inner} cannot be inside a random term")));
        let (effects, groups) = (Terms::of(effects, &mut refuse)?, Terms::of(group, &mut refuse)?);
        if groups.terms.is_empty() || (effects.terms.is_empty() && !effects.intercept) {
            return Err(GlmmError(
                "a random term needs an effect and a group, as in (1 | participant)".into(),
            ));
        }
        let part = |intercept, terms| Terms { intercept, terms, variables: effects.variables.clone() };
        let parts: Vec<Terms> = if bar == "||" {
            let slopes = effects.terms.iter().map(|term| part(false, vec![term.clone()]));
            effects.intercept.then(|| part(true, Vec::new())).into_iter().chain(slopes).collect()
        } else {
            vec![effects]
        };
        let mut all = Vec::new();
        for term in &groups.terms {
            let mut group: Vec<_> = term.iter().map(|&variable| groups.variables[variable].clone()).collect();
            // lme4 names the inner group of a/b as b:a.
            if groups.terms.len() > 1 {
                group.reverse();
            }
            all.extend(parts.iter().map(|effects| Self { effects: effects.clone(), group: group.clone() }));
        }
        Ok(all)
    }
}

/// Takes a random term or an offset.
type OnSpecial<'a> = dyn FnMut(&Expression) -> Result<(), GlmmError> + 'a;

impl Terms {
    fn of(expression: &Expression, special: &mut OnSpecial) -> Result<Self, GlmmError> {
        let mut all = Self { intercept: true, variables: Vec::new(), terms: Vec::new() };
        all.terms = all.expand(expression, true, special)?;
        all.terms.sort_by_key(Vec::len);
        Ok(all)
    }

    pub fn name(&self, term: &Term) -> String {
        term.iter().map(|&variable| self.variables[variable].to_string()).collect::<Vec<_>>().join(":")
    }

    /// `adding` is false behind a minus.
    fn expand(
        &mut self,
        part: &Expression,
        adding: bool,
        special: &mut OnSpecial,
    ) -> Result<Vec<Term>, GlmmError> {
        let meaningless = || GlmmError(format!("{part} is no term of a model; put arithmetic in I()"));
        Ok(match part {
            Expression::Number(number @ (0.0 | 1.0)) => {
                self.intercept = (*number == 1.0) == adding;
                Vec::new()
            }
            Expression::Number(_) => return Err(meaningless()),
            Expression::Call(function, _) if function == "offset" => special(part).map(|()| Vec::new())?,
            Expression::Name(_) | Expression::Call(..) => {
                let known = self.variables.iter().position(|variable| variable == part);
                self.variables.extend(known.is_none().then(|| part.clone()));
                vec![vec![known.unwrap_or(self.variables.len() - 1)]]
            }
            Expression::Bracket(inner) => match **inner {
                Expression::Binary(_, "|" | "||", _) => special(inner).map(|()| Vec::new())?,
                _ => self.expand(inner, adding, special)?,
            },
            Expression::Negation(inner) => self.expand(inner, !adding, special).map(|_| Vec::new())?,
            Expression::Binary(_, "|" | "||", _) => {
                return Err(GlmmError("a random term needs brackets, as in (1 | participant)".into()));
            }
            Expression::Binary(base, "^", power) => {
                let Expression::Number(power @ 1.0..=20.0) = **power else { return Err(meaningless()) };
                let base = self.expand(base, adding, special)?;
                // R reads x^2 as x, which is never what was meant.
                if base.len() < 2 {
                    return Err(meaningless());
                }
                (1..power as u32).try_fold(base.clone(), |so_far, _| distinct(products(&so_far, &base)))?
            }
            Expression::Binary(left, operator, right) => {
                let left = self.expand(left, adding, special)?;
                let right = self.expand(right, adding != (*operator == "-"), special)?;
                distinct(match *operator {
                    "+" => [left, right].concat(),
                    "-" => left.into_iter().filter(|term| !right.contains(term)).collect(),
                    _ if left.is_empty() || right.is_empty() => return Err(meaningless()),
                    ":" => products(&left, &right),
                    "*" => [&left[..], &right, &products(&left, &right)].concat(),
                    "/" => [&left[..], &products(&[left.concat()], &right)].concat(),
                    _ => return Err(meaningless()),
                })?
            }
        })
    }
}

fn products(left: &[Term], right: &[Term]) -> Vec<Term> {
    let product = |a: &Term, b: &Term| {
        let mut term = [&a[..], b].concat();
        term.sort_unstable();
        term.dedup();
        term
    };
    left.iter().flat_map(|a| right.iter().map(move |b| product(a, b))).collect()
}

fn distinct(terms: Vec<Term>) -> Result<Vec<Term>, GlmmError> {
    let mut kept = Vec::new();
    for term in terms {
        kept.extend((!kept.contains(&term)).then_some(term));
        if kept.len() > MOST_TERMS {
            return Err(GlmmError(format!("the formula has more than {MOST_TERMS} terms")));
        }
    }
    Ok(kept)
}
