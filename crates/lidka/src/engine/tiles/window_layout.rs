//! One generation of the windows of [`bits`](super::bits), for any rule.

use crate::kernel::{Address, Cells, Emitter, Layout, Move};
use crate::simd::Line;

/// The 64-bit lanes of a plane of a window, and where each of its four groups of rows starts.
const PLANE_LANES: usize = 16;
const GROUP_STARTS: [usize; 4] = [0, 8, 4, 12];

/// Stream 0 holds windows, plane after plane, and stream 1 takes their next generation. An
/// iteration steps one. As under B3/S23, only the outermost cells are spoiled.
#[derive(Clone, PartialEq)]
pub(super) struct WindowLayout;

impl Layout for WindowLayout {
    fn emit(&self, emitter: &mut Emitter) -> usize {
        if emitter.lanes == 8 {
            by_sheets(emitter);
        } else {
            by_groups(emitter);
        }
        PLANE_LANES * emitter.planes
    }
}

fn load(emitter: &mut Emitter, lane: usize) -> Cells {
    emitter.load(Address { stream: 0, lane }, PLANE_LANES)
}

fn step(emitter: &mut Emitter, rows: [[Cells; 3]; 4], lanes: [usize; 2]) {
    for (cells, lane) in emitter.pair(rows).into_iter().zip(lanes) {
        emitter.store(Address { stream: 1, lane }, PLANE_LANES, cells);
    }
}

/// The row in which each 32-bit lane is taken from `source(lane)`.
fn permuted(emitter: &mut Emitter, row: [Cells; 3], source: fn(u32) -> u32) -> [Cells; 3] {
    let way = emitter.permutation(std::array::from_fn(|lane| source(lane as u32)));
    row.map(|cells| emitter.moved(way, cells))
}

/// A word is two groups.
fn by_sheets(emitter: &mut Emitter) {
    let [even, odd] = [0, 8].map(|lane| load(emitter, lane)).map(|cells| emitter.row(cells));
    let above = permuted(emitter, odd, |lane| if lane < 8 { 8 + (lane + 7) % 8 } else { lane - 8 });
    let below = permuted(emitter, even, |lane| if lane < 8 { lane + 8 } else { (lane + 1) % 8 });
    step(emitter, [above, even, odd, below], [0, 8]);
}

/// A word is a group, or half of one.
fn by_groups(emitter: &mut Emitter) {
    for half in (0..4).step_by(emitter.lanes) {
        let starts = GROUP_STARTS.map(|start| start + half);
        let [a, b, c, d] = starts.map(|lane| load(emitter, lane)).map(|cells| emitter.row(cells));
        let [above, below] = if emitter.lanes == 4 {
            [permuted(emitter, d, |row| (row + 7) % 8), permuted(emitter, a, |row| (row + 1) % 8)]
        } else {
            // The row that a rotation brings round belongs in the other half.
            let edges = [(starts[3], Move::RotateUp, 0), (starts[0], Move::RotateDown, 3)];
            edges.map(|(start, way, row)| {
                let [own, other] = [start, start ^ 2].map(|lane| load(emitter, lane));
                let [own, other] = [own, other].map(|cells| emitter.moved(way, cells));
                let mask = std::array::from_fn(|lane| if lane == row { u32::MAX } else { 0 });
                let cells =
                    emitter.select(bytemuck::cast::<[u32; 16], Line>(mask), other, Some(own));
                emitter.row(cells)
            })
        };
        step(emitter, [above, a, b, c], [starts[0], starts[1]]);
        step(emitter, [b, c, d, below], [starts[2], starts[3]]);
    }
}
