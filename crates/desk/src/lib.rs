//! The researcher's windows.
