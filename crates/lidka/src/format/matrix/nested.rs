//! Matrices in brackets, as programming languages write and print them.
//!
//! One grammar covers JSON, Python, NumPy, C, Java and Rust: a list of rows in any kind of
//! bracket, with optional commas. A row is a list of cells or a string of them. The outer list may
//! be missing, as when rows are printed one by one, and so may the inner ones, as in MATLAB's
//! `[0 1; 1 1]`.

use super::{MatrixBuilder, unquoted, value};
use crate::format::builder::{DocumentBuilder, ParsedCells};
use crate::format::input::{Input, lines, offset_in, quote};
use crate::format::plaintext::{self, CellSymbols, is_comment};
use crate::{Error, ErrorKind, Result};

/// What may stand before the bracket of a row.
const CONSTRUCTORS: [&[u8]; 4] = [b"vec!", b"new int[]", b"c", b"listOf"];
const MAX_BRACKETS_TRIED: usize = 10_000;
const MAX_FIELD_BYTES: usize = 1 << 20;

fn closing_bracket(bracket: u8) -> Option<u8> {
    b"[{(".iter().position(|&known| known == bracket).map(|index| b"]})"[index])
}

/// The length of the field that `text` starts with.
fn field_length(text: &[u8]) -> usize {
    let ends_field = |byte: &u8| byte.is_ascii_whitespace() || b",;[]{}()".contains(byte);
    match text {
        [mark @ (b'"' | b'\''), rest @ ..] => {
            memchr::memchr2(*mark, b'\n', rest).map_or(text.len(), |end| end + 2)
        }
        _ => text.iter().position(ends_field).unwrap_or(text.len()),
    }
}

/// The length of the opening of a list that `text` starts with, and the bracket that closes it.
fn opening(text: &[u8]) -> Option<(usize, u8)> {
    let after =
        |word: &[u8]| Some((word.len() + 1, closing_bracket(*text.strip_prefix(word)?.first()?)?));
    after(b"").or_else(|| CONSTRUCTORS.into_iter().find_map(after))
}

/// Looking only a little ahead keeps the search for a matrix linear in the length of the text.
fn ahead(text: &[u8], offset: usize) -> &[u8] {
    &text[offset..text.len().min(offset + 400)]
}

fn opening_brackets(text: &[u8]) -> impl Iterator<Item = usize> {
    let code = lines(text).filter(|(_, line)| !is_comment(line));
    let in_line = move |(_, line)| {
        memchr::memchr3_iter(b'[', b'{', b'(', line).map(move |at| offset_in(text, line) + at)
    };
    code.flat_map(in_line).take(MAX_BRACKETS_TRIED)
}

/// Whether `offset` starts a line, or follows `=` or `:`.
fn starts_line_or_value(text: &[u8], offset: usize) -> bool {
    let before = text[..offset].iter().rfind(|byte| !matches!(byte, b' ' | b'\t'));
    matches!(before, None | Some(b'\n' | b'=' | b':'))
}

/// The offset of the bracket that opens a list of lists of cells, and whether there are several.
pub(in crate::format) fn find_nested(text: &[u8]) -> Option<(usize, bool)> {
    let mut one_row = None;
    for offset in opening_brackets(text).filter(|&offset| opens_rows(ahead(text, offset))) {
        let start = ahead(text, offset);
        let row_end = start.iter().position(|byte| b"]})".contains(byte)).unwrap_or(start.len());
        let mut after_row =
            start[row_end..].iter().skip(1).filter(|byte| !b", \t\n".contains(byte));
        if !after_row.next().is_some_and(|byte| b"]})".contains(byte)) {
            return Some((offset, true));
        }
        // Rule out a citation `[[1]]`, an index `a[b[1]]` and a call `f(g(1, 2))`.
        let is_list = start[0] == b'[' && start[..row_end].iter().any(|byte| b", ".contains(byte));
        let is_array = text[..offset].ends_with(b"(") && start[0] == b'[';
        one_row = one_row
            .or((starts_line_or_value(text, offset) || is_list || is_array).then_some(offset));
    }
    one_row.map(|offset| (offset, false))
}

/// The offset of the bracket that opens a matrix with one level of them. Unless the text is all
/// there is, the list must have several items.
pub(in crate::format) fn find_flat(text: &[u8], is_alone: bool) -> Option<usize> {
    opening_brackets(text).find(|&offset| {
        let start = ahead(text, offset);
        let list = start.split(|&byte| byte == b']').next().unwrap_or(start).trim_ascii_end();
        start[0] == b'['
            && starts_line_or_value(text, offset)
            && opens_flat_list(start)
            && (is_alone || list.len() == start.len() || list.iter().any(|b| b",; ".contains(b)))
    })
}

/// Whether `text` starts with a list of lists of cells. Deeper lists count, to get a clear error.
fn opens_rows(text: &[u8]) -> bool {
    let (mut rest, mut depth) = (&text[1..], 1);
    loop {
        rest = rest.trim_ascii_start();
        if rest.starts_with(b"#") || rest.starts_with(b"//") {
            rest = &rest[memchr::memchr(b'\n', rest).unwrap_or(rest.len())..];
        } else if let Some((length, _)) = opening(rest).filter(|_| depth < 100) {
            (rest, depth) = (&rest[length..], depth + 1);
        } else {
            break;
        }
    }
    // In `np.array([[0]])` the parenthesis is a call, and the matrix starts at the next bracket.
    let is_call = text[0] == b'(' && depth > 2;
    // The first cell may be the faulty one.
    let row = rest.split(|byte| b"]})".contains(byte)).next().unwrap_or(rest);
    let is_cell = value(&rest[..field_length(rest)]).is_some()
        || (text[0] == b'['
            && row.split(|&byte| byte == b',').skip(1).any(|field| value(field).is_some()));
    depth > 1
        && !is_call
        && (is_cell || (text[0] == b'[' && (depth == 100 || rest.starts_with(b"]"))))
}

/// Whether `text` starts with `[]`, a list of strings of cells, or a line of only cells.
fn opens_flat_list(text: &[u8]) -> bool {
    let rest = text[1..].trim_ascii_start();
    let first = &rest[..field_length(rest)];
    if first.len() > 2 && unquoted(first) != first {
        return unquoted(first).iter().all(|&byte| string_cell(byte).is_ascii_digit());
    }
    let line = rest.split(|&byte| byte == b'\n').next().unwrap_or(rest);
    let mut fields = line.split(|byte| b" \t,;[]".contains(byte)).filter(|field| !field.is_empty());
    match fields.clone().count() {
        0 => rest.starts_with(b"]"),
        1 => false,
        count => fields.by_ref().take(20.min(count)).all(|field| value(field).is_some()),
    }
}

/// A character of a string of cells, as a digit if it draws a cell.
fn string_cell(byte: u8) -> u8 {
    plaintext::state_of(char::from(byte)).map_or(byte, |state| b'0' + state)
}

pub(in crate::format) fn read_nested(
    input: &mut Input,
    builder: &mut DocumentBuilder,
) -> Result<ParsedCells> {
    let (start, is_set) = (input.position(0), input.window().starts_with(b"{"));
    let has_tuples = input.window()[1..].trim_ascii_start().starts_with(b"(");
    let is_pairs = has_tuples && {
        let row = ahead(input.window(), 0).split(|&byte| byte == b')').next().unwrap_or_default();
        row.iter().filter(|&&byte| byte == b',').count() == 1
    };
    let advice = "to give coordinates, write a line `#Life 1.06` and then `x y` for each cell";
    if is_pairs && is_set {
        return Err(start.invalid(format!("a set of pairs is not a matrix; {advice}")));
    }
    let mut parser =
        ListParser { input, board: MatrixBuilder::new(builder)?, symbols: CellSymbols::default() };
    match parser.matrix() {
        Err(error) if is_pairs && error.kind() == ErrorKind::Invalid => {
            return Err(start.invalid(format!("these pairs are not a matrix ({error}); {advice}")));
        }
        outcome => outcome?,
    }
    if is_pairs {
        builder.warnings.push(format!("took the pairs for the rows of a board two wide; {advice}"));
    }
    builder.warnings.extend(parser.symbols.check().map_err(|error| start.locate(error))?);
    Ok(parser.board.finish())
}

struct ListParser<'a, 'b> {
    input: &'a mut Input<'b>,
    board: MatrixBuilder,
    symbols: CellSymbols,
}

impl ListParser<'_, '_> {
    fn matrix(&mut self) -> Result<()> {
        let start = self.input.position(0);
        let close = self.open()?.unwrap_or(b']');
        let first = self.skip_blanks()?;
        if first == Some(close)
            || matches!(first, Some(b'"' | b'\''))
            || opening(self.input.fill(16)?).is_some()
        {
            self.rows(close)?;
            // One bracket too many or too few would otherwise drop the rows after it.
            self.skip_separator()?;
            let text = self.input.fill(400)?;
            let more =
                |text: &[u8]| text.starts_with(b"[") && (opens_rows(text) || opens_flat_list(text));
            if text.starts_with(b"]") || more(text) {
                return Err(self.input.invalid("the matrix has ended, but its brackets go on"));
            }
            return Ok(());
        }
        self.cells(close, true)?;
        while self.skip_separator()? == Some(b'[') {
            self.input.advance(1);
            self.cells(b']', false)?;
        }
        if self.board.buffer.y() < 2 {
            return Err(start.invalid(
                "a flat list is not a board: put each row in brackets, like [[0,1],[1,1]]",
            ));
        }
        Ok(())
    }

    /// Moves past the opening of a list, if one is next, and gives its closing bracket.
    fn open(&mut self) -> Result<Option<u8>> {
        let Some((length, close)) = opening(self.input.fill(16)?) else { return Ok(None) };
        self.input.advance(length);
        Ok(Some(close))
    }

    /// Moves to the next byte that is not blank or in a comment.
    fn skip_blanks(&mut self) -> Result<Option<u8>> {
        loop {
            match self.input.fill(2)? {
                [b' ' | b'\t' | b'\n', ..] => self.input.advance(1),
                [b'#', ..] | [b'/', b'/', ..] => self.input.skip_line()?,
                text => return Ok(text.first().copied()),
            }
        }
    }

    fn skip_separator(&mut self) -> Result<Option<u8>> {
        if self.skip_blanks()? == Some(b',') {
            self.input.advance(1);
        }
        self.skip_blanks()
    }

    fn cut_short(&self, close: u8) -> Error {
        self.input
            .invalid(format!("the matrix is cut short: it ends before its `{}`", char::from(close)))
    }

    fn rows(&mut self, close: u8) -> Result<()> {
        while self.skip_blanks()?.ok_or_else(|| self.cut_short(close))? != close {
            match self.open()? {
                Some(close) => self.cells(close, false)?,
                None => self.string_row()?,
            }
            self.skip_separator()?;
        }
        self.input.advance(1);
        Ok(())
    }

    fn string_row(&mut self) -> Result<()> {
        let length = self.next_field_length()?;
        let field = &self.input.window()[..length];
        let fail = |offset, error| self.input.position(offset).locate(error);
        if unquoted(field) == field {
            if field.starts_with(b"...") {
                self.board.push(field).map_err(|error| fail(0, error))?;
            }
            let found = quote(&self.input.window()[..length.max(1)]);
            return Err(self.input.invalid(format!("a row should start here, not {found}")));
        }
        for (offset, &byte) in unquoted(field).iter().enumerate() {
            self.symbols.state_of(char::from(byte));
            self.board.push(&[string_cell(byte)]).map_err(|error| fail(offset + 1, error))?;
        }
        self.input.advance(length);
        self.end_row()
    }

    /// Reads one row, up to and with its closing bracket. If `has_breaks`, semicolons and line
    /// ends make it several.
    fn cells(&mut self, close: u8, has_breaks: bool) -> Result<()> {
        let mut needs_cell = true;
        loop {
            let text = self.input.fill(64)?;
            let Some(&byte) = text.first() else { return Err(self.cut_short(close)) };
            match byte {
                b';' | b'\n' if has_breaks => {
                    if !self.board.row.is_empty() {
                        self.end_row()?;
                    }
                    self.input.advance(1);
                }
                b' ' | b'\t' | b'\n' => self.input.advance(1),
                b',' if !needs_cell => {
                    needs_cell = true;
                    self.input.advance(1);
                }
                b'#' => self.input.skip_line()?,
                b'/' if text.starts_with(b"//") => self.input.skip_line()?,
                _ if byte == close => {
                    if !has_breaks || !self.board.row.is_empty() {
                        self.end_row()?;
                    }
                    self.input.advance(1);
                    return Ok(());
                }
                b'[' | b'{' | b'(' => {
                    let message = "a cell should be here: a board has only two levels of brackets";
                    return Err(self.input.invalid(message));
                }
                b']' | b'}' | b')' | b';' => {
                    let message = format!("this row should end with `{}`", char::from(close));
                    return Err(self.input.invalid(message));
                }
                _ => needs_cell = self.next_cells()?,
            }
        }
    }

    /// Reads at least one cell, and says whether a comma came last.
    fn next_cells(&mut self) -> Result<bool> {
        let text = self.input.window();
        let separator = match text {
            [_, b',' | b'.', b' ', ..] => &text[1..3],
            [_, b',' | b' ', ..] => &text[1..2],
            _ => b",",
        };
        let (ends_in_comma, length) =
            (separator[0] == b',', self.board.push_digits(text, separator));
        if length > 0 {
            self.input.advance(length);
            return self.board.check_length().map(|()| ends_in_comma);
        }
        let length = self.next_field_length()?;
        let outcome = self.board.push(&self.input.window()[..length]);
        outcome.map_err(|error| self.input.position(0).locate(error))?;
        self.input.advance(length);
        Ok(false)
    }

    /// Brings the whole of the next field into the window.
    fn next_field_length(&mut self) -> Result<usize> {
        loop {
            let length = field_length(self.input.window());
            if length < self.input.window().len()
                || self.input.is_ended()
                || length > MAX_FIELD_BYTES
            {
                return Ok(length);
            }
            self.input.fill(2 * length + 1)?;
        }
    }

    fn end_row(&mut self) -> Result<()> {
        self.board.end_row().map_err(|error| self.input.position(0).locate(error))
    }
}
