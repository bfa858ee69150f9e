//! The table, and the options that pick its rows and columns.

use std::path::PathBuf;

use anyhow::bail;
use terragaze_stats::Factor;
use terragaze_table::{FileError, Table};

/// The names that a column may have. The first is the one in messages and in `--column`.
pub type Role<'a> = &'a [&'a str];

pub const PARTICIPANT: Role = &["participant", "participant_id", "subject", "observer"];

#[derive(clap::Args)]
pub struct TableArgs {
    /// CSV, or a table with semicolons or tabs
    table: PathBuf,
    /// Take a column under another name, as in rating=quality
    #[arg(long, value_name = "ROLE=NAME", value_parser = parse_pair)]
    column: Vec<(String, String)>,
    /// Keep only the rows with this value
    #[arg(long = "where", value_name = "COLUMN=VALUE", value_parser = parse_pair)]
    filters: Vec<(String, String)>,
}

pub struct Input {
    pub table: Table,
    renamed: Vec<(String, String)>,
}

pub fn parse_pair(text: &str) -> Result<(String, String), &'static str> {
    let (left, right) = text.split_once('=').ok_or("it needs an equals sign")?;
    Ok((left.trim().into(), right.trim().into()))
}

pub fn parse_margin(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|&margin: &f64| margin > 0.0 && margin.is_finite())
        .ok_or("it must be a number above 0")
}

impl TableArgs {
    pub fn read(self, roles: &[Role]) -> anyhow::Result<Input> {
        let mut names = roles.concat();
        for (role, name) in &self.column {
            if !names.contains(&role.as_str()) {
                let known: Vec<&str> = roles.iter().map(|role| role[0]).collect();
                bail!("--column {role}: the roles are {}", known.join(", "));
            }
            names.push(name);
        }
        let mut table = Table::read(&self.table, &names)?;
        for (name, value) in &self.filters {
            table.keep_rows_where(table.require(&[name])?, value)?;
        }
        Ok(Input { table, renamed: self.column })
    }
}

impl Input {
    pub fn find(&self, role: Role) -> Result<Option<usize>, FileError> {
        match self.renamed.iter().find(|(name, _)| role.contains(&name.as_str())) {
            Some((_, name)) => self.table.require(&[name]).map(Some),
            None => self.table.find(role),
        }
    }

    pub fn require(&self, role: Role) -> Result<usize, FileError> {
        self.find(role)?.map_or_else(|| self.table.require(role), Ok)
    }

    /// A label for every row.
    pub fn labels(&self, column: usize) -> Result<Vec<String>, FileError> {
        let labels = self.table.labels(column);
        match labels.iter().position(String::is_empty) {
            Some(row) => Err(self.table.error_in(row, column, "the value is missing")),
            None => Ok(labels),
        }
    }

    /// The distinct labels in alphabetical order, and each row's place among them.
    pub fn levels(&self, column: usize) -> Result<(Vec<String>, Vec<usize>), FileError> {
        let Factor { levels, codes } = Factor::of(self.labels(column)?);
        Ok((levels, codes.into_iter().flatten().map(|code| code as usize).collect()))
    }

    /// A column of two outcomes, which `read` tells apart and `choices` names.
    pub fn answers(
        &self,
        column: usize,
        choices: &str,
        read: impl Fn(&str) -> Option<bool>,
    ) -> Result<Vec<Option<bool>>, FileError> {
        let numbers = self.table.numbers(column).ok();
        let answer = |(row, label): (usize, String)| {
            let word = match &numbers {
                Some(numbers) => numbers[row].map(|number| number.to_string()),
                None => Some(label).filter(|label| !label.is_empty()),
            };
            let refuse = |word: &str| self.table.error_in(row, column, &format!("{word:?} is not {choices}"));
            word.map(|word| read(&word).ok_or_else(|| refuse(&word))).transpose()
        };
        self.table.labels(column).into_iter().enumerate().map(answer).collect()
    }

    pub fn note_rows_left_out(&self, used: usize) {
        if used < self.table.rows() {
            eprintln!(
                "note: {} of {} rows miss a value and are left out",
                self.table.rows() - used,
                self.table.rows()
            );
        }
    }
}
