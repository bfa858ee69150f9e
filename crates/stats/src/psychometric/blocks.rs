//! Trials counted by level.

use serde::Serialize;

/// Beyond this many levels, neighbours are pooled.
const MOST_LEVELS: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Block {
    pub level: f64,
    pub successes: u32,
    pub trials: u32,
}

impl Block {
    /// Counts single trials by level, in rising order. Of more than 60 levels, those within a 60th of the
    /// range of each other make one block, at their mean.
    pub fn pool(trials: impl IntoIterator<Item = (f64, bool)>) -> Vec<Self> {
        let mut trials: Vec<_> = trials.into_iter().collect();
        trials.sort_by(|a, b| a.0.total_cmp(&b.0));
        let many = trials.chunk_by(|a, b| a.0 == b.0).count() > MOST_LEVELS;
        let reach = if many { (trials[trials.len() - 1].0 - trials[0].0) / MOST_LEVELS as f64 } else { 0.0 };
        let (mut blocks, mut rest) = (Vec::new(), &trials[..]);
        while let Some(&(first, _)) = rest.first() {
            let block;
            (block, rest) = rest.split_at(rest.partition_point(|trial| trial.0 - first <= reach).max(1));
            blocks.push(Self {
                level: first + block.iter().map(|trial| trial.0 - first).sum::<f64>() / block.len() as f64,
                successes: block.iter().filter(|trial| trial.1).count() as u32,
                trials: block.len() as u32,
            });
        }
        blocks
    }
}
