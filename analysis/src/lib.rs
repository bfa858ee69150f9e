//! Tables, statistics and the report of a study.
