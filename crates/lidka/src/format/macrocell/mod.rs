//! Golly's macrocell format: the squares of a quadtree, one a line and children first.
//!
//! Squares are numbered from 1 in file order, 0 is empty, and the last is the root. A line is an
//! 8x8 leaf such as `.*$..*$***$`, or a level and four quarters: NW, NE, SW, SE. At level 1 the
//! quarters are states. Either kind of leaf is read under any rule.

mod write;

pub(super) use write::write;

use super::builder::{DocumentBuilder, ParsedCells};
use super::input::{Input, InputLine, first_character};
use crate::budget::Lease;
use crate::document::missing_state;
use crate::packing::pack_plane;
use crate::pattern::{Block, LEAF_LEVEL, MAX_LEVEL, TreeBuilder, block};
use crate::{Error, Pattern, Result, Rule};

#[derive(Clone, Copy)]
struct NumberedSquare {
    /// The builder's id or, below the leaves' level, an index into `small`.
    id: u32,
    level: u16,
    is_used: bool,
}

struct SquareTable {
    builder: TreeBuilder,
    all: Vec<NumberedSquare>,
    /// Squares of 2x2 and 4x4 cells, in the top-left corner of a block.
    small: Vec<Block>,
    rule: Rule,
    plane_count: usize,
    lease: Lease,
}

fn is_square(line: &[u8]) -> bool {
    matches!(line, [b'.' | b'*' | b'$' | b'0'..=b'9', ..])
}

pub(super) fn read(input: &mut Input, builder: &mut DocumentBuilder) -> Result<ParsedCells> {
    input.next_line()?;
    let mut squares = None;
    let (mut has_timeline, mut ends_with_line) = (false, true);
    while let Some(line) = input.next_line()? {
        match line.text {
            [] => {}
            [b'#', b'R', rule @ ..]
                if squares.is_none() && rule.first().is_none_or(u8::is_ascii_whitespace) =>
            {
                builder.read_rule(&line, rule);
            }
            [b'#', b'G', b' ' | b'\t', generation @ ..] => {
                builder.read_generation(&line, generation)?
            }
            [b'#', rest @ ..] if rest.starts_with(b"FRAME") => has_timeline = true,
            [b'#', ..] => builder.read_note(&line)?,
            square if is_square(square) => {
                let squares = match &mut squares {
                    Some(squares) => squares,
                    None => squares.insert(SquareTable::new(builder)?),
                };
                squares.add(&line)?;
                ends_with_line = line.is_complete;
            }
            _ => {
                let error = line.invalid(line.text, "a square should be here");
                input.stop_at_prose(&is_square)?;
                if squares.is_none() && !input.window().trim_ascii_start().starts_with(b"@RULE") {
                    return Err(error);
                }
                break;
            }
        }
    }
    let Some(squares) = squares else {
        // Golly writes no squares for an empty pattern.
        return Ok(ParsedCells::Placed(Pattern::default()));
    };
    // In a complete file, every square but the root is part of a later one. A truncated file has
    // unused squares at least as large as its last: the quarters of parents that never came.
    let (root, others) = squares.all.split_last().expect("there is a square");
    let largest_unused = others.iter().filter(|square| !square.is_used).map(|square| square.level);
    if let Some(level) = largest_unused.max().filter(|_| !has_timeline) {
        let fact = "not every square is part of the last one, which is the root";
        if !ends_with_line || level >= root.level {
            return Err(input.invalid(format!("the file is cut short: {fact}")));
        }
        builder.warnings.push(format!("the file may be cut short: {fact}"));
    }
    squares.finish().map(ParsedCells::Placed)
}

impl SquareTable {
    fn new(builder: &mut DocumentBuilder) -> Result<Self> {
        let rule = builder.rule()?;
        let plane_count = block::planes_for((rule.states() - 1) as u8);
        Ok(Self {
            builder: TreeBuilder::new(plane_count, &builder.budget),
            all: Vec::new(),
            small: Vec::new(),
            rule,
            plane_count,
            lease: builder.budget.lease(),
        })
    }

    fn add(&mut self, line: &InputLine) -> Result<()> {
        let (level, id) = match line.text[0] {
            b'0'..=b'9' => self.add_branch(line)?,
            _ => (LEAF_LEVEL, self.builder.leaf(&[leaf_bits(line)?])?),
        };
        self.lease.reserve(&mut self.all, 1)?;
        self.all.push(NumberedSquare { id, level: level as u16, is_used: false });
        Ok(())
    }

    fn add_branch(&mut self, line: &InputLine) -> Result<(u32, u32)> {
        let [(level, _), quarters @ ..] = five_numbers(line)?;
        if level == 0 {
            return Err(line.invalid(line.text, "levels start at 1"));
        } else if level > MAX_LEVEL {
            let message = format!("a tree may have at most {MAX_LEVEL} levels");
            return Err(line.locate(line.text, Error::limit(message)));
        }
        let mut children = [None; 4];
        for (child, (number, offset)) in children.iter_mut().zip(quarters) {
            let fail = |message: String| line.invalid(&line.text[offset..], message);
            if level == 1 && number >= self.rule.states().into() {
                return Err(fail(missing_state(number.into(), &self.rule)));
            } else if level > 1 && number > 0 {
                let Some(square) = self.all.get_mut(number as usize - 1) else {
                    return Err(fail(format!("square {number} is not defined above this line")));
                };
                if u32::from(square.level) != level - 1 {
                    let (found, wanted) = (square.level, level - 1);
                    return Err(fail(format!("square {number} has level {found}, not {wanted}")));
                }
                square.is_used = true;
                *child = Some(square.id);
            }
        }
        if level > LEAF_LEVEL {
            return Ok((level, self.builder.branch(level, children.map(|id| id.unwrap_or(0)))?));
        }

        let mut block = Block::default();
        for (index, (child, (state, _))) in children.into_iter().zip(quarters).enumerate() {
            let shift = (index % 2 + 8 * (index / 2)) << (level - 1);
            for (plane, bits) in block.iter_mut().enumerate().take(self.plane_count) {
                *bits |= match child {
                    Some(id) => self.small[id as usize][plane],
                    None => u64::from(state >> plane & 1),
                } << shift;
            }
        }
        if level == LEAF_LEVEL {
            return Ok((level, self.builder.leaf(&block[..self.plane_count])?));
        }
        self.lease.reserve(&mut self.small, 1)?;
        self.small.push(block);
        Ok((level, self.small.len() as u32 - 1))
    }

    fn finish(mut self) -> Result<Pattern> {
        let root = self.all[self.all.len() - 1];
        let level = u32::from(root.level);
        if level >= LEAF_LEVEL {
            return self.builder.finish(root.id, level);
        }
        let margin = 4 - (1 << (level - 1));
        let centred = self.small[root.id as usize].map(|bits| bits << (9 * margin));
        let leaf = self.builder.leaf(&centred[..self.plane_count])?;
        self.builder.finish(leaf, LEAF_LEVEL)
    }
}

/// Reads a leaf a row at a time, if it has at most 64 characters and no fault.
fn quick_leaf_bits(text: &[u8]) -> Option<u64> {
    let mut padded = [b'$'; 64];
    padded.get_mut(..text.len())?.copy_from_slice(text);
    let is_valid =
        padded.iter().fold(true, |all, &byte| all & ((byte | 4 == b'.') | (byte == b'$')));
    // Of the three characters, only `*` lacks bit 2 and only `$` lacks bit 3.
    let (mut stars, mut breaks) = (!pack_plane(&padded, 2), !pack_plane(&padded, 3));
    let (mut bits, mut length, mut is_too_wide) = (0, 0, false);
    for y in 0..8 {
        let width = breaks.trailing_zeros().min(9);
        is_too_wide |= width > 8;
        bits |= (stars & ((1 << width) - 1)) << (8 * y);
        (stars, breaks, length) = (stars >> (width + 1), breaks >> (width + 1), length + width + 1);
    }
    (is_valid && !is_too_wide && length as usize >= text.len()).then_some(bits)
}

fn leaf_bits(line: &InputLine) -> Result<u64> {
    if line.is_complete
        && let Some(bits) = quick_leaf_bits(line.text)
    {
        return Ok(bits);
    }
    // There is no branch between `.` and `*`, since the processor could not predict it.
    let (mut bits, mut x, mut y) = (0u64, 0u32, 0u32);
    for (index, &byte) in line.text.iter().enumerate() {
        let (is_cell, is_break) = (byte | 4 == b'.', byte == b'$');
        if !(is_break | (is_cell & ((x | y) < 8))) {
            let rest = &line.text[index..];
            let message = match is_cell {
                true => "a leaf has only 8 rows of 8 cells".into(),
                false => format!("`{}` cannot be part of a leaf", first_character(rest)),
            };
            return Err(line.invalid(rest, message));
        }
        bits |= u64::from(byte == b'*').wrapping_shl(8 * y + x);
        x = (x + 1) * u32::from(is_cell);
        y += u32::from(is_break);
    }
    if x > 0 && !line.is_complete {
        return Err(
            line.invalid(&line.text[line.text.len()..], "the file is cut short inside a leaf")
        );
    }
    Ok(bits)
}

/// Each number of a branch's line, with its offset.
fn five_numbers(line: &InputLine) -> Result<[(u32, usize); 5]> {
    let text = line.text;
    let fail =
        |offset: usize| line.invalid(&text[offset..], "a square is a level and four numbers");
    let mut numbers = [(0, 0); 5];
    let mut offset = 0;
    for number in &mut numbers {
        while let Some(b' ' | b'\t') = text.get(offset) {
            offset += 1;
        }
        let (start, mut value) = (offset, 0u64);
        while let Some(digit @ b'0'..=b'9') = text.get(offset) {
            value = value.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
            offset += 1;
        }
        if offset == start || offset - start > 19 {
            return Err(fail(start));
        }
        *number = (u32::try_from(value).unwrap_or(u32::MAX), start);
    }
    if offset < text.len() { Err(fail(offset)) } else { Ok(numbers) }
}
