//! How each state came about, and the list of states that undo and redo move along.
//!
//! Life cannot be run backward, but it runs the same way every time. So a state is named by a
//! version of the cells and a generation, and running costs the log nothing.

use super::Selection;
use crate::{Document, Int, Pattern, Rect};
use std::collections::{BTreeMap, BTreeSet};

const MAX_ENTRIES: usize = 2000;
const MAX_BYTES: usize = 256 << 20;
/// The edits since a start are replayed to go back, so their number and size are bounded.
const MAX_CHAIN_BYTES: usize = 128 << 20;
const MAX_CHAIN_EDITS: usize = 4000;

pub(super) type VersionId = u64;

/// A version, run to a generation.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Moment {
    pub(super) version: VersionId,
    pub(super) generation: Int,
}

/// The cells of a region before and after an edit.
#[derive(Clone)]
pub(super) struct Patch {
    pub(super) region: Rect,
    pub(super) before: Pattern,
    pub(super) after: Pattern,
}

/// Cells that did not come from running. A version never changes once it has an id.
pub(super) enum Version {
    Start(Document),
    Edit { base: Moment, patch: Patch },
}

impl Version {
    pub(super) fn generation(&self) -> &Int {
        match self {
            Self::Start(document) => document.generation(),
            Self::Edit { base, .. } => &base.generation,
        }
    }

    pub(super) fn base(&self) -> Option<&Moment> {
        match self {
            Self::Start(_) => None,
            Self::Edit { base, .. } => Some(base),
        }
    }

    pub(super) fn size_bytes(&self) -> usize {
        match self {
            Self::Start(document) => document.pattern().size_bytes(),
            Self::Edit { patch, .. } => patch.before.size_bytes() + patch.after.size_bytes(),
        }
    }
}

/// A kind of change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "`name` describes each")]
pub enum Action {
    Open,
    Clear,
    Rule,
    Edges,
    Run,
    Rewind,
    Draw,
    Paste,
    Move,
    Turn,
    Delete,
    Fill,
    Advance,
}

/// Saved work holds these names.
const ACTION_NAMES: [(Action, &str); 13] = [
    (Action::Open, "opening"),
    (Action::Clear, "clearing"),
    (Action::Rule, "rule change"),
    (Action::Edges, "edge change"),
    (Action::Run, "running"),
    (Action::Rewind, "going back"),
    (Action::Draw, "drawing"),
    (Action::Paste, "pasting"),
    (Action::Move, "moving"),
    (Action::Turn, "turning"),
    (Action::Delete, "deleting"),
    (Action::Fill, "random fill"),
    (Action::Advance, "advancing"),
];

impl Action {
    /// The words that follow "undo".
    pub fn name(self) -> &'static str {
        ACTION_NAMES.iter().find(|(action, _)| *action == self).map_or("", |(_, name)| name)
    }

    pub(super) fn from_name(name: &str) -> Option<Self> {
        ACTION_NAMES.iter().find(|(_, known)| *known == name).map(|&(action, _)| action)
    }
}

/// A change, and the state that it led to.
pub(super) struct Entry {
    pub(super) action: Action,
    pub(super) moment: Moment,
    /// Before and after.
    pub(super) selections: [Option<Selection>; 2],
}

pub(super) struct Log {
    /// Every version that an entry depends on. An edit has a higher id than its base.
    pub(super) versions: BTreeMap<VersionId, Version>,
    pub(super) next_id: u64,
    /// Never empty. The first cannot be undone.
    pub(super) entries: Vec<Entry>,
    pub(super) position: usize,
    /// More of this action extends the last entry instead of adding one.
    pub(super) open_to: Option<Action>,
}

impl Log {
    pub(super) fn new(document: Document) -> Self {
        let moment = Moment { version: 0, generation: document.generation().clone() };
        Self {
            versions: [(0, Version::Start(document))].into(),
            next_id: 1,
            entries: vec![Entry { action: Action::Open, moment, selections: [None, None] }],
            position: 0,
            open_to: None,
        }
    }

    pub(super) fn present(&self) -> &Entry {
        &self.entries[self.position]
    }

    pub(super) fn has(&self, id: VersionId) -> bool {
        self.versions.contains_key(&id)
    }

    pub(super) fn new_id(&mut self) -> u64 {
        self.next_id += 1;
        self.next_id - 1
    }

    pub(super) fn add(&mut self, version: Version) -> VersionId {
        let id = self.new_id();
        self.versions.insert(id, version);
        id
    }

    /// `id` and the versions that it was made from, back to a start.
    pub(super) fn chain(&self, id: VersionId) -> impl Iterator<Item = (VersionId, &Version)> {
        let get = |id| (id, &self.versions[&id]);
        std::iter::successors(Some(get(id)), move |(_, version)| Some(get(version.base()?.version)))
    }

    pub(super) fn origin(&self, id: VersionId) -> (VersionId, &Document) {
        match self.chain(id).last() {
            Some((id, Version::Start(document))) => (id, document),
            _ => unreachable!("a chain ends at a start"),
        }
    }

    pub(super) fn chain_is_too_long(&self, id: VersionId) -> bool {
        let edits = self.chain(id).filter(|(_, version)| version.base().is_some());
        let (count, bytes) =
            edits.fold((0, 0), |(count, bytes), (_, edit)| (count + 1, bytes + edit.size_bytes()));
        count > MAX_CHAIN_EDITS || bytes > MAX_CHAIN_BYTES
    }

    /// The state at `generation` in the past of version `id`, with the edits made up to then.
    pub(super) fn moment_at(&self, id: VersionId, generation: &Int) -> Option<Moment> {
        let (version, _) =
            self.chain(id).find(|(_, version)| version.generation() <= generation)?;
        Some(Moment { version, generation: generation.clone() })
    }

    pub(super) fn close(&mut self) {
        self.open_to = None;
    }

    pub(super) fn record(
        &mut self,
        action: Action,
        moment: Moment,
        selections: [Option<Selection>; 2],
    ) {
        self.entries.truncate(self.position + 1);
        if self.open_to.replace(action) == Some(action) {
            let ([_, after], last) = (selections, &mut self.entries[self.position]);
            (last.moment, last.selections[1]) = (moment, after);
            return;
        }
        self.entries.push(Entry { action, moment, selections });
        self.position += 1;
        self.drop_unused_versions();
        // The latest change can always be undone, however large it is.
        while self.position > 1 && self.is_too_large() {
            let count = self.position.div_ceil(16);
            self.entries.drain(..count);
            self.position -= count;
            self.drop_unused_versions();
        }
    }

    fn is_too_large(&self) -> bool {
        self.entries.len() > MAX_ENTRIES
            || self.versions.values().map(Version::size_bytes).sum::<usize>() > MAX_BYTES
    }

    /// Adds to `used` the versions that `entry` depends on, and gives the size of the new ones.
    pub(super) fn mark_used(&self, entry: &Entry, used: &mut BTreeSet<VersionId>) -> usize {
        let new = self.chain(entry.moment.version).take_while(|(id, _)| used.insert(*id));
        new.map(|(_, version)| version.size_bytes()).sum()
    }

    pub(super) fn drop_unused_versions(&mut self) {
        let mut used = BTreeSet::new();
        for entry in &self.entries {
            self.mark_used(entry, &mut used);
        }
        self.versions.retain(|id, _| used.contains(id));
    }
}
