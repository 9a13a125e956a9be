//! The RLE writer. Runs are written into one long line, which a second pass cuts into lines.
//!
//! Two-state bitmaps go eight cells at a time through a table, with no branch on the cells. For a
//! byte and the cell before it, the table has the text of the runs that lie wholly inside the
//! byte, and how many cells extend the run before and start the run after.

use crate::format::notes::HASH_PREFIXES;
use crate::format::runs::Rows;
use crate::format::writer::WriteJob;
use crate::packing::flip_plane;
use crate::{Document, Int, Rect, Result};
use std::io::{self, Write};

const LINE_BYTES: usize = 70;
/// How much text is gathered before it is cut into lines and written.
const BATCH_BYTES: usize = 128 << 10;
/// More than one word of cells or one run can take, and more than a `u8` offset can reach.
const ROOM_BYTES: usize = 256 + 8;

pub(in crate::format) fn write(job: &mut WriteJob) -> Result<()> {
    let document = job.document.on_golly_grid(&mut job.warnings, &job.budget)?;
    let bounds = document.pattern.bounds().unwrap_or_else(|| Rect::new(0, 0, 0, 0));
    let rows = Rows::new(&document.pattern, &bounds, &job.budget)?;
    job.warnings.extend(write_header(&document, &bounds, job.output)?);

    let mut encoder = Encoder::new(job.output);
    let letters = letters(document.rule.states());
    match &rows {
        Rows::Dense(rows) => {
            let mut planes = Vec::new();
            for y in 0..rows.height {
                rows.copy_row(y, &mut planes);
                match document.rule.states() {
                    2 => encoder.bits(y as u64, &planes[0])?,
                    _ => encoder.states(y as u64, &planes, &letters)?,
                }
            }
        }
        Rows::Sparse(_) => {
            rows.for_each_run(|x, y, length, state| {
                encoder.move_down_to(y)?;
                encoder.run(x - encoder.x, letters[0])?;
                encoder.run(length, letters[usize::from(state)])?;
                encoder.x = x + length;
                Ok(())
            })?;
        }
    }
    encoder.finish()?;
    write_trailer(&document, job.output)
}

/// Writes the rule's table, if that came with the pattern.
pub(in crate::format) fn write_trailer(document: &Document, output: &mut dyn Write) -> Result<()> {
    if let Some(table) = document.rule.embedded_table() {
        writeln!(output, "{}", table.trim_end())?;
    }
    Ok(())
}

/// Writes the lines above the body, and gives a warning if there is one. `bounds` is in Golly's
/// coordinates.
pub(in crate::format) fn write_header(
    document: &Document,
    bounds: &Rect,
    output: &mut dyn Write,
) -> Result<Option<String>> {
    write!(output, "#CXRLE Pos={},{}", bounds.x(), bounds.y())?;
    if document.generation != Int::ZERO {
        write!(output, " Gen={}", document.generation)?;
    }
    writeln!(output)?;
    document.notes.write(output, &HASH_PREFIXES)?;
    let (width, height) = (bounds.width(), bounds.height());
    let rule = document.rule.to_string_for_golly(&document.topology);
    writeln!(output, "x = {width}, y = {height}, rule = {rule}")?;
    let is_far = !Rect::new(i32::MIN, i32::MIN, 1u64 << 32, 1u64 << 32).contains(bounds);
    Ok(is_far.then(|| {
        "Golly misreads RLE with positions beyond 2^31; macrocell has no such limit".into()
    }))
}

/// One or two letters, the second being 0 if there is only one.
type Spelling = [u8; 2];

fn letters(states: u16) -> [Spelling; 256] {
    std::array::from_fn(|state| match state as u8 {
        0 if states == 2 => [b'b', 0],
        _ if states == 2 => [b'o', 0],
        0 => [b'.', 0],
        state @ 1..=24 => [b'A' + state - 1, 0],
        state => [b'p' + (state - 25) / 24, b'A' + (state - 25) % 24],
    })
}

pub(in crate::format) struct Encoder<'a> {
    output: &'a mut dyn Write,
    /// `text[..length]` is not yet cut into lines. [`ROOM_BYTES`] more are always there.
    text: Vec<u8>,
    length: usize,
    lines: Vec<u8>,
    x: u64,
    y: u64,
}

impl<'a> Encoder<'a> {
    pub(in crate::format) fn new(output: &'a mut dyn Write) -> Self {
        Self { output, text: vec![0; 4 * ROOM_BYTES], length: 0, lines: Vec::new(), x: 0, y: 0 }
    }

    #[inline]
    fn advance(&mut self, bytes: usize) -> io::Result<()> {
        self.length += bytes;
        if self.length + ROOM_BYTES > self.text.len() { self.make_room() } else { Ok(()) }
    }

    #[cold]
    fn make_room(&mut self) -> io::Result<()> {
        if self.text.len() < BATCH_BYTES {
            self.text.resize(2 * self.text.len(), 0);
            return Ok(());
        }
        self.write_full_lines()
    }

    /// Lines break only between runs.
    fn write_full_lines(&mut self) -> io::Result<()> {
        let is_inside_run = |byte: u8| byte.is_ascii_digit() | (byte >= b'p');
        let mut start = 0;
        self.lines.clear();
        while self.length - start > LINE_BYTES {
            let line = &self.text[start..start + LINE_BYTES];
            let mut length = LINE_BYTES - usize::from(is_inside_run(line[LINE_BYTES - 1]));
            while is_inside_run(line[length - 1]) {
                length -= 1;
            }
            // A copy of fixed size is much the faster.
            let end = self.lines.len() + length;
            self.lines.extend_from_slice(&self.text[start..start + LINE_BYTES + 10]);
            self.lines[end] = b'\n';
            self.lines.truncate(end + 1);
            start += length;
        }
        self.text.copy_within(start..self.length, 0);
        self.length -= start;
        self.output.write_all(&self.lines)
    }

    pub(in crate::format) fn finish(mut self) -> io::Result<()> {
        self.run(1, [b'!', 0])?;
        self.write_full_lines()?;
        self.text[self.length] = b'\n';
        self.output.write_all(&self.text[..=self.length])
    }

    #[inline]
    fn move_down_to(&mut self, y: u64) -> io::Result<()> {
        if y != self.y {
            self.run(y - self.y, [b'$', 0])?;
            (self.x, self.y) = (0, y);
        }
        Ok(())
    }

    /// Writes nothing for a count of 0.
    #[inline(always)]
    fn run(&mut self, count: u64, letters: Spelling) -> io::Result<()> {
        let room = &mut self.text[self.length..][..32];
        let digits = match SHORT_RUNS[0].get(usize::try_from(count).unwrap_or(usize::MAX)) {
            Some(&run) => {
                room[..8].copy_from_slice(&run.to_le_bytes());
                ((run >> 56) as usize).saturating_sub(1)
            }
            None => {
                let digits = count.ilog10() as usize + 1;
                let mut rest = count;
                for digit in room[..digits].iter_mut().rev() {
                    *digit = b'0' + (rest % 10) as u8;
                    rest /= 10;
                }
                digits
            }
        };
        room[digits..digits + 2].copy_from_slice(&letters);
        self.advance((digits + 1 + usize::from(letters[1] != 0)) * usize::from(count != 0))
    }

    /// Writes a whole row of any states.
    fn states(&mut self, y: u64, planes: &[Vec<u64>], letters: &[Spelling; 256]) -> io::Result<()> {
        if planes.iter().flatten().all(|&word| word == 0) {
            return Ok(());
        }
        self.move_down_to(y)?;
        let (mut state, mut start) = (0, 0);
        for index in 0..planes[0].len() {
            let (mut changes, mut states) = (0, [0; 64]);
            for (plane, words) in planes.iter().enumerate() {
                changes |= words[index] ^ (words[index] << 1 | u64::from(state >> plane & 1));
                flip_plane(&mut states, words[index], plane);
            }
            while changes != 0 {
                let offset = changes.trailing_zeros() as usize % 64;
                let end = 64 * index as u64 + offset as u64;
                self.run(end - start, letters[usize::from(state)])?;
                (state, start) = (states[offset], end);
                changes &= changes - 1;
            }
        }
        let cells = 64 * planes[0].len() as u64 - start;
        self.run(cells * u64::from(state != 0), letters[usize::from(state)])
    }

    /// Writes a whole two-state row.
    pub(in crate::format) fn bits(&mut self, y: u64, words: &[u64]) -> io::Result<()> {
        let Some(last) = words.iter().rposition(|&word| word != 0) else { return Ok(()) };
        self.move_down_to(y)?;
        // The run in progress: its state, and its cells so far.
        let (mut state, mut cells) = (0, 0u64);
        for &word in &words[..=last] {
            let changes = word ^ (state as u64).wrapping_neg();
            if changes == 0 {
                cells += 64;
                continue;
            }
            if cells >= 256 - 64 {
                // The run is too long for the table, so it is written here. The negative count
                // makes its length come to 0 in the loop below.
                let lead = u64::from(changes.trailing_zeros());
                self.run(cells + lead, [b"bo"[state], 0])?;
                cells = lead.wrapping_neg();
            }
            let room: &mut [u8; ROOM_BYTES] =
                self.text[self.length..].first_chunk_mut().expect("room is kept");
            let (mut open_cells, mut length) = (cells as u8, 0u8);
            for byte in word.to_le_bytes() {
                let entry = &BYTE_RUNS[state % 2][usize::from(byte)];
                let run = SHORT_RUNS[state % 2]
                    [usize::from(open_cells.wrapping_add(entry.lead) & entry.closes)];
                room[usize::from(length)..][..8].copy_from_slice(&run.to_le_bytes());
                length += (run >> 56) as u8;
                room[usize::from(length)..][..8].copy_from_slice(&entry.text);
                length += entry.length;
                open_cells = (open_cells & !entry.closes).wrapping_add(entry.tail);
                state = usize::from(byte >> 7);
            }
            cells = open_cells.into();
            self.advance(length.into())?;
        }
        self.run(cells * state as u64, [b'o', 0])
    }
}

/// By state and count: the text of a run in the low bytes, and its length in the top byte.
static SHORT_RUNS: [[u64; 256]; 2] = {
    let mut runs = [[0; 256]; 2];
    let mut index = 0;
    while index < 512 {
        let (state, count) = (index / 256, index % 256);
        let (mut text, mut length) = (b"bo"[state] as u64, 1);
        let mut rest = if count == 1 { 0 } else { count as u64 };
        while rest > 0 {
            text = text << 8 | (b'0' as u64 + rest % 10);
            length += 1;
            rest /= 10;
        }
        runs[state][count] = if count == 0 { 0 } else { text | length << 56 };
        index += 1;
    }
    runs
};

#[derive(Clone, Copy)]
#[repr(align(16))]
struct ByteRuns {
    /// The runs that start and end inside the byte.
    text: [u8; 8],
    length: u8,
    /// The cells that belong to the run before.
    lead: u8,
    /// The cells of the run that is left open.
    tail: u8,
    /// All ones if the run before ends in this byte.
    closes: u8,
}

/// By the state of the cell before, and the byte.
static BYTE_RUNS: [[ByteRuns; 256]; 2] = {
    let mut table = [[ByteRuns { text: [0; 8], length: 0, lead: 0, tail: 0, closes: 0 }; 256]; 2];
    let mut index = 0;
    while index < 512 {
        let entry = &mut table[index / 256][index % 256];
        let (mut state, mut cell, mut text) = (index / 256, 0, 0);
        while cell < 8 {
            if index >> cell & 1 != state {
                if entry.closes == 0 {
                    (entry.closes, entry.lead) = (0xFF, entry.tail);
                } else {
                    let run = SHORT_RUNS[state][entry.tail as usize];
                    text |= (run & 0xFFFF) << (8 * entry.length);
                    entry.length += (run >> 56) as u8;
                }
                (state, entry.tail) = (1 - state, 0);
            }
            entry.tail += 1;
            cell += 1;
        }
        entry.text = text.to_le_bytes();
        index += 1;
    }
    table
};
