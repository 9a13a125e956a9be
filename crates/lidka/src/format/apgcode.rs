//! Decoding apgcodes, Catagolue's names for objects.
//!
//! After a prefix such as `xq4_` comes the shape, in strips five rows high that `z` separates.
//! Each of `0` to `v` is a column with its top cell in the lowest bit; `w`, `x` and `y` with a
//! length are runs of empty columns. A code with several shapes has one for each bit of a cell's
//! value. That value is the state, except under a Generations rule of `n` states, where a dying
//! state `s` has the value `4 * (n - s) - 2`.

use super::builder::{DocumentBuilder, ParsedCells};
use super::input::{Input, InputLine, parse};
use super::limits::MAX_APGCODE_BYTES;
use crate::{Error, Pattern, Result, Rule};
use hashbrown::HashMap;

/// Enough for the highest value of a Generations rule.
const MAX_LAYERS: u32 = 10;

/// Whether `text` is one word that starts like a code, with or without a shape.
pub(super) fn is_code(text: &[u8]) -> bool {
    let Some(prefix) = memchr::memchr(b'_', text).map(|end| &text[..end]) else { return false };
    let is_prefix = match prefix {
        [b'x', b's' | b'p' | b'q', digits @ ..] | [b'y', b'l', digits @ ..] => {
            !digits.is_empty() && digits.iter().all(u8::is_ascii_digit)
        }
        _ => prefix == b"ov" || prefix == b"zz",
    };
    is_prefix && text.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

pub(super) fn read(input: &mut Input, builder: &mut DocumentBuilder) -> Result<ParsedCells> {
    let Some(line) = input.next_line()? else { return Ok(ParsedCells::Placed(Pattern::default())) };
    let code = line.text;
    if code.len() > MAX_APGCODE_BYTES {
        let message = format!("an apgcode may have at most {MAX_APGCODE_BYTES} characters");
        return Err(line.locate(code, Error::limit(message)));
    }
    let Some(prefix_end) = memchr::memchr(b'_', code).filter(|_| code[0] == b'x') else {
        return Err(line.invalid(code, "only apgcodes that start with xs, xp or xq hold a shape"));
    };
    let values = decode_shapes(&line, &code[prefix_end + 1..])?;
    if code[1] == b's'
        && values.values().all(|&value| value == 1)
        && parse(&code[2..prefix_end]) != Some(values.len())
    {
        let message =
            format!("the apgcode's shape has a population of {}, unlike its prefix", values.len());
        return Err(line.invalid(&code[2..], message));
    } else if values.is_empty() && code != b"xs0_0" {
        return Err(line.invalid(&code[code.len()..], "the apgcode is cut short: it has no shape"));
    }

    let rule = builder.rule()?;
    let foreign =
        || line.invalid(code, format!("the apgcode has a state that the rule {rule} lacks"));
    let cells = values
        .iter()
        .map(|(&(x, y), &value)| Ok((x, y, state_of(value, &rule).ok_or_else(foreign)?)));
    let pattern = Pattern::from_cells(cells.collect::<Result<Vec<_>>>()?)?;
    let size = values
        .keys()
        .fold((0, 0), |size, &(x, y)| (size.0.max(x as u64 + 1), size.1.max(y as u64 + 1)));
    let (x, y) = builder.default_corner(size)?;
    builder.notes.name = Some(String::from_utf8_lossy(code).into_owned());
    pattern.translate(x, y).map(ParsedCells::Placed)
}

/// The value of each cell that some shape has.
fn decode_shapes(line: &InputLine, shapes: &[u8]) -> Result<HashMap<(i64, i64), u16>> {
    let mut values = HashMap::new();
    let (mut layer, mut x, mut y) = (0, 0, 0);
    let digit = |byte: u8| char::from(byte).to_digit(36).filter(|_| !byte.is_ascii_uppercase());
    let mut bytes = shapes.iter().copied().enumerate();
    while let Some((offset, byte)) = bytes.next() {
        let fail = |message: &str| line.invalid(&shapes[offset..], message);
        match (byte, digit(byte)) {
            (b'_', _) if layer + 1 < MAX_LAYERS => (layer, x, y) = (layer + 1, 0, 0),
            (b'w', _) => x += 2,
            (b'x', _) => x += 3,
            (b'y', _) => {
                let length = bytes.next().and_then(|(_, byte)| digit(byte));
                x += 4 + i64::from(length.ok_or_else(|| fail("`y` needs a length after it"))?);
            }
            (b'z', _) => (x, y) = (0, y + 5),
            (_, Some(column)) => {
                for row in (0..5).filter(|row| column >> row & 1 == 1) {
                    *values.entry((x, y + row)).or_default() |= 1 << layer;
                }
                x += 1;
            }
            _ => return Err(fail(&format!("`{}` cannot be here in an apgcode", char::from(byte)))),
        }
    }
    Ok(values)
}

fn state_of(value: u16, rule: &Rule) -> Option<u8> {
    let state = match value {
        _ if value == 1 || !rule.has_dying_states() => Some(value),
        _ if value % 4 == 2 => {
            rule.states().checked_sub((value + 2) / 4).filter(|&state| state >= 2)
        }
        _ => None,
    };
    state.filter(|&state| state < rule.states())?.try_into().ok()
}
