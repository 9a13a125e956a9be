//! Pictures of cells, as in LifeWiki's `.cells` files and as people draw them.
//!
//! `!` starts a comment, rows may be ragged, and an empty line is an empty row. The first rows
//! show what a space means: in a picture that has a character for dead cells it only indents or
//! separates, and in any other it is a dead cell. A line of rows and columns just above makes the
//! picture a board, as in programming exercises.

use super::builder::{DocumentBuilder, ParsedCells};
use super::input::{Input, InputLine, after_prefix, indent, is_mostly, lines, sample};
use super::matrix::{MatrixCells, RowGaps, size_line};
use super::notes::PLAINTEXT_PREFIXES;
use super::row_buffer::RowBuffer;
use super::writer::WriteJob;
use crate::{Error, ErrorKind, Result};

/// The state that a character draws.
#[inline]
pub(super) fn state_of(character: char) -> Option<u8> {
    match character {
        '.' | '_' | '-' | '·' | '⋅' | '□' | '░' | '○' | '⬜' | '◻' => Some(0),
        'O' | 'o' | '*' | 'X' | 'x' | '#' | '@' | '•' | '■' | '█' | '●' | '⬛' | '◼' => {
            Some(1)
        }
        _ => None,
    }
}

/// The characters of a line, of which the last may have been cut.
fn characters(line: &[u8]) -> impl Iterator<Item = char> {
    line.utf8_chunks().flat_map(|chunk| chunk.valid().chars())
}

pub(super) fn is_row(line: &[u8]) -> bool {
    characters(line).all(|c| c.is_ascii_whitespace() || state_of(c).is_some())
}

/// Whether a line is in David Bell's dialect, which Golly reads: `3.2O` is `...OO`.
pub(super) fn is_counted_row(line: &[u8]) -> bool {
    line.iter().all(|byte| matches!(byte, b'.' | b'O' | b'0'..=b'9'))
        && line.ends_with(b"O")
        && !line.starts_with(b"0")
        && !line.windows(2).any(|pair| pair[1] == b'0' && !pair[0].is_ascii_digit())
}

pub(super) fn is_mostly_cells(line: &[u8]) -> bool {
    is_mostly(line, |character| state_of(character).is_some())
}

/// `#` also draws live cells, so a line that is a row of a picture is not a comment.
pub(super) fn is_comment(line: &[u8]) -> bool {
    match line {
        [b'#', b'#' | b'.', ..] => !is_mostly_cells(sample(line)),
        [b'#', ..] => !is_row(sample(line)),
        _ => line.starts_with(b"!"),
    }
}

pub(super) fn has_live_cell(line: &[u8]) -> bool {
    characters(line).any(|character| state_of(character) == Some(1))
}

/// The characters that a picture has used for dead cells and for live ones.
#[derive(Default)]
pub(super) struct CellSymbols([Vec<char>; 2]);

impl CellSymbols {
    /// The state that a character draws.
    pub(super) fn state_of(&mut self, character: char) -> Option<u8> {
        let state = state_of(character)?;
        let symbols = &mut self.0[usize::from(state)];
        symbols.extend((!symbols.contains(&character)).then_some(character));
        Some(state)
    }

    fn draws_dead(&self) -> bool {
        !self.0[0].is_empty()
    }

    /// Warns if two symbols were taken for one state. Fails if the only two both mean live.
    pub(super) fn check(&self) -> Result<Option<String>> {
        match [&self.0[0][..], &self.0[1][..]] {
            [[], [one, other]] if !one.eq_ignore_ascii_case(other) => Err(Error::invalid(format!(
                "`{one}` and `{other}` both mean a live cell, and no mark means a dead one: draw \
                 dead cells as ."
            ))),
            [_, [one, other, ..]] => {
                Ok(Some(format!("took both `{one}` and `{other}` for live cells")))
            }
            [[one, other, ..], []] => {
                Ok(Some(format!("took both `{one}` and `{other}` for dead cells")))
            }
            _ => Ok(None),
        }
    }
}

/// How a picture uses spaces.
#[derive(Clone, Copy)]
struct Spacing {
    /// The blanks before each row that are not cells.
    margin: usize,
    /// Whether a blank stands between each cell and the next.
    is_spaced: bool,
}

impl Spacing {
    fn of(text: &[u8]) -> Self {
        let rows = || {
            let ends =
                |line: &[u8]| !line.is_empty() && !is_comment(line) && !is_mostly_cells(line);
            lines(text)
                .take(200)
                .take_while(move |(_, line)| !ends(line))
                .filter(|(_, line)| !line.is_empty() && is_row(line))
        };
        let indent_of = |(start, _): (usize, _)| indent(&text[start..]);
        let draws_dead = rows().any(|(_, row)| characters(row).any(|c| state_of(c) == Some(0)));
        let alternates = |(_, row): (_, &[u8])| {
            characters(row)
                .enumerate()
                .all(|(index, c)| c.is_ascii_whitespace() == (index % 2 == 1))
        };
        Self {
            margin: if draws_dead { usize::MAX } else { rows().map(indent_of).min().unwrap_or(0) },
            is_spaced: draws_dead && rows().all(alternates),
        }
    }
}

pub(super) fn read(
    input: &mut Input,
    preamble_bytes: usize,
    builder: &mut DocumentBuilder,
) -> Result<ParsedCells> {
    // Empty lines are rows only below a `!` comment or another row.
    let (mut empty_rows, mut has_comments) = (None, false);
    let (mut sides, mut label) = (None, None);
    input.read_preamble(preamble_bytes, |line| {
        empty_rows = match line.text {
            [] => empty_rows.map(|count| count + 1),
            [b'!', ..] => Some(0),
            _ => None,
        };
        has_comments |= empty_rows.is_some();
        if is_comment(line.text) {
            return builder.read_note(line);
        } else if !line.text.is_empty() {
            sides = size_line(line.text).map(|sides| (sides, line.number()));
            // The Game of Life kata has a line such as `Generation 1:` above the size.
            label = after_prefix(line.text, "Generation").map(|_| line.number()).or(label);
        }
        Ok(())
    })?;
    let (spacing, start) = (Spacing::of(input.window()), input.position(0));
    let mut buffer = RowBuffer::new(&builder.budget);
    buffer.move_down(empty_rows.unwrap_or(0))?;
    let (mut size, mut narrowest) = ((0, 0), u64::MAX);
    let (mut states, mut symbols, mut gaps) =
        (Vec::new(), CellSymbols::default(), RowGaps::default());
    // The line of a comment that may start another pattern, and the rows above it.
    let mut second_title = None;
    while let Some(line) = input.next_line()? {
        if line.text.starts_with(b"!") {
            let is_title = after_prefix(line.text, "!Name:").is_some() || buffer.y() > size.1;
            second_title =
                second_title.or((size.1 > 0 && is_title).then(|| (line.number(), size.1)));
            builder.read_note(&line)?;
            continue;
        } else if line.text.is_empty() {
            gaps.add_gap(&line);
            buffer.move_down(1)?;
            continue;
        }
        match read_row(&line, spacing, &mut states, &mut symbols, &mut buffer) {
            Ok(()) => gaps.add_row(),
            Err(error) if error.kind() != ErrorKind::Invalid => return Err(error),
            // A stray character in a row of the full width is damage, not prose.
            Err(error) if is_mostly_cells(line.text) || line.text.len() as u64 == size.0 => {
                return Err(error);
            }
            Err(_) => {
                input.stop_at_prose(&|line| !is_comment(line) && is_mostly_cells(line))?;
                break;
            }
        }
        (size, narrowest) = ((size.0.max(buffer.x()), buffer.y() + 1), narrowest.min(buffer.x()));
        buffer.move_down(1)?;
    }
    builder.warnings.extend(symbols.check().map_err(|error| start.locate(error))?);
    if let Some((number, _)) = second_title.filter(|&(_, rows)| size.1 > rows) {
        builder.warnings.push(format!("took the second pattern, on line {number}, for more rows"));
    }
    // Someone who draws every dead cell would draw an empty row too, so an empty line is suspect.
    let is_full = symbols.draws_dead() && narrowest == size.0;
    if let Some(number) = gaps.first.filter(|_| is_full && !has_comments || gaps.is_double_spaced())
    {
        builder.warnings.push(format!(
            "took each empty line in the picture for a row of dead cells, from line {number} on"
        ));
    }
    let (width, height) = size;
    if let Some((_, number)) =
        sides.filter(|&(sides, _)| sides == [height, width] || sides == [width, height])
    {
        builder.used_lines.extend(label.into_iter().chain([number]));
        return Ok(ParsedCells::Board { buffer, width, height });
    }
    builder.is_bare_picture = is_full && !has_comments;
    Ok(ParsedCells::Rows { buffer, size, corner: None })
}

fn read_row(
    line: &InputLine,
    spacing: Spacing,
    states: &mut Vec<u8>,
    symbols: &mut CellSymbols,
    buffer: &mut RowBuffer,
) -> Result<()> {
    let is_usual =
        line.text.iter().fold(true, |all, &byte| all & ((byte == b'.') | (byte == b'O')));
    states.clear();
    states.resize(indent(line.whole).saturating_sub(spacing.margin), 0);
    if is_usual {
        states.extend(line.text.iter().map(|&byte| u8::from(byte == b'O')));
        for symbol in ['.', 'O'].into_iter().filter(|&c| line.text.contains(&(c as u8))) {
            symbols.state_of(symbol);
        }
    } else if is_counted_row(line.text) {
        return read_counted_row(line, buffer);
    } else {
        // An `o` or `x` in a line of prose must not be recorded as a symbol.
        let is_cells = is_row(line.text);
        for (offset, character) in String::from_utf8_lossy(line.text).char_indices() {
            match if is_cells { symbols.state_of(character) } else { state_of(character) } {
                Some(state) => states.push(state),
                None if character.is_ascii_whitespace() => {
                    states.extend((!spacing.is_spaced).then_some(0))
                }
                None => {
                    let message = format!(
                        "`{character}` is not a cell: draw dead cells as . and live ones as O"
                    );
                    return Err(line.invalid(&line.text[offset..], message));
                }
            }
        }
    }
    buffer.cells(states)
}

fn read_counted_row(line: &InputLine, buffer: &mut RowBuffer) -> Result<()> {
    for run in line.text.split_inclusive(|byte| !byte.is_ascii_digit()) {
        let (digits, letter) = run.split_at(run.len() - 1);
        let count =
            if digits.is_empty() { 1 } else { super::input::parse(digits).unwrap_or(u64::MAX) };
        buffer.run(count, u8::from(letter == b"O")).map_err(|error| line.locate(run, error))?;
    }
    Ok(())
}

pub(super) fn write(job: &mut WriteJob) -> Result<()> {
    // A huge grid would be nearly all dots, so only a board is drawn whole.
    let document = job.document;
    let board = document.topology.board_area().filter(|board| !board.is_empty());
    let region = board.or_else(|| document.pattern.bounds());
    let region = region.unwrap_or_else(|| crate::Rect::new(0, 0, 1, 1));
    let cells = MatrixCells::new(&document.pattern, &region, job)?;
    document.notes.write(job.output, &PLAINTEXT_PREFIXES)?;
    for y in 0..cells.bitmap.height() {
        cells.write_row(y, job.output, |states, text| {
            text.extend(states.iter().map(|&state| if state == 0 { b'.' } else { b'O' }));
        })?;
        job.output.write_all(b"\n")?;
    }
    Ok(())
}
