//! A pattern that is being watched and edited: what `lidka view` and the web page share.
//!
//! The `log` records how every state came about, so that `replay` can make any of them again.
//! Work is done in short slices by [`Editor::work`], between which a front end answers its user.

mod edits;
mod follow;
mod log;
mod piece;
mod playback;
mod replay;
mod saved_work;
mod selection;
mod settings;
mod snapshots;
#[cfg(test)]
mod tests;

pub use follow::{Follower, fit_at_power_of_two};
pub use log::Action;
pub use piece::Piece;
pub use saved_work::{SavedWork, rect_from_text, rect_to_text};

use crate::{Document, Int, Options, Result, Universe};
use log::{Log, Moment, Version, VersionId};
use playback::Playback;
use replay::Replay;
use selection::Selection;
use snapshots::Snapshots;
use std::time::Duration;

/// The time since any fixed instant. WebAssembly has no clock of its own.
pub type Clock = fn() -> Duration;

/// A universe with playback, a selection, and undo for every change.
pub struct Editor {
    universe: Universe,
    /// The version that `universe` has been run from.
    version: VersionId,
    options: Options,
    clock: Clock,
    log: Log,
    snapshots: Snapshots,
    playback: Playback,
    replay: Option<Replay>,
    selection: Option<Selection>,
    /// Counting can be as slow as a step, so it is done once.
    population: Option<Int>,
    warnings: Vec<String>,
}

impl Editor {
    /// Starts paused, with nothing to undo.
    ///
    /// # Errors
    /// As [`Universe::new`].
    pub fn new(document: Document, options: Options, clock: Clock) -> Result<Self> {
        let universe = Universe::new(document.clone(), &options)?;
        Ok(Self::from_parts(universe, Log::new(document), options, clock))
    }

    /// `universe` must be at the log's present moment.
    fn from_parts(universe: Universe, log: Log, options: Options, clock: Clock) -> Self {
        Self {
            universe,
            version: log.present().moment.version,
            options,
            clock,
            log,
            snapshots: Snapshots::default(),
            playback: Playback::default(),
            replay: None,
            selection: None,
            population: None,
            warnings: Vec::new(),
        }
    }

    /// The cells to show.
    pub fn universe(&self) -> &Universe {
        &self.universe
    }

    /// The options that the universe runs under.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The document as it was opened, or as it was when its rule or edges last changed.
    pub fn origin(&self) -> &Document {
        self.log.origin(self.version).1
    }

    /// A number that changes when [`origin`](Self::origin) does.
    pub fn origin_id(&self) -> u64 {
        self.log.origin(self.version).0
    }

    /// A number that changes with every edit, and not by running.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// Messages about cells that a grid had no room for, since the last call.
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }

    /// The number of cells in any state but 0.
    pub fn population(&mut self) -> &Int {
        self.population.get_or_insert_with(|| self.universe.population())
    }

    /// Replaces the pattern, as a change that can be undone.
    ///
    /// # Errors
    /// As [`Universe::new`]. Nothing has changed then.
    pub fn open(&mut self, document: Document) -> Result<()> {
        self.start_from(Action::Open, document)
    }

    fn start_from(&mut self, action: Action, document: Document) -> Result<()> {
        let universe = Universe::new(document.clone(), &self.options)?;
        self.pause();
        self.snapshot_before_leaving();
        let selected = self.selection.take();
        self.version = self.log.add(Version::Start(document));
        (self.universe, self.population) = (universe, None);
        self.playback.restart_hyperspeed();
        self.record(action, selected);
        self.log.close();
        Ok(())
    }

    fn moment(&self) -> Moment {
        Moment { version: self.version, generation: self.universe.generation() }
    }

    /// Logs the present state, given what was selected before `action`.
    fn record(&mut self, action: Action, selected: Option<Selection>) {
        self.log.record(action, self.moment(), [selected, self.selection.clone()]);
        self.snapshots.retain(|moment| self.log.has(moment.version));
    }

    /// Logs a change of generation, after which the selection holds whatever lies in it.
    fn record_generation(&mut self, action: Action) {
        let selected = self.selection.clone();
        self.forget_moved_cells();
        self.record(action, selected);
    }
}
