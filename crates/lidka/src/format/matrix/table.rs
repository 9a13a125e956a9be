//! Matrices with one row a line: CSV with any usual delimiter, columns set off by blanks, and
//! rows of digits.
//!
//! The first lines settle the [`TableLayout`]: the delimiter, a title row, and the columns at
//! either side that hold an index or nothing. Every row must then keep to it. The first line may
//! also give the numbers of rows and columns, as programming exercises do.

use super::{MatrixBuilder, RowGaps, size_line, unquoted, value};
use crate::format::builder::{DocumentBuilder, ParsedCells};
use crate::format::input::{Input, InputLine, Position, first_character, indent, is_mostly, quote};
use crate::format::limits::MAX_LINE_BYTES;
use crate::format::plaintext;
use crate::{Error, Result};

/// In order of precedence: in `0,0;1,0` the commas are decimal commas.
const DELIMITERS: &[u8] = b";\t|, ";

pub(in crate::format) fn is_table_row(line: &[u8]) -> bool {
    let fields =
        line.split(|byte| DELIMITERS.contains(byte)).filter(|field| !unquoted(field).is_empty());
    // The start of a very long row of digits is too long to be a number.
    let is_value = |field: &[u8]| field.iter().all(u8::is_ascii_digit) || value(field).is_some();
    fields.map(|field| if is_value(field) { 1 } else { -1 }).sum::<i64>() > 0
}

/// Whether a line is a comment, only delimiters, or a separator such as Markdown's `|---|---|`.
pub(in crate::format) fn is_filler(line: &[u8]) -> bool {
    match line {
        // A spreadsheet's `#N/A` or `#DIV/0!` is a damaged cell.
        [b'#', b'A'..=b'Z', b'A'..=b'Z' | b'/', rest @ ..] => {
            rest.iter().find(|byte| DELIMITERS.contains(byte)).is_none_or(|&byte| byte == b' ')
        }
        [b'#' | b'!', ..] => true,
        _ => line.iter().all(|byte| DELIMITERS.contains(byte) || b"\"-:=+".contains(byte)),
    }
}

#[derive(Clone, Copy)]
struct TableLayout {
    /// `None` for rows of digits.
    delimiter: Option<u8>,
    /// The fields before the first cell.
    skipped_fields: usize,
    /// Whether the last of those is an index. The others must be empty.
    has_index: bool,
}

impl TableLayout {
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

    /// Whether the line is mostly values, so that a fault in it is an error and it is not prose.
    fn is_meant_as_row(&self, line: &[u8]) -> bool {
        match self.delimiter {
            None => is_mostly(line, |c| c.is_ascii_digit()),
            Some(_) => is_table_row(line),
        }
    }

    /// Whether a line holds the numbers that pandas and spreadsheets give to columns. With few
    /// columns or many states that could be a row of cells, unless it leaves room for an index.
    fn is_numbering(&self, line: &[u8], next: &[u8], third: Option<&[u8]>, states: u16) -> bool {
        let numbers = || self.fields(line).skip(self.leading_empty_fields(line)).map(value);
        let Some(first @ (0.0 | 1.0)) = numbers().next().flatten() else { return false };
        let count = numbers().count();
        let counts_up =
            numbers().zip(0..).all(|(number, index)| number == Some(first + f64::from(index)));
        let is_above_index = || {
            let index = |row| self.fields(row).nth(self.leading_empty_fields(next)).and_then(value);
            self.leading_empty_fields(line) == self.leading_empty_fields(next) + 1
                && self.fields(line).count() == self.fields(next).count()
                && index(next).is_none_or(|index| index == first)
                && third.and_then(index).is_none_or(|index| index > first)
        };
        self.delimiter.is_some()
            && counts_up
            && ((count > 2 && first + count as f64 > states.into()) || is_above_index())
    }

    /// Finds the columns to the left of the cells, from the title and the first two rows.
    fn fit(&mut self, title: Option<&[u8]>, row: &[u8], next: Option<&[u8]>) {
        if self.delimiter.is_none() {
            return;
        }
        self.skipped_fields = self.leading_empty_fields(row);
        let has_label = |row| self.fields(row).nth(self.skipped_fields).and_then(value).is_none();
        let names_index = |name| {
            let names = ["", "index", "row", "Unnamed: 0"].map(str::as_bytes);
            names.iter().any(|known| known.eq_ignore_ascii_case(unquoted(name)))
        };
        self.has_index = title.is_some_and(|title| {
            self.fields(title).count() == self.fields(row).count()
                && (self.fields(title).nth(self.skipped_fields).is_some_and(names_index)
                    || (has_label(row) && next.is_some_and(has_label)))
        });
        self.skipped_fields += usize::from(self.has_index);
    }

    /// Whether a title row has a distinct name for each column of `row`. Names that could all be
    /// cells do not count, and nor do just two, which may stand above coordinates.
    fn names_columns(&self, title: &[u8], row: &[u8]) -> bool {
        let mut names: Vec<_> = self.fields(title).map(unquoted).collect();
        let is_aligned = self.delimiter.is_some() && names.len() == self.fields(row).count();
        names.retain(|name| !name.is_empty());
        let could_be_cell =
            |name: &&[u8]| plaintext::is_row(name) || matches!(name, [b'l' | b'I' | b'y' | b'Y']);
        is_aligned
            && names.len() != 2
            && names.iter().collect::<hashbrown::HashSet<_>>().len() == names.len()
            && !names.iter().all(could_be_cell)
    }

    /// `line` without its margin. Where blanks separate fields, a title row that is indented
    /// further than the row below gets the empty field that it has over the index.
    fn title_text(&self, line: &[u8], below: &[u8]) -> Vec<u8> {
        match self.delimiter {
            Some(blank @ (b' ' | b'\t')) if indent(line) > indent(below) => {
                let is_short = self.fields(line.trim_ascii()).count()
                    < self.fields(below.trim_ascii()).count();
                let empty_field = [b'"', b'"', blank];
                [if is_short { &empty_field[..] } else { &[] }, line.trim_ascii()].concat()
            }
            _ => line.trim_ascii().to_vec(),
        }
    }

    /// Whether a line that is not a valid row has the shape of one, `width` cells wide.
    fn has_row_shape(&self, line: &[u8], width: usize) -> bool {
        match self.delimiter {
            None => line.len() == width && line.iter().any(u8::is_ascii_digit),
            Some(b' ') => false,
            Some(_) => self.fields(line).count() == width + self.skipped_fields,
        }
    }

    /// If a column was empty in the first row and is not here, the error is at that row's `start`.
    fn read_row(&self, line: &InputLine, start: Position, board: &mut MatrixBuilder) -> Result<()> {
        let push = |board: &mut MatrixBuilder, field| {
            board.push(field).map_err(|error| line.locate(field, error))
        };
        let Some(delimiter) = self.delimiter else {
            let digits = unquoted(line.text);
            let rest = &digits[board.push_digits(digits, b"")..];
            let length = first_character(rest).len_utf8();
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
        if fields.by_ref().take(empty_count).any(|field| !unquoted(field).is_empty()) {
            return Err(empty_in_first_row(start, line));
        }
        fields.skip(usize::from(self.has_index)).try_for_each(|field| push(board, field))
    }
}

fn empty_in_first_row(start: Position, later: &InputLine) -> Error {
    start.invalid(format!(
        "a cell is empty here, in a column that has one on line {}: write 0 for a dead cell",
        later.number()
    ))
}

/// The line above the first row of values.
struct Title {
    text: Vec<u8>,
    position: Position,
}

impl Title {
    /// Fails if the title looks more like a damaged row.
    fn check(&self, layout: &TableLayout, row: &[u8]) -> Result<()> {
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
    builder: &mut DocumentBuilder,
) -> Result<ParsedCells> {
    let mut title = None;
    input.read_preamble(preamble_bytes, |line| {
        if line.text.starts_with(b"sep=") {
            // Excel's note of the delimiter.
            builder.used_lines.push(line.number());
        } else if !is_filler(line.text) {
            title = Some(Title { text: line.whole.to_vec(), position: line.position(line.text) });
        }
        Ok(())
    })?;
    let mut board = MatrixBuilder::new(builder)?;
    let size = read_size_line(input, board.rule.states())?;
    let layout =
        find_layout(input, title.filter(|_| size.is_none()), board.rule.states(), builder)?;

    // Where the first row is, and its number of fields with the empty ones at its ends.
    let (mut first_row, mut gaps) = (None, RowGaps::default());
    while let Some(line) = input.next_line()? {
        if is_filler(line.text) {
            gaps.add_gap(&line);
            continue;
        }
        let (start, first_fields) = *first_row.get_or_insert_with(|| {
            let is_delimiter = |byte: &&u8| Some(**byte) == layout.delimiter.filter(|&d| d != b' ');
            (line.position(line.whole), line.whole.iter().filter(is_delimiter).count() + 1)
        });
        let outcome = layout.read_row(&line, start, &mut board);
        if let Some(width) = board.width.filter(|_| outcome.is_err())
            && !layout.is_meant_as_row(line.text)
            && !layout.has_row_shape(line.text, width)
        {
            input.stop_at_prose(&|line| !is_filler(line) && layout.is_meant_as_row(line))?;
            break;
        }
        outcome?;
        let (cells, fields) = (board.row.len(), board.row.len() + layout.skipped_fields);
        if cells == 0 {
            return Err(line.invalid(line.text, "this row has no cells"));
        } else if board.width.is_some_and(|width| width < cells) && fields <= first_fields {
            return Err(empty_in_first_row(start, &line));
        }
        board.end_row().map_err(|error| line.locate(&line.text[line.text.len()..], error))?;
        gaps.add_row();
    }
    let (width, height) = (board.width.unwrap_or(0) as u64, board.buffer.y());
    if let Some((_, position)) =
        size.filter(|&(sides, _)| sides != [height, width] && sides != [width, height])
    {
        let message = format!("this size is not that of the {height} rows of {width} cells below");
        return Err(position.invalid(message));
    }
    if let Some(number) = gaps.first.filter(|_| height > 2 && !gaps.is_double_spaced()) {
        builder.warnings.push(format!("took the rows above and below line {number} for one board"));
    }
    Ok(board.finish())
}

/// The first lines of values, with their indentation.
fn first_rows<'a>(input: &'a mut Input) -> Result<Vec<&'a [u8]>> {
    fn rows(text: &[u8]) -> impl Iterator<Item = &[u8]> {
        text.split(|&byte| byte == b'\n').filter(|line| !is_filler(line.trim_ascii()))
    }
    while !input.is_ended()
        && input.window().len() < 2 * MAX_LINE_BYTES
        && rows(input.window()).nth(3).is_none()
    {
        input.fill(2 * input.window().len() + 1)?;
    }
    Ok(rows(input.window()).take(3).collect())
}

/// Moves past a first line of two numbers that cannot be a row, if one is the next row's width.
fn read_size_line(input: &mut Input, states: u16) -> Result<Option<([u64; 2], Position)>> {
    let [first, row, ..] = first_rows(input)?[..] else { return Ok(None) };
    let (row, layout) = (row.trim_ascii(), TableLayout::of(row.trim_ascii()));
    let width = if layout.delimiter.is_some() { layout.fields(row).count() } else { row.len() };
    let is_size = |sides: &[u64; 2]| {
        let longer = sides[0].max(sides[1]);
        sides.contains(&(width as u64)) && longer >= if width == 2 { states.into() } else { 2 }
    };
    let size =
        size_line(first.trim_ascii()).filter(is_size).map(|sides| (sides, input.position(0)));
    if size.is_some() {
        input.skip_line()?;
    }
    Ok(size)
}

/// Looks at the first lines of values, and moves past the first if it is a title.
fn find_layout(
    input: &mut Input,
    title: Option<Title>,
    states: u16,
    builder: &mut DocumentBuilder,
) -> Result<TableLayout> {
    let whole = first_rows(input)?;
    let row = |index: usize| whole.get(index).map(|line| line.trim_ascii());
    let Some(first) = row(0) else { return Ok(TableLayout::of(b"")) };
    let mut layout = TableLayout::of(first);
    if let Some(second) = row(1)
        && let numbers = layout.title_text(whole[0], whole[1])
        && layout.is_numbering(&numbers, second, row(2), states)
    {
        layout.fit(Some(&numbers), second, row(2));
        if !layout.has_index {
            let warning = format!("took the line {} for column numbers, not cells", quote(first));
            builder.warnings.push(warning);
        }
        input.next_line()?;
    } else if let Some(title) = title {
        title.check(&layout, first)?;
        let text = layout.title_text(&title.text, whole[0]);
        layout.fit(Some(&text), first, row(1));
        if layout.names_columns(&text, first) {
            builder.used_lines.push(title.position.line);
        }
    } else {
        layout.fit(None, first, row(1));
    }
    Ok(layout)
}
