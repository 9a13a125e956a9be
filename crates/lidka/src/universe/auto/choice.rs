//! How much time the engines that are not at work may have, to show that they would be faster.
//!
//! Every figure here is a measured time or a ratio of two, so tuning an engine needs no change.
//!
//! Tiles and the dense engine are the *stepping* engines. A short *sample* shows the speed of one.
//! HashLife gets faster as it fills its memos, so it needs a *trial* that goes on in turns. Trying
//! costs at most a share of the time that the run is expected to take. But a pattern may
//! settle long before the goal, so the time already spent sets a second limit.

use super::pace::Pace;

/// Trials may add this share to the expected time of a run, and so may samples.
const SHARE_OF_RUN: f64 = 0.1;

/// A trial may add this share if the pattern is likely to repeat. Long streams of ships do not
/// count, since they are what HashLife is slowest to learn.
const REPEATING_SHARE_OF_RUN: f64 = 0.35;

/// A pattern is likely to repeat if this many generations are ahead for each cell of its extent,
const GENERATIONS_PER_EXTENT: f64 = 0.5;
/// and its activity has changed by less than this share in each of the last two rounds.
const REPEATING_CHANGE: f64 = 0.05;

/// A new square costs HashLife about this many times what stepping it costs. At this ratio of the
/// two engines' rates, a trial gets as much time as stepping; at twice the ratio, a quarter of it.
const PROMISING_RATIO: f64 = 8.0;

/// HashLife is expected to gain as much speed again as it has so far, down to this share of its time.
const MOST_SPEED_UP: f64 = 0.4;

/// The range of a trial's time, as a multiple of the stepping time. A trial starts on the young
/// pattern, so on growing chaos its rate promises too much.
const LEAST_TRIAL_SHARE: f64 = 0.05;
const MOST_TRIAL_SHARE: f64 = 1.5;

/// A trial has this multiple instead if the pattern's activity is steady, which is rare in chaos.
const STEADY_TRIAL_SHARE: f64 = 4.0;
const STEADY_CHANGE: f64 = 0.1;

/// A pattern that is getting quieter is mostly burning out, so its trial gets this much less.
const SETTLING_FACTOR: f64 = 0.25;

/// A sample is paid for by at most this multiple of the time so far.
const SAMPLE_FORESIGHT: f64 = 6.0;

/// An engine takes over only if it is this many times as fast, since moving back would cost too.
const LEAST_GAIN: f64 = 1.1;

/// The population changes about a third as much as the activity.
fn activity_change(population_before: f64, population_now: f64) -> f64 {
    (population_now / population_before).powi(3)
}

#[derive(Default)]
pub(super) struct Choice {
    /// Since each was last loaded.
    pub(super) stepping: Pace,
    pub(super) hashlife: Pace,
    /// The time of the active engines, of all trials and of all samples.
    pub(super) active_seconds: f64,
    pub(super) trial_seconds: f64,
    pub(super) sample_seconds: f64,
    /// `active_seconds` at the latest sample.
    pub(super) sampled_at: f64,
    /// While the dense engine is active: the rate of tiles in their latest sample, and the
    /// population then.
    pub(super) tiles_sample: Option<(f64, f64)>,
    /// The highest activity of the stepping engine since the trial began.
    pub(super) peak_activity: f64,
    /// The longer side of the pattern as it was given.
    extent: f64,
    /// The factors by which the pattern has become busier in the last two rounds, the latest first.
    changes: [f64; 2],
    /// At the end of the dense engine's last round.
    population: f64,
}

impl Choice {
    pub(super) fn new(extent: f64) -> Self {
        Self { extent, ..Self::default() }
    }

    /// HashLife's time for a generation over the stepping engine's, or a guess until both are known.
    pub(super) fn hashlife_ratio(&self) -> f64 {
        let rates = self.hashlife.rate().zip(self.stepping.rate());
        rates.map_or(2.0 * PROMISING_RATIO, |(hashlife, stepping)| hashlife / stepping)
    }

    /// The time that the trial may have now, with `horizon` generations ahead of the stepping
    /// engine and `lag` behind it. `has_streams` is whether that engine has streams of ships.
    pub(super) fn trial_seconds_left(&self, horizon: f64, lag: f64, has_streams: bool) -> f64 {
        if self.stepping.rate().is_none() {
            return 0.0;
        }
        let ratio = self.hashlife_ratio();
        if ratio * self.hashlife.speed_up().max(MOST_SPEED_UP) * (1.0 + lag / horizon) < 1.0 {
            return f64::INFINITY;
        }
        let promise = (PROMISING_RATIO / ratio).powi(2).clamp(LEAST_TRIAL_SHARE, MOST_TRIAL_SHARE);
        let share = match self.changes[0] {
            change if (change - 1.0).abs() < STEADY_CHANGE => STEADY_TRIAL_SHARE,
            ..1.0 => promise * SETTLING_FACTOR,
            _ => promise,
        };
        let may_repeat = self.changes.iter().all(|change| (change - 1.0).abs() < REPEATING_CHANGE)
            && !has_streams
            && horizon > GENERATIONS_PER_EXTENT * self.extent;
        let share_of_run = if may_repeat { REPEATING_SHARE_OF_RUN } else { SHARE_OF_RUN };
        let by_run = share_of_run * (self.active_seconds + self.stepping.seconds_for(horizon));
        (share * self.active_seconds).min(by_run) - self.trial_seconds
    }

    /// Notes how the pattern has changed in the round that has just ended. The dense engine's work
    /// does not show that, so it gives the population.
    pub(super) fn note_change(&mut self, population: Option<f64>) {
        // Just after a move, rounds are too short to show any change.
        if self.stepping.total.seconds > self.active_seconds / 3.0 {
            let of_cells =
                |now: f64| activity_change(std::mem::replace(&mut self.population, now), now);
            let change = population.map_or(self.stepping.activity_change(), of_cells);
            self.changes = [change, self.changes[0]];
        }
    }

    /// Whether the pattern has become so much quieter since the trial began that loading it again
    /// is better than letting HashLife work through the busy generations.
    pub(super) fn has_outlived_trial(&mut self) -> bool {
        self.peak_activity = self.peak_activity.max(self.stepping.activity());
        self.stepping.activity() < self.peak_activity / 2.0
    }

    /// Whether a sample of about `seconds` is due, with this much time expected to come. The
    /// time of samples counts `price` times.
    pub(super) fn affords_sample(&self, seconds: f64, price: f64, seconds_ahead: f64) -> bool {
        let run = (self.active_seconds + seconds_ahead).min(SAMPLE_FORESIGHT * self.active_seconds);
        self.active_seconds > 2.0 * self.sampled_at
            && seconds_ahead > 4.0 * price * seconds
            && price * (self.sample_seconds + seconds) < SHARE_OF_RUN * run
    }

    /// Whether tiles, which lost their last sample, should by now win one and soon repay it. The
    /// dense engine slows as its window grows, and tiles speed up as a pattern burns out.
    pub(super) fn expects_tiles_to_win(
        &self,
        seconds: f64,
        rate: f64,
        horizon: f64,
        population: f64,
    ) -> bool {
        self.tiles_sample.is_some_and(|(tiles_rate, sampled_population)| {
            let expected = tiles_rate * activity_change(sampled_population, population);
            let horizon = horizon.min(SAMPLE_FORESIGHT * self.active_seconds / rate);
            Self::is_worth_moving(rate, expected) && (rate - expected) * horizon > 2.0 * seconds
        })
    }

    /// While HashLife is active, a sample counts as this multiple of its time. The further HashLife
    /// is ahead of what stepping last showed, the less likely a new sample is to win.
    pub(super) fn sample_price(&self) -> f64 {
        (2.0 / self.hashlife_ratio()).clamp(1.0, 8.0)
    }

    pub(super) fn is_worth_moving(rate: f64, other_rate: f64) -> bool {
        other_rate * LEAST_GAIN < rate
    }
}
