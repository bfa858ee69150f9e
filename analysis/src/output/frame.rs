//! Turns rows into a data frame, so that a table's columns are its row type's fields.

use polars::prelude::*;
use serde::Serialize;
use serde_json::Value;

/// Without rows, the columns are taken from a default row.
pub(super) fn data_frame<R: Serialize + Default>(rows: impl Iterator<Item = R>) -> PolarsResult<DataFrame> {
    let mut columns: Vec<(String, Vec<Value>)> =
        fields(&R::default()).into_iter().map(|(name, _)| (name, Vec::new())).collect();
    for row in rows {
        columns.iter_mut().zip(fields(&row)).for_each(|((_, values), (_, value))| values.push(value));
    }
    DataFrame::new_infer_height(
        columns.iter().map(|(name, values)| column(name.as_str().into(), values)).collect(),
    )
}

/// An estimate `x` becomes `x`, `x_low` and `x_high`.
fn fields(row: &impl Serialize) -> Vec<(String, Value)> {
    let Ok(Value::Object(row)) = serde_json::to_value(row) else { unreachable!("a row is a struct") };
    let mut fields = Vec::new();
    for (name, value) in row {
        match value {
            Value::Object(parts) => fields.extend(parts.into_iter().map(|(part, value)| {
                (if part == "value" { name.clone() } else { format!("{name}_{part}") }, value)
            })),
            value => fields.push((name, value)),
        }
    }
    fields
}

fn column(name: PlSmallStr, values: &[Value]) -> Column {
    fn all<'a, T>(values: &'a [Value], read: impl Fn(&'a Value) -> Option<T>) -> Vec<Option<T>> {
        values.iter().map(read).collect()
    }
    if values.iter().any(Value::is_f64) {
        // Among numbers, text can only be "inf".
        Column::new(name, all(values, |value| value.as_f64().or_else(|| value.as_str()?.parse().ok())))
    } else if values.iter().any(Value::is_number) {
        Column::new(name, all(values, Value::as_i64))
    } else if values.iter().any(Value::is_boolean) {
        Column::new(name, all(values, Value::as_bool))
    } else {
        Column::new(name, all(values, Value::as_str))
    }
}
