//! How fast an engine is going, measured in rounds that grow with the time that it has run.

use crate::Control;

const FIRST_ROUND_SECONDS: f64 = 0.000_15;
const LONGEST_ROUND_SECONDS: f64 = 2.0;

/// A round lasts this share of the time before it.
const ROUND_SHARE: f64 = 0.4;

/// Counts of generations are capped at this, so that no product of them is infinite.
const MOST_GENERATIONS: f64 = 1e100;

/// What some stretch of running has cost, and achieved.
#[derive(Clone, Copy, Default)]
pub(super) struct Spent {
    pub(super) seconds: f64,
    pub(super) work: f64,
    pub(super) generations: f64,
}

impl Spent {
    /// Runs `job` and times it. The page has no clock, and tests and allowances must not depend on
    /// one. For them, a unit of work counts as a nanosecond.
    pub(super) fn on<T>(control: &mut Control, job: impl FnOnce(&mut Control) -> T) -> (Self, T) {
        let has_clock = control.may_use_clock && !cfg!(any(test, target_family = "wasm"));
        let start = has_clock.then(std::time::Instant::now);
        let (work_before, outcome) = (control.work_done(), job(control));
        let work = (control.work_done() - work_before) as f64;
        let seconds = start.map_or(work * 1e-9, |start| start.elapsed().as_secs_f64());
        (Self { seconds, work, generations: 0.0 }, outcome)
    }

    fn add(&mut self, other: Self, weight: f64) {
        self.seconds += weight * other.seconds;
        self.work += weight * other.work;
        self.generations = (self.generations + weight * other.generations).min(MOST_GENERATIONS);
    }

    fn per_generation(&self, amount: f64) -> f64 {
        amount / self.generations.max(1e-9)
    }
}

#[derive(Default)]
pub(super) struct Pace {
    /// All rounds, this one included.
    pub(super) total: Spent,
    round: Spent,
    /// The finished rounds, each with half the weight of the next.
    recent: Spent,
    /// The work for each generation in the last two rounds, the latest first. Unlike time, it
    /// follows the pattern alone.
    activity: [f64; 2],
    /// The exponent `e` in `activity ~ generations^e`, over those rounds and over the two before.
    trends: [f64; 2],
}

impl Pace {
    /// Says whether this has ended a round.
    pub(super) fn add(&mut self, spent: Spent) -> bool {
        self.total.add(spent, 1.0);
        self.round.add(spent, 1.0);
        if self.seconds_left_in_round() > 0.0 || self.round.generations <= 0.0 {
            return false;
        }
        let mut round = std::mem::take(&mut self.round);
        self.activity = [round.per_generation(round.work), self.activity[0]];
        let age_ratio = self.total.generations / (self.total.generations - round.generations);
        let trend = (self.activity[0] / self.activity[1]).ln() / age_ratio.ln();
        self.trends = [if trend.is_finite() { trend } else { 0.0 }, self.trends[0]];
        round.add(self.recent, 0.5);
        self.recent = round;
        true
    }

    pub(super) fn seconds_left_in_round(&self) -> f64 {
        let length = ROUND_SHARE * (self.total.seconds - self.round.seconds);
        length.clamp(FIRST_ROUND_SECONDS, LONGEST_ROUND_SECONDS) - self.round.seconds
    }

    /// The work that fills about this much time. It is enough to be worth a call, even for none.
    pub(super) fn work_for(&self, seconds: f64) -> u64 {
        let Spent { seconds: timed, work, .. } = self.recent;
        let speed = if timed > 0.0 { work / timed } else { 0.5e9 };
        (speed * seconds.max(FIRST_ROUND_SECONDS / 4.0).max(self.round.seconds / 4.0)) as u64
    }

    /// The seconds for each generation of late, once a round has ended.
    pub(super) fn rate(&self) -> Option<f64> {
        (self.recent.seconds > 0.0).then(|| self.recent.per_generation(self.recent.seconds))
    }

    /// The recent rate as a share of the rate since the start, or 1 if it is no better.
    pub(super) fn speed_up(&self) -> f64 {
        self.rate()
            .map_or(1.0, |rate| (rate / self.total.per_generation(self.total.seconds)).min(1.0))
    }

    pub(super) fn activity(&self) -> f64 {
        self.activity[0]
    }

    /// The activity of the last round over that of the one before.
    pub(super) fn activity_change(&self) -> f64 {
        self.activity[0] / self.activity[1]
    }

    /// The time that this many more generations will take, if the trend holds.
    pub(super) fn seconds_for(&self, generations: f64) -> f64 {
        let generations = generations.min(MOST_GENERATIONS);
        let trend = self.trends[0].min(self.trends[1]).clamp(-0.5, 1.0);
        let midway = 1.0 + generations / 2.0 / self.total.generations.max(1.0);
        self.rate().unwrap_or(0.0) * generations * midway.powf(trend)
    }
}
