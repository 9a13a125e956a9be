//! What each engine has cost so far, and how much more work HashLife may be given.
//!
//! Tiles and the dense engine are the *stepping* engines. They run in rounds of doubling work, and
//! the latest round gives their *rate*: the work for each generation. HashLife pays most of its
//! cost at the start, while it fills its memos, so its early rate tells little. It therefore gets
//! *grants* of work, a share of what the stepping engine would need to finish. Beyond those it goes
//! on only while it is about as fast as the stepping engine.

/// Counts of generations are capped at this, so that no product of them is infinite.
const MOST_GENERATIONS: f64 = 1e100;

const FIRST_ROUND_WORK: f64 = 120_000.0;

/// With fewer generations, a round shows only what starting an engine costs.
const LEAST_ROUND_GENERATIONS: f64 = 8.0;

/// HashLife starts on fresh memory, so it cannot save the first this much of the work ahead.
const WARM_UP_WORK: f64 = 5_000_000.0;

/// The limits on HashLife's grants.
struct GrantLimits {
    /// All grants together stay within this share of the stepping work still ahead.
    share_ahead: f64,
    /// One grant is at most this multiple of the work so far, as a pattern may settle at any time.
    times_so_far: f64,
}

const STEADY_LIMITS: GrantLimits = GrantLimits { share_ahead: 0.24, times_so_far: 8.0 };

/// A pattern that is dying down will cost less than its rate suggests, and is seldom regular.
const SETTLING_LIMITS: GrantLimits = GrantLimits { share_ahead: 0.03, times_so_far: 0.25 };

/// A pattern is settling if its rate falls faster than this power of the generation count, or if
/// its population falls below this share in one round.
const SETTLING_TREND: f64 = -0.15;
const SETTLING_POPULATION: f64 = 0.93;

/// HashLife may use this multiple of the stepping rate, as its units of work take less time.
const HASHLIFE_RATE_FACTOR: f64 = 1.4;

#[derive(Clone, Copy, Default)]
pub(super) struct Spent {
    pub(super) work: f64,
    pub(super) generations: f64,
}

impl Spent {
    pub(super) fn add(&mut self, work: u64, generations: f64) {
        self.work += work as f64;
        self.generations = (self.generations + generations).min(MOST_GENERATIONS);
    }
}

#[derive(Default)]
pub(super) struct CostModel {
    /// The stepping engine's present round, the work at which it ends, and all earlier rounds.
    pub(super) round: Spent,
    round_work: f64,
    rounds: Spent,
    pub(super) rate: f64,
    population: f64,
    /// The exponent `e` in `rate ~ generations^e`, over the latest round and the one before.
    trends: [f64; 2],
    is_settling: bool,
    /// What HashLife has spent since it was loaded, and what it may spend however slow it is.
    pub(super) hashlife: Spent,
    grant: f64,
    /// The highest stepping rate since HashLife was loaded.
    peak_rate: f64,
    all_grants: f64,
}

impl CostModel {
    /// `rate` is a first guess.
    pub(super) fn new(rate: f64) -> Self {
        Self { round_work: FIRST_ROUND_WORK, rate, ..Self::default() }
    }

    pub(super) fn left_in_round(&self) -> f64 {
        let left = self.round_work - self.round.work;
        if self.round.generations < LEAST_ROUND_GENERATIONS {
            left.max(self.round.work / 4.0)
        } else {
            left
        }
    }

    /// Stops HashLife until a round of this much work has measured the rate again.
    pub(super) fn start_recheck(&mut self, work: f64) {
        (self.round, self.round_work) = (Spent::default(), work);
        (self.rate, self.peak_rate, self.grant) = (0.0, 0.0, 0.0);
    }

    /// Takes the rate from the round that has ended, and starts one twice as long.
    pub(super) fn close_round(&mut self, population: f64) -> Spent {
        let (round, earlier) = (std::mem::take(&mut self.round), self.rounds.generations);
        self.rounds.add(round.work as u64, round.generations);
        self.round_work = 2.0 * round.work;
        let rate = round.work / round.generations.max(1.0);
        let time_ratio = self.rounds.generations / earlier;
        let is_known = earlier > 0.0 && self.rate > 0.0 && time_ratio > 1.0;
        let trend = if is_known { (rate / self.rate).ln() / time_ratio.ln() } else { 0.0 };
        self.trends = [trend, self.trends[0]];
        self.is_settling = earlier == 0.0
            || trend < SETTLING_TREND
            || population < SETTLING_POPULATION * self.population;
        (self.rate, self.population) = (rate, population);
        self.peak_rate = self.peak_rate.max(rate);
        round
    }

    /// The work that HashLife may be granted with `horizon` generations to go, if that is worth the
    /// `move_work` that loading it takes.
    pub(super) fn affordable_grant(&self, horizon: f64, move_work: f64) -> Option<f64> {
        let horizon = horizon.min(MOST_GENERATIONS);
        let age_ratio = 1.0 + horizon / self.rounds.generations;
        let growth = age_ratio.powf(self.trends[0].min(self.trends[1]).clamp(0.0, 1.0));
        let work_ahead = self.rate * horizon * (1.0 + growth) / 2.0 - WARM_UP_WORK;
        let limits = if self.is_settling { SETTLING_LIMITS } else { STEADY_LIMITS };
        let future_limit = limits.share_ahead * work_ahead - self.all_grants - move_work;
        let past_limit = limits.times_so_far * self.rounds.work;
        let is_worth_moving =
            future_limit > move_work * if past_limit > move_work { 1.0 } else { 8.0 };
        is_worth_moving.then(|| future_limit.min(past_limit.max(move_work)))
    }

    /// Counts HashLife's work from zero, after loading it took `move_work`.
    pub(super) fn start_trial(&mut self, move_work: f64) {
        (self.hashlife, self.grant, self.peak_rate) = (Spent::default(), 0.0, self.rate);
        self.all_grants += move_work;
    }

    pub(super) fn grant(&mut self, work: f64) {
        self.grant = self.hashlife.work + work;
        self.all_grants += work;
    }

    /// Whether the pattern has become so much quieter since HashLife was loaded that loading it
    /// again is better than letting it work through the busy generations.
    pub(super) fn has_rate_halved(&self) -> bool {
        self.rate < self.peak_rate / 2.0
    }

    /// The work that HashLife may still do, on its way to a goal `distance` generations ahead.
    pub(super) fn hashlife_work_left(&self, distance: f64) -> f64 {
        let (done, allowed_rate) = (self.hashlife.generations, HASHLIFE_RATE_FACTOR * self.rate);
        // An unfinished leap shows no progress, and may be twice as long as all before it.
        let unfinished = allowed_rate * distance.min(2.0 * done);
        let stepping_work = self.rate * (done + distance.min(MOST_GENERATIONS));
        let at_risk = STEADY_LIMITS.share_ahead * (stepping_work - WARM_UP_WORK).max(0.0);
        self.grant.max(allowed_rate * done + unfinished.min(at_risk)) - self.hashlife.work
    }
}
