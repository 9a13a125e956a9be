//! Replacing the cells of a region. Only the squares that its edges pass through are made anew, so
//! all others keep their ids and their memos.

use super::State;
use super::load::load;
use super::root::Root;
use super::store::{SquareCounts, Store};
use crate::pattern::{CropEdges, Cuts, Quadtree};
use crate::{Int, Pattern, Rect, Result};
use hashbrown::HashMap;
use std::ops::Range;

/// The old and the new square in one place, and the edges that pass through it.
type CutSquare = (u32, u32, Cuts);

/// A quarter of a [`CutSquare`].
#[derive(Clone, Copy)]
enum Quarter {
    /// The id of the old square or of the new one.
    Whole(u32),
    /// A position among the cut squares of the level below.
    Cut(usize),
}

/// Roughly, with the spare capacity of the lists and of the table.
const BYTES_PER_CUT_SQUARE: usize = 192;

impl State {
    /// The root with the cells of `region` replaced by those that `pattern` has there. No id
    /// changes.
    pub(super) fn pasted_root(&mut self, region: &Rect, pattern: &Pattern) -> Result<Root> {
        let (budget, group_level) = (self.store.budget.clone(), self.worker.kernel.group_level());
        let widened = whole_squares(region, group_level);
        let patch = self.view().copy(Some(&widened), &budget)?.pasted(region, pattern, &budget)?;
        let store = &mut self.store;
        let patch = load(&*patch.tree(&budget)?, &*self.worker.kernel, store)?;

        let level = self.root.level.max(patch.level);
        let Some(edges) = CropEdges::new(&widened, level) else { return Ok(self.root) };
        let mut padded = |root: Root| -> Result<u32> {
            store.reserve(root.room_to_pad(level))?;
            Ok(store.alone(|store| root.padded(level, store).id))
        };
        let (old, new) = (padded(self.root)?, padded(patch)?);
        let root = Root { id: splice(old, new, &edges, group_level..level, store)?, level };
        store.reserve(SquareCounts { nodes: 1, leaves: 0 })?;
        Ok(store.alone(|store| root.trimmed(group_level, store)))
    }
}

/// The squares of `level` that `region` meets. Their rows start at 1, as the root's centre does.
fn whole_squares(region: &Rect, level: u32) -> Rect {
    let start = |cell: &Int| (cell >> level) << level;
    let end = |edge: Int| start(&(edge - 1)) + (1 << level);
    Rect::from_edges(
        start(region.x()),
        start(&(region.y() - 1)) + 1,
        end(region.right()),
        end(region.bottom() - 1) + 1,
    )
}

/// The root that is `new` within `edges` and `old` elsewhere. `levels` are those below the roots,
/// down to one whose squares the edges do not divide.
fn splice(
    old: u32,
    new: u32,
    edges: &CropEdges,
    levels: Range<u32>,
    store: &mut Store,
) -> Result<u32> {
    let mut lease = store.budget.lease();
    // A level at a time, since a recursion as deep as the tree could overflow the stack.
    let (mut squares, mut downward) = (vec![(old, new, CropEdges::ALL)], Vec::new());
    for level in levels.clone().rev() {
        store.budget.fail_if_cancelled()?;
        lease.grow(squares.len() * BYTES_PER_CUT_SQUARE)?;
        let mut positions = HashMap::<CutSquare, usize>::new();
        let mut below = Vec::new();
        let split = |&(old, new, cuts): &CutSquare| -> [Quarter; 4] {
            let (old, new) = (store.children(old), store.children(new));
            let cuts = edges.quarters(cuts, level + 1);
            std::array::from_fn(|i| match cuts[i] {
                None => Quarter::Whole(old[i]),
                Some(cuts) if cuts == 0 || old[i] == new[i] || level == levels.start => {
                    Quarter::Whole(new[i])
                }
                Some(cuts) => {
                    let square = (old[i], new[i], cuts);
                    Quarter::Cut(*positions.entry(square).or_insert_with(|| {
                        below.push(square);
                        below.len() - 1
                    }))
                }
            })
        };
        downward.push(squares.iter().map(split).collect::<Vec<_>>());
        squares = below;
    }
    let mut ids = Vec::new();
    for squares in downward.iter().rev() {
        store.reserve(SquareCounts { nodes: squares.len(), leaves: 0 })?;
        let id_of = |quarter| match quarter {
            Quarter::Whole(id) => id,
            Quarter::Cut(position) => ids[position],
        };
        ids = store.alone(|store| squares.iter().map(|it| store.add_node(it.map(id_of))).collect());
    }
    Ok(ids[0])
}
