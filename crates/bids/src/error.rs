use std::{io, path::PathBuf};

use terragaze_study::CohortError;

#[derive(Debug, thiserror::Error)]
pub enum BidsError {
    #[error(transparent)]
    Cohort(#[from] CohortError),
    #[error(
        "`{0}` and `{1}` would be one subject, since a BIDS label has only letters and digits; export without \
         --keep-ids"
    )]
    SameLabel(String, String),
    #[error("{} is in use, and is never overwritten; name a new or empty folder", .0.display())]
    InUse(PathBuf),
    #[error("{} is inside the study's own {}; name a folder outside it", .0.display(), .1)]
    InsideStudy(PathBuf, &'static str),
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
}
