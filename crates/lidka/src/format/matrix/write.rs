//! Writing a rectangle of cells, dead ones included.

use super::pbm;
use crate::format::limits::{MAX_PBM_CELLS, MAX_TEXT_CELLS};
use crate::format::writer::{WriteJob, push_decimal};
use crate::packing::flip_plane;
use crate::pattern::Bitmap;
use crate::{Error, Format, Int, Pattern, Rect, Result};
use std::io::{self, Write};
use std::sync::Arc;

/// How many words of a row are turned into text at a time.
const PIECE_WORDS: usize = 64;

/// The cells of a rectangle that is small enough for the job's format.
pub(in crate::format) struct MatrixCells {
    pub(in crate::format) bitmap: Arc<Bitmap>,
    /// Whether the true states are the opposite of the stored ones.
    is_inverted: bool,
}

impl MatrixCells {
    pub(in crate::format) fn new(pattern: &Pattern, region: &Rect, job: &WriteJob) -> Result<Self> {
        let limit = if job.format == Format::Pbm { MAX_PBM_CELLS } else { MAX_TEXT_CELLS };
        if region.width().max(&Int::from(1)) * region.height() > Int::from(limit) {
            return Err(Error::limit(format!(
                "{} by {} cells is too large for the {} format, which may have 2^{}; write RLE or \
                 macrocell (mc) instead",
                region.width(),
                region.height(),
                job.format,
                limit.ilog2()
            )));
        }
        Ok(Self { bitmap: pattern.bitmap(region, &job.budget)?, is_inverted: false })
    }

    /// A two-state row.
    pub(super) fn words(&self, y: usize) -> impl Iterator<Item = u64> {
        let (flip, row) = (u64::from(self.is_inverted).wrapping_neg(), self.bitmap.row(0, y));
        let (body, last) = row.split_at(row.len().saturating_sub(1));
        let last = last.iter().map(move |word| (word ^ flip) & self.bitmap.last_word_mask());
        body.iter().map(move |word| word ^ flip).chain(last)
    }

    /// Writes a row in pieces, which `spell` turns from states into text.
    pub(in crate::format) fn write_row(
        &self,
        y: usize,
        output: &mut dyn Write,
        mut spell: impl FnMut(&[u8], &mut Vec<u8>),
    ) -> io::Result<()> {
        let (mut states, mut text) = (Vec::new(), Vec::new());
        for start in (0..self.bitmap.words_per_row()).step_by(PIECE_WORDS) {
            let cells = (self.bitmap.width() - 64 * start).min(64 * PIECE_WORDS);
            states.clear();
            states.resize(cells.next_multiple_of(64), u8::from(self.is_inverted));
            for plane in 0..self.bitmap.planes() {
                let words = &self.bitmap.row(plane, y)[start..];
                for (states, &word) in states.as_chunks_mut().0.iter_mut().zip(words) {
                    flip_plane(states, word, plane);
                }
            }
            text.clear();
            spell(&states[..cells], &mut text);
            output.write_all(&text)?;
        }
        Ok(())
    }
}

pub(in crate::format) fn write(job: &mut WriteJob) -> Result<()> {
    let document = job.document;
    let mut matrix = MatrixCells::new(&document.pattern, &document.extent(), job)?;
    matrix.is_inverted = !document.topology.is_board() && document.background_is_live();
    if matrix.is_inverted && document.topology.area().is_none() {
        job.warnings.push("the cells all around this matrix are live, which it cannot show".into());
    }
    if job.format == Format::Pbm {
        return pbm::write(job, &matrix);
    }

    let has_long_states = document.rule.states() > 10 && document.pattern.max_state() > 9;
    let separator = match job.format {
        Format::Text => has_long_states.then_some(b' '),
        _ => Some(b','),
    };
    let [start, row_start, between, row_end, end] = match job.format {
        Format::Json => ["[", "[", ",", "]", "]\n"],
        // Alone on its line, 12 would be read back as two cells.
        _ if has_long_states && matrix.bitmap.width() == 1 => ["", "", "", ".0\n", ""],
        _ => ["", "", "", "\n", ""],
    }
    .map(str::as_bytes);
    job.output.write_all(start)?;
    for y in 0..matrix.bitmap.height() {
        job.output.write_all(if y == 0 { b"" } else { between })?;
        job.output.write_all(row_start)?;
        let mut cells_left = matrix.bitmap.width();
        matrix.write_row(y, job.output, |states, text| {
            spell(states, separator, has_long_states, text);
            cells_left -= states.len();
            if cells_left == 0 && separator.is_some() {
                text.pop();
            }
        })?;
        job.output.write_all(row_end)?;
    }
    Ok(job.output.write_all(end)?)
}

/// Fills the empty `text` with each state, followed by the separator.
fn spell(states: &[u8], separator: Option<u8>, has_long_states: bool, text: &mut Vec<u8>) {
    match separator {
        None => text.extend(states.iter().map(|state| b'0' + state)),
        Some(separator) if has_long_states => states.iter().for_each(|&state| {
            push_decimal(text, state.into());
            text.push(separator);
        }),
        Some(separator) => {
            text.resize(2 * states.len(), 0);
            for (pair, &state) in text.as_chunks_mut().0.iter_mut().zip(states) {
                *pair = (u16::from(separator) << 8 | u16::from(b'0' + state)).to_le_bytes();
            }
        }
    }
}
