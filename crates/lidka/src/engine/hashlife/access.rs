//! Finding and adding squares, from one thread or from several at once.
//!
//! Squares are looked up in batches, in four passes: fetch the buckets, fetch the likely items,
//! compare, and add those that differ. The cache misses of a batch then overlap, and no branch
//! depends on whether a square is new.
//!
//! Each thread takes the ids of new squares from a range of its own. The ids that it has not used
//! in the end become *gaps*: items of all zeros, which are in no index.

use super::index::{HashIndex, HashPlace, mix};
use super::label::NO_MEMO;
use super::store::{Clock, Quad, SquareCounts, Store, leaf_id, leaf_position};
use super::table::{Part, UniqueTable};
use crate::simd::memory::{AtomicWords, prefetch, prefetch_both_ends};
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicUsize};

/// A thread that shares the store takes this many ids at a time.
const IDS_PER_RANGE: usize = if cfg!(test) { 16 } else { 1024 };

/// The system clears fresh memory in pages of up to this many bytes.
const PAGE_BYTES: usize = 2 << 20;

/// About how many nodes a processor's caches hold.
const CACHED_NODES: usize = 1 << 17;

/// One word of a leaf.
pub(super) type LeafWord = AtomicWords<1, 0>;

impl LeafWord {
    #[inline(always)]
    pub(super) fn get(&self) -> u64 {
        self.wide[0].load(Relaxed)
    }
}

/// A [`QuadNode`](super::store::QuadNode).
pub(super) type SharedNode = AtomicWords<2, 2>;

impl SharedNode {
    #[inline(always)]
    fn halves(&self) -> [u64; 2] {
        [self.wide[0].load(Relaxed), self.wide[1].load(Relaxed)]
    }

    #[inline(always)]
    pub(super) fn children(&self) -> Quad {
        bytemuck::cast(self.halves())
    }

    #[inline(always)]
    pub(super) fn memo(&self) -> &AtomicU32 {
        &self.narrow[0]
    }

    #[inline(always)]
    pub(super) fn label(&self) -> &AtomicU32 {
        &self.narrow[1]
    }
}

/// How far the threads together have come in one table.
#[derive(Default)]
#[repr(align(128))]
struct Frontier {
    /// The first id that no thread has taken.
    untaken: AtomicUsize,
    /// The latest page that a thread has made the system provide.
    touched_page: AtomicUsize,
}

/// One thread's supply of ids for one table.
#[derive(Clone)]
struct NewIds<'a> {
    own: Range<usize>,
    all: &'a Frontier,
    /// While the first untaken id is below this, every thread can have the ids for one more stage.
    limit: usize,
}

impl<'a> NewIds<'a> {
    fn new(free: Range<usize>, all: &'a Frontier, reserved: Option<usize>) -> Self {
        all.untaken.store(free.start, Relaxed);
        match reserved {
            None => Self { own: free, all, limit: 0 },
            Some(reserved) => {
                let limit = (free.end + 1).saturating_sub(reserved);
                Self { own: free.start..free.start, all, limit }
            }
        }
    }

    #[inline(always)]
    fn has(&self, count: usize) -> bool {
        self.own.len() >= count || self.all.untaken.load(Relaxed) < self.limit
    }

    #[inline(always)]
    fn take(&mut self) -> usize {
        if self.own.is_empty() {
            let start = self.all.untaken.fetch_add(IDS_PER_RANGE, Relaxed);
            self.own = start..start + IDS_PER_RANGE;
        }
        self.own.start += 1;
        self.own.start - 1
    }

    /// Writes to the next page of `items`, of which each id has `width`, unless a thread has.
    fn touch_next_page<const W: usize, const N: usize>(
        &self,
        items: &[AtomicWords<W, N>],
        width: usize,
    ) {
        let item_bytes = size_of::<AtomicWords<W, N>>();
        let page = self.all.untaken.load(Relaxed) * width * item_bytes / PAGE_BYTES + 1;
        if self.all.touched_page.load(Relaxed) < page
            && self.all.touched_page.fetch_max(page, Relaxed) < page
            && let Some(item) = items.get((page * PAGE_BYTES).div_ceil(item_bytes))
        {
            _ = item.wide[0].compare_exchange(0, 0, Relaxed, Relaxed);
        }
    }
}

/// One thread's way into the store. It has its cache lines to itself.
#[derive(Clone)]
#[repr(align(128))]
pub(super) struct StoreAccess<'a> {
    pub(super) nodes: &'a [SharedNode],
    pub(super) leaves: &'a [LeafWord],
    pub(super) leaf_words: usize,
    pub(super) clock: Clock,
    node_index: HashIndex<'a>,
    leaf_index: HashIndex<'a>,
    node_ids: NewIds<'a>,
    leaf_ids: NewIds<'a>,
}

/// The room in which this many threads can each add `each`.
pub(super) fn room_for_threads(threads: usize, each: SquareCounts) -> SquareCounts {
    let all = |count| threads * (count + IDS_PER_RANGE);
    SquareCounts { nodes: all(each.nodes), leaves: all(each.leaves) }
}

/// Ends `table` after the last id in use, and makes gaps of the `unused` ids before that.
fn settle<T: Part>(table: &mut UniqueTable<T>, mut unused: Vec<Range<usize>>) {
    unused.sort_by_key(|ids| ids.end);
    table.len = unused.pop().map_or(table.len, |last| last.start);
    unused.into_iter().for_each(|ids| table.clear(ids));
}

impl Store {
    /// Runs `job` as the store's only user.
    pub(super) fn alone<T>(&mut self, job: impl FnOnce(&mut StoreAccess) -> T) -> T {
        let frontiers = Default::default();
        let mut access = self.access(&frontiers, None);
        let outcome = job(&mut access);
        (self.nodes.len, self.leaves.len) = (access.node_ids.own.start, access.leaf_ids.own.start);
        self.clock.tick(self.nodes.len);
        outcome
    }

    /// Runs `job` with an access for each thread. None may add more than `each` without asking
    /// [`has_room`](StoreAccess::has_room) again.
    pub(super) fn shared<T>(
        &mut self,
        threads: usize,
        each: SquareCounts,
        job: impl FnOnce(&mut [StoreAccess]) -> T,
    ) -> T {
        let frontiers = Default::default();
        let access = self.access(&frontiers, Some(room_for_threads(threads, each)));
        let mut accesses = vec![access; threads];
        let outcome = job(&mut accesses);
        let unused = accesses.into_iter().map(|access| (access.node_ids.own, access.leaf_ids.own));
        let (node_ids, leaf_ids) = unused.unzip();
        settle(&mut self.nodes, node_ids);
        settle(&mut self.leaves, leaf_ids);
        self.clock.tick(self.nodes.len);
        outcome
    }

    fn access<'a>(
        &'a mut self,
        [nodes, leaves]: &'a [Frontier; 2],
        reserved: Option<SquareCounts>,
    ) -> StoreAccess<'a> {
        self.clock.fit(self.nodes.capacity);
        StoreAccess {
            node_ids: NewIds::new(self.nodes.free_ids(), nodes, reserved.map(|room| room.nodes)),
            leaf_ids: NewIds::new(self.leaves.free_ids(), leaves, reserved.map(|room| room.leaves)),
            nodes: AtomicWords::of(&mut self.nodes.parts),
            leaves: AtomicWords::of(&mut self.leaves.parts),
            node_index: HashIndex::new(&mut self.nodes.buckets, reserved.is_some()),
            leaf_index: HashIndex::new(&mut self.leaves.buckets, reserved.is_some()),
            leaf_words: self.leaf_words,
            clock: self.clock,
        }
    }
}

impl StoreAccess<'_> {
    #[inline(always)]
    pub(super) fn has_room(&self, room: SquareCounts) -> bool {
        self.node_ids.has(room.nodes) && self.leaf_ids.has(room.leaves)
    }

    #[inline(always)]
    pub(super) fn tick(&mut self) {
        self.clock.tick(self.node_ids.own.start);
    }

    /// Has the system clear the memory that new squares will soon need, which can take a third of
    /// a leap's time. This is for a thread with nothing else to do.
    pub(super) fn prepare_memory(&self) {
        self.node_ids.touch_next_page(self.nodes, 1);
        self.leaf_ids.touch_next_page(self.leaves, self.leaf_words);
    }

    /// The fixed work of a batch. Once the store is large, even a small one waits for a cache miss.
    #[inline(always)]
    pub(super) fn work_per_batch(&self) -> u64 {
        if self.node_ids.own.start < CACHED_NODES { 30 } else { 150 }
    }

    /// The work that each square adds to a batch.
    #[inline(always)]
    pub(super) fn work_per_lookup(&self) -> u64 {
        if self.node_ids.own.start < CACHED_NODES { 5 } else { 9 }
    }

    #[inline(always)]
    pub(super) fn children(&self, id: u32) -> Quad {
        self.nodes[id as usize].children()
    }

    /// The children of the centre of four nodes.
    #[inline(always)]
    pub(super) fn centre(&self, [nw, ne, sw, se]: Quad) -> Quad {
        [self.children(nw)[3], self.children(ne)[2], self.children(sw)[1], self.children(se)[0]]
    }

    #[inline(always)]
    pub(super) fn prefetch_leaves(&self, quad: Quad) {
        for id in quad {
            prefetch(self.leaves, leaf_position(id) * self.leaf_words);
        }
    }

    /// The id of one node, for which there must be room.
    #[inline(never)]
    pub(super) fn add_node(&mut self, children: Quad) -> u32 {
        let mut id = [0];
        self.add_nodes(&[children], &mut [HashPlace::default()], &mut id);
        id[0]
    }

    /// Finds the id of each quad. There must be room for all to be new. `places` is working memory.
    #[inline(always)]
    pub(super) fn add_nodes(&mut self, quads: &[Quad], places: &mut [HashPlace], ids: &mut [u32]) {
        let (nodes, index) = (self.nodes, self.node_index);
        let (places, ids) = (&mut places[..quads.len()], &mut ids[..quads.len()]);
        for (place, &quad) in places.iter_mut().zip(quads) {
            let [north, south] = bytemuck::cast(quad);
            *place = index.locate(mix(north, south));
        }
        for (id, &place) in ids.iter_mut().zip(&*places) {
            *id = index.guess(place);
            prefetch_both_ends(nodes, *id as usize);
        }
        let is_match = |id: u32, [north, south]: [u64; 2]| {
            let stored = nodes[id as usize].halves();
            (stored[0] ^ north) | (stored[1] ^ south) == 0
        };
        let missed = keep_misses(places, |at| is_match(ids[at], bytemuck::cast(quads[at])));
        let mut new_ids = self.node_ids.clone();
        for &place in missed {
            let halves: [u64; 2] = bytemuck::cast(quads[usize::from(place.position)]);
            let create = || {
                let new = new_ids.take();
                nodes[new].wide[0].store(halves[0], Relaxed);
                nodes[new].wide[1].store(halves[1], Relaxed);
                nodes[new].memo().store(0, Relaxed);
                nodes[new].label().store(NO_MEMO, Relaxed);
                new as u32
            };
            ids[usize::from(place.position)] =
                index.find_or_insert(place, |id| is_match(id, halves), create);
        }
        self.node_ids.own = new_ids.own;
    }

    /// Like [`add_nodes`](Self::add_nodes).
    #[inline(always)]
    pub(super) fn add_leaves(&mut self, leaves: &[u64], places: &mut [HashPlace], ids: &mut [u32]) {
        // Two-state leaves get loops of a known length.
        match self.leaf_words {
            4 => self.add_leaves_of(4, leaves, places, ids),
            words => self.add_leaves_of(words, leaves, places, ids),
        }
    }

    #[inline(always)]
    fn add_leaves_of(
        &mut self,
        words: usize,
        leaves: &[u64],
        places: &mut [HashPlace],
        ids: &mut [u32],
    ) {
        let (cells, index, places) = (self.leaves, self.leaf_index, &mut places[..ids.len()]);
        for (place, leaf) in places.iter_mut().zip(leaves.chunks_exact(words)) {
            *place = index.locate(u64::hash(leaf));
        }
        for (id, &place) in ids.iter_mut().zip(&*places) {
            *id = leaf_id(index.guess(place));
            prefetch(cells, leaf_position(*id) * words);
        }
        let pairs = |stored: usize, at: usize| {
            cells[stored * words..][..words].iter().zip(&leaves[at * words..][..words])
        };
        let is_match = |id: u32, at: usize| {
            pairs(leaf_position(id), at).fold(0, |differ, (old, new)| differ | (old.get() ^ new))
                == 0
        };
        let missed = keep_misses(places, |at| is_match(ids[at], at));
        let mut new_ids = self.leaf_ids.clone();
        for &place in missed {
            let at = usize::from(place.position);
            let create = || {
                let new = new_ids.take();
                pairs(new, at).for_each(|(stored, &word)| stored.wide[0].store(word, Relaxed));
                new as u32
            };
            ids[at] = leaf_id(index.find_or_insert(place, |id| is_match(id, at), create));
        }
        self.leaf_ids.own = new_ids.own;
    }
}

/// The places of a batch for whose positions `is_hit` is false.
#[inline(always)]
fn keep_misses(places: &mut [HashPlace], is_hit: impl Fn(usize) -> bool) -> &[HashPlace] {
    let mut len = 0;
    for position in 0..places.len() {
        places[len] = places[position];
        places[len].position = position as u16;
        len += usize::from(!is_hit(position));
    }
    &places[..len]
}
