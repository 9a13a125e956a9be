//! Run-length encoding: `#` lines, a header `x = 3, y = 3, rule = B3/S23`, and a body such as
//! `bo$2bo$3o!`. The header's size only places the pattern on a bounded grid.

mod body;
mod expand;
mod write;

pub(super) use body::{Body, Dialect};
pub(super) use write::write;
#[cfg(feature = "internal")]
pub(super) use write::{Encoder, write_header, write_trailer};

use super::bands::Bands;
use super::draft::{Cells, Draft, integer};
use super::input::{Input, Line, after_prefix, is_mostly, parse, words};
use super::life::coordinate_pair;
use super::limits::MAX_NOTE_BYTES;
use crate::{Int, Result};

/// What follows `key =`, after any commas and blanks.
fn after_key<'a>(text: &'a [u8], key: &str) -> Option<&'a [u8]> {
    let gap = text.iter().take_while(|byte| b", \t;".contains(byte)).count();
    let rest = after_prefix(&text[gap..], key)?.trim_ascii_start();
    Some(rest.strip_prefix(b"=")?.trim_ascii_start())
}

/// The width and height of a header, and the rest of its line.
fn split_size(line: &[u8]) -> Option<((u64, u64), &[u8])> {
    fn number(text: &[u8]) -> Option<(u64, &[u8])> {
        let (digits, rest) = text.split_at(text.iter().take_while(|b| b.is_ascii_digit()).count());
        (!digits.is_empty()).then(|| (parse(digits).unwrap_or(u64::MAX), rest))
    }
    let (width, rest) = number(after_key(line, "x")?)?;
    let (height, rest) = number(after_key(rest, "y")?)?;
    Some(((width, height), rest))
}

pub(super) fn is_header(line: &[u8]) -> bool {
    split_size(line).is_some()
}

/// Whether a line can only be the body of RLE.
pub(super) fn is_body(line: &[u8]) -> bool {
    let cells = line.split(|&byte| byte == b'!').next().unwrap_or(line);
    let has = |test: fn(&u8) -> bool| cells.iter().any(test);
    let is_ended = cells.len() < line.len();
    let is_two_state = !has(|b| !matches!(b, b'0'..=b'9' | b'b' | b'o' | b'$' | b' ' | b'\t'));
    let is_any_state = !has(|&b| !is_body_character(char::from(b)) && !b.is_ascii_whitespace());
    let (has_rows, has_counts) = (has(|&b| b == b'$'), has(u8::is_ascii_digit));
    has(u8::is_ascii_alphabetic)
        && ((is_two_state && (has_rows || has_counts || is_ended))
            || (is_any_state && !cells.contains(&b' ') && (has_rows || (has_counts && is_ended))))
}

fn is_body_character(character: char) -> bool {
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

    // An unknown rule may be defined after the body.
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
        read_trailer(input, draft, rule.is_err())?;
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
    if !is_header(input.window()) {
        return Ok(None);
    }
    let Some(line) = input.next_line()? else { return Ok(None) };
    let Some((size, rest)) = split_size(line.text) else { return Ok(None) };
    // Chat programs join lines, which leaves the body on the header's.
    let has_body = rest.iter().any(|byte| b"$!".contains(byte));
    let body_start = words(rest).find(|word| has_body && is_body(word)).map(|word| word.as_ptr());
    let (fields, body) =
        rest.split_at(body_start.map_or(rest.len(), |start| start.addr() - rest.as_ptr().addr()));

    let rule = (0..fields.len().min(200)).find_map(|index| after_key(&fields[index..], "rule"));
    if let Some(mut rule) = rule {
        // Larger than Life has commas of its own, so the rule ends only at another `key =`.
        if let Some(comma) =
            memchr::memchr(b'=', rule).and_then(|end| memchr::memrchr(b',', &rule[..end]))
        {
            rule = &rule[..comma];
        }
        let rule = rule.trim_ascii_end();
        draft.read_rule(&line, rule.strip_suffix(b",").unwrap_or(rule));
    } else if !fields.contains(&b'=') && fields.iter().any(u8::is_ascii_alphanumeric) {
        return Err(line.invalid(fields, "the header should go on with `, rule = ...`, or end"));
    }
    if !body.is_empty() {
        let line_end = line.whole.as_ptr_range().end.addr() + usize::from(line.is_complete);
        let bytes = line_end - body.as_ptr().addr();
        input.unread(bytes);
    }
    Ok(Some(size))
}

/// Keeps the comments that directly follow the `!`, and looks for a `@RULE` if one is wanted.
fn read_trailer(input: &mut Input, draft: &mut Draft, wants_table: bool) -> Result<()> {
    let length = input.fill(MAX_NOTE_BYTES)?.len().min(MAX_NOTE_BYTES);
    input.cut_off(length);
    let text = input.window();
    if wants_table && let Some(start) = memchr::memmem::find(text, b"\n@RULE") {
        let position = input.position(start + 1);
        let table = String::from_utf8_lossy(&text[start + 1..]);
        draft.adopt_table(&table).map_err(|error| position.locate(error))?;
    }
    // Comments above a second header belong to that pattern.
    if super::recognise::lines(text).any(|(_, line)| is_header(line)) {
        return Ok(());
    }
    while let Some(line) = input.next_line()? {
        match line.text {
            [] => {}
            [b'#', ..] => draft.read_note(&line)?,
            _ => break,
        }
    }
    Ok(())
}
