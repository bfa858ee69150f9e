//! Live gaze sources.
