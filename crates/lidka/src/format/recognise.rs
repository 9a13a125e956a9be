//! Decides which format a text is in, and where the pattern starts.
//!
//! Code fences and tags cut the start of the text into *segments*. Each is searched for evidence,
//! from the strongest to the weakest: a line that only one format has, such as an RLE header; a
//! bracket that opens a list of cells; and last, lines that are written in a format's alphabet,
//! of which the largest share wins. Anything before the pattern is comment or prose.
//!
//! This only finds the start. The format's own reader is strict, and a line that is mostly cells
//! is left to it, so a damaged row is an error and is not passed over as prose.

use super::input::{Input, after_prefix, first_character};
use super::limits::MAX_NOTE_BYTES;
use super::{Format, apgcode, life, matrix, plaintext, rle};
use crate::{Error, Result};
use std::ops::Range;

const ZIP_MARK: &[u8] = b"PK\x03\x04";
const FIRST_LOOK_BYTES: usize = 32 << 10;
/// How much of a line is looked at to tell its alphabet.
const SAMPLE_BYTES: usize = 1024;

#[derive(Clone, Copy)]
struct Finding {
    format: Format,
    /// The offset in the segment of the pattern's first line or bracket.
    start: usize,
}

/// Moves `input` to the segment with the pattern, and says how many bytes of it come first.
pub(super) fn recognise(input: &mut Input) -> Result<(Format, usize)> {
    if input.is_binary_pbm() {
        return Ok((Format::Pbm, 0));
    }
    let mut wanted_bytes = FIRST_LOOK_BYTES;
    loop {
        // An archive may hold a pattern as plain text.
        if input.fill(wanted_bytes)?.starts_with(ZIP_MARK) {
            return Err(explain(input));
        }
        let head = judgeable(input.window(), input.is_ended());
        if let Some((segment, finding)) = search(head) {
            if segment.end < head.len() {
                input.cut_off(segment.end);
            }
            input.advance(segment.start);
            return Ok((finding.format, finding.start));
        }
        if input.is_ended() || head.contains(&0) {
            return Err(explain(input));
        }
        if input.window().len() >= MAX_NOTE_BYTES {
            let mebibytes = MAX_NOTE_BYTES >> 20;
            return Err(input.invalid(format!("no pattern starts in the first {mebibytes} MiB")));
        }
        wanted_bytes = (8 * input.window().len()).min(MAX_NOTE_BYTES);
    }
}

/// The window without a last line of which too little has arrived.
fn judgeable(window: &[u8], is_ended: bool) -> &[u8] {
    match memchr::memrchr(b'\n', window) {
        Some(last) if !is_ended && window.len() - last <= SAMPLE_BYTES => &window[..=last],
        _ => window,
    }
}

/// Each line's offset, and its text without the blanks at its ends.
pub(super) fn lines(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let mut next = 0;
    memchr::memchr_iter(b'\n', text).chain([text.len()]).map(move |end| {
        let start = std::mem::replace(&mut next, end + 1);
        (start, text[start..end].trim_ascii())
    })
}

/// `#` also draws live cells, so a line that is a row of a picture is not a comment.
pub(super) fn is_comment(line: &[u8]) -> bool {
    match line {
        [b'#', b'#' | b'.', ..] => !plaintext::is_mostly_cells(sample(line)),
        [b'#', ..] => !plaintext::is_row(sample(line)),
        _ => line.starts_with(b"!"),
    }
}

fn sample(line: &[u8]) -> &[u8] {
    &line[..line.len().min(SAMPLE_BYTES)]
}

fn search(head: &[u8]) -> Option<(Range<usize>, Finding)> {
    let is_page = is_markup(head);
    let segments = segments(head);
    let certain = segments
        .iter()
        .find_map(|segment| Some((segment.clone(), find_signature(&head[segment.clone()])?)));
    // Every second segment is inside a fence, and so is the likelier place.
    let (inside, outside) = (segments.iter().skip(1).step_by(2), segments.iter().step_by(2));
    certain.or_else(|| {
        inside.chain(outside.filter(|_| !is_page)).find_map(|segment| {
            let text = &head[segment.clone()];
            let bracket = || {
                let start = matrix::find_opening_bracket(text)?;
                Some(Finding { format: Format::Json, start })
            };
            let finding = (!text.contains(&0)).then(|| bracket().or_else(|| find_rows(text)))??;
            Some((segment.clone(), finding))
        })
    })
}

fn is_markup(head: &[u8]) -> bool {
    let start = head.trim_ascii_start();
    ["<!doctype", "<html", "<?xml", "<svg"].iter().any(|tag| after_prefix(start, tag).is_some())
}

/// The text between the marks that people and web pages put around code.
fn segments(head: &[u8]) -> Vec<Range<usize>> {
    let mut segments = Vec::new();
    let mut start = 0;
    let could_be_marked =
        |line: &[u8]| memchr::memchr3(b'`', b'[', b'<', line).is_some() || line.starts_with(b"~~~");
    for (_, line) in lines(head).filter(|(_, line)| could_be_marked(line)) {
        // A comment may speak of marks, but it may also be the last line inside them.
        let closes_tag = || {
            ["[/code]", "</code>", "</pre>"]
                .iter()
                .any(|tag| memchr::memmem::find(line, tag.as_bytes()).is_some())
        };
        if is_comment(line) && !(segments.len() % 2 == 1 && closes_tag()) {
            continue;
        }
        let line_start = line.as_ptr().addr() - head.as_ptr().addr();
        let mut index = 0;
        while index < line.len() {
            let length = mark_length(&line[index..]);
            if length > 0 {
                // Marks that touch, as in `<pre><code>`, count as one.
                if line_start + index > start || segments.is_empty() {
                    segments.push(start..line_start + index);
                }
                start = line_start + index + length;
            }
            index += length.max(1);
        }
    }
    segments.push(start..head.len());
    segments
}

/// The length of the fence or tag that `text` starts with, or 0.
fn mark_length(text: &[u8]) -> usize {
    match text {
        [fence @ b'`', ..] | [fence @ b'~', b'~', b'~', ..] => {
            let length = text.iter().take_while(|byte| *byte == fence).count();
            let names_language =
                length >= 3 && text[length..].iter().all(u8::is_ascii_alphanumeric);
            if names_language { text.len() } else { length }
        }
        [open @ (b'[' | b'<'), rest @ ..] => {
            let close = if *open == b'[' { b']' } else { b'>' };
            let name = rest.strip_prefix(b"/").unwrap_or(rest);
            let is_tag = ["code", "pre"].iter().any(|tag| {
                after_prefix(name, tag)
                    .and_then(<[u8]>::first)
                    .is_some_and(|c| !c.is_ascii_alphabetic())
            });
            let end = || memchr::memchr(close, sample(text)).map(|end| end + 1);
            is_tag.then(end).flatten().unwrap_or(0)
        }
        _ => 0,
    }
}

fn find_signature(text: &[u8]) -> Option<Finding> {
    const OPENINGS: [(&str, Format); 4] = [
        ("[M2]", Format::Macrocell),
        ("#Life 1.05", Format::Life105),
        ("#Life 1.06", Format::Life106),
        ("#MCell", Format::MCell),
    ];
    lines(text).find_map(|(start, line)| {
        let format = match OPENINGS.iter().find(|(word, _)| after_prefix(line, word).is_some()) {
            Some(&(_, format)) => format,
            None if rle::is_header(line) => Format::Rle,
            None if !line.is_empty() && matrix::is_plain_pbm(&text[start..]) => Format::Pbm,
            None => return None,
        };
        Some(Finding { format, start })
    })
}

fn alphabet(line: &[u8]) -> Option<Format> {
    if line.is_empty() || is_comment(line) {
        None
    } else if plaintext::is_row(sample(line)) {
        Some(Format::Plaintext)
    } else if matrix::is_table_row(sample(line)) {
        Some(Format::Text)
    } else if rle::is_body(sample(line)) {
        Some(Format::Rle)
    } else if plaintext::is_counted_row(sample(line)) {
        Some(Format::Plaintext)
    } else {
        None
    }
}

/// Finds a pattern that has only its alphabet to go by.
fn find_rows(text: &[u8]) -> Option<Finding> {
    let mut shares = [(Format::Plaintext, 0), (Format::Text, 0), (Format::Rle, 0)];
    for (_, line) in lines(text) {
        let format = alphabet(line);
        // A rule of `#` among comments looks like a row.
        let weight = if line.iter().all(|&byte| byte == b'#') { 1 } else { 2 * line.len() };
        shares
            .iter_mut()
            .filter(|share| Some(share.0) == format)
            .for_each(|share| share.1 += weight);
    }
    let rows = shares.into_iter().filter(|share| share.1 > 0).max_by_key(|share| share.1);
    let found = rows.and_then(|(format, _)| Some((format, first_row(text, format)?)));
    let (format, start) = match found {
        Some((Format::Plaintext, _)) if lines(text).any(|(_, line)| life::opens_block(line)) => {
            (Format::Life105, lines(text).find(|(_, line)| line.starts_with(b"#"))?.0)
        }
        Some((Format::Text, start)) if sample(&text[start..]).iter().any(|b| b",;".contains(b)) => {
            (Format::Csv, start)
        }
        Some(found) => found,
        None => (Format::Apgcode, lines(text).find(|(_, line)| apgcode::is_code(line))?.0),
    };
    Some(Finding { format, start })
}

/// Where the rows start. Among prose, a lone `***` or `1` is not taken for a pattern.
fn first_row(text: &[u8], format: Format) -> Option<usize> {
    let is_nearly_row = |line: &[u8]| match format {
        Format::Rle => rle::is_mostly_cells(sample(line)),
        Format::Plaintext => plaintext::is_mostly_cells(sample(line)),
        // The table's reader looks at the line above itself, since it may be a title row.
        _ => false,
    };
    let (mut start, mut row_count, mut is_convincing, mut has_prose) = (None, 0, false, false);
    for (offset, line) in lines(text).filter(|(_, line)| !line.is_empty() && !is_comment(line)) {
        let is_row = alphabet(line) == Some(format);
        if !is_row && !is_nearly_row(line) {
            (start, row_count, is_convincing, has_prose) = (None, 0, false, true);
            continue;
        }
        start.get_or_insert(offset);
        row_count += 1;
        is_convincing |= is_row && (format != Format::Plaintext || plaintext::has_live_cell(line));
        let can_stand_alone = match format {
            Format::Rle => true,
            Format::Text => line.len() > 2,
            _ => line.contains(&b'.') && line.len() > 2,
        };
        if is_convincing && (row_count > 1 || can_stand_alone) {
            return start;
        }
    }
    start.filter(|_| !has_prose)
}

/// Why the window holds no pattern.
fn explain(input: &Input) -> Error {
    let head = input.window();
    let Some((offset, line)) = lines(head).find(|(_, line)| !line.is_empty() && !is_comment(line))
    else {
        return match head.trim_ascii() {
            [] => Error::invalid("the input is empty"),
            _ => input
                .position(head.trim_ascii_end().len())
                .invalid("there are comments, but no pattern"),
        };
    };
    let cause = if head.starts_with(ZIP_MARK) {
        "it is a zip archive; unpack it, or save a spreadsheet as CSV".into()
    } else if head.iter().any(|byte| (0..9).contains(byte)) {
        "it is binary data".into()
    } else if first_character(line) == '<' {
        "it looks like a web page, perhaps from a failed download".into()
    } else {
        let line = super::input::quote(line);
        format!("{line} does not start RLE, macrocell, a picture, a matrix or an apgcode")
    };
    input.position(offset).invalid(format!("this is not a pattern: {cause}"))
}
