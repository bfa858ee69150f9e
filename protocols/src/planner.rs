//! Unrolls a protocol into one participant's schedule.

use rand::{Rng, SeedableRng, rngs::ChaCha8Rng};

use crate::{
    Adaptive, CATCH, Catch, Clip, IsolatedPops, Item, Pair, Pairs, PopSpec, Protocol, Schedule, Step, Task,
    TaskKind, Track, TrackTask, Trial, shuffle, step::extra_trials, williams_orders,
};

impl Protocol {
    /// How many participants make one balanced round of orders and groups.
    pub fn order_count(&self) -> usize {
        self.resolved(1).orders().len() * self.group_count()
    }

    fn orders(&self) -> Vec<Vec<usize>> {
        let ordered =
            self.steps.iter().any(|step| step.holds(&|step| matches!(step, Step::EachCondition(_))));
        let mut orders = williams_orders(self.conditions.len());
        orders.truncate(if ordered { usize::MAX } else { 1 });
        orders
    }

    /// The plan for the participant in `slot`, counted from 1. The protocol must have passed its checks.
    pub fn schedule(&self, slot: u32) -> Schedule {
        let protocol = &self.resolved(slot);
        let (orders, in_group) = (protocol.orders(), (slot as usize - 1) / self.group_count());
        let (round, row) = (in_group / orders.len(), in_group % orders.len());
        let order: Vec<String> =
            orders[row].iter().map(|&index| protocol.conditions[index].name.clone()).collect();
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        rng.set_stream(slot.into());
        let mut planner = Planner {
            protocol,
            order: &order,
            round,
            rng,
            clips: 0,
            lists: 0,
            tracks: Vec::new(),
            items: Vec::new(),
        };
        planner.add(&protocol.steps, Context::default());
        Schedule { slot, groups: self.groups(slot), tracks: planner.tracks, items: planner.items, order }
    }
}

struct Planner<'a> {
    protocol: &'a Protocol,
    order: &'a [String],
    round: usize,
    rng: ChaCha8Rng,
    /// Flights, roams and pursuits so far in the current condition, or before it.
    clips: usize,
    lists: u32,
    tracks: Vec<Track>,
    items: Vec<Item>,
}

#[derive(Clone, Copy, Default)]
struct Context<'a> {
    practice: bool,
    feedback: bool,
    block: Option<&'a str>,
    position: Option<u32>,
    condition: &'a str,
}

impl Context<'_> {
    fn trial(self, task: Task) -> Trial {
        Trial {
            practice: self.practice,
            feedback: self.feedback,
            confidence: false,
            block: self.block.map(String::from),
            list: None,
            position: self.position,
            condition: self.condition.into(),
            catch: None,
            track: None,
            task,
        }
    }

    /// `swapped` shows the contrast's second condition first.
    fn pair(
        self,
        asks: TaskKind,
        clip: Clip,
        contrast: &[String; 2],
        swapped: bool,
        degraded: Option<usize>,
    ) -> Trial {
        let [first, second] = [swapped, !swapped].map(|index| &contrast[usize::from(index)]);
        let degraded_clip = degraded.map(|index| 1 + u8::from((index == 1) != swapped));
        let pair = Pair { asks, clip, second: second.clone(), contrast: contrast.clone(), degraded_clip };
        Context { condition: first, ..self }.trial(Task::Pair(pair))
    }
}

fn microseconds(seconds: f64) -> i64 {
    (seconds * 1e6).round() as i64
}

impl<'a> Planner<'a> {
    fn add(&mut self, steps: impl IntoIterator<Item = &'a Step>, context: Context<'a>) {
        for step in steps {
            match step {
                Step::Message(text) => self.add_message(text, 0.0),
                Step::Break { at_least_s } => self.add_message(&self.protocol.texts.rest, *at_least_s),
                Step::Flight { duration_s } => self.add_on_next_clip(context, *duration_s, Task::Flight),
                Step::Roam { duration_s } => self.add_on_next_clip(context, *duration_s, Task::Roam),
                Step::Pursuit(settings) => {
                    let seed = self.seed();
                    let task = |clip| Task::Pursuit { clip, settings: settings.clone(), seed };
                    self.add_on_next_clip(context, settings.duration_s, task);
                }
                Step::Rating(scale) => self.add_trial(context.trial(Task::Rating(scale.clone()))),
                Step::SameDifferent(pairs) => self.add_pairs(context, TaskKind::SameDifferent, pairs),
                Step::ForcedChoice(pairs) => self.add_pairs(context, TaskKind::ForcedChoice, pairs),
                Step::Preference(pairs) => self.add_pairs(context, TaskKind::Preference, pairs),
                Step::IsolatedPops(pops) => self.add_pops(context, pops),
                Step::Adaptive(adaptive) => self.add_tracks(context, adaptive),
                Step::Questionnaire(form) => {
                    for question in form.questions.iter().cloned() {
                        self.add_trial(
                            context.trial(Task::Question { questionnaire: form.name.clone(), question }),
                        );
                    }
                }
                Step::EachCondition(steps) => {
                    let clips_before = self.clips;
                    for (condition, position) in self.order.iter().zip(1..) {
                        self.clips = clips_before;
                        self.add(steps, Context { condition, position: Some(position), ..context });
                    }
                }
                Step::Block(block) => {
                    for _ in 0..block.repeats {
                        let mut steps: Vec<_> = block.steps.iter().collect();
                        if block.shuffle {
                            shuffle(&mut steps, &mut self.rng);
                        }
                        self.add(
                            steps,
                            Context { block: block.name.as_deref().or(context.block), ..context },
                        );
                    }
                }
                Step::Practice(practice) => {
                    let (first_item, condition) =
                        (self.items.len(), practice.condition.as_deref().unwrap_or(""));
                    let inner = Context { practice: true, feedback: practice.feedback, condition, ..context };
                    self.add(&practice.steps, inner);
                    self.items.extend(
                        practice.criterion.map(|criterion| Item::Criterion { first_item, criterion }),
                    );
                }
            }
        }
    }

    fn add_message(&mut self, text: &str, at_least_s: f64) {
        self.items.push(Item::Message { text: text.into(), at_least_us: microseconds(at_least_s) });
    }

    fn add_trial(&mut self, trial: Trial) {
        self.items.push(Item::Trial(Box::new(trial)));
    }

    /// The stretch depends on the position and not on the condition, so a round of orders crosses the two.
    fn add_on_next_clip(&mut self, context: Context, duration_s: f64, task: impl FnOnce(Clip) -> Task) {
        let path = self.round + self.clips + context.position.unwrap_or(0) as usize;
        // Steps of the golden ratio spread any number of starts round the lap.
        let start_permille = (self.clips * 618 % 1000) as u32;
        self.clips += 1;
        self.add_trial(context.trial(task(self.clip(path, start_permille, duration_s))));
    }

    fn clip(&self, path: usize, start_permille: u32, duration_s: f64) -> Clip {
        let paths = &self.protocol.paths;
        Clip {
            path: paths[path % paths.len()].name.clone(),
            start_permille,
            duration_us: microseconds(duration_s),
        }
    }

    fn any_clip(&mut self, duration_s: f64) -> Clip {
        let (path, start_permille) = (self.below(self.protocol.paths.len()), self.below(1000) as u32);
        self.clip(path, start_permille, duration_s)
    }

    fn add_pairs(&mut self, context: Context, asks: TaskKind, pairs: &Pairs) {
        let mut trials = Vec::new();
        let first_path = self.below(self.protocol.paths.len());
        for repeat in 0..pairs.repeats as usize {
            // Every contrast and every kind of pair gets the same scenery, which thus cannot give the answer away.
            let start_permille = self.below(1000) as u32;
            let clip = self.clip(first_path + repeat, start_permille, pairs.clip_s);
            for contrast in &pairs.contrasts {
                let degraded = self.protocol.degraded_in(contrast);
                trials.extend(
                    [false, true]
                        .map(|swapped| context.pair(asks, clip.clone(), contrast, swapped, degraded)),
                );
                for name in contrast.iter().filter(|_| asks == TaskKind::SameDifferent) {
                    let (clip, second, contrast) = (clip.clone(), name.clone(), contrast.clone());
                    let pair = Pair { asks, clip, second, contrast, degraded_clip: None };
                    trials.push(Context { condition: name, ..context }.trial(Task::Pair(pair)));
                }
            }
        }
        for number in 0..extra_trials(trials.len() as u64, pairs.catch_percent) as usize {
            let other =
                pairs.contrasts.iter().flatten().rfind(|&name| name != CATCH).expect("a contrast names two");
            trials.push(self.obvious_pair(context, asks, other, pairs.clip_s, number));
        }
        self.add_list(trials, pairs.confidence, pairs.break_every);
    }

    fn obvious_pair(
        &mut self,
        context: Context,
        asks: TaskKind,
        other: &str,
        clip_s: f64,
        number: usize,
    ) -> Trial {
        let other = self.protocol.baseline().map_or(other, |baseline| &baseline.name);
        let contrast = [CATCH.into(), other.into()];
        let trial = context.pair(asks, self.any_clip(clip_s), &contrast, number % 2 == 1, Some(0));
        Trial { catch: Some(Catch::Obvious), ..trial }
    }

    fn add_pops(&mut self, context: Context, pops: &IsolatedPops) {
        let mut conditions: Vec<_> = pops.conditions.iter().map(|name| Some(name.as_str())).collect();
        conditions.resize(conditions.len().max(1), None);
        let mut cells: Vec<_> =
            conditions.into_iter().flat_map(|name| pops.specs().map(move |pop| (name, pop))).collect();
        // So that the trials without a pop wait for the eye as often as the others do.
        shuffle(&mut cells, &mut self.rng);
        let count = cells.len() as u64 * u64::from(pops.repeats);
        let kinds = kinds(count, pops.empty_percent, pops.catch_percent).zip(cells.into_iter().cycle());
        let trials =
            kinds.map(|(catch, (name, pop))| self.pop(context, name, pop, pops.clip_s, catch)).collect();
        self.add_list(trials, pops.confidence, pops.break_every);
    }

    fn pop(
        &mut self,
        context: Context,
        condition: Option<&str>,
        pop: PopSpec,
        clip_s: f64,
        catch: Option<Catch>,
    ) -> Trial {
        let condition = condition.or(self.protocol.baseline().map(|baseline| baseline.name.as_str()));
        let pop = if catch == Some(Catch::Obvious) { PopSpec::OBVIOUS } else { pop };
        let leeway_s = clip_s - self.protocol.response_window_s[1] - PopSpec::LEAD_IN_S;
        let earliest_us = microseconds(PopSpec::LEAD_IN_S + leeway_s * self.below(1000) as f64 / 1000.0);
        let task = Task::IsolatedPop { clip: self.any_clip(clip_s), pop, earliest_us, seed: self.seed() };
        Trial {
            catch,
            ..Context { condition: condition.expect("a pop has a reference"), ..context }.trial(task)
        }
    }

    fn add_tracks(&mut self, context: Context, adaptive: &Adaptive) {
        let (mut trials, clip_s) = (Vec::new(), adaptive.clip_s);
        for track in &adaptive.tracks {
            if !self.tracks.contains(track) {
                self.tracks.push(track.clone());
            }
            let of_pops = matches!(track.task, TrackTask::IsolatedPop { .. });
            let empty_percent = if of_pops { adaptive.empty_percent } else { 0.0 };
            for (number, catch) in
                kinds(track.trials.into(), empty_percent, adaptive.catch_percent).enumerate()
            {
                let trial = match (&track.task, catch) {
                    (TrackTask::IsolatedPop { condition, pop }, _) => {
                        self.pop(context, condition.as_deref(), *pop, clip_s, catch)
                    }
                    (TrackTask::ForcedChoice(contrast), None) => context.pair(
                        TaskKind::ForcedChoice,
                        self.any_clip(clip_s),
                        contrast,
                        number % 2 == 1,
                        Some(0),
                    ),
                    (TrackTask::ForcedChoice([_, other]), Some(_)) => {
                        self.obvious_pair(context, TaskKind::ForcedChoice, other, clip_s, number)
                    }
                };
                trials.push(Trial { track: catch.is_none().then(|| track.name.clone()), ..trial });
            }
        }
        self.add_list(trials, adaptive.confidence, adaptive.break_every);
    }

    fn add_list(&mut self, mut trials: Vec<Trial>, confidence: bool, break_every: Option<u32>) {
        shuffle(&mut trials, &mut self.rng);
        self.lists += 1;
        let count = trials.len() as u32;
        for (trial, done) in trials.into_iter().zip(0..) {
            // None just before the end.
            if done > 0 && break_every.is_some_and(|every| done % every == 0 && count - done > every / 4) {
                self.add_message(&self.protocol.texts.rest, 0.0);
            }
            self.add_trial(Trial { confidence, list: Some(self.lists), ..trial });
        }
    }

    fn below(&mut self, bound: usize) -> usize {
        (self.rng.next_u64() % bound as u64) as usize
    }

    /// Small enough for readers of JSON that have only floats.
    fn seed(&mut self) -> u64 {
        self.rng.next_u32().into()
    }
}

/// The trials that count, and then the catch trials that go with them.
fn kinds(count: u64, empty_percent: f64, obvious_percent: f64) -> impl Iterator<Item = Option<Catch>> {
    let counts = [count, extra_trials(count, empty_percent), extra_trials(count, obvious_percent)];
    let kinds = [None, Some(Catch::Empty), Some(Catch::Obvious)].into_iter().zip(counts);
    kinds.flat_map(|(kind, count)| std::iter::repeat_n(kind, count as usize))
}
