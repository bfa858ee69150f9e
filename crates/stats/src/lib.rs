//! Estimators on plain slices.
