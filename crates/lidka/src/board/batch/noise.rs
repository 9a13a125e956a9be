//! Random flips between generations.
//!
//! A generation's flips are one long row of a [`Soup`](crate::Soup), laid over all the boards'
//! cells in their order. Any stretch of it can be drawn alone, so no grouping changes the result.
//! Users keep seeds, so none of this may ever change.

use crate::pattern::RandomRows;
use crate::{Error, Result};

#[derive(Clone, Copy)]
pub(super) struct Noise(RandomRows);

impl Noise {
    /// `None` if no cell ever flips.
    pub(super) fn new(probability: f64, seed: u64) -> Result<Option<Self>> {
        if !(0.0..=1.0).contains(&probability) {
            return Err(Error::invalid(format!("noise must be from 0 to 1, not {probability}")));
        }
        Ok((probability > 0.0).then(|| Self(RandomRows::new(probability, seed))))
    }

    /// The flips after a generation, from 1, as a bit for each of `count` cells from `first_cell`.
    /// `room` has two words more than they fill.
    #[inline(always)]
    pub(super) fn flips(
        self,
        generation: u64,
        first_cell: usize,
        count: usize,
        room: &mut [u64],
    ) -> &[u64] {
        let (skipped, words) = (first_cell % 64, count.div_ceil(64));
        self.0.fill(
            generation,
            first_cell as u64 / 64,
            &mut room[..(skipped + count).div_ceil(64)],
        );
        if skipped > 0 {
            for index in 0..words {
                room[index] = room[index] >> skipped | room[index + 1] << (64 - skipped);
            }
        }
        &room[..words]
    }
}
