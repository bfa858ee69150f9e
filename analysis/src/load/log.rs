//! Reads the columns that are needed of a large log.

use std::{io::Cursor, sync::Arc};

use polars::prelude::*;
use terragaze_recording::{Recording, RecordingError, Row};

/// A column and its type. Types are never guessed, since a name can look like a number.
pub(super) enum Wanted {
    Required(&'static str, DataType),
    MayBeEmpty(&'static str, DataType),
}

/// Hands the columns of `R`'s log to `reduce`, and names the log in any error.
pub(super) fn reduce_log<R: Row, T>(
    recording: &Recording,
    columns: &[Wanted],
    reduce: impl FnOnce(DataFrame) -> PolarsResult<T>,
) -> Result<T, RecordingError> {
    parse(recording.log_bytes(R::FILE)?, columns).and_then(reduce).map_err(|error| RecordingError::Read {
        path: recording.folder.join(R::FILE),
        // The lines after the first advise on polars' own options.
        cause: error.to_string().lines().next().unwrap_or_default().into(),
    })
}

fn parse(bytes: Vec<u8>, columns: &[Wanted]) -> PolarsResult<DataFrame> {
    let field = |(Wanted::Required(name, kind) | Wanted::MayBeEmpty(name, kind)): &Wanted| {
        Field::new((*name).into(), kind.clone())
    };
    let schema: Schema = columns.iter().map(field).collect();
    let table = CsvReadOptions::default()
        .with_infer_schema_length(Some(0))
        .with_columns(Some(schema.iter_names().cloned().collect()))
        .with_schema_overwrite(Some(Arc::new(schema)))
        .into_reader_with_file_handle(Cursor::new(bytes))
        .finish()?;
    for column in columns {
        if let Wanted::Required(name, _) = column
            && table.column(name)?.has_nulls()
        {
            return Err(PolarsError::NoData(format!("a row has no {name}").into()));
        }
    }
    Ok(table)
}

/// A column that has no empty fields.
pub(super) fn integers(table: &DataFrame, name: &str) -> PolarsResult<Vec<i64>> {
    Ok(table.column(name)?.cast(&DataType::Int64)?.i64()?.iter().map(Option::unwrap_or_default).collect())
}

pub(super) fn numbers(table: &DataFrame, name: &str) -> PolarsResult<Vec<Option<f64>>> {
    Ok(table.column(name)?.cast(&DataType::Float64)?.f64()?.iter().collect())
}

pub(super) fn texts<'a>(table: &'a DataFrame, name: &str) -> PolarsResult<Vec<&'a str>> {
    Ok(table.column(name)?.str()?.iter().map(Option::unwrap_or_default).collect())
}

/// With NaN for an empty field.
pub(super) fn singles(table: &DataFrame, name: &str) -> PolarsResult<Vec<f32>> {
    let mut values = Vec::with_capacity(table.height());
    table.column(name)?.f32()?.iter().for_each(|value| values.push(value.unwrap_or(f32::NAN)));
    Ok(values)
}
