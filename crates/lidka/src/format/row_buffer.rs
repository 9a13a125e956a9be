//! Collects cells that arrive in reading order, and makes a pattern of them.
//!
//! Each stretch of a row that has live cells is a *span* of whole words, and the spans lie end to
//! end in one vector for each plane. For a crowded pattern that is very nearly a bitmap already,
//! and it becomes one in place. A sparse pattern goes to a [`RowBuilder`]. Words from `used` on
//! are zero.

use super::limits::MAX_EXTENT;
use crate::budget::{Budget, Lease};
use crate::packing::pack_plane;
use crate::pattern::{Bitmap, RowBuilder, block::planes_for};
use crate::{Error, Int, Pattern, Result};

/// A gap of more words than this starts a new span.
const MAX_GAP_WORDS: u64 = 4;
/// A longer run is listed and not stored as bits, so that a few bytes cannot ask for much memory.
const MAX_SHORT_RUN_CELLS: u64 = 4096;
/// A bitmap may have this many words for each word in a span: building a tree takes as much.
const MAX_BITMAP_GROWTH: u64 = 16;
const SMALL_BITMAP_WORDS: u64 = 512;

#[derive(Clone, Copy, Default)]
struct RowSpan {
    y: u64,
    x_words: u64,
    /// Where its words start. They end where the next span's start.
    start: usize,
}

#[derive(Clone, Copy)]
struct LongRun {
    x: u64,
    y: u64,
    length: u64,
    state: u8,
}

pub(super) struct RowBuffer {
    planes: Vec<Vec<u64>>,
    used: usize,
    spans: Vec<RowSpan>,
    open: RowSpan,
    long_runs: Vec<LongRun>,
    x: u64,
    y: u64,
    budget: Budget,
    plane_lease: Lease,
    list_lease: Lease,
}

#[cold]
fn too_far() -> Error {
    Error::limit("the pattern is more than 2^61 cells across; only macrocell holds larger ones")
}

impl RowBuffer {
    pub(super) fn new(budget: &Budget) -> Self {
        Self {
            planes: vec![Vec::new()],
            used: 0,
            spans: Vec::new(),
            open: RowSpan::default(),
            long_runs: Vec::new(),
            x: 0,
            y: 0,
            budget: budget.clone(),
            plane_lease: budget.lease(),
            list_lease: budget.lease(),
        }
    }

    /// The column of the next cell.
    pub(super) fn x(&self) -> u64 {
        self.x
    }

    /// The row of the next cell.
    pub(super) fn y(&self) -> u64 {
        self.y
    }

    /// Roughly the words that the cells will take. A long run counts as its shortest length.
    pub(super) fn size_words(&self) -> usize {
        self.used + 3 * self.spans.len() + MAX_SHORT_RUN_CELLS as usize / 64 * self.long_runs.len()
    }

    /// Moves to the start of the row `rows` below.
    pub(super) fn move_down(&mut self, rows: u64) -> Result<()> {
        self.y = self.y.checked_add(rows).filter(|&y| y <= MAX_EXTENT).ok_or_else(too_far)?;
        self.x = 0;
        self.start_span()
    }

    #[inline]
    pub(super) fn skip(&mut self, cells: u64) -> Result<()> {
        self.x = self.x.checked_add(cells).filter(|&x| x <= MAX_EXTENT).ok_or_else(too_far)?;
        Ok(())
    }

    #[inline]
    pub(super) fn run(&mut self, length: u64, state: u8) -> Result<()> {
        if state == 0 {
            return self.skip(length);
        }
        let plane_count = planes_for(state);
        if length > MAX_SHORT_RUN_CELLS {
            self.reserve(0, plane_count)?;
            self.list_lease.reserve(&mut self.long_runs, 1)?;
            let run = LongRun { x: self.x, y: self.y, length, state };
            return self.skip(length).map(|()| self.long_runs.push(run));
        }
        let (planes, first_bit) = self.reserve(length as usize / 64 + 2, plane_count)?;
        set_run(planes, first_bit, length, state);
        self.commit(length)
    }

    /// Adds cells of one byte each.
    pub(super) fn cells(&mut self, states: &[u8]) -> Result<()> {
        let plane_count = planes_for(states.iter().fold(0, |bits, state| bits | state));
        let (planes, first_bit) = self.reserve(states.len() / 64 + 2, plane_count)?;
        let (whole, rest) = states.as_chunks::<64>();
        let mut last = [0; 64];
        last[..rest.len()].copy_from_slice(rest);
        for (plane, words) in planes.iter_mut().enumerate().take(plane_count) {
            let words = &mut words[(first_bit / 64) as usize..];
            for (index, states) in whole.iter().chain([&last]).enumerate() {
                let bits = u128::from(pack_plane(states, plane)) << (first_bit % 64);
                words[index] |= bits as u64;
                words[index + 1] |= (bits >> 64) as u64;
            }
        }
        self.commit(states.len() as u64)
    }

    /// At least `plane_count` planes, each with room for `words` words from the one that holds
    /// the next cell, and that cell's bit index. Follow it with [`commit`](Self::commit).
    #[inline]
    pub(super) fn reserve(
        &mut self,
        words: usize,
        plane_count: usize,
    ) -> Result<(&mut [Vec<u64>], u64)> {
        if self.x / 64 > self.open.x_words + (self.used - self.open.start) as u64 + MAX_GAP_WORDS {
            self.start_span()?;
        }
        let first_bit = self.next_bit();
        let needed = (first_bit / 64) as usize + words;
        if needed > self.planes[0].len() || plane_count > self.planes.len() {
            self.enlarge(needed, plane_count)?;
        }
        Ok((&mut self.planes, first_bit))
    }

    /// Moves past cells that have been written into the reserved words.
    #[inline]
    pub(super) fn commit(&mut self, cells: u64) -> Result<()> {
        self.skip(cells)?;
        self.used = self.next_bit().div_ceil(64) as usize;
        Ok(())
    }

    #[inline]
    fn next_bit(&self) -> u64 {
        64 * self.open.start as u64 + (self.x - 64 * self.open.x_words)
    }

    #[cold]
    fn enlarge(&mut self, words: usize, plane_count: usize) -> Result<()> {
        self.planes.resize(self.planes.len().max(plane_count), Vec::new());
        let length = self.planes[0].len().max(words + words.min(2048));
        self.resize_planes(length)
    }

    fn resize_planes(&mut self, length: usize) -> Result<()> {
        for words in &mut self.planes {
            self.plane_lease.reserve(words, length.saturating_sub(words.len()))?;
            words.resize(length, 0);
        }
        Ok(())
    }

    fn occupied(&self, index: usize) -> u64 {
        self.planes.iter().fold(0, |bits, words| bits | words[index])
    }

    fn start_span(&mut self) -> Result<()> {
        while self.used > self.open.start && self.occupied(self.used - 1) == 0 {
            self.used -= 1;
        }
        if self.used > self.open.start {
            self.list_lease.reserve(&mut self.spans, 1)?;
            self.spans.push(self.open);
        }
        self.open = RowSpan { y: self.y, x_words: self.x / 64, start: self.used };
        Ok(())
    }

    /// Each span, with the end of its words.
    fn span_ends(&self) -> impl Iterator<Item = (RowSpan, usize)> {
        let ends = self.spans.iter().skip(1).map(|span| span.start).chain([self.used]);
        self.spans.iter().copied().zip(ends)
    }

    /// The pattern, with the start of the first row at (`x`, `y`). `board` is the size of a
    /// matrix. Its file listed every cell, so a bitmap of that size is in proportion to the input.
    pub(super) fn finish(mut self, x: Int, y: Int, board: Option<(u64, u64)>) -> Result<Pattern> {
        self.start_span()?;
        let span_corners = self.span_ends().map(|(span, end)| {
            let right = 64 * (span.x_words + (end - span.start) as u64);
            (right - u64::from(self.occupied(end - 1).leading_zeros()), span.y + 1)
        });
        let run_corners = self.long_runs.iter().map(|run| (run.x + run.length, run.y + 1));
        let corners = span_corners.chain(run_corners);
        let Some(extent) = corners.reduce(|a, b| (a.0.max(b.0), a.1.max(b.1))) else {
            return Ok(Pattern::default());
        };
        let (width, height) = board.unwrap_or(extent);
        let bitmap_words = width.div_ceil(64).saturating_mul(height);
        if board.is_some()
            || bitmap_words <= MAX_BITMAP_GROWTH * self.used as u64 + SMALL_BITMAP_WORDS
        {
            let side = |cells| usize::try_from(cells).map_err(|_| self.budget.exhausted());
            let (width, height) = (side(width)?, side(height)?);
            Ok(Pattern::from_bitmap(self.into_bitmap(width, height)?, x, y))
        } else {
            self.to_tree((x, y), width.max(height))
        }
    }

    /// Spans only ever move up in memory, so the last goes first and none is overwritten.
    fn into_bitmap(mut self, width: usize, height: usize) -> Result<Bitmap> {
        let stride = width.div_ceil(64);
        self.resize_planes(stride.saturating_mul(height))?;
        for words in &mut self.planes {
            let mut end = self.used;
            for span in self.spans.iter().rev() {
                let target = span.y as usize * stride + span.x_words as usize;
                if target != span.start {
                    words.copy_within(span.start..end, target);
                    words[span.start..end.min(target)].fill(0);
                }
                end = span.start;
            }
        }
        for run in &self.long_runs {
            set_run(&mut self.planes, 64 * run.y * stride as u64 + run.x, run.length, run.state);
        }
        let plane_count = self.planes.len();
        let mut planes = self.planes.into_iter();
        let mut words = planes.next().unwrap_or_default();
        for plane in planes {
            self.plane_lease.reserve(&mut words, plane.len())?;
            words.extend_from_slice(&plane);
        }
        words.shrink_to_fit();
        self.plane_lease.shrink(self.plane_lease.bytes().saturating_sub(size_of_val(&words[..])));
        Ok(Bitmap::from_words((width, height, plane_count), words, self.plane_lease))
    }

    fn to_tree(&self, corner: (Int, Int), side: u64) -> Result<Pattern> {
        let mut builder = RowBuilder::new(corner, side, self.planes.len(), &self.budget);
        let mut runs = self.long_runs.iter().peekable();
        for (span, end) in self.span_ends() {
            while let Some(run) = runs.next_if(|run| run.y < span.y) {
                builder.add_run(run.x, run.y, run.length, run.state)?;
            }
            for (plane, words) in self.planes.iter().enumerate() {
                for (&word, x_words) in words[span.start..end].iter().zip(span.x_words..) {
                    builder.add_word(64 * x_words, span.y, plane, word)?;
                }
            }
        }
        runs.try_for_each(|run| builder.add_run(run.x, run.y, run.length, run.state))?;
        builder.finish()
    }
}

#[inline]
fn set_run(planes: &mut [Vec<u64>], first_bit: u64, length: u64, state: u8) {
    let last_bit = first_bit + length - 1;
    let (first, last) = ((first_bit / 64) as usize, (last_bit / 64) as usize);
    let (head, tail) = (!0 << (first_bit % 64), !0 >> (63 - last_bit % 64));
    for (plane, words) in planes.iter_mut().enumerate() {
        let fill = u64::from(state >> plane & 1).wrapping_neg();
        if first == last {
            words[first] |= head & tail & fill;
        } else {
            words[first] |= head & fill;
            words[first + 1..last].fill(fill);
            words[last] |= tail & fill;
        }
    }
}
