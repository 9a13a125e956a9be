//! The way back to earlier generations.
//!
//! Life cannot be run backward, so a viewer goes back to a snapshot and runs forward from it. That
//! gives the right cells as long as no edit lies in between. Hence a snapshot of an edit is dropped
//! only together with everything before it, while the others only save time and may be thinned.

use crate::{Document, Error, Int, Options, Result, Universe};

/// More snapshots than this would only slow the choice of one to drop.
const MAX_SNAPSHOTS: usize = 256;

#[derive(Clone, Debug)]
struct SavedGeneration {
    document: Document,
    is_edit: bool,
}

/// Snapshots of a universe, in bounded memory, from which its past can be run again.
///
/// ```
/// use lidka::{Control, Options, Universe, picture::History};
///
/// let mut universe = Universe::new("2o!".parse()?, &Options::new())?;
/// let mut history = History::new(64 << 20);
/// history.record_edit(&universe)?;
/// universe.advance(1)?;
///
/// let before = universe.generation() - 1;
/// universe = history.rewind(&before, &Options::new())?;
/// universe.advance_to(before, &mut Control::new())?;
/// assert_eq!(universe.population(), 2.into());
/// # Ok::<(), lidka::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct History {
    /// By rising generation.
    snapshots: Vec<SavedGeneration>,
    limit_bytes: usize,
}

/// The gap that dropping a snapshot would leave, over its age. `time` must rise with the index.
pub(crate) fn gap_for_age(index: usize, last: usize, time: impl Fn(usize) -> Int) -> Int {
    ((time(index + 1) - time(index - 1)) << 16).div_mod_floor(&(time(last) - time(index))).0
}

impl History {
    /// No snapshots yet. They will take at most `limit_bytes`, unless a single one is larger.
    pub fn new(limit_bytes: usize) -> Self {
        Self { snapshots: Vec::new(), limit_bytes }
    }

    /// Takes a snapshot of a new universe, or of one whose cells, rule or edges were just changed.
    ///
    /// # Errors
    /// If memory runs out. The history is then empty.
    pub fn record_edit(&mut self, universe: &Universe) -> Result<()> {
        let document = universe.document().inspect_err(|_| self.snapshots.clear())?;
        self.push(SavedGeneration { document, is_edit: true });
        Ok(())
    }

    /// Takes a snapshot of a universe that has only advanced. This is never needed, but makes going
    /// back quicker; about once a second suits a viewer.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn record(&mut self, universe: &Universe) -> Result<()> {
        let generation = universe.generation();
        if self.snapshots.last().is_none_or(|last| *last.document.generation() < generation) {
            self.push(SavedGeneration { document: universe.document()?, is_edit: false });
        }
        Ok(())
    }

    /// The earliest generation that can be reached.
    pub fn earliest(&self) -> Option<&Int> {
        self.snapshots.first().map(|first| first.document.generation())
    }

    /// A universe at the latest snapshot that is not after `generation`, from which to advance to
    /// it. Later snapshots are forgotten.
    ///
    /// # Errors
    /// If there is no such snapshot, or [`Universe::new`] fails. Nothing is forgotten then.
    pub fn rewind(&mut self, generation: impl Into<Int>, options: &Options) -> Result<Universe> {
        let generation = generation.into();
        let count = self.snapshots.partition_point(|s| *s.document.generation() <= generation);
        let Some(snapshot) = self.snapshots[..count].last() else {
            return Err(Error::limit(match self.earliest() {
                Some(earliest) => format!("no way back before generation {earliest}"),
                None => "no way back".to_owned(),
            }));
        };
        let universe = Universe::new(snapshot.document.clone(), options)?;
        self.snapshots.truncate(count);
        Ok(universe)
    }

    fn push(&mut self, snapshot: SavedGeneration) {
        self.snapshots.retain(|old| old.document.generation() < snapshot.document.generation());
        self.snapshots.push(snapshot);
        while self.snapshots.len() > 1 && self.is_too_large() {
            self.snapshots.remove(self.least_useful());
        }
    }

    fn is_too_large(&self) -> bool {
        let bytes = self.snapshots.iter().map(|snapshot| snapshot.document.pattern().size_bytes());
        self.snapshots.len() > MAX_SNAPSHOTS || bytes.sum::<usize>() > self.limit_bytes
    }

    /// The snapshot that leaves the smallest gap for its age; failing that the newest, so that the
    /// start stays within reach; failing that the oldest.
    fn least_useful(&self) -> usize {
        let last = self.snapshots.len() - 1;
        let generation = |index: usize| self.snapshots[index].document.generation().clone();
        let cost = |&index: &usize| gap_for_age(index, last, generation);
        let is_spare = |&index: &usize| !self.snapshots[index].is_edit;
        (1..last).filter(is_spare).min_by_key(cost).or(Some(last).filter(is_spare)).unwrap_or(0)
    }
}
