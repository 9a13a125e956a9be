//! Larger than Life: a cell lives if the weighted count of the cells around it is in a list.
//!
//! Whatever the spelling, a count here includes the cell itself, so equal rules compare equal.

mod neighbourhood;
mod notation;

use std::ops::RangeInclusive;

pub(crate) use neighbourhood::Neighbourhood;

use super::{Tiling, WindowTable};

/// Counts, as ascending intervals with gaps between them.
pub(crate) type Intervals = Vec<RangeInclusive<i32>>;

/// A Larger than Life rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct RangeRule {
    range: usize,
    pub(crate) states: u16,
    pub(crate) neighbourhood: Neighbourhood,
    /// What a cell in each state counts for. With `None`, state 1 counts for 1 and no other counts.
    pub(crate) state_weights: Option<Vec<u8>>,
    /// The sum of the neighbourhood's negative weights, and that of its positive ones.
    weight_sums: [i32; 2],
    pub(crate) birth: Intervals,
    pub(crate) survival: Intervals,
}

impl RangeRule {
    /// A rule under which every cell dies.
    fn new(
        range: usize,
        states: u16,
        neighbourhood: Neighbourhood,
        state_weights: Option<Vec<u8>>,
    ) -> Self {
        let is_usual = |(state, &weight): (usize, &u8)| weight == u8::from(state == 1);
        let state_weights =
            state_weights.filter(|weights| !weights.iter().enumerate().all(is_usual));
        let (weight_sums, birth, survival) = Default::default();
        let mut rule =
            Self { range, states, neighbourhood, state_weights, weight_sums, birth, survival };
        let reach = rule.reach() as i32;
        for (x, y) in (-reach..=reach).flat_map(|y| (-reach..=reach).map(move |x| (x, y))) {
            let weight = rule.weight(x, y);
            rule.weight_sums[usize::from(weight > 0)] += weight;
        }
        rule
    }

    /// How many cells away a neighbour can be.
    pub(crate) fn reach(&self) -> usize {
        self.neighbourhood.reach(self.range)
    }

    /// See [`Neighbourhood::weight`].
    pub(crate) fn weight(&self, x: i32, y: i32) -> i32 {
        self.neighbourhood.weight(self.range as i32, x, y)
    }

    pub(crate) fn tiling(&self) -> Tiling {
        self.neighbourhood.tiling()
    }

    fn state_weight(&self, state: u8) -> i32 {
        let usual = (state == 1).into();
        self.state_weights.as_ref().map_or(usual, |weights| weights[usize::from(state)].into())
    }

    fn greatest_state_weight(&self) -> i32 {
        self.state_weights.iter().flatten().max().map_or(1, |&weight| weight.into())
    }

    fn total_weight(&self) -> i32 {
        self.weight_sums.iter().sum()
    }

    /// Bounds on every count.
    pub(crate) fn counts(&self) -> RangeInclusive<i32> {
        let [least, most] = self.weight_sums.map(|sum| sum * self.greatest_state_weight());
        least..=most
    }

    /// Bounds on the count of a cell in `state`.
    fn counts_in(&self, state: u8) -> RangeInclusive<i32> {
        let (own_weight, greatest) = (self.weight(0, 0), self.greatest_state_weight());
        let own = own_weight * self.state_weight(state);
        let (least, most) = self.counts().into_inner();
        least - own_weight.min(0) * greatest + own..=most - own_weight.max(0) * greatest + own
    }

    fn lives(&self, is_live: bool, count: i32) -> bool {
        let list = if is_live { &self.survival } else { &self.birth };
        list.iter().any(|counts| counts.contains(&count))
    }

    /// Whether a cell is live next, if it and all around it are live now, or all are dead.
    pub(crate) fn lives_in_uniform_space(&self, is_live: bool) -> bool {
        self.lives(is_live, self.total_weight() * self.state_weight(is_live.into()))
    }

    pub(crate) fn has_b0(&self) -> bool {
        self.lives_in_uniform_space(false)
    }

    /// The two-state rule for cells that are stored as they differ from a background, given whether
    /// that is live before the step and after it.
    pub(crate) fn relative_to(&self, [is_live_before, is_live_after]: [bool; 2]) -> Self {
        let mut rule = self.clone();
        if is_live_before {
            std::mem::swap(&mut rule.birth, &mut rule.survival);
            if let Some(weights) = &mut rule.state_weights {
                weights.reverse();
            } else {
                let total = self.total_weight();
                let mirrored = |it: &RangeInclusive<i32>| total - it.end()..=total - it.start();
                for list in [&mut rule.birth, &mut rule.survival] {
                    *list = list.iter().rev().map(mirrored).collect();
                }
            }
        }
        if is_live_after {
            rule.birth = complement(&rule.birth, rule.counts_in(0));
            rule.survival = complement(&rule.survival, rule.counts_in(1));
        }
        rule
    }

    /// The same rule for the much faster 3×3 kernels. Not with B0, which those emulate by inverting
    /// the cells on every grid.
    pub(super) fn as_window(&self) -> Option<WindowTable> {
        let is_window = self.reach() == 1
            && self.tiling() != Tiling::Triangular
            && (self.states == 2 || self.state_weights.is_none());
        (is_window && !self.has_b0()).then(|| {
            WindowTable::from_fn(|window| {
                let counted = |bit: i32| {
                    self.weight(1 - bit % 3, 1 - bit / 3)
                        * self.state_weight((window >> bit & 1) as u8)
                };
                self.lives(window & WindowTable::CENTRE != 0, (0..9).map(counted).sum())
            })
        })
    }
}

/// The counts of `all` that are not in `list`, which lies within it.
fn complement(list: &Intervals, all: RangeInclusive<i32>) -> Intervals {
    let starts = [*all.start()].into_iter().chain(list.iter().map(|counts| counts.end() + 1));
    let ends = list.iter().map(|counts| counts.start() - 1).chain([*all.end()]);
    starts.zip(ends).map(|(start, end)| start..=end).filter(|gap| !gap.is_empty()).collect()
}
