//! Filling an empty field from a pattern.

use super::bits;
use super::field::Field;
use super::kind::is_empty;
use super::neighbours::Change;
use crate::kernel::Encoding;
use crate::pattern::Bitmap;
use crate::simd::Line;
use crate::{Int, Pattern, Result};

impl Field {
    /// Fails at once if even the fullest tiles could not hold `pattern`. Gives their number.
    pub(super) fn check_size(&self, pattern: &Pattern) -> Result<usize> {
        let tiles = pattern.block_count() / (self.kind.side as u64 / 8).pow(2);
        let bytes = tiles.saturating_mul((2 * self.kind.tile_lines * size_of::<Line>()) as u64);
        if bytes > (self.budget.available_bytes() + self.lease.bytes()) as u64 {
            return Err(self.budget.exhausted());
        }
        Ok(tiles as usize)
    }

    pub(super) fn load(&mut self, pattern: &Pattern, [x, y]: &[Int; 2]) -> Result<()> {
        let tiles = self.check_size(pattern)?;
        self.make_room(tiles + tiles / 8)?;
        match (pattern.as_bitmap(), self.kind.encoding()) {
            (Some((bitmap, left, top)), Some(encoding))
                if (left, top) == (x, y) && cfg!(target_endian = "little") =>
            {
                self.load_rows(bitmap, encoding)?;
            }
            _ => pattern.for_each_block(x, y, |x, y, planes| {
                self.lease.count_item()?;
                self.add_block(x, y, planes)
            })?,
        }
        self.postpone_sweep();
        Ok(())
    }

    /// Loads bit tiles whole, which is ten times as fast as by blocks.
    fn load_rows(&mut self, bitmap: &Bitmap, encoding: Encoding) -> Result<()> {
        const SIDE_BYTES: usize = bits::SIDE / 8;
        let (planes, columns) =
            (bitmap.planes().min(self.kind.planes), bitmap.width().div_ceil(bits::SIDE));
        // One row of tiles, padded so that any tile can read 4 bytes of each of its rows.
        let stride = (8 * bitmap.words_per_row()).max(SIDE_BYTES * columns + 1);
        let mut lease = self.budget.lease();
        let mut band = lease.filled(planes * bits::SIDE * stride, 0_u8)?;
        let mut tile = vec![Line::default(); self.kind.tile_lines];
        for row in 0..bitmap.height().div_ceil(bits::SIDE) {
            for (index, bytes) in band.chunks_exact_mut(stride).enumerate() {
                match (index / bits::SIDE, row * bits::SIDE + index % bits::SIDE) {
                    (_, y) if y >= bitmap.height() => bytes.fill(0),
                    (plane, y) => bytes[..8 * bitmap.words_per_row()]
                        .copy_from_slice(bytemuck::cast_slice(bitmap.row(plane, y))),
                }
            }
            for column in 0..columns {
                lease.count_item()?;
                bits::fill(&mut tile, encoding, planes, |plane, y| {
                    let first = (plane * bits::SIDE + y) * stride + SIDE_BYTES * column;
                    bytemuck::pod_read_unaligned(&band[first..first + 4])
                });
                if !is_empty(&tile) {
                    let id = self.wake_for_edit((column as i64, row as i64), Change::MAX)? as usize;
                    self.cells[0][id * tile.len()..][..tile.len()].copy_from_slice(&tile);
                }
            }
        }
        Ok(())
    }
}
