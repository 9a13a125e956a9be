//! Finds the first transition that matches, for tables too large for a decision graph.
//!
//! For each cell of the neighbourhood and each state there is a row of bits, one a transition, that
//! says which allow it. The rows of a window's states are intersected, 64 transitions at a time.

use super::CENTRE;
use super::state_set::StateSet;
use super::transitions::{SetId, TransitionTable};

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Matcher {
    table: TransitionTable,
    words_per_row: usize,
    /// The row for `state` in `column` of a transition is number `column * states + state`.
    rows: Vec<u64>,
}

impl Matcher {
    pub(super) fn new(table: TransitionTable) -> Self {
        let (words_per_row, neighbours) = (table.transitions.len().div_ceil(64), table.ring.len());
        let mut rows = vec![0; (neighbours + 1) * table.states * words_per_row];
        for (index, transition) in table.transitions.iter().enumerate() {
            let mut sets = transition.neighbours.map(|set| table.sets[set as usize]);
            if transition.permutes {
                let all =
                    sets[..neighbours].iter().fold(StateSet::default(), |all, set| all.union(set));
                sets = [all; 8];
            }
            let centre = &table.sets[transition.centre as usize];
            for (column, set) in [centre].into_iter().chain(&sets[..neighbours]).enumerate() {
                for state in set.iter() {
                    let row = column * table.states + usize::from(state);
                    rows[row * words_per_row + index / 64] |= 1 << (index % 64);
                }
            }
        }
        Self { table, words_per_row, rows }
    }

    pub(crate) fn states(&self) -> usize {
        self.table.states
    }

    /// A rough time for one cell, in nanoseconds.
    pub(crate) fn work_per_cell(&self) -> f32 {
        30.0 + 3.0 * self.words_per_row as f32
    }

    pub(crate) fn next(&self, window: &[u8; 9]) -> u8 {
        let (mut states, mut row_starts) = ([0; 9], [0; 9]);
        let columns = self.table.ring.len() + 1;
        for (column, &place) in [CENTRE].iter().chain(self.table.ring).enumerate() {
            states[column] = window[place];
            row_starts[column] =
                (column * self.table.states + usize::from(window[place])) * self.words_per_row;
        }
        for word in 0..self.words_per_row {
            let mut candidates =
                row_starts[..columns].iter().fold(!0, |all, start| all & self.rows[start + word]);
            while candidates != 0 {
                let transition =
                    &self.table.transitions[64 * word + candidates.trailing_zeros() as usize];
                if !transition.permutes
                    || self.fits_in_some_order(&states[1..columns], &transition.neighbours)
                {
                    return transition.output;
                }
                candidates &= candidates - 1;
            }
        }
        window[CENTRE]
    }

    /// Whether each of `states` can be given a set of its own that holds it.
    fn fits_in_some_order(&self, states: &[u8], sets: &[SetId; 8]) -> bool {
        let mut owners = [None; 8];
        states.iter().all(|&state| self.assign(state, &sets[..states.len()], &mut owners, &mut 0))
    }

    /// Finds a set for `state`, moving earlier states to other sets if need be.
    fn assign(
        &self,
        state: u8,
        sets: &[SetId],
        owners: &mut [Option<u8>; 8],
        tried: &mut u8,
    ) -> bool {
        for (index, &set) in sets.iter().enumerate() {
            if *tried >> index & 1 == 0 && self.table.sets[set as usize].contains(state) {
                *tried |= 1 << index;
                if owners[index].is_none_or(|owner| self.assign(owner, sets, owners, tried)) {
                    owners[index] = Some(state);
                    return true;
                }
            }
        }
        false
    }
}
