//! One generation of the listed cells around a small rectangle, by the rule's kernel.

use super::cells::LiveCell;
use crate::geometry::SmallRect;
use crate::kernel::{ByteKernel, ByteScratch, Column, Kernel, Parity, Plan};
use crate::simd::{InstructionSet, shared};
use crate::{Rule, Topology};
use std::cell::RefCell;

pub(super) enum RectangleKernel {
    /// The planes are the digits of the state. A row is the first lane of a word.
    Bits {
        kernel: RefCell<Kernel<Column>>,
        planes: usize,
        lanes: usize,
    },
    Bytes(ByteKernel),
}

impl RectangleKernel {
    /// The rule has no window table.
    pub(super) fn new(rule: &Rule, simd: InstructionSet) -> Self {
        match Plan::new(rule, &Topology::PLANE, simd) {
            Plan::Bits(plan) => {
                let kernel = plan.kernel(Column).expect("B3/S23 has a window table").into();
                Self::Bits { kernel, planes: plan.encoding.planes(), lanes: simd.lanes() }
            }
            Plan::Bytes(kernel) => Self::Bytes(kernel),
        }
    }

    pub(super) fn max_width(&self) -> i64 {
        match self {
            Self::Bits { .. } => 62,
            Self::Bytes(_) => i64::MAX,
        }
    }

    /// Adds the next generation of `target` to `next`. All of `cells` are within reach of it.
    pub(super) fn step(
        &self,
        cells: &[LiveCell],
        target: SmallRect,
        generation_is_odd: bool,
        next: &mut Vec<LiveCell>,
    ) {
        let [width, height] = [0, 1].map(|axis| (target.end[axis] - target.start[axis]) as usize);
        let [left, top] = target.start;
        match self {
            Self::Bits { kernel, planes, lanes } => {
                let (row_lanes, pairs) = (planes * lanes, height.div_ceil(2));
                let mut before = vec![0_u64; (2 * pairs + 2) * row_lanes];
                for cell in cells {
                    let row = &mut before[(cell.y - top + 1) as usize * row_lanes..][..row_lanes];
                    for (plane, lane) in row.iter_mut().step_by(*lanes).enumerate() {
                        *lane |= u64::from(cell.state >> plane & 1) << (cell.x - left + 1);
                    }
                }
                let mut after = vec![0_u64; 2 * pairs * row_lanes];
                kernel.borrow_mut().run(0, [shared(&mut before), shared(&mut after)], pairs);
                for (y, row) in (top..).zip(after.chunks(row_lanes).take(height)) {
                    let digits = || row.iter().step_by(*lanes).rev().map(|lane| lane >> 1);
                    let mut occupied = digits().fold(0, |any, it| any | it) & !(u64::MAX << width);
                    while occupied != 0 {
                        let x = occupied.trailing_zeros();
                        occupied &= occupied - 1;
                        let state = digits().fold(0, |state, it| state << 1 | it >> x & 1) as u8;
                        next.push(LiveCell { y, x: left + i64::from(x), state });
                    }
                }
            }
            Self::Bytes(kernel) => {
                let reach = kernel.reach();
                let stride = width + 2 * reach;
                let mut before = vec![0; stride * (height + 2 * reach)];
                for cell in cells {
                    let [x, y] =
                        [cell.x - left, cell.y - top].map(|it| (it + reach as i64) as usize);
                    before[y * stride + x] = cell.state;
                }
                let mut after = vec![0; width * height];
                let parity = Parity { generation_is_odd, corner_is_odd: (left + top) % 2 != 0 };
                let scratch = &mut ByteScratch::default();
                kernel.step(&before, stride, &mut after, width, width, height, parity, scratch);
                for (y, row) in (top..).zip(after.chunks(width)) {
                    let cells = (left..).zip(row).map(|(x, &state)| LiveCell { y, x, state });
                    next.extend(cells.filter(|cell| cell.state != 0));
                }
            }
        }
    }
}
