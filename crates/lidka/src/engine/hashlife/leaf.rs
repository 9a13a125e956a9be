//! What HashLife needs to know of its smallest squares. A leaf is a fixed number of words, which
//! are all zero when it is empty; only its kernel knows what they mean.
//!
//! Patterns deal in 8×8 blocks, so cells come and go as *groups*: a group is one leaf or, where a
//! leaf is smaller than a block, four leaves one after another.

use super::access::LeafWord;
use super::store::Quad;
use super::{bits, bytes};
use crate::engine::Setup;
use crate::kernel::{BitPlan, Plan};
use crate::pattern::{Block, LEAF_LEVEL};
use crate::{Error, Result};

/// Some generations, and the parity of the one they start from.
#[derive(Clone, Copy)]
pub(super) struct LeafStep {
    pub(super) generations: u32,
    pub(super) odd: bool,
}

/// Why HashLife cannot run the rule, if it cannot.
pub(crate) fn refusal(plan: &Plan) -> Option<&'static str> {
    match plan {
        Plan::Bytes(kernel) if kernel.reach() > 1 => Some("rules with a range above 1"),
        Plan::Bytes(kernel) if kernel.is_triangular() => Some("triangular rules"),
        Plan::Bytes(kernel) if kernel.alternates => {
            Some("Larger than Life with a background that blinks")
        }
        _ => None,
    }
}

/// Fails if HashLife cannot run the rule.
pub(super) fn kernel(setup: &Setup) -> Result<Box<dyn LeafKernel>> {
    if let Some(what) = refusal(&setup.plan) {
        let message = format!("HashLife cannot run {what}: use the tiles or the dense engine");
        return Err(Error::unsupported(message));
    }
    match &setup.plan {
        Plan::Bits(BitPlan { byte_kernel: Some(kernel), .. }) | Plan::Bytes(kernel) => {
            bytes::kernel(kernel, setup.states)
        }
        Plan::Bits(plan) => Ok(bits::kernel(plan, setup.simd)),
    }
}

/// Called once for a batch of squares, so a dynamic call costs nothing.
pub(super) trait LeafKernel: Send {
    /// A leaf is `2^level` cells wide, and `level` is 2 or 4.
    fn level(&self) -> u32;

    fn group_level(&self) -> u32 {
        self.level().max(LEAF_LEVEL)
    }

    /// The even number of words in a leaf.
    fn words(&self) -> usize;

    /// The number of binary digits of a state.
    fn state_planes(&self) -> usize;

    /// For each quad of ids of the leaves in `cells`, writes its centre after `step` to `leaves`.
    /// The step is at most half a leaf's width, and may be 0. Gives the work done.
    fn step(
        &mut self,
        cells: &[LeafWord],
        quads: &[Quad],
        step: LeafStep,
        leaves: &mut [u64],
    ) -> u64;

    fn population(&self, group: &[u64]) -> u32;

    /// The state planes of one of a group's blocks, which are numbered in reading order.
    fn read_block(&self, group: &[u64], block: usize) -> Block;

    /// Fills a block that is still empty.
    fn write_block(&self, group: &mut [u64], block: usize, states: &[u64]);
}
