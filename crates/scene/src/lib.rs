//! Camera paths and free roam.
