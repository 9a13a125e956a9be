//! Run-length encoding: `#` lines, a header `x = 3, y = 3, rule = B3/S23`, and a body such as
//! `bo$2bo$3o!`. The header's size only places the pattern on a bounded grid.
//!
//! [`read`](mod@read) takes a file apart, and [`body`] parses its runs. This file has the tests by
//! which RLE is recognised among other text.

mod body;
mod expand;
mod fast_path;
mod header;
mod read;
mod write;

pub(super) use body::{Body, Dialect};
pub(super) use header::Header;
pub(super) use read::{RleParser, read};
pub(super) use write::write;
#[cfg(feature = "internal")]
pub(super) use write::{Encoder, write_header, write_trailer};

use super::input::is_mostly;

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

#[inline]
pub(super) fn is_body_character(character: char) -> bool {
    matches!(character, '0'..='9' | 'b' | 'o'..='z' | 'A'..='X' | '.' | '$')
}

pub(super) fn is_mostly_cells(line: &[u8]) -> bool {
    is_mostly(line, |c| matches!(c, '0'..='9' | 'b' | 'o' | '$'))
        || line.iter().all(|b| matches!(b, b'0'..=b'9' | b'.' | b'A'..=b'X'))
        || (line.contains(&b'$') && !line.contains(&b' '))
}
