//! Runs QUEST+ on the grid and answers that standard input holds as JSON, for `benches/stats/estimators.py`.

use std::time::Instant;

use terragaze_stats::{QuestPlus, QuestPlusGrid};

fn main() -> serde_json::Result<()> {
    let (grid, answers): (QuestPlusGrid, Vec<bool>) = serde_json::from_reader(std::io::stdin())?;
    let fresh = QuestPlus::new(&grid);
    let (mut quest, mut stimuli, mut best_s) = (fresh.clone(), Vec::new(), f64::INFINITY);
    for _ in 0..20 {
        (quest, stimuli) = (fresh.clone(), Vec::new());
        let start = Instant::now();
        for &correct in &answers {
            let stimulus = quest.next_stimulus();
            quest.update(stimulus, correct);
            stimuli.push(stimulus);
        }
        best_s = best_s.min(start.elapsed().as_secs_f64());
    }
    let (step_s, threshold) = (best_s / answers.len() as f64, quest.estimate().threshold);
    println!("{}", serde_json::json!({ "step_s": step_s, "stimuli": stimuli, "threshold": threshold }));
    Ok(())
}
