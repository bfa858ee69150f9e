//! Why a tracker cannot be used.

/// Each message says what to do about it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TrackerError {
    /// The tracker or its options were written wrongly.
    #[error("{0}")]
    Usage(String),
    /// The vendor's library is missing or unusable.
    #[error("{0}")]
    Sdk(String),
    /// No such tracker answers.
    #[error("{0}")]
    NotFound(String),
    /// Several trackers fit, and picking one could record the wrong person.
    #[error("{0}")]
    Ambiguous(String),
    /// The tracker is there, but failed or cannot do what was asked.
    #[error("{0}")]
    Device(String),
}
