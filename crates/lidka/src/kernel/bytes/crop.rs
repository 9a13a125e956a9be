//! Narrows a block to the cells that have something within reach. With a long reach, most of a
//! block is often empty.

use super::ByteBlock;

/// Columns are examined in groups of this many.
const GROUP: usize = 32;

#[inline(always)]
fn is_occupied(cells: &[u8]) -> bool {
    cells.iter().fold(0, |any, cell| any | cell) != 0
}

impl ByteBlock<'_> {
    /// The part of the block outside which a rule without B0 gives 0, or `None` if it does so
    /// everywhere. Those zeros are written here.
    #[inline(always)]
    pub(super) fn cropped(self, reach: usize) -> Option<Self> {
        let Self { source, source_stride, target, target_stride, width, height, parity } = self;
        let (border, source_width) = (2 * reach, width + 2 * reach);
        let (mut left, mut right, mut top, mut bottom) = (source_width, 0, height + border, 0);
        for y in 0..height + border {
            let row = &source[y * source_stride..][..source_width];
            if !is_occupied(row) {
                continue;
            }
            (top, bottom) = (top.min(y), y + 1);
            if left > 0 && is_occupied(&row[..left]) {
                left = GROUP * row.chunks(GROUP).take_while(|cells| !is_occupied(cells)).count();
            }
            if right < source_width && is_occupied(&row[right..]) {
                let empty = row.rchunks(GROUP).take_while(|cells| !is_occupied(cells)).count();
                right = source_width - GROUP * empty;
            }
        }
        let columns = left.saturating_sub(border)..right.min(width);
        let rows = top.saturating_sub(border)..bottom.min(height);
        if (columns.len(), rows.len()) != (width, height) {
            (0..height).for_each(|y| target[y * target_stride..][..width].fill(0));
        }
        (!rows.is_empty()).then(|| Self {
            source: &source[rows.start * source_stride + columns.start..],
            source_stride,
            target: &mut target[rows.start * target_stride + columns.start..],
            target_stride,
            width: columns.len(),
            height: rows.len(),
            parity: parity.moved(rows.start + columns.start),
        })
    }
}
