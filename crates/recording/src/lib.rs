//! A session on disk.
