//! When to use the two fast loops of [`expand`](mod@super::expand).
//!
//! [`expand`] works on whole blocks of text, so it wastes time where it soon meets a long run.
//! After each such attempt it is left out for twice as many runs, and [`expand_sparse`] stands in.

use super::expand::{Alphabet, PaddedBlock, expand, expand_sparse};
use crate::Result;
use crate::format::row_buffer::RowBuffer;
use crate::simd::InstructionSet;

/// An attempt that reads this much has paid for itself.
const WORTHWHILE_BYTES: usize = 24;
const MAX_BACK_OFF_RUNS: u32 = 256;

pub(super) struct FastPath {
    simd: InstructionSet,
    /// The runs that are left until the next attempt, and the whole length of that wait.
    wait_runs: u32,
    back_off_runs: u32,
}

impl FastPath {
    pub(super) fn new(simd: InstructionSet) -> Self {
        Self { simd, wait_runs: 0, back_off_runs: 0 }
    }

    /// Reads some of the runs after `text[0]`, which ends a run, and says how many bytes they took.
    #[inline]
    pub(super) fn read(
        &mut self,
        text: &[u8],
        alphabet: Alphabet,
        buffer: &mut RowBuffer,
    ) -> Result<usize> {
        if self.wait_runs > 0 {
            let is_sparse = text[0] == b'o' && self.back_off_runs > 1;
            let bytes = if is_sparse { expand_sparse(&text[1..], buffer)? } else { 0 };
            self.wait_runs = self.wait_runs.saturating_sub(1 + (bytes / 4) as u32);
            return Ok(bytes);
        } else if text.len() <= size_of::<PaddedBlock>() {
            return Ok(0);
        }
        let bytes = expand(text, alphabet, buffer, self.simd)?;
        self.back_off_runs = match bytes {
            WORTHWHILE_BYTES.. => 0,
            _ => (2 * self.back_off_runs + 1).min(MAX_BACK_OFF_RUNS),
        };
        self.wait_runs = self.back_off_runs;
        Ok(bytes)
    }
}
