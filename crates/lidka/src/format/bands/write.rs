//! Writing RLE in bands, which the caller supplies from the top down.

use super::BAND_WORDS;
use crate::budget::Budget;
use crate::format::rle;
use crate::{Document, Error, Pattern, Rect, Result};
use std::io::Write;

/// Writes two-state RLE with other cells than the document's own, and returns warnings.
///
/// `bounds` is the rectangle around those cells, if there are any. `cells_in` is asked for
/// them in bands of rows, from the top down.
///
/// # Errors
/// If the rule has more than two states, or `cells_in` or writing fails.
pub fn write_rle_in_bands(
    document: &Document,
    mut output: impl Write,
    bounds: Option<Rect>,
    mut cells_in: impl FnMut(&Rect) -> Result<Pattern>,
) -> Result<Vec<String>> {
    if document.rule.states() > 2 {
        return Err(Error::unsupported("only two-state rules can be written in bands"));
    }
    let board = document.topology.board_area();
    // On a live background it is the dead cells that are written, and they may lie anywhere.
    let frame = board.clone().filter(|_| document.background_is_live()).or(bounds);
    let frame = frame.unwrap_or_else(|| Rect::new(0, 0, 0, 0));
    let (mut placed, mut warnings) = (frame.clone(), Vec::new());
    if let Some(board) = &board {
        warnings.extend(document.lost_edges()?);
        if !frame.is_empty() {
            placed = frame.moved(&-(board.width() >> 1), &-(board.height() >> 1));
        }
    }
    warnings.extend(rle::write_header(document, &placed, &mut output)?);

    let (width, height) = (u64::try_from(frame.width())?, u64::try_from(frame.height())?);
    let band_rows = (BAND_WORDS as u64 / width.div_ceil(64).max(1)).max(1);
    let (budget, mut band) = (Budget::default(), document.clone());
    let mut encoder = rle::Encoder::new(&mut output);
    for top in (0..height).step_by(band_rows as usize) {
        let region = Rect::new(frame.x(), frame.y() + top, width, band_rows.min(height - top));
        band.pattern = cells_in(&region)?;
        if board.is_some() {
            band.switch_convention(&region, &budget)?;
        }
        let rows = band.pattern.bitmap(&region, &budget)?;
        for y in 0..rows.height() {
            encoder.bits(top + y as u64, rows.row(0, y))?;
        }
    }
    encoder.finish()?;
    rle::write_trailer(document, &mut output)?;
    Ok(warnings)
}
