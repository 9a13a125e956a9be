//! Reading a file that holds one RLE after another.

use super::input::{Input, lines};
use super::rle::{Header, is_body};
use super::{Document, Format, Reader, embedded};
use crate::text::ByteStream;
use crate::{Error, Result};

/// Calls `visit` with each pattern and the line on which its cells start. Text between patterns is
/// treated as the text around a single one is.
pub(crate) fn read_each_rle(
    reader: &Reader,
    bytes: &[u8],
    mut visit: impl FnMut(Document, u64) -> Result<()>,
) -> Result<()> {
    let mut text = whole_text(bytes)?;
    // A table may come before or after the patterns that need it.
    let mut reader = reader.clone();
    let mut last_table = Vec::new();
    for table in embedded::spans(&text) {
        if text[table.clone()] != last_table {
            last_table = text[table.clone()].to_vec();
            reader.rule_files.add("", &last_table)?;
        }
        text[table].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
    }

    let (mut rest, mut first_line) = (&text[..], 1);
    let line_ends = |text: &[u8]| memchr::memchr_iter(b'\n', text).count() as u64;
    while let Some((start, end)) = next_pattern(rest) {
        let line = first_line + line_ends(&rest[..start]);
        if rest[start..end].trim_ascii() == b"!" {
            let message = "a lone `!` is no RLE; an empty pattern needs the header `x = 0, y = 0`";
            return Err(Error::invalid(message).at_line(line));
        }
        let document = reader.read(&rest[..end]).map_err(|error| {
            let line = error.line().map_or(line, |within| first_line + within - 1);
            error.at_line(line)
        })?;
        if document.format() != Some(Format::Rle) {
            return Err(Error::invalid("a pattern that is not RLE comes before this").at_line(line));
        }
        visit(document, line)?;
        (first_line, rest) = (first_line + line_ends(&rest[..end]), &rest[end..]);
    }
    match rest.len() == text.len() {
        true => Err(Error::invalid("the file has no pattern in RLE")),
        false => Ok(()),
    }
}

fn whole_text(bytes: &[u8]) -> Result<Vec<u8>> {
    let (mut input, mut text) = (Input::open(ByteStream::new(bytes))?, Vec::new());
    while let window @ [_, ..] = input.fill(1)? {
        text.extend_from_slice(window);
        let length = window.len();
        input.advance(length);
    }
    input.finish(Ok(text))
}

/// Where the next pattern's header or body starts, and where it ends: after its `!`, or else at the
/// next header.
fn next_pattern(text: &[u8]) -> Option<(usize, usize)> {
    let mut start = None;
    for (offset, line) in lines(text).filter(|(_, line)| !line.starts_with(b"#")) {
        let is_header = Header::parse(line).is_some();
        match start {
            Some(start) if is_header => return Some((start, offset)),
            None if is_header || is_body(line) || line == b"!" => start = Some(offset),
            _ => {}
        }
        if let Some(start) = start.filter(|_| line.contains(&b'!')) {
            return Some((start, offset + memchr::memchr(b'!', &text[offset..])? + 1));
        }
    }
    start.map(|start| (start, text.len()))
}
