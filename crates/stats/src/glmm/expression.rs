//! The expressions that R's model formulas are made of.

use std::fmt;

use super::GlmmError;

/// Longer formulas could nest deeply enough to exhaust the stack.
const LONGEST: usize = 2000;
/// With how tightly each binds. `||` comes before `|`, so that it is found first.
const OPERATORS: [(&str, u8); 9] =
    [("~", 1), ("||", 2), ("|", 2), ("+", 3), ("-", 3), ("*", 4), ("/", 4), (":", 5), ("^", 7)];
const NEGATION: u8 = 6;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Expression {
    Number(f64),
    Name(String),
    Call(String, Vec<Self>),
    Bracket(Box<Self>),
    Negation(Box<Self>),
    Binary(Box<Self>, &'static str, Box<Self>),
}

impl Expression {
    pub fn parse(text: &str) -> Result<Self, GlmmError> {
        if text.len() > LONGEST {
            return Err(GlmmError(format!("the formula is longer than {LONGEST} characters")));
        }
        let mut parser = Parser(text);
        let expression = parser.binding_tighter_than(0)?;
        if parser.0.trim().is_empty() { Ok(expression) } else { Err(parser.expected("an operator")) }
    }

    /// Adds the columns that it reads, each once.
    pub fn collect_names(&self, names: &mut Vec<String>) {
        match self {
            Self::Name(name) if !names.contains(name) => names.push(name.clone()),
            Self::Name(_) | Self::Number(_) => {}
            Self::Call(_, arguments) => arguments.iter().for_each(|argument| argument.collect_names(names)),
            Self::Bracket(inner) | Self::Negation(inner) => inner.collect_names(names),
            Self::Binary(left, _, right) => [left, right].iter().for_each(|side| side.collect_names(names)),
        }
    }
}

/// As R names a coefficient, except that `factor(x)` is just `x`.
impl fmt::Display for Expression {
    fn fmt(&self, to: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => write!(to, "{number}"),
            Self::Name(name) => write!(to, "{name}"),
            Self::Call(function, arguments) => {
                let arguments = arguments.iter().map(Self::to_string).collect::<Vec<_>>().join(", ");
                if is_factor(function) {
                    write!(to, "{arguments}")
                } else {
                    write!(to, "{function}({arguments})")
                }
            }
            Self::Bracket(inner) => write!(to, "({inner})"),
            Self::Negation(inner) => write!(to, "-{inner}"),
            Self::Binary(left, operator @ ("/" | ":" | "^"), right) => write!(to, "{left}{operator}{right}"),
            Self::Binary(left, operator, right) => write!(to, "{left} {operator} {right}"),
        }
    }
}

pub(super) fn is_factor(function: &str) -> bool {
    ["factor", "as.factor"].contains(&function)
}

/// Holds the text that is still to be read.
struct Parser<'a>(&'a str);

impl<'a> Parser<'a> {
    fn binding_tighter_than(&mut self, least: u8) -> Result<Expression, GlmmError> {
        let mut left = self.operand()?;
        while let Some((operator, binding)) =
            OPERATORS.into_iter().find(|(operator, binding)| *binding > least && self.takes(operator))
        {
            let right = self.binding_tighter_than(binding - u8::from(operator == "^"))?;
            left = Expression::Binary(left.into(), operator, right.into());
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<Expression, GlmmError> {
        if self.takes("-") {
            return Ok(Expression::Negation(self.binding_tighter_than(NEGATION)?.into()));
        }
        if self.takes("(") {
            let inner = self.binding_tighter_than(0)?;
            return self.closed_by(")", Expression::Bracket(inner.into()));
        }
        if self.takes("`") {
            let name = self.take_while(|letter| letter != '`');
            return self.closed_by("`", Expression::Name(name.into()));
        }
        let word = self.take_while(|letter| letter.is_alphanumeric() || "._".contains(letter));
        if word.is_empty() {
            return Err(self.expected("a column's name"));
        }
        if let Some(number) = word.parse().ok().filter(|number: &f64| number.is_finite()) {
            return Ok(Expression::Number(number));
        }
        if !self.takes("(") {
            return Ok(Expression::Name(word.into()));
        }
        let mut arguments = vec![self.binding_tighter_than(0)?];
        while self.takes(",") {
            arguments.push(self.binding_tighter_than(0)?);
        }
        self.closed_by(")", Expression::Call(word.into(), arguments))
    }

    fn takes(&mut self, token: &str) -> bool {
        self.0 = self.0.trim_start();
        self.0.strip_prefix(token).map(|rest| self.0 = rest).is_some()
    }

    fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        let taken;
        (taken, self.0) = self.0.split_at(self.0.find(|letter| !belongs(letter)).unwrap_or(self.0.len()));
        taken
    }

    fn closed_by(&mut self, token: &str, inner: Expression) -> Result<Expression, GlmmError> {
        if self.takes(token) { Ok(inner) } else { Err(self.expected(&format!("{token:?}"))) }
    }

    fn expected(&self, what: &str) -> GlmmError {
        GlmmError(match self.0.trim() {
            "" => format!("the formula needs {what} at its end"),
            rest => format!("the formula needs {what} before {rest:?}"),
        })
    }
}
