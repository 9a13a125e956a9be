//! Tiles of bit planes, for every 3×3 rule.
//!
//! A tile is 24×24 cells. With a border of 8 from three neighbours it makes a window of 32×32,
//! whose middle is right after 4 generations.
//!
//! A plane is two [`Sheet`](crate::simd::Sheet)s, of the even and the odd rows. Row `r` is row
//! `r / 4` of group `r % 4`, so a row's vertical neighbours are at the same place in other groups,
//! and only one group in four needs a shuffle to meet them. The last lane of a group, and the last
//! byte of a row, are zero.

use crate::kernel::{Encoding, MAX_PLANES};
use crate::pattern::Block;
use crate::simd::Line;

pub(super) const SIDE: usize = 24;
pub(super) const STAGGER: usize = 4;

/// The first byte of both rows of a lane.
pub(super) const FIRST_BYTES: u64 = 0x0000_00ff_0000_00ff;
const LANE_CELLS: u64 = 0x00ff_ffff_00ff_ffff;
pub(super) const SHEET_CELLS: [u64; 8] =
    [LANE_CELLS, LANE_CELLS, LANE_CELLS, 0, LANE_CELLS, LANE_CELLS, LANE_CELLS, 0];

/// The line and lane that hold rows `group` and `group + 4` of the blocks of `row`.
#[inline(always)]
fn lane_of(group: usize, row: usize) -> (usize, usize) {
    (group & 1, (group >> 1) * 4 + (row & 3))
}

#[inline(always)]
fn read_plane(plane: &[Line; 2], column: usize, row: usize) -> u64 {
    (0..4).fold(0, |block, group| {
        let (line, lane) = lane_of(group, row);
        block | (plane[line].0[lane] >> (8 * column) & FIRST_BYTES) << (8 * group)
    })
}

#[inline(always)]
fn edit_plane(
    plane: &mut [Line; 2],
    (column, row): (usize, usize),
    block: u64,
    edit: impl Fn(u64, u64) -> u64,
) {
    for group in 0..4 {
        let (line, lane) = lane_of(group, row);
        let lane = &mut plane[line].0[lane];
        *lane = edit(*lane, (block >> (8 * group) & FIRST_BYTES) << (8 * column));
    }
}

#[inline]
pub(super) fn occupied(tile: &[Line], column: usize, row: usize) -> u64 {
    tile.as_chunks().0.iter().fold(0, |any, plane| any | read_plane(plane, column, row))
}

#[inline]
pub(super) fn read(tile: &[Line], encoding: Encoding, column: usize, row: usize) -> Block {
    if let [live] = tile.as_chunks().0 {
        return [read_plane(live, column, row), 0, 0, 0, 0, 0, 0, 0];
    }
    let mut planes = [0; MAX_PLANES];
    for (block, plane) in planes.iter_mut().zip(tile.as_chunks().0) {
        *block = read_plane(plane, column, row);
    }
    encoding.join(&planes[..tile.len() / 2])
}

#[inline]
pub(super) fn add(
    tile: &mut [Line],
    encoding: Encoding,
    column: usize,
    row: usize,
    states: &[u64],
) {
    let or = |lane, cells| lane | cells;
    match tile.as_chunks_mut().0 {
        [live] => edit_plane(live, (column, row), states[0], or),
        planes => {
            for (plane, block) in planes.iter_mut().zip(encoding.split(states)) {
                edit_plane(plane, (column, row), block, or);
            }
        }
    }
}

/// Fills a tile from one plane of states at a time, given the 32 cells that begin each row.
#[inline]
pub(super) fn fill(
    tile: &mut [Line],
    encoding: Encoding,
    planes: usize,
    rows: impl Fn(usize, usize) -> u32,
) {
    let tile = tile.as_chunks_mut::<2>().0;
    for (group, row) in (0..12).map(|lane| (lane % 4, lane / 4)) {
        let (line, lane) = lane_of(group, row);
        let y = 8 * row + group;
        let digit =
            |plane| (u64::from(rows(plane, y)) | u64::from(rows(plane, y + 4)) << 32) & LANE_CELLS;
        if let [live] = tile {
            live[line].0[lane] = digit(0);
            continue;
        }
        let mut states = Block::default();
        (0..planes).for_each(|plane| states[plane] = digit(plane));
        for (plane, cells) in tile.iter_mut().zip(encoding.split(&states[..planes])) {
            plane[line].0[lane] = cells;
        }
    }
}

#[inline]
pub(super) fn erase(tile: &mut [Line], column: usize, row: usize, cells: u64) {
    for plane in tile.as_chunks_mut().0 {
        edit_plane(plane, (column, row), cells, |lane, cells| lane & !cells);
    }
}

#[inline(always)]
pub(super) fn population(tiles: &[Line], tile_lines: usize) -> u64 {
    let lanes: &[u64] = bytemuck::cast_slice(tiles);
    let mut count = 0;
    if tile_lines == 2 {
        for lane in lanes {
            count += u64::from(lane.count_ones());
        }
        return count;
    }
    for tile in lanes.as_chunks::<16>().0.chunks_exact(tile_lines / 2) {
        for lane in 0..16 {
            count += u64::from(tile.iter().fold(0, |any, plane| any | plane[lane]).count_ones());
        }
    }
    count
}
