//! Jobs on a whole study.
