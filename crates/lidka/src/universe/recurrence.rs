//! Skipping ahead when the whole pattern comes back, perhaps in another place.
//!
//! This is Brent's cycle detection, checking only now and then. One state is saved for a *lifetime*
//! that doubles, and the checks are evenly spaced, so they find a multiple of the period.
//!
//! A skip may end at an edge or a collision, and the search then starts again. So the states in
//! which skips end are compared with each other too, which finds whole [`Laps`].

use super::SavedState;
use super::auto::AutoEngine;
use super::bounded_grid::gaps_to_edges;
use crate::budget::Budget;
use crate::engine::Engine;
use crate::pattern::Operation;
use crate::{Edges, Int, Pattern, Rect, Result, Topology};

const FIRST_LIFETIME_EXPONENT: u32 = 8;

/// An empty pattern is not saved, since every engine skips it by itself.
fn save(engine: &dyn Engine) -> Option<SavedState> {
    SavedState::of(engine).ok().filter(|saved| saved.bounds.is_some())
}

pub(super) struct Recurrence {
    /// The earlier generation that later ones are compared with.
    pub(super) saved: Option<SavedState>,
    lifetime_exponent: u32,
    expiry: Int,
    pub(super) next_check: Int,
}

impl Recurrence {
    pub(super) fn new(generation: &Int) -> Self {
        Self {
            saved: None,
            lifetime_exponent: FIRST_LIFETIME_EXPONENT - 1,
            expiry: generation.clone(),
            next_check: generation.clone(),
        }
    }

    /// Looks for a repeat, and skips as many periods toward `goal` as is sure to be right. Says
    /// whether it did, which ends this search. Lack of memory only means that nothing is skipped.
    pub(super) fn check(&mut self, auto: &mut AutoEngine, goal: &Int) -> bool {
        if self.saved.as_ref().is_some_and(|saved| skip(saved, auto, goal).unwrap_or(false)) {
            return true;
        }
        let engine = auto.engine();
        let generation = engine.generation();
        if generation >= self.expiry {
            self.lifetime_exponent += 1;
            self.expiry = &generation + Int::power_of_two(self.lifetime_exponent);
            self.saved = save(engine);
        }
        // Each lifetime has more checks than the last, to catch any period, but further apart.
        let stride_exponent = self.lifetime_exponent - self.lifetime_exponent / 4 - 3;
        self.next_check = if self.saved.is_some() {
            generation + Int::power_of_two(stride_exponent)
        } else {
            goal.clone()
        };
        false
    }
}

/// Brent's cycle detection on the states in which skips end.
#[derive(Default)]
pub(super) struct Laps {
    /// It is replaced when the count is a power of two.
    saved: Option<SavedState>,
    skip_count: u64,
}

impl Laps {
    /// Skips whole laps toward `goal` if the last skip ended as an earlier one did.
    pub(super) fn check(&mut self, auto: &mut AutoEngine, goal: &Int) {
        self.skip_count += 1;
        let has_lapped =
            self.saved.as_ref().is_some_and(|saved| skip(saved, auto, goal).unwrap_or(false));
        if has_lapped || self.skip_count.is_power_of_two() {
            self.saved = save(auto.engine());
        }
    }
}

/// If the pattern is `saved` again, moves it on by whole periods. Says whether it did.
fn skip(saved: &SavedState, auto: &mut AutoEngine, goal: &Int) -> Result<bool> {
    let (engine, budget) = (auto.engine(), &auto.setup.budget);
    let (Some(bounds), Some(shift)) = (&saved.bounds, saved.possible_shift(engine)) else {
        return Ok(false);
    };
    if auto.setup.plan.is_triangular() && may_flip_triangles(&auto.topology, &shift) {
        return Ok(false);
    }
    let period = engine.generation() - &saved.generation;
    let mut periods = (goal - &saved.generation).div_mod_floor(&period).0;
    let swept = bounds.grown(&(&period * auto.setup.plan.reach()));
    if let Some(most) = periods_clear_of_edges(&auto.topology, &swept, &shift) {
        periods = periods.min(most);
    }
    // Under B0 the generation's parity is part of the state.
    if periods < 3.into() || period.is_odd() || !saved.matches(engine, &shift, budget)? {
        return Ok(false);
    }
    let shift = shift.map(|shift| shift * &periods);
    let pattern = moved_on_grid(&saved.pattern, bounds, shift, &auto.topology, budget)?;
    auto.restart(&pattern, &(&saved.generation + period * periods))?;
    Ok(true)
}

/// A move turns triangles over if its length is odd, or it may go round an odd side of a torus.
fn may_flip_triangles(topology: &Topology, [dx, dy]: &[Int; 2]) -> bool {
    let sides = [topology.width(), topology.height()];
    let has_odd_side = sides.into_iter().flatten().any(|side| side % 2 == 1);
    dx.is_odd() != dy.is_odd() || has_odd_side && !(dx.is_zero() && dy.is_zero())
}

/// For how many periods a moving pattern is sure to repeat, if an edge limits that. `swept` holds
/// every cell that the first period can touch.
fn periods_clear_of_edges(topology: &Topology, swept: &Rect, shift: &[Int; 2]) -> Option<Int> {
    if topology.edges() == Some(Edges::Wrap) || shift.iter().all(Int::is_zero) {
        return None;
    }
    let limit = |(side, shift): (Option<(Int, Int)>, &Int)| {
        let (before, after) = side?;
        // Moving along a dead edge changes nothing, but a twisted edge mixes the directions.
        if shift.is_zero() && topology.edges().is_some() {
            return None;
        }
        if before.is_negative() || after.is_negative() {
            return Some(Int::ZERO);
        }
        let room = if shift.is_negative() { before } else { after };
        (!shift.is_zero()).then(|| room.div_mod_floor(&shift.abs()).0)
    };
    gaps_to_edges(topology, swept).into_iter().zip(shift).filter_map(limit).min()
}

/// The pattern moved by `shift`, going round the sides of a torus.
fn moved_on_grid(
    pattern: &Pattern,
    bounds: &Rect,
    shift: [Int; 2],
    topology: &Topology,
    budget: &Budget,
) -> Result<Pattern> {
    if topology.edges() != Some(Edges::Wrap) {
        return pattern.moved(&shift[0], &shift[1], budget);
    }
    let choices = |side: Option<u64>, shift: &Int| match side {
        None => vec![shift.clone()],
        Some(side) => {
            let shift = shift.div_mod_floor(&side.into()).1;
            vec![&shift - side, shift]
        }
    };
    let mut result = Pattern::default();
    for dx in choices(topology.width(), &shift[0]) {
        for dy in choices(topology.height(), &shift[1]) {
            let moved = bounds.moved(&dx, &dy);
            let part = pattern.moved(&dx, &dy, budget)?.inside(&topology.fit(&moved), budget)?;
            result = result.combine(&part, Operation::Union, budget)?;
        }
    }
    Ok(result)
}
