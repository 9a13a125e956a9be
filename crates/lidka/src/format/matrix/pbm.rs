//! Netpbm bitmaps, plain (`P1`) and raw (`P4`). Black, 1, is live.
//!
//! A comment such as `# lidka rule=B3/S23:T64,64 generation=100` carries the rule and the
//! generation, which makes a PBM file a checkpoint whose rows lie at known offsets.

use super::{MatrixBuilder, MatrixCells};
use crate::format::builder::{DocumentBuilder, ParsedCells};
use crate::format::input::{Input, InputLine, indent, parse, words};
use crate::format::limits::MAX_EXTENT;
use crate::format::notes::PBM_PREFIXES;
use crate::format::row_buffer::RowBuffer;
use crate::format::writer::WriteJob;
use crate::{Document, Edges, Result};
use std::io::Write;

/// Whether `text` starts with the magic number of plain PBM, and then a comment or a size.
pub(in crate::format) fn is_plain_pbm(text: &[u8]) -> bool {
    text.trim_ascii_start().strip_prefix(b"P1").is_some_and(|rest| {
        let mut words =
            words(rest).map(|word| word.iter().all(u8::is_ascii_digit) || word.contains(&b'#'));
        rest.first().is_some_and(|byte| b" \t\n#".contains(byte))
            && (rest.trim_ascii_start().starts_with(b"#")
                || (words.next(), words.next()) == (Some(true), Some(true)))
    })
}

pub(in crate::format) fn read_pbm(
    input: &mut Input,
    builder: &mut DocumentBuilder,
) -> Result<ParsedCells> {
    let (width, height) = read_pbm_header(input, builder)?;
    let buffer = match (width, input.is_binary_pbm) {
        (0, _) => RowBuffer::new(&builder.budget),
        (_, true) => read_raw_rows(input, builder, width, height)?,
        (_, false) => read_plain_rows(input, builder, width, height)?,
    };
    Ok(ParsedCells::Board { buffer, width, height })
}

/// Reads up to the first cell, and gives the width and height.
pub(in crate::format) fn read_pbm_header(
    input: &mut Input,
    builder: &mut DocumentBuilder,
) -> Result<(u64, u64)> {
    input.advance(indent(input.window()));
    input.fill(2)?;
    input.advance(2);
    let size = (read_side(input, builder)?, read_side(input, builder)?);
    // Exactly one blank ends the header, since the first byte of the cells may look like another.
    // That may be the end of a comment.
    match input.peek()?.filter(|_| input.is_binary_pbm) {
        Some(b'#') => input.next_line()?.map_or(Ok(()), |line| read_comment(&line, builder))?,
        Some(_) => input.advance(1),
        None => {}
    }
    Ok(size)
}

fn read_side(input: &mut Input, builder: &mut DocumentBuilder) -> Result<u64> {
    while let Some(byte @ (b'#' | b' ' | b'\t' | b'\r' | b'\n')) = input.peek()? {
        if byte != b'#' {
            input.advance(1);
        } else if let Some(line) = input.next_line()? {
            read_comment(&line, builder)?;
        }
    }
    let text = input.fill(21)?;
    let length = text.iter().take(21).take_while(|byte| byte.is_ascii_digit()).count();
    let side = parse(&text[..length]).filter(|&side| side <= MAX_EXTENT);
    let side = side.ok_or_else(|| input.invalid("a PBM file has its width and height here"))?;
    input.advance(length);
    Ok(side)
}

fn read_comment(line: &InputLine, builder: &mut DocumentBuilder) -> Result<()> {
    let is_fields = |text: &&[u8]| text.starts_with(b"rule=") || text.starts_with(b"generation=");
    let Some(fields) = line.text.strip_prefix(b"# lidka ").filter(is_fields) else {
        return builder.read_note(line);
    };
    for field in words(fields) {
        if let Some(rule) = field.strip_prefix(b"rule=") {
            builder.read_rule(line, rule);
        } else if let Some(generation) = field.strip_prefix(b"generation=") {
            builder.read_generation(line, generation)?;
        }
    }
    Ok(())
}

fn cut_short(rows: u64, height: u64) -> String {
    format!("the picture is cut short: it has {rows} of its {height} rows")
}

/// PBM has the leftmost cell in the top bit of each byte.
fn mirror_bytes(mut word: u64) -> u64 {
    for (shift, mask) in
        [(1, 0x5555_5555_5555_5555), (2, 0x3333_3333_3333_3333), (4, 0x0F0F_0F0F_0F0F_0F0F)]
    {
        word = (word >> shift & mask) | (word & mask) << shift;
    }
    word
}

fn read_raw_rows(
    input: &mut Input,
    builder: &mut DocumentBuilder,
    width: u64,
    height: u64,
) -> Result<RowBuffer> {
    const PIECE_CELLS: u64 = 1 << 17;
    builder.rule()?;
    let mut buffer = RowBuffer::new(&builder.budget);
    while buffer.y() < height {
        let cells = (width - buffer.x()).min(PIECE_CELLS);
        let byte_count = cells.div_ceil(8) as usize;
        let Some(bytes) = input.fill(byte_count)?.get(..byte_count) else {
            return Err(crate::Error::invalid(cut_short(buffer.y(), height)));
        };
        let word_count = byte_count.div_ceil(8);
        let (planes, first_bit) = buffer.reserve(word_count, 1)?;
        let words = &mut planes[0][(first_bit / 64) as usize..][..word_count];
        bytemuck::cast_slice_mut(words)[..byte_count].copy_from_slice(bytes);
        words.iter_mut().for_each(|word| *word = mirror_bytes(u64::from_le(*word)));
        words[word_count - 1] &= u64::MAX >> (cells.wrapping_neg() % 64);
        buffer.commit(cells)?;
        input.advance(byte_count);
        if buffer.x() == width {
            buffer.move_down(1)?;
        }
    }
    if !input.fill(64)?.iter().all(|&byte| byte == 0 || byte.is_ascii_whitespace()) {
        builder
            .warnings
            .push("left out what follows the last row, perhaps a second picture".into());
    }
    Ok(buffer)
}

fn read_plain_rows(
    input: &mut Input,
    builder: &mut DocumentBuilder,
    width: u64,
    height: u64,
) -> Result<RowBuffer> {
    let mut board = MatrixBuilder::new(builder)?;
    while board.buffer.y() < height {
        match input.peek()? {
            None => return Err(input.invalid(cut_short(board.buffer.y(), height))),
            Some(b' ' | b'\t' | b'\n') => input.advance(1),
            Some(b'#') => input.skip_line()?,
            Some(digit @ (b'0' | b'1')) => {
                board.push(&[digit])?;
                input.advance(1);
            }
            Some(_) => return Err(input.invalid("a cell of a PBM file is 0 or 1")),
        }
        if board.row.len() as u64 == width {
            board.end_row()?;
        }
    }
    let rest = input.fill(64)?;
    let blank_bytes = indent(rest);
    if rest.get(blank_bytes).is_some_and(u8::is_ascii_digit) {
        let message = format!("there are more cells than the header's {width} by {height}");
        return Err(input.position(blank_bytes).invalid(message));
    }
    Ok(board.buffer)
}

/// A matrix has dead edges unless it says otherwise.
fn has_suffix(document: &Document) -> bool {
    document.topology.area().is_some_and(|area| !area.is_empty())
        && document.topology.edges() != Some(Edges::Dead)
}

pub(in crate::format) fn write_pbm_header(
    document: &Document,
    output: &mut dyn Write,
) -> Result<()> {
    write!(output, "P4\n# lidka rule={}", document.rule)?;
    if has_suffix(document) {
        write!(output, "{}", document.topology)?;
    }
    writeln!(output, " generation={}", document.generation)?;
    document.notes.write(output, &PBM_PREFIXES)?;
    let extent = document.extent();
    Ok(writeln!(output, "{} {}", extent.width(), extent.height())?)
}

/// Writes raw PBM.
pub(super) fn write(job: &mut WriteJob, matrix: &MatrixCells) -> Result<()> {
    if has_suffix(job.document) {
        job.warnings.extend(job.document.lost_grid_size()?);
    }
    let output = &mut *job.output;
    write_pbm_header(job.document, output)?;
    let mut words = Vec::new();
    for y in (0..matrix.bitmap.height()).take_while(|_| matrix.bitmap.width() > 0) {
        words.clear();
        words.extend(matrix.words(y).map(|word| mirror_bytes(word).to_le()));
        output.write_all(&bytemuck::cast_slice(&words)[..matrix.bitmap.width().div_ceil(8)])?;
    }
    Ok(())
}
