//! The universe in time: playing at a chosen speed, stepping, going back, and edits.

use lidka::picture::History;
use lidka::{Control, Document, ErrorKind, Int, Options, Pattern, Rect, Result, Universe};
use std::time::{Duration, Instant};

/// Very roughly nanoseconds.
const WORK_PER_SLICE: u64 = 5_000_000;
const HISTORY_BYTES: usize = 128 << 20;

/// Above 2^5 generations a second, the steps get longer and not more frequent.
const FASTEST_TICK: u32 = 5;
const FIRST_SPEED: u32 = 4;
const MAX_SPEED: u32 = 1000;

/// The least computing that is worth a snapshot.
const SNAPSHOT_INTERVAL: Duration = Duration::from_millis(250);

pub(super) struct Player {
    universe: Universe,
    options: Options,
    history: History,
    pub(super) is_playing: bool,
    /// 2 to this power generations a second.
    speed: u32,
    /// The end of the step under way.
    target: Option<Int>,
    /// Whether that step is one of those that playing takes.
    target_is_tick: bool,
    step_started: Instant,
    until_snapshot: Duration,
    /// Counting can be as slow as a step, so it is done once.
    population: Option<Int>,
    name: Option<String>,
    notes: Vec<String>,
}

impl Player {
    pub(super) fn new(document: Document, options: Options) -> Result<Self> {
        let name = document.name().map(str::to_owned);
        let notes = document.author().into_iter().map(str::to_owned);
        let notes = notes.chain(document.comments().iter().cloned()).collect();
        let mut player = Self {
            universe: Universe::new(document, &options)?,
            options,
            history: History::new(HISTORY_BYTES),
            is_playing: false,
            speed: FIRST_SPEED,
            target: None,
            target_is_tick: false,
            step_started: Instant::now(),
            until_snapshot: SNAPSHOT_INTERVAL,
            population: None,
            name,
            notes,
        };
        // With no room for a snapshot there is no way back, but the pattern can still be watched.
        let _ = player.history.record_edit(&player.universe);
        Ok(player)
    }

    pub(super) fn universe(&self) -> &Universe {
        &self.universe
    }

    pub(super) fn options(&self) -> &Options {
        &self.options
    }

    pub(super) fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The file's author and comments.
    pub(super) fn notes(&self) -> &[String] {
        &self.notes
    }

    pub(super) fn population(&mut self) -> &Int {
        self.population.get_or_insert_with(|| self.universe.population())
    }

    pub(super) fn generations_per_second(&self) -> Int {
        Int::from(1) << self.speed
    }

    pub(super) fn step(&self) -> Int {
        Int::from(1) << self.speed.saturating_sub(FASTEST_TICK)
    }

    fn tick(&self) -> Duration {
        Duration::from_secs(1) / (1 << self.speed.min(FASTEST_TICK))
    }

    pub(super) fn change_speed(&mut self, doublings: i32) {
        self.speed = self.speed.saturating_add_signed(doublings).min(MAX_SPEED);
        self.target.take_if(|_| self.target_is_tick);
    }

    /// Where the step under way ends, once it has taken long enough to be worth saying.
    pub(super) fn long_step(&self) -> Option<&Int> {
        self.target.as_ref().filter(|_| self.step_started.elapsed() > Duration::from_millis(200))
    }

    pub(super) fn is_moving(&self) -> bool {
        self.is_playing || self.target.is_some()
    }

    /// Stops at the generation reached.
    pub(super) fn pause(&mut self) {
        (self.is_playing, self.target) = (false, None);
    }

    /// Pauses, and sets out for the generation `steps` steps away. Quick presses add up.
    pub(super) fn take_steps(&mut self, steps: i32) -> Result<()> {
        let pending = self.target.clone().filter(|_| !self.target_is_tick);
        let from = pending.unwrap_or_else(|| self.universe.generation());
        let target = &from + self.step() * steps;
        match self.history.earliest().filter(|&earliest| *earliest < from) {
            Some(earliest) => self.go_to(target.max(earliest.clone())),
            None => self.go_to(target),
        }
    }

    pub(super) fn restart(&mut self) -> Result<()> {
        self.go_to(self.history.earliest().cloned().unwrap_or_else(|| self.universe.generation()))
    }

    /// Pauses, and sets out for a generation, which may be an earlier one.
    pub(super) fn go_to(&mut self, generation: Int) -> Result<()> {
        self.pause();
        if generation < self.universe.generation() {
            self.universe = self.history.rewind(&generation, &self.options)?;
            self.population = None;
        }
        (self.target, self.target_is_tick) = (Some(generation), false);
        self.step_started = Instant::now();
        Ok(())
    }

    /// How long until [`work`](Self::work) has something to do.
    pub(super) fn time_until_due(&self) -> Option<Duration> {
        match self.target {
            Some(_) => Some(Duration::ZERO),
            None => {
                self.is_playing.then(|| self.tick().saturating_sub(self.step_started.elapsed()))
            }
        }
    }

    /// Computes for a few milliseconds, if a step is due. Returns whether it did.
    pub(super) fn work(&mut self) -> Result<bool> {
        if self.time_until_due() != Some(Duration::ZERO) {
            return Ok(false);
        }
        let (started, before) = (Instant::now(), self.universe.generation());
        let target = self.target.take().unwrap_or_else(|| {
            (self.step_started, self.target_is_tick) = (started, true);
            &before + self.step()
        });
        let outcome =
            self.universe.advance_to(&target, &mut Control::new().allowance(WORK_PER_SLICE));
        self.until_snapshot = self.until_snapshot.saturating_sub(started.elapsed());
        if self.universe.generation() != before {
            self.population = None;
            self.snapshot_if_due();
        }
        match outcome {
            Err(error) if error.kind() == ErrorKind::Paused => self.target = Some(target),
            other => other.inspect_err(|_| self.pause())?,
        }
        Ok(true)
    }

    fn snapshot_if_due(&mut self) {
        if self.until_snapshot.is_zero() {
            let started = Instant::now();
            // Without this snapshot, going back only takes longer.
            let _ = self.history.record(&self.universe);
            self.until_snapshot = SNAPSHOT_INTERVAL.max(20 * started.elapsed());
        }
    }

    /// Gives a cell its next state, or state 0 after the last.
    pub(super) fn toggle(&mut self, x: &Int, y: &Int) -> Result<()> {
        let cell = Rect::new(x, y, 1, 1);
        let old = self.universe.copy(Some(&cell))?.get(x, y);
        let new = ((u16::from(old) + 1) % self.universe.rule().states()) as u8;
        self.universe.paste(&cell, &Pattern::from_cells([(0, 0, new)])?.translate(x, y)?)?;
        self.population = None;
        self.history.record_edit(&self.universe)
    }
}
