//! A *step* of a soup, which is some even number of generations, under a rule of either kind.

use super::bit_stepper::BitStepper;
use super::byte_stepper::ByteStepper;
use super::changes::Change;
use super::strips::Strips;
use crate::geometry::SmallRect;
use crate::kernel::Plan;
use crate::simd::InstructionSet;

/// Steps `cells` from an even generation, and replaces the `changes` with those at the end.
pub(super) struct Step<'a> {
    pub(super) cells: &'a mut Strips,
    pub(super) changes: &'a mut Vec<Change>,
    /// It holds the changes. The step ends as soon as one has left it, if not before.
    pub(super) allowed: SmallRect,
    pub(super) max_generations: u64,
    /// Each computed cell that is live at any time, from the start to the end, is added to it.
    pub(super) envelope: Option<&'a mut Strips>,
}

pub(super) struct StepEnd {
    pub(super) generations: u64,
    /// The period of all the cells, if they were seen to repeat and still have changes.
    pub(super) period: Option<u64>,
    /// Roughly in nanoseconds.
    pub(super) work: u64,
    /// It holds the cells that were computed.
    pub(super) computed: SmallRect,
    /// It and the last changes together hold the cells that differ from the start.
    pub(super) changed: SmallRect,
}

impl StepEnd {
    /// With no cells computed yet.
    #[inline(always)]
    pub(super) fn after(generations: u64) -> Self {
        const WORK_PER_STEP: u64 = 500;
        let [computed, changed] = [SmallRect::EMPTY; 2];
        Self { generations, period: None, work: WORK_PER_STEP, computed, changed }
    }
}

pub(super) enum Stepper {
    Bits(Box<BitStepper>),
    Bytes(Box<ByteStepper>),
}

impl Stepper {
    pub(super) fn new(plan: Plan) -> Self {
        match plan {
            Plan::Bits(plan) => Self::Bits(BitStepper::new(&plan).into()),
            Plan::Bytes(kernel) => Self::Bytes(ByteStepper::new(kernel).into()),
        }
    }

    #[inline]
    pub(super) fn run(&mut self, step: Step, simd: InstructionSet) -> StepEnd {
        match self {
            Self::Bits(stepper) => simd.dispatch((&mut **stepper, step)),
            Self::Bytes(stepper) => simd.dispatch((&mut **stepper, step)),
        }
    }
}
