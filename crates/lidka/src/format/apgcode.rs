//! Decoding apgcodes, Catagolue's names for objects.
//!
//! After a prefix such as `xq4_` comes the shape, in strips five rows high that `z` separates.
//! Each of `0` to `v` is a column with its top cell in the lowest bit; `w`, `x` and `y` with a
//! length are runs of empty columns. A code with several shapes has one for each bit of the state.

use super::draft::{Cells, Draft};
use super::input::{Input, first_character, parse};
use crate::budget::Budget;
use crate::pattern::{Block, BlockBuilder};
use crate::{Error, Int, Pattern, Result};

/// Whether `text` is one word that starts like a code, with or without a shape.
pub(super) fn is_code(text: &[u8]) -> bool {
    let (prefix, is_cut) = match memchr::memchr(b'_', text) {
        Some(end) => (&text[..end], false),
        None => (text, true),
    };
    let is_prefix = match prefix {
        [b'x', b's' | b'p' | b'q', digits @ ..] | [b'y', b'l', digits @ ..] => {
            !digits.is_empty() && digits.iter().all(u8::is_ascii_digit)
        }
        _ => prefix == b"ov" || prefix == b"zz",
    };
    is_prefix && !is_cut && text.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// The object that a code names, with its corner at (0, 0). Errors have a column.
pub(crate) fn decode(code: &[u8], budget: &Budget) -> Result<Pattern> {
    let fail =
        |offset: usize, message: String| Error::invalid(message).at_column(offset as u64 + 1);
    let prefix_end = memchr::memchr(b'_', code).filter(|_| code.starts_with(b"x") && is_code(code));
    let prefix_end = prefix_end
        .ok_or_else(|| fail(0, "only apgcodes that start with xs, xp or xq hold a shape".into()))?;

    let mut builder = BlockBuilder::new(Int::ZERO, Int::ZERO, budget);
    let (mut plane, mut x, mut y) = (0, 0, 0);
    let digit = |byte: u8| char::from(byte).to_digit(36).filter(|_| !byte.is_ascii_uppercase());
    let mut bytes = code.iter().copied().enumerate().skip(prefix_end + 1);
    while let Some((offset, byte)) = bytes.next() {
        match (byte, digit(byte)) {
            (b'_', _) if plane < 7 => (plane, x, y) = (plane + 1, 0, 0),
            (b'w', _) => x += 2,
            (b'x', _) => x += 3,
            (b'y', _) => {
                let length = bytes.next().and_then(|(_, byte)| digit(byte));
                x += 4 + i64::from(
                    length.ok_or_else(|| fail(offset, "`y` needs a length after it".into()))?,
                );
            }
            (b'z', _) => (x, y) = (0, y + 5),
            (_, Some(column)) => {
                let mut block = Block::default();
                block[plane] = (0..5).map(|row| u64::from(column >> row & 1) << (8 * row)).sum();
                builder.add_block(x, y, &block[..=plane])?;
                x += 1;
            }
            _ => {
                let character = first_character(&code[offset..]);
                return Err(fail(offset, format!("`{character}` cannot be here in an apgcode")));
            }
        }
    }
    let pattern = builder.finish()?;
    let (number, population) = (parse::<Int>(&code[2..prefix_end]), pattern.population());
    if code[1] == b's' && plane == 0 && number.as_ref() != Some(&population) {
        return Err(fail(
            2,
            format!(
                "the apgcode's shape has a population of {population}, which is not its prefix's"
            ),
        ));
    } else if pattern.is_empty() && code != b"xs0_0" {
        return Err(fail(code.len(), "the apgcode is cut short: it has no shape".into()));
    }
    Ok(pattern)
}

pub(super) fn read(input: &mut Input, preamble_bytes: usize, draft: &mut Draft) -> Result<Cells> {
    input.advance(preamble_bytes);
    let Some(line) = input.next_line()? else { return Ok(Cells::Placed(Pattern::default())) };
    let pattern = decode(line.text, &draft.budget).map_err(|error| {
        let offset = error.column().map_or(0, |column| column as usize - 1);
        line.position(&line.text[offset..]).locate(error)
    })?;
    draft.notes.name = Some(String::from_utf8_lossy(line.text).into_owned());
    let Some(bounds) = pattern.bounds() else { return Ok(Cells::Placed(pattern)) };
    let (x, y) = draft
        .default_corner((bounds.right().saturating_u64(), bounds.bottom().saturating_u64()))?;
    pattern.translate(x, y).map(Cells::Placed)
}
