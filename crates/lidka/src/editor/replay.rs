//! Undo, redo and going back: making a logged moment the present one.
//!
//! Where only edits lie in between, they are pasted into the universe or out of it. Otherwise a
//! second universe is run from the nearest snapshot, and is shown only once it is there.

use super::Editor;
use super::log::{Action, Log, Moment, Patch, Version};
use super::playback::run_slice;
use super::snapshots::{Snapshot, Snapshots};
use crate::{Error, Int, Options, Result, Universe};

/// Where the log stands once a moment is reached.
#[derive(Clone, Copy)]
enum LogPosition {
    At(usize),
    NewEntry,
}

/// A second universe that is run, with the logged edits, to a logged moment.
pub(super) struct Rerun {
    pub(super) universe: Universe,
    /// The moments to run to, last first. Between two of them comes the later one's edit.
    goals: Vec<Moment>,
}

pub(super) struct Replay {
    rerun: Rerun,
    target: Moment,
    log_position: LogPosition,
}

/// The moments that lead to `target`, last first, as far back as the latest snapshot among them.
pub(super) fn goals_up_to<'a>(
    target: &Moment,
    log: &Log,
    snapshots: &'a Snapshots,
) -> (Vec<Moment>, Option<&'a Snapshot>) {
    let mut goals = vec![target.clone()];
    for (id, version) in log.chain(target.version) {
        let last = &goals[goals.len() - 1].generation;
        let earlier = (snapshots.all.iter()).filter(|snapshot| {
            snapshot.moment.version == id && snapshot.moment.generation <= *last
        });
        if let Some(snapshot) = earlier.max_by_key(|snapshot| &snapshot.moment.generation) {
            return (goals, Some(snapshot));
        }
        goals.extend(version.base().cloned());
    }
    (goals, None)
}

impl Rerun {
    pub(super) fn new(
        target: &Moment,
        log: &Log,
        snapshots: &Snapshots,
        options: &Options,
    ) -> Result<Self> {
        let (goals, snapshot) = goals_up_to(target, log, snapshots);
        let mut document = log.origin(target.version).1.clone();
        if let Some(Snapshot { cells, moment, .. }) = snapshot {
            document.replace_cells(cells.clone(), moment.generation.clone());
        }
        Ok(Self { universe: Universe::new(document, options)?, goals })
    }

    /// Makes the edits that are due. Gives the moment to run to next, unless the last is reached.
    pub(super) fn next_goal(&mut self, log: &Log) -> Result<Option<Moment>> {
        let now = self.universe.generation();
        while self.goals.pop_if(|goal| goal.generation == now).is_some() {
            let next = self.goals.last().map(|goal| &log.versions[&goal.version]);
            if let Some(Version::Edit { patch, .. }) = next {
                self.universe.paste(&patch.region, &patch.after)?;
            }
        }
        Ok(self.goals.last().cloned())
    }
}

impl Editor {
    /// The change that [`undo`](Self::undo) would take back.
    pub fn next_undo(&self) -> Option<Action> {
        let position = self.awaited_position();
        (position > 0).then(|| self.log.entries[position].action)
    }

    /// The change that [`redo`](Self::redo) would make again.
    pub fn next_redo(&self) -> Option<Action> {
        self.log.entries.get(self.awaited_position() + 1).map(|entry| entry.action)
    }

    /// Pauses, and takes back the last change, if there is one. Quick presses add up.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn undo(&mut self) -> Result<Option<Action>> {
        let action = self.next_undo();
        self.go_to_entry(self.awaited_position() - usize::from(action.is_some()))?;
        Ok(action)
    }

    /// Pauses, and makes again the last change that was undone, if there is one.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn redo(&mut self) -> Result<Option<Action>> {
        let action = self.next_redo();
        self.go_to_entry(self.awaited_position() + usize::from(action.is_some()))?;
        Ok(action)
    }

    /// The earliest generation that going back can reach.
    pub fn earliest(&self) -> &Int {
        self.origin().generation()
    }

    /// The generation of the last change that did not come from running.
    pub fn last_change(&self) -> &Int {
        self.log.versions[&self.version].generation()
    }

    /// Goes back to the pattern as it was before it last ran, with the edits made up to then.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn reset(&mut self) -> Result<()> {
        let now = self.universe.generation();
        let starts = self.log.chain(self.version).map(|(_, version)| version.generation());
        let start = starts.filter(|&start| *start < now).max().cloned();
        self.go_to(start.unwrap_or(now))
    }

    pub(super) fn rewind(&mut self, generation: &Int) -> Result<()> {
        let target = self.log.moment_at(self.version, generation).ok_or_else(|| {
            Error::limit(format!("no way back before generation {}", self.earliest()))
        })?;
        self.go_to_moment(target, LogPosition::NewEntry)
    }

    /// The generation that a replay runs to.
    pub(super) fn replay_target(&self) -> Option<&Int> {
        self.replay.as_ref().map(|replay| &replay.target.generation)
    }

    fn awaited_position(&self) -> usize {
        match self.replay {
            Some(Replay { log_position: LogPosition::At(position), .. }) => position,
            _ => self.log.position,
        }
    }

    fn go_to_entry(&mut self, position: usize) -> Result<()> {
        self.pause();
        if position == self.log.position {
            return Ok(());
        }
        self.go_to_moment(self.log.entries[position].moment.clone(), LogPosition::At(position))
    }

    fn go_to_moment(&mut self, target: Moment, log_position: LogPosition) -> Result<()> {
        self.playback.restart_hyperspeed();
        if self.paste_toward(&target)? {
            self.set_log_position(log_position);
            return Ok(());
        }
        self.snapshot_before_leaving();
        let rerun = Rerun::new(&target, &self.log, &self.snapshots, &self.options)?;
        self.playback.step_started = (self.clock)();
        self.replay = Some(Replay { rerun, target, log_position });
        self.replay_slice()
    }

    /// Reaches `target` if it is the present, or one edit before or after it.
    fn paste_toward(&mut self, target: &Moment) -> Result<bool> {
        let now = self.moment();
        let edit_between =
            |earlier: &Moment, later: &Moment| match &self.log.versions[&later.version] {
                Version::Edit { base, patch } if base == earlier => {
                    (later.generation == earlier.generation).then(|| patch.clone())
                }
                _ => None,
            };
        let inverse =
            |Patch { region, before, after }| Patch { region, before: after, after: before };
        match edit_between(&now, target).or_else(|| edit_between(target, &now).map(inverse)) {
            Some(patch) => self.apply(&patch)?,
            None if now == *target => {}
            None => return Ok(false),
        }
        self.version = target.version;
        Ok(true)
    }

    /// A replay that fails is given up, and the present stays as it is.
    pub(super) fn replay_slice(&mut self) -> Result<()> {
        let Some(mut replay) = self.replay.take() else { return Ok(()) };
        let rerun = &mut replay.rerun;
        if let Some(goal) = rerun.next_goal(&self.log)? {
            let (universe, log) = (&mut rerun.universe, &mut self.log);
            run_slice(universe, &goal, &mut self.snapshots, log, self.clock)?;
        }
        if rerun.next_goal(&self.log)?.is_some() {
            self.replay = Some(replay);
            return Ok(());
        }
        (self.universe, self.version) = (replay.rerun.universe, replay.target.version);
        self.population = None;
        self.set_log_position(replay.log_position);
        Ok(())
    }

    fn set_log_position(&mut self, log_position: LogPosition) {
        match log_position {
            LogPosition::At(position) => {
                let is_undo = position < self.log.position;
                let (entry, side) = if is_undo { (position + 1, 0) } else { (position, 1) };
                self.selection = self.log.entries[entry].selections[side].clone();
                self.log.position = position;
            }
            LogPosition::NewEntry => {
                self.record_generation(Action::Rewind);
                self.log.close();
            }
        }
    }

    pub(super) fn snapshot_before_leaving(&mut self) {
        if self.snapshots.saves_time() {
            let moment = self.moment();
            // Without this snapshot, coming back only takes longer.
            let _ = self.snapshots.take(&self.universe, moment, &mut self.log, self.clock);
        }
    }
}
