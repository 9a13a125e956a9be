//! Guessing the format of a pattern that has only its characters to go by.
//!
//! Prose is full of single lines that could be rows, such as `100` or `***`. So among other text a
//! guess needs two rows.

use super::is_comment;
use crate::format::input::{lines, sample};
use crate::format::{Format, apgcode, life, matrix, plaintext, rle};

/// A line that is neither empty nor a comment.
struct ContentLine<'a> {
    start: usize,
    text: &'a [u8],
    alphabet: Option<Format>,
}

fn alphabet(line: &[u8]) -> Option<Format> {
    if plaintext::is_row(line) {
        Some(Format::Plaintext)
    } else if matrix::is_table_row(line) {
        Some(Format::Text)
    } else if rle::is_body(line) {
        Some(Format::Rle)
    } else {
        plaintext::is_counted_row(line).then_some(Format::Plaintext)
    }
}

/// The format and the start of the pattern in a segment, which `is_alone` if no other has text.
pub(super) fn guess(text: &[u8], is_alone: bool) -> Option<(Format, usize)> {
    let mut rows: Vec<_> = lines(text)
        .filter(|(_, line)| !line.is_empty() && !is_comment(line))
        .map(|(start, line)| ContentLine { start, text: line, alphabet: alphabet(sample(line)) })
        .collect();
    if let Some(start) = matrix::find_flat(text, is_alone && rows.len() == 1) {
        return Some((Format::Json, start));
    }
    let is_size_line = |two: &[ContentLine]| {
        matrix::size_line(two[0].text).is_some() && two[1].alphabet == Some(Format::Plaintext)
    };
    if let Some(index) = rows.windows(2).position(is_size_line) {
        rows.remove(index);
    }
    // A line of `####` among comments looks like a row, so it counts for little.
    let weight = |row: &ContentLine| {
        if row.text.iter().all(|&b| b == b'#') { 1 } else { 2 * row.text.len() }
    };
    let share = |format: &Format| -> usize {
        rows.iter().filter(|row| row.alphabet == Some(*format)).map(weight).sum()
    };
    let format = [Format::Plaintext, Format::Text, Format::Rle].into_iter().max_by_key(share)?;
    if format == Format::Text {
        rows.retain(|row| !matrix::is_filler(row.text));
    }
    let Some(start) = first_row(&rows, format, is_alone) else {
        return Some((Format::Apgcode, rows.iter().find(|row| apgcode::is_code(row.text))?.start));
    };
    Some(match format {
        Format::Plaintext if lines(text).any(|(_, line)| life::opens_block(line)) => {
            (Format::Life105, lines(text).find(|(_, line)| line.starts_with(b"#"))?.0)
        }
        Format::Text if sample(&text[start..]).iter().any(|b| b",;".contains(b)) => {
            (Format::Csv, start)
        }
        _ => (format, start),
    })
}

/// Where the rows of `format` start.
fn first_row(rows: &[ContentLine], format: Format, is_alone: bool) -> Option<usize> {
    let is_row = |row: &ContentLine| row.alphabet == Some(format);
    let is_nearly_row = |row: &ContentLine| match format {
        _ if is_row(row) => true,
        Format::Rle => rle::is_mostly_cells(sample(row.text)),
        Format::Plaintext => plaintext::is_mostly_cells(sample(row.text)),
        // The table's reader looks at the line above itself, since it may be a title row.
        _ => false,
    };
    if is_alone && rows.iter().all(is_nearly_row) && rows.iter().any(is_row) {
        return Some(rows[0].start);
    }
    let is_convincing = |row: &&ContentLine| {
        is_row(row) && (format != Format::Plaintext || plaintext::has_live_cell(row.text))
    };
    let mut runs = rows.split(|row| !is_nearly_row(row));
    if let Some(run) = runs.find(|run| run.len() > 1 && run.iter().any(|row| is_convincing(&row))) {
        return Some(run[0].start);
    }
    let first = rows.iter().position(|row| is_convincing(&row))?;
    let (row, above) = (&rows[first], first.checked_sub(1).map(|index| rows[index].text));
    let commas = |line: &[u8]| line.iter().filter(|byte| b",;\t".contains(byte)).count();
    let is_enough = match format {
        Format::Rle => row.text.contains(&b'!') && row.text.iter().any(u8::is_ascii_digit),
        Format::Text => commas(row.text) > 1 && above.map(commas) == Some(commas(row.text)),
        _ => false,
    };
    // The reader will say what is wrong with a damaged row, or what interrupts the rows.
    let is_damaged = |next: &ContentLine| {
        let characters = |line| String::from_utf8_lossy(line).chars().count();
        let has_shape = match commas(row.text) {
            0 => characters(next.text) == characters(row.text),
            count => commas(next.text) == count,
        };
        has_shape && next.text.iter().any(u8::is_ascii_digit)
    };
    let is_faulty = first == 0
        && (rows.get(1).is_some_and(is_damaged) || rows[1..].iter().any(|row| is_convincing(&row)));
    (is_enough || is_faulty).then_some(row.start)
}

/// Finds a picture or rows of digits that prose would not contain by chance: two rows or more, of
/// three cells or more, with both live and dead ones.
pub(in crate::format) fn find_picture(text: &[u8]) -> Option<usize> {
    let states = |line: &[u8]| -> Option<Vec<u8>> {
        let line = str::from_utf8(sample(line)).ok().filter(|_| !is_comment(line))?;
        let cells = line.chars().filter(|character| !" \t,".contains(*character));
        let state =
            |cell: char| cell.to_digit(2).map(|bit| bit as u8).or(plaintext::state_of(cell));
        cells.map(state).collect::<Option<Vec<_>>>().filter(|row| row.len() > 2)
    };
    let mut above: Option<(usize, Vec<u8>)> = None;
    lines(text).find_map(|(start, line)| {
        let upper = std::mem::replace(&mut above, states(line).map(|row| (start, row)));
        let ((start, upper), (_, lower)) = upper.zip(above.as_ref())?;
        [0, 1].iter().all(|state| upper.contains(state) || lower.contains(state)).then_some(start)
    })
}
