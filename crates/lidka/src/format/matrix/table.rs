//! Matrices with one row a line: CSV with any usual delimiter, columns set off by blanks, and
//! rows of digits.
//!
//! The first lines settle the [`Layout`]: the delimiter, a title row, and the columns at either
//! side that hold an index or nothing. Every row must then keep to it.

use super::{Board, unquoted, value};
use crate::Result;
use crate::format::draft::{Cells, Draft};
use crate::format::input::{Input, Line, Position, Trailer, is_mostly};
use crate::format::limits::MAX_LINE_BYTES;
use crate::format::recognise::{is_comment, lines};

/// In the order in which they are believed, since `0,0;1,0` has decimal commas.
const DELIMITERS: &[u8] = b";\t|, ";

pub(in crate::format) fn is_table_row(line: &[u8]) -> bool {
    let fields =
        line.split(|byte| DELIMITERS.contains(byte)).filter(|field| !unquoted(field).is_empty());
    // The start of a very long row of digits is too long to be a number.
    let is_value = |field: &[u8]| field.iter().all(u8::is_ascii_digit) || value(field).is_some();
    fields.map(|field| if is_value(field) { 1 } else { -1 }).sum::<i64>() > 0
}

/// Whether a line has nothing but delimiters, or is a rule such as Markdown's `|---|---|`.
fn is_filler(line: &[u8]) -> bool {
    line.starts_with(b"#")
        || line.iter().all(|byte| DELIMITERS.contains(byte) || b"\"-:=+".contains(byte))
}

#[derive(Clone, Copy)]
struct Layout {
    /// `None` for rows of digits.
    delimiter: Option<u8>,
    /// The fields before the first cell.
    skipped_fields: usize,
    /// Whether the last of those is an index. The others must be empty.
    has_index: bool,
}

impl Layout {
    fn of(row: &[u8]) -> Self {
        let delimiter = match DELIMITERS.iter().find(|delimiter| row.contains(delimiter)) {
            None if is_mostly(row, |c| c.is_ascii_digit()) && !row.contains(&b'.') => None,
            found => Some(found.copied().unwrap_or(b' ')),
        };
        Self { delimiter, skipped_fields: 0, has_index: false }
    }

    /// Without the empty fields at the end, which spreadsheets and print loops leave.
    fn fields<'a>(&self, line: &'a [u8]) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        let delimiter = self.delimiter.unwrap_or(b'\n');
        let is_blank = delimiter.is_ascii_whitespace();
        let end = line
            .iter()
            .rposition(|&byte| byte != delimiter && byte != b' ')
            .map_or(0, |last| last + 1);
        let mut is_quoted = false;
        let ends_field = move |&byte: &u8| {
            is_quoted ^= byte == b'"';
            byte == delimiter && !is_quoted
        };
        line[..end].split(ends_field).enumerate().filter_map(move |(index, field)| {
            (!(is_blank && field.is_empty() && (delimiter == b' ' || index == 0))).then_some(field)
        })
    }

    fn leading_empty_fields(&self, line: &[u8]) -> usize {
        self.fields(line).take_while(|field| unquoted(field).is_empty()).count()
    }

    /// Whether the line has more values than other things, so that a fault in it is damage.
    fn is_meant_as_row(&self, line: &[u8]) -> bool {
        match self.delimiter {
            None => is_mostly(line, |c| c.is_ascii_digit()),
            Some(_) => is_table_row(line),
        }
    }

    /// Whether a line holds the numbers that pandas and spreadsheets give to columns. With few
    /// columns or many states that could be a row of cells, unless the rows below have an index.
    fn is_numbering(&self, line: &[u8], next: Option<&[u8]>, states: u16) -> bool {
        let fields = || self.fields(line).skip(self.leading_empty_fields(line));
        let (count, first) = (fields().count(), fields().next().and_then(value).unwrap_or(-1.0));
        let counts_up =
            fields().enumerate().all(|(index, field)| value(field) == Some(first + index as f64));
        let is_above_index = |next: &[u8]| {
            let mut below = self.fields(next).skip(self.leading_empty_fields(next));
            below.next().is_some_and(|index| value(index).is_none_or(|index| index == first))
                && below.count() == count
        };
        self.delimiter.is_some()
            && counts_up
            && (first == 0.0 || first == 1.0)
            && next.is_some_and(|next| {
                (count > 2 && first + count as f64 > states.into()) || is_above_index(next)
            })
    }

    /// Finds the columns to the left of the cells.
    fn fit(&mut self, title: Option<&[u8]>, row: &[u8]) {
        if self.delimiter.is_none() {
            return;
        }
        self.skipped_fields = self.leading_empty_fields(row);
        let first = self.fields(row).nth(self.skipped_fields).unwrap_or_default();
        self.has_index = title.is_some_and(|title| {
            let titles = || self.fields(title).skip(self.leading_empty_fields(title));
            let columns = self.fields(row).count() - self.skipped_fields;
            let names_index = |name: &[u8]| {
                ["index", "row", "Unnamed: 0"]
                    .iter()
                    .any(|known| known.as_bytes().eq_ignore_ascii_case(unquoted(name)))
            };
            let lacks_first_title = titles().count() + 1 == columns
                && (self.leading_empty_fields(title) > self.skipped_fields
                    || titles().all(|name| value(name).is_some()));
            lacks_first_title
                || (titles().count() == columns
                    && (value(first).is_none() || titles().next().is_some_and(names_index)))
        });
        self.skipped_fields += usize::from(self.has_index);
    }

    fn read_row(&self, line: &Line, board: &mut Board) -> Result<()> {
        let push = |board: &mut Board, field| {
            board.push(field).map_err(|error| line.position(field).locate(error))
        };
        let Some(delimiter) = self.delimiter else {
            let digits = unquoted(line.text);
            let rest = &digits[board.push_digits(digits, b"")..];
            let length = crate::format::input::first_character(rest).len_utf8();
            return rest.chunks(length).try_for_each(|character| push(board, character));
        };
        let mut rest = line.text;
        if self.skipped_fields == 0 {
            let separator = [delimiter, b' '];
            let length = if rest.get(1..3) == Some(&separator) { 2 } else { 1 };
            rest = &rest[board.push_digits(rest, &separator[..length])..];
            if rest.iter().all(|&byte| byte == delimiter || byte == b' ') {
                return Ok(());
            } else if delimiter == b'\t' && rest[0] == b'\t' {
                return push(board, &rest[..0]);
            }
        }
        let mut fields = self.fields(rest);
        let empty_count = self.skipped_fields - usize::from(self.has_index);
        if let Some(stray) =
            fields.by_ref().take(empty_count).find(|field| !unquoted(field).is_empty())
        {
            return Err(line
                .invalid(stray, "this column is empty in the first row: write 0 for a dead cell"));
        }
        fields.skip(usize::from(self.has_index)).try_for_each(|field| push(board, field))
    }
}

/// The line above the first row of values.
struct Title {
    text: Vec<u8>,
    position: Position,
}

impl Title {
    /// Fails if the title looks more like a damaged row.
    fn check(&self, layout: &Layout, row: &[u8]) -> Result<()> {
        let columns = layout.fields(row).count();
        let is_damaged_row = match layout.delimiter {
            None => self.text.len() == row.len() && layout.is_meant_as_row(&self.text),
            Some(delimiter) => {
                layout.fields(&self.text).count() == columns
                    && (delimiter != b' ' || columns > 2)
                    && layout.fields(&self.text).any(|field| value(field).is_some())
            }
        };
        let message = "this line is neither a row of cells nor a row of titles";
        if is_damaged_row { Err(self.position.invalid(message)) } else { Ok(()) }
    }
}

pub(in crate::format) fn read_table(
    input: &mut Input,
    preamble_bytes: usize,
    draft: &mut Draft,
) -> Result<Cells> {
    let mut title = None;
    input.read_preamble(preamble_bytes, |line| {
        if !is_filler(line.text) && !is_comment(line.text) {
            title = Some(Title { text: line.whole.to_vec(), position: line.position(line.text) });
        }
        Ok(())
    })?;
    let mut board = Board::new(draft)?;
    let layout = find_layout(input, title, board.rule.states())?;

    let mut trailer = Trailer::default();
    while let Some(line) = input.next_line()? {
        if is_filler(line.text) {
            continue;
        }
        let outcome = layout.read_row(&line, &mut board);
        let has_full_width = || {
            board.width.map(|width| width + layout.skipped_fields)
                == Some(layout.fields(line.text).count())
        };
        if outcome.is_err()
            && !layout.is_meant_as_row(line.text)
            && !(layout.delimiter.is_some_and(|d| d != b' ') && has_full_width())
        {
            trailer.note_prose(&line);
            board.row.clear();
            continue;
        }
        trailer.check().and(outcome)?;
        board
            .end_row()
            .map_err(|error| line.position(&line.text[line.text.len()..]).locate(error))?;
    }
    if board.width.is_none() {
        trailer.check()?;
    }
    Ok(board.finish())
}

/// Looks at the first two lines of values, and moves past the first if it is a title.
fn find_layout(input: &mut Input, title: Option<Title>, states: u16) -> Result<Layout> {
    fn rows(text: &[u8]) -> impl Iterator<Item = &[u8]> {
        lines(text).map(|(_, line)| line).filter(|line| !is_filler(line))
    }
    while !input.is_ended()
        && input.window().len() < 2 * MAX_LINE_BYTES
        && rows(input.window()).nth(2).is_none()
    {
        input.fill(2 * input.window().len() + 1)?;
    }
    let (first, second) =
        (rows(input.window()).next().unwrap_or_default(), rows(input.window()).nth(1));
    let mut layout = Layout::of(first);
    if layout.is_numbering(first, second, states) {
        layout.fit(Some(first), second.unwrap_or_default());
        input.next_line()?;
    } else {
        title.iter().try_for_each(|title| title.check(&layout, first))?;
        // A tab at the start of a title row stands for the index, and is kept for that.
        let title =
            title.as_ref().map(|title| match (layout.delimiter, title.text.strip_prefix(b"\t")) {
                (Some(b'\t'), Some(rest)) => [b"\"\"\t", rest].concat(),
                (Some(b' '), None) if title.text.starts_with(b" ") => {
                    [b"\"\"", &title.text[..]].concat()
                }
                _ => title.text.trim_ascii().to_vec(),
            });
        layout.fit(title.as_deref(), first);
    }
    Ok(layout)
}
