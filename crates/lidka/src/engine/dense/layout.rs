//! Where each cell of a bit board lives.
//!
//! The board is cut into as many *patches* as a word has bits, and each bit position steps one
//! patch. A cell's neighbours are then the same bit of neighbouring words, so the kernel needs no
//! shifts. Only the *ghosts* around a patch, which copy cells of the next patch, move between bits.
//!
//! Along each [`PatchAxis`] the patches differ in length by at most one cell, so any size fills the
//! words well. A short patch keeps its ghost where a long one has its last cell.

use crate::simd::{MAX_LANES, Word};

/// How one direction of the board is spread over lanes and bits. Consecutive patches take
/// consecutive lanes, and go on to the next bit when the lanes run out.
#[derive(Clone, Copy, Debug)]
pub(super) struct PatchAxis {
    lanes: usize,
    lane_stride: usize,
    bits: usize,
    bit_stride: usize,
    /// The length of a long patch.
    pub(super) length: usize,
    /// The long patches come first.
    long_patches: usize,
}

/// One patch's stretch of an axis.
#[derive(Clone, Copy)]
pub(super) struct PatchSpan {
    pub(super) start: usize,
    pub(super) length: usize,
    pub(super) lane: usize,
    pub(super) bit: usize,
}

impl PatchAxis {
    fn new(
        cells: usize,
        (lanes, lane_stride): (usize, usize),
        (bits, bit_stride): (usize, usize),
    ) -> Self {
        let length = cells.div_ceil(lanes * bits);
        let long_patches = cells - lanes * bits * (length - 1);
        Self { lanes, lane_stride, bits, bit_stride, length, long_patches }
    }

    pub(super) fn patches(&self) -> usize {
        self.lanes * self.bits
    }

    /// The length of the last patch, which no other falls short of.
    pub(super) fn shortest(&self) -> usize {
        self.length - usize::from(self.long_patches < self.patches())
    }

    pub(super) fn span(&self, patch: usize) -> PatchSpan {
        PatchSpan {
            start: patch * (self.length - 1) + patch.min(self.long_patches),
            length: self.length - usize::from(patch >= self.long_patches),
            lane: patch % self.lanes * self.lane_stride,
            bit: patch / self.lanes * self.bit_stride,
        }
    }

    pub(super) fn spans(&self) -> impl DoubleEndedIterator<Item = PatchSpan> {
        (0..self.patches()).map(|patch| self.span(patch))
    }

    pub(super) fn span_of_cell(&self, cell: usize) -> PatchSpan {
        match cell.checked_sub(self.long_patches * self.length) {
            None => self.span(cell / self.length),
            Some(beyond) => self.span(self.long_patches + beyond / (self.length - 1)),
        }
    }

    /// The bits of every patch that has one of the places `patches` along this axis.
    pub(super) fn mask<W: Word>(&self, other: &Self, patches: std::ops::Range<usize>) -> W {
        let mut lanes = [0; MAX_LANES];
        let others = other.patch_bits();
        for span in patches.map(|patch| self.span(patch)) {
            for lane in 0..other.lanes {
                lanes[span.lane + lane * other.lane_stride] |= others << span.bit;
            }
        }
        W::load(&lanes)
    }

    pub(super) fn long_mask<W: Word>(&self, other: &Self) -> W {
        self.mask(other, 0..self.long_patches)
    }

    /// The bits of one lane that hold the patches along this axis.
    fn patch_bits(&self) -> u64 {
        (0..self.bits).map(|bit| 1 << (bit * self.bit_stride)).sum()
    }

    /// Gives each patch the bit of the one before it, or of the one after it.
    pub(super) fn shift<W: Word>(&self, other: &Self, forward: bool, wraps: bool) -> PatchShift<W> {
        let [mut sources, mut up, mut up_mask, mut down, mut down_mask] = [[0; MAX_LANES]; 5];
        let (patches, others) = (self.patches(), other.patch_bits());
        for patch in 0..patches {
            let at_edge = patch == if forward { 0 } else { patches - 1 };
            let neighbour = (patch + if forward { patches - 1 } else { 1 }) % patches;
            let (to, from) = (self.span(patch), self.span(neighbour));
            for offset in (0..other.lanes).map(|lane| lane * other.lane_stride) {
                let lane = to.lane + offset;
                sources[lane] = (from.lane + offset) as u64;
                let (shift, mask) = if to.bit >= from.bit {
                    (&mut up, &mut up_mask)
                } else {
                    (&mut down, &mut down_mask)
                };
                shift[lane] = to.bit.abs_diff(from.bit) as u64;
                mask[lane] |= if at_edge && !wraps { 0 } else { others << to.bit };
            }
        }
        let [up, up_mask, down, down_mask] =
            [up, up_mask, down, down_mask].map(|lanes| W::load(&lanes));
        PatchShift { permutation: W::permutation(sources), up, up_mask, down, down_mask }
    }
}

/// Moves every patch's bit to a neighbouring patch.
#[derive(Clone, Copy)]
pub(super) struct PatchShift<W> {
    permutation: W,
    up: W,
    up_mask: W,
    down: W,
    down_mask: W,
}

impl<W: Word> PatchShift<W> {
    #[inline(always)]
    pub(super) fn apply(&self, word: W) -> W {
        let word = word.permute(self.permutation);
        (word.shl_each(self.up) & self.up_mask) | (word.shr_each(self.down) & self.down_mask)
    }
}

/// The board, rule and machine that a layout is chosen for.
#[derive(Clone, Copy)]
pub(super) struct LayoutRequest {
    pub(super) width: usize,
    pub(super) height: usize,
    pub(super) lanes: usize,
    pub(super) planes: usize,
    /// The kernel computes this many words of a row at a time.
    pub(super) chunk_words: usize,
    pub(super) operations_per_word: u64,
    pub(super) max_depth: usize,
    pub(super) threads: usize,
}

/// For each plane, a row of words has a west ghost, `padded_length` words of cells and one more for
/// the east ghost, which directly follows the cells.
#[derive(Clone, Copy, Debug)]
pub(super) struct PatchLayout {
    /// Whether the board's columns are stored as rows, which suits one that is wide and low.
    pub(super) transposed: bool,
    pub(super) across: PatchAxis,
    pub(super) down: PatchAxis,
    pub(super) planes: usize,
    pub(super) padded_length: usize,
    /// The generations in one pass over memory, and so the ghost rows on each side of a slab.
    pub(super) depth: usize,
    /// The runs of rows that threads step side by side.
    pub(super) slabs: usize,
    pub(super) threads: usize,
    /// An estimate, in vector operations for each generation of one slab.
    pub(super) cost: f64,
}

const FIRST_CACHE_BYTES: usize = 44 << 10;
const SECOND_CACHE_BYTES: usize = 512 << 10;
const THIRD_CACHE_BYTES: usize = 16 << 20;

/// A thread needs this many operations a generation to outweigh swapping rows with its neighbours.
const OPERATIONS_PER_THREAD: f64 = 30_000.0;

/// With several slabs for each thread, work can move away from a slow one. But each slab also steps
/// its ghost rows, so there are only as many as add less than this share to the cost.
const MAX_BALANCING_COST: f64 = 0.05;

impl PatchLayout {
    /// The cheapest layout for a board with at least one cell.
    pub(super) fn choose(request: &LayoutRequest) -> Self {
        let cheapest = |slabs, threads| {
            Self::candidates(request, slabs, threads).min_by(|a, b| a.cost.total_cmp(&b.cost))
        };
        let serial = cheapest(1, 1).expect("one patch always fits");
        let threads = request.threads.min((serial.cost / OPERATIONS_PER_THREAD) as usize);
        let threaded = if threads > 1 { cheapest(threads, threads) } else { None };
        let Some(threaded) = threaded.filter(|threaded| threaded.cost < 0.8 * serial.cost) else {
            return serial;
        };
        let balanced = [8, 4, 2].into_iter().find_map(|slabs_each| {
            let most_cost = threaded.cost * (1.0 + MAX_BALANCING_COST) / slabs_each as f64;
            cheapest(slabs_each * threads, threads).filter(|layout| layout.cost < most_cost)
        });
        balanced.unwrap_or(threaded)
    }

    pub(super) fn candidates(
        request: &LayoutRequest,
        slabs: usize,
        threads: usize,
    ) -> impl Iterator<Item = Self> {
        let shapes = [false, true].into_iter().flat_map(move |transposed| {
            (0..=request.lanes.ilog2()).flat_map(move |lanes| {
                // Of the counts of bits across that leave as many for down, the largest is best.
                let width = if transposed { request.height } else { request.width };
                let most = (width >> lanes).min(64);
                let counts =
                    (1..=most).rev().filter(move |&it| it == most || 64 / it > 64 / (it + 1));
                counts.map(move |bits| (transposed, 1 << lanes, bits))
            })
        });
        shapes.flat_map(move |(transposed, lanes, bits)| {
            [1, 2, 4, 8, 16].into_iter().filter_map(move |depth| {
                Self::new(request, transposed, lanes, bits, depth, slabs, threads)
            })
        })
    }

    fn new(
        request: &LayoutRequest,
        transposed: bool,
        lanes: usize,
        bits: usize,
        depth: usize,
        slabs: usize,
        threads: usize,
    ) -> Option<Self> {
        let LayoutRequest { width, height, .. } = *request;
        let (width, height) = if transposed { (height, width) } else { (width, height) };
        if depth > request.max_depth {
            return None;
        }
        let across = PatchAxis::new(width, (lanes, 1), (bits, 1));
        let lanes_down = (request.lanes / lanes).min(height);
        let bits_down = (64 / bits).min(height / lanes_down);
        let down = PatchAxis::new(height, (lanes_down, lanes), (bits_down, bits));
        if depth > down.shortest() / slabs {
            return None;
        }
        let padded_length = across.length.next_multiple_of(request.chunk_words);
        let layout = Self {
            transposed,
            across,
            down,
            planes: request.planes,
            padded_length,
            depth,
            slabs,
            threads,
            cost: 0.0,
        };
        Some(Self { cost: layout.estimate(request), ..layout })
    }

    fn estimate(&self, request: &LayoutRequest) -> f64 {
        let rows = self.down.length.div_ceil(self.slabs);
        let row_bytes = self.row_words() * request.lanes * 8;
        let transfer = |bytes: usize| {
            let per_lane = match bytes {
                0..FIRST_CACHE_BYTES => 0.0,
                FIRST_CACHE_BYTES..SECOND_CACHE_BYTES => 0.1,
                SECOND_CACHE_BYTES..THIRD_CACHE_BYTES => 1.0,
                _ => 4.0,
            };
            per_lane * (request.lanes * self.row_words()) as f64
        };
        let row = (self.padded_length as u64 * request.operations_per_word) as f64
            + 70.0 * request.planes as f64
            + transfer(row_bytes.saturating_mul(2 * self.depth + 2))
            + transfer(row_bytes.saturating_mul(self.down.length.div_ceil(self.threads)))
                / self.depth as f64;
        let ghosts = (self.row_words() * if self.slabs > 1 { 60 } else { 16 }) as f64;
        let swap = if self.slabs > 1 {
            20_000.0 * self.threads as f64 / (self.slabs * self.depth) as f64
        } else {
            0.0
        };
        let cost = row * (rows + self.depth - 1) as f64 + ghosts + swap;
        // Transposing slows every load and copy, so it has to gain something.
        if self.transposed { cost * 1.1 } else { cost }
    }

    #[inline(always)]
    pub(super) fn row_words(&self) -> usize {
        (self.padded_length + 2) * self.planes
    }

    /// Where a plane's cells start within a row.
    #[inline(always)]
    pub(super) fn plane_start(&self, plane: usize) -> usize {
        plane * (self.padded_length + 2) + 1
    }
}
