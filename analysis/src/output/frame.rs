//! Turns rows into a data frame, so that a table's columns are its row type's fields, and writes it.

use polars::prelude::*;
use serde::Serialize;
use serde_json::Value;
use terragaze_recording::text_field;

use super::File;

#[derive(Default)]
struct Cells {
    values: Vec<Value>,
    /// Part of an estimate, in which text can only be "inf".
    numeric: bool,
}

/// The columns are those of a default row, and then any others that a row has, such as a factor's.
pub(crate) fn data_frame<R: Serialize + Default>(rows: impl Iterator<Item = R>) -> PolarsResult<DataFrame> {
    let mut columns = PlIndexMap::<String, Cells>::default();
    each_field(&R::default(), |name, numeric, _| columns.entry(name).or_default().numeric = numeric);
    let mut height = 0;
    for row in rows {
        each_field(&row, |name, _, value| {
            let values = &mut columns.entry(name).or_default().values;
            values.resize(height, Value::Null);
            values.push(value);
        });
        height += 1;
    }
    let column = |(name, mut cells): (String, Cells)| {
        cells.values.resize(height, Value::Null);
        cells.into_column(name.into())
    };
    DataFrame::new_infer_height(columns.into_iter().map(column).collect())
}

/// An estimate `x` becomes `x`, `x_low` and `x_high`.
fn each_field(row: &impl Serialize, mut take: impl FnMut(String, bool, Value)) {
    let Ok(Value::Object(row)) = serde_json::to_value(row) else { unreachable!("a row is a struct") };
    for (name, value) in row {
        match value {
            Value::Object(parts) => parts.into_iter().for_each(|(part, value)| {
                take(if part == "value" { name.clone() } else { format!("{name}_{part}") }, true, value);
            }),
            value => take(name, false, value),
        }
    }
}

impl Cells {
    fn into_column(self, name: PlSmallStr) -> Column {
        fn all<'a, T>(values: &'a [Value], read: impl Fn(&'a Value) -> Option<T>) -> Vec<Option<T>> {
            values.iter().map(read).collect()
        }
        let values = &self.values;
        if self.numeric || values.iter().any(Value::is_f64) {
            Column::new(name, all(values, |value| value.as_f64().or_else(|| value.as_str()?.parse().ok())))
        } else if values.iter().any(Value::is_number) {
            Column::new(name, all(values, Value::as_i64))
        } else if values.iter().any(Value::is_boolean) {
            Column::new(name, all(values, Value::as_bool))
        } else {
            Column::new(name, all(values, |value| value.as_str().filter(|text| !text.is_empty())))
        }
    }
}

/// `stem.csv` and `stem.parquet`. In the first, no text is left for a spreadsheet to take for a formula.
pub(crate) fn table_files(stem: &str, mut table: DataFrame) -> PolarsResult<[File; 2]> {
    let (mut csv, mut parquet) = (Vec::new(), Vec::new());
    ParquetWriter::new(&mut parquet).finish(&mut table)?;
    let guarded = |column: &Column| match column.str() {
        Ok(texts) => Column::new(
            column.name().clone(),
            texts.iter().map(|text| text.map(text_field)).collect::<Vec<_>>(),
        ),
        Err(_) => column.clone(),
    };
    CsvWriter::new(&mut csv)
        .finish(&mut DataFrame::new_infer_height(table.columns().iter().map(guarded).collect())?)?;
    Ok([("csv", csv), ("parquet", parquet)]
        .map(|(ending, bytes)| File { name: format!("{stem}.{ending}"), bytes }))
}
