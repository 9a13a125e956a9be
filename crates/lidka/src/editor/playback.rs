//! Playing at a chosen speed, stepping, and going to a generation.

use super::log::{Action, Log, Moment};
use super::snapshots::Snapshots;
use super::{Clock, Editor};
use crate::{Control, ErrorKind, Int, Result, Universe};
use std::time::Duration;

/// Very roughly nanoseconds.
const WORK_PER_SLICE: u64 = 4_000_000;

/// Above 2^5 generations a second, the steps get longer and not more frequent.
const FASTEST_TICK: u32 = 5;
const FIRST_SPEED: u32 = 4;
const MAX_SPEED: u32 = 1000;
const HYPERSPEED_STEPS_PER_DOUBLING: u32 = 8;

/// A step is worth mentioning once it has taken this long.
const LONG_STEP: Duration = Duration::from_millis(200);

pub(super) struct Playback {
    is_playing: bool,
    /// 2 to this power generations a second.
    speed: u32,
    /// Under hyperspeed, the number of steps taken since the step was 1.
    hyperspeed: Option<u32>,
    /// The end of the step under way.
    target: Option<Int>,
    /// Whether that step is one of those that playing takes.
    target_is_tick: bool,
    pub(super) step_started: Duration,
    next_due: Duration,
}

impl Default for Playback {
    fn default() -> Self {
        Self {
            is_playing: false,
            speed: FIRST_SPEED,
            hyperspeed: None,
            target: None,
            target_is_tick: false,
            step_started: Duration::ZERO,
            next_due: Duration::ZERO,
        }
    }
}

impl Playback {
    pub(super) fn restart_hyperspeed(&mut self) {
        self.hyperspeed = self.hyperspeed.map(|_| 0);
    }

    fn present_speed(&self) -> u32 {
        let grown =
            |steps: u32| (FASTEST_TICK + steps / HYPERSPEED_STEPS_PER_DOUBLING).min(MAX_SPEED);
        self.hyperspeed.map_or(self.speed, grown)
    }

    fn tick(&self) -> Duration {
        Duration::from_secs(1) / (1 << self.present_speed().min(FASTEST_TICK))
    }
}

/// Runs toward `goal` for a few milliseconds, and takes a snapshot when one is due.
pub(super) fn run_slice(
    universe: &mut Universe,
    goal: &Moment,
    snapshots: &mut Snapshots,
    log: &mut Log,
    clock: Clock,
) -> Result<()> {
    let (started, before) = (clock(), universe.generation());
    let outcome =
        universe.advance_to(&goal.generation, &mut Control::new().allowance(WORK_PER_SLICE));
    snapshots.add_computing(clock().saturating_sub(started));
    let generation = universe.generation();
    if generation != before && snapshots.is_due() {
        // Without this snapshot, going back only takes longer.
        let _ = snapshots.take(universe, Moment { generation, ..*goal }, log, clock);
    }
    outcome.or_else(|error| if error.kind() == ErrorKind::Paused { Ok(()) } else { Err(error) })
}

impl Editor {
    /// Whether steps follow one another by themselves.
    pub fn is_playing(&self) -> bool {
        self.playback.is_playing
    }

    /// Whether a step or a replay is under way.
    pub fn is_busy(&self) -> bool {
        self.playback.target.is_some() || self.replay.is_some()
    }

    /// Whether [`pause`](Self::pause) has anything to stop.
    pub fn is_moving(&self) -> bool {
        self.is_playing() || self.is_busy()
    }

    /// Where the work under way ends, once it has taken long enough to be worth saying.
    pub fn long_step(&self) -> Option<&Int> {
        let is_long = (self.clock)().saturating_sub(self.playback.step_started) > LONG_STEP;
        self.replay_target().or(self.playback.target.as_ref()).filter(|_| is_long)
    }

    /// The power of two that gives the generations a second, apart from hyperspeed.
    pub fn speed(&self) -> u32 {
        self.playback.speed
    }

    /// The rate that playing aims at.
    pub fn generations_per_second(&self) -> Int {
        Int::power_of_two(self.playback.present_speed())
    }

    /// The generations in one step.
    pub fn step(&self) -> Int {
        Int::power_of_two(self.playback.present_speed().saturating_sub(FASTEST_TICK))
    }

    /// Sets [`speed`](Self::speed), and ends hyperspeed.
    pub fn set_speed(&mut self, speed: u32) {
        self.playback.speed = speed.min(MAX_SPEED);
        self.set_hyperspeed(false);
    }

    /// Whether the step keeps doubling while playing.
    pub fn has_hyperspeed(&self) -> bool {
        self.playback.hyperspeed.is_some()
    }

    /// Hyperspeed starts from a step of 1, and does so again after any change but playing.
    pub fn set_hyperspeed(&mut self, is_on: bool) {
        let playback = &mut self.playback;
        playback.hyperspeed = is_on.then_some(0);
        playback.target.take_if(|_| playback.target_is_tick);
        playback.next_due = playback.next_due.min(playback.step_started + playback.tick());
    }

    /// Plays on from the present, or from the end of the work under way.
    pub fn play(&mut self) {
        self.log.close();
        (self.playback.is_playing, self.playback.next_due) = (true, Duration::ZERO);
    }

    /// Plays a pattern that was just opened, so that one undo takes back both.
    pub fn play_opened(&mut self) {
        self.play();
        if self.log.present().action == Action::Open && self.next_redo().is_none() {
            self.log.open_to = Some(Action::Run);
        }
    }

    /// Stops at the generation that is shown, and ends the change under way.
    pub fn pause(&mut self) {
        self.stop();
        self.log.close();
    }

    pub(super) fn stop(&mut self) {
        (self.playback.is_playing, self.playback.target, self.replay) = (false, None, None);
    }

    /// Pauses, and sets out for a generation so many away. Quick presses add up.
    ///
    /// # Errors
    /// As [`go_to`](Self::go_to).
    pub fn go_by(&mut self, generations: Int) -> Result<()> {
        let asked = self.playback.target.as_ref().filter(|_| !self.playback.target_is_tick);
        let pending = self.replay_target().or(asked).cloned();
        let from = pending.unwrap_or_else(|| self.universe.generation());
        let (target, earliest) = (&from + generations, self.earliest().clone());
        self.go_to(if earliest < from { target.max(earliest) } else { target })
    }

    /// Pauses, and sets out for a generation, which may be an earlier one.
    ///
    /// # Errors
    /// If it is before [`earliest`](Self::earliest), or memory runs out.
    pub fn go_to(&mut self, generation: Int) -> Result<()> {
        self.pause();
        self.playback.restart_hyperspeed();
        if generation < self.universe.generation() {
            return self.rewind(&generation);
        }
        (self.playback.target, self.playback.step_started) = (Some(generation), (self.clock)());
        self.playback.target_is_tick = false;
        Ok(())
    }

    /// How long until [`tick`](Self::tick) or [`work`](Self::work) has something to do.
    pub fn time_until_due(&self) -> Option<Duration> {
        if self.is_busy() {
            return Some(Duration::ZERO);
        }
        self.is_playing().then(|| self.playback.next_due.saturating_sub((self.clock)()))
    }

    /// Starts the next step of playing, if it is due. A front end that is out of sight leaves this
    /// out, and the pattern waits.
    pub fn tick(&mut self) {
        if self.is_busy() || self.time_until_due() != Some(Duration::ZERO) {
            return;
        }
        let (now, target) = ((self.clock)(), self.universe.generation() + self.step());
        let playback = &mut self.playback;
        // A step that starts a little late does not delay the next, so the rate holds.
        let is_on_time = now < playback.next_due + playback.tick();
        playback.next_due = if is_on_time { playback.next_due } else { now } + playback.tick();
        (playback.target, playback.target_is_tick, playback.step_started) =
            (Some(target), true, now);
        playback.hyperspeed = playback.hyperspeed.map(|steps| steps.saturating_add(1));
    }

    /// Computes for a few milliseconds, if there is work under way. Returns whether it did.
    ///
    /// # Errors
    /// If a limit is reached. The editor is then paused at a whole generation.
    pub fn work(&mut self) -> Result<bool> {
        let outcome = match self.playback.target.take() {
            Some(target) => self.step_slice(target),
            None if self.replay.is_some() => self.replay_slice(),
            None => return Ok(false),
        };
        outcome.map(|()| true).inspect_err(|_| self.pause())
    }

    fn step_slice(&mut self, generation: Int) -> Result<()> {
        let (before, goal) = (self.moment(), Moment { version: self.version, generation });
        let (snapshots, log) = (&mut self.snapshots, &mut self.log);
        let outcome = run_slice(&mut self.universe, &goal, snapshots, log, self.clock);
        let now = self.moment();
        if now != before {
            self.population = None;
            self.record_generation(Action::Run);
        }
        self.playback.target = (now != goal).then_some(goal.generation);
        outcome
    }
}
