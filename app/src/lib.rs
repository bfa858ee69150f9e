//! Eye-tracking studies of level of detail.
