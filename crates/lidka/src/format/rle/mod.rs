//! Run-length encoding: `#` lines, a header `x = 3, y = 3, rule = B3/S23`, and a body such as
//! `bo$2bo$3o!`. The header's size only places the pattern on a bounded grid.

mod body;
mod expand;
mod header;
mod write;

pub(super) use body::{Body, Dialect};
pub(super) use header::Header;
pub(super) use write::write;
#[cfg(feature = "internal")]
pub(super) use write::{Encoder, write_header, write_trailer};

use super::bands::Bands;
use super::draft::{Cells, Draft, integer};
use super::input::{Input, Line, after_prefix, is_mostly, lines, quote, words};
use super::life::coordinate_pair;
use super::limits::MAX_NOTE_BYTES;
use super::recognise::candidates;
use super::surroundings::left_out_keys;
use crate::{Format, Int, Result};
use header::{after_key, keys};

/// Whether a line can only be the body of RLE.
pub(super) fn is_body(line: &[u8]) -> bool {
    let cells = line.split(|&byte| byte == b'!').next().unwrap_or(line);
    let has = |test: fn(&u8) -> bool| cells.iter().any(test);
    let is_ended = cells.len() < line.len();
    let (has_rows, has_counts) = (has(|&b| b == b'$'), has(u8::is_ascii_digit));
    has(u8::is_ascii_alphabetic)
        && is_cells(cells)
        && (has_rows
            || (has_counts && is_ended)
            || (is_two_state(cells) && (has_counts || is_ended)))
}

fn is_two_state(text: &[u8]) -> bool {
    text.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'b' | b'o' | b'$' | b' ' | b'\t'))
}

/// Whether text has only the characters of a body. With spaces, other states would be words.
pub(super) fn is_cells(text: &[u8]) -> bool {
    is_two_state(text)
        || text.iter().all(|&byte| is_body_character(char::from(byte)) || byte == b'\t')
}

pub(super) fn is_body_character(character: char) -> bool {
    matches!(character, '0'..='9' | 'b' | 'o'..='z' | 'A'..='X' | '.' | '$')
}

pub(super) fn is_mostly_cells(line: &[u8]) -> bool {
    is_mostly(line, |c| matches!(c, '0'..='9' | 'b' | 'o' | '$'))
        || line.iter().all(|b| matches!(b, b'0'..=b'9' | b'.' | b'A'..=b'X'))
        || (line.contains(&b'$') && !line.contains(&b' '))
}

pub(super) fn read(input: &mut Input, preamble_bytes: usize, draft: &mut Draft) -> Result<Cells> {
    let corner = read_preamble(input, preamble_bytes, draft)?;
    let declared = read_header(input, draft)?;
    // In Life 1.05, `#R` gives the rule.
    if let Some(rule) = draft.notes.comments.iter().find(|comment| comment.starts_with("R "))
        && !draft.has_rule()
        && rule[2..].parse::<crate::Rule>().is_ok()
    {
        let line = quote(format!("#{rule}").as_bytes());
        draft.warnings.push(format!("took {line} for a comment; RLE has its rule in the header"));
    }

    // An unknown rule may be defined after a long body.
    let rule = draft.rule();
    let mut body = Body::new(Dialect::Golly, rule.as_ref().ok().cloned(), draft);
    let bands = declared.and_then(|size| Bands::new(draft, size, corner.clone()));
    let is_ended = match body.read(input, bands.as_ref()) {
        Err(error) => return Err(rule.err().unwrap_or(error)),
        Ok(is_ended) => is_ended,
    };
    let corner = bands.map(|bands| bands.corner_of_row(body.rows_above())).or(corner);
    let (canvas, seen) = body.finish();
    if is_ended {
        read_trailer(input, draft)?;
    } else if seen.1 < declared.map_or(0, |(_, height)| height) {
        let (seen, declared) = (seen.1, declared.unwrap_or_default().1);
        return Err(input.invalid(format!(
            "the pattern is cut short: it has {seen} of its {declared} rows and no final `!`"
        )));
    } else {
        draft.warnings.push("the pattern has no final `!`, so it may be cut short".into());
    }
    Ok(Cells::Rows { canvas, size: declared.unwrap_or(seen), corner })
}

/// Reads the `#` lines above the header, and gives the position if they have one.
fn read_preamble(input: &mut Input, bytes: usize, draft: &mut Draft) -> Result<Option<(Int, Int)>> {
    let (mut corner, mut is_at_top) = (None, true);
    input.read_preamble(bytes, |line| {
        if let Some(fields) = after_prefix(line.text, "#CXRLE") {
            if is_at_top {
                return read_extension(line, fields, &mut corner, draft);
            }
            let warning = "ignored a #CXRLE line that is below other comments, as Golly does";
            if draft.warnings.is_empty() {
                draft.warnings.push(warning.into());
            }
            return Ok(());
        }
        is_at_top &= !line.text.starts_with(b"#");
        match line.text {
            [b'#', b'r', b' ' | b'\t', rule @ ..] => draft.read_rule(line, rule),
            // XLife's positions, which Golly ignores.
            [b'#', b'P' | b'R', rest @ ..] if coordinate_pair(rest).is_some() => {}
            [b'#', ..] => draft.read_note(line)?,
            _ => {}
        }
        Ok(())
    })?;
    Ok(corner)
}

fn read_extension(
    line: &Line,
    fields: &[u8],
    corner: &mut Option<(Int, Int)>,
    draft: &mut Draft,
) -> Result<()> {
    let value = |key| {
        (0..fields.len()).find_map(|index| {
            fields[index].is_ascii_alphabetic().then(|| after_key(&fields[index..], key)).flatten()
        })
    };
    let mut unknown = keys(fields);
    unknown.retain(|key| !key.eq_ignore_ascii_case(b"Pos") && !key.eq_ignore_ascii_case(b"Gen"));
    if draft.warnings.is_empty() {
        draft.warnings.extend(left_out_keys(&unknown, "in the #CXRLE line"));
    }
    let first_word = |text| words(text).next().unwrap_or(text);
    if let Some(position) = value("Pos") {
        let comma = memchr::memchr(b',', position)
            .ok_or_else(|| line.invalid(position, "a position is written like Pos=-3,5"))?;
        let (x, y) = (&position[..comma], first_word(&position[comma + 1..]));
        *corner = Some((integer(line, x)?, integer(line, y)?));
    }
    value("Gen").map_or(Ok(()), |generation| draft.read_generation(line, first_word(generation)))
}

/// Reads the header, if there is one, and gives its size.
fn read_header(input: &mut Input, draft: &mut Draft) -> Result<Option<(u64, u64)>> {
    let window = input.window();
    if after_key(window, "x").is_none() {
        return Ok(None);
    }
    // A whole pattern on one line may be far longer than a line may be.
    let line_bytes = memchr::memchr(b'\n', window).unwrap_or(window.len());
    let Some((size, bytes)) = Header::parse(&window[..line_bytes]).map(|h| (h.size, h.text.len()))
    else {
        return Ok(None);
    };
    input.read_preamble(bytes, |line| {
        Header::parse(line.text).map_or(Ok(()), |header| header.read(line, draft))
    })?;
    Ok(Some(size))
}

/// Keeps the comments that directly follow the `!`.
fn read_trailer(input: &mut Input, draft: &mut Draft) -> Result<()> {
    let text = input.fill(MAX_NOTE_BYTES)?;
    let is_other = |(_, line): &(usize, &[u8])| !line.is_empty() && !line.starts_with(b"#");
    let (bytes, other) = lines(text).find(is_other).unwrap_or((text.len(), b""));
    let comments = &text[..bytes];
    // Comments that lead to a second pattern belong to that.
    if candidates(comments, false).iter().any(|candidate| candidate.format != Format::Rle) {
        return Ok(());
    } else if Header::parse(other).is_none() {
        return input.read_preamble(bytes, |line| draft.read_note(line));
    }
    // One that a paragraph leads up to with a colon is an illustration, as in a file of Golly's.
    let is_paragraph = lines(comments.trim_ascii()).count() > 2
        && lines(comments).all(|(_, line)| line.is_empty() || line.starts_with(b"#C "));
    if is_paragraph && comments.trim_ascii_end().ends_with(b":") {
        let illustration = memchr::memchr(b'!', &text[bytes..]).map_or(0, |end| end + 1);
        input.advance(bytes + illustration);
    }
    Ok(())
}
