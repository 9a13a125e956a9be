//! A frame that leaves out the ships that have left the rest of a pattern.
//!
//! A ship has escaped if it is beyond everything that is not a ship and moving further out, and is
//! not closing in on a ship of another velocity. So the gliders of a synthesis stay in the frame.

use super::Picture;
use super::framing::longer_side;
use super::parts::parts_of;
use crate::ash::cells::Motion;
use crate::{Control, Document, Int, Options, Rect, Result, Topology, Universe};
use std::collections::{BTreeMap, BTreeSet};

/// Ships are left out only if they make the frame more than twice as wide as the rest, and as this.
const LEAST_SIDE: u32 = 64;

/// The work allowed for the last generation in view, and for each earlier one that is sampled.
const LAST_WORK: u64 = 1_000_000_000;
const SAMPLE_WORK: u64 = 50_000_000;
const SAMPLES: u32 = 32;

const WORK_PER_PAIR: u64 = 200;

const AT_REST: Motion = Motion { period: 1, shift: [0, 0] };

impl Picture {
    /// A much smaller frame than `whole` for the generations from `first` to `last`, if leaving out
    /// the escaped ships gives one.
    pub(super) fn frame_without_ships(
        &self,
        [first, last]: [&Document; 2],
        whole: &Rect,
        options: &Options,
        control: &mut Control,
    ) -> Result<Option<Rect>> {
        let is_much_smaller = |side: &Int| side.max(&LEAST_SIDE.into()) * 2 < *longer_side(whole);
        let is_crowded = last.pattern().population() * 8 > whole.area();
        let is_wanted = !self.escaped_ships && self.region.is_none();
        let is_plane = *last.topology() == Topology::PLANE;
        if !is_wanted || !is_plane || is_crowded || !is_much_smaller(&Int::ZERO) {
            return Ok(None);
        }
        let rest = control.attempt(LAST_WORK, |control| rest_of(last, options, control))?;
        let is_worthwhile = |rest: &Rect| {
            is_much_smaller(longer_side(rest)) && last.pattern().bounds() != Some(rest.clone())
        };
        let Some(mut rest) = rest.filter(is_worthwhile) else { return Ok(None) };

        let span = last.generation() - first.generation();
        if !span.is_zero() {
            // Most happens early on, so the samples are closer together there.
            let even = (0..SAMPLES).map(|index| (&span * index).div_mod_floor(&SAMPLES.into()).0);
            let samples: BTreeSet<Int> = even.chain((1..16).map(|bits| &span >> bits)).collect();
            let mut universe = Universe::new(first.clone(), options)?;
            for elapsed in samples {
                universe.advance_to(first.generation() + elapsed, control)?;
                let now = universe.document()?;
                let more = control.attempt(SAMPLE_WORK, |it| rest_of(&now, options, it))?;
                rest = more.into_iter().fold(rest, |rest, more| rest.union(&more));
            }
        }
        // Between the samples, the pattern may have reached a little further.
        let margin = if span.is_zero() { 2.into() } else { (longer_side(&rest) >> 5) + 8 };
        Ok(is_much_smaller(longer_side(&rest)).then(|| rest.grown(&margin)))
    }
}

/// The bounds of all but the escaped ships, if they can be told. Ships alone have left nothing.
pub(super) fn rest_of(
    document: &Document,
    options: &Options,
    control: &mut Control,
) -> Result<Option<Rect>> {
    let budget = &options.budget();
    let live = document.live_cells(budget)?;
    let Some(parts) = parts_of(&live, options, control)? else { return Ok(None) };
    let others = parts.iter().filter(|part| part.motion.is_none()).map(|part| part.bounds.clone());
    let Some(others) = others.reduce(|all, more| all.union(&more)) else {
        return Ok(document.pattern().bounds());
    };
    // For each velocity, the bounds of all its ships and of each.
    let mut fleets = BTreeMap::<_, (Rect, Vec<&Rect>)>::new();
    for (ship, motion) in parts.iter().filter_map(|part| Some((&part.bounds, part.motion?))) {
        let (all, ships) = fleets.entry(motion.velocity()).or_insert((ship.clone(), Vec::new()));
        *all = all.union(ship);
        ships.push(ship);
    }
    let mut rest = others.clone();
    if document.rule().has_marks() {
        // The marks of dead cells stay in the frame, but not state 2, which trails the ships.
        let marks =
            document.pattern().map_states(|state| u8::from(state > 2 && state % 2 == 0), budget)?;
        rest = marks.bounds().iter().fold(rest, |all, marks| all.union(marks));
    }
    for (&(shift, period), (_, ships)) in &fleets {
        let motion = Motion { period, shift };
        for &ship in ships {
            let mut has_escaped = parting_speed((ship, motion), (&others, AT_REST)) > Some(0);
            for (&(shift, period), (all, each)) in &fleets {
                let theirs = Motion { period, shift };
                let is_clear = |other| parting_speed((ship, motion), (other, theirs)) >= Some(0);
                if has_escaped && theirs != motion && !is_clear(all) {
                    has_escaped = each.iter().all(|other| is_clear(other));
                    control.spend(each.len() as u64 * WORK_PER_PAIR, || Int::ZERO)?;
                }
            }
            control.spend(fleets.len() as u64 * WORK_PER_PAIR, || Int::ZERO)?;
            if !has_escaped {
                rest = rest.union(ship);
            }
        }
    }
    Ok(Some(rest))
}

/// Has the sign of the fastest rate at which a gap between the two widens, along x or along y.
/// `None` if they overlap along both.
fn parting_speed((a, of_a): (&Rect, Motion), (b, of_b): (&Rect, Motion)) -> Option<i64> {
    let edges = |it: &Rect| [(it.x().clone(), it.right()), (it.y().clone(), it.bottom())];
    let axes = (0..2).zip(edges(a).into_iter().zip(edges(b)));
    let speeds = axes.filter_map(|(axis, ((a_start, a_end), (b_start, b_end)))| {
        let speed = of_a.shift[axis] * of_b.period as i64 - of_b.shift[axis] * of_a.period as i64;
        (a_start >= b_end).then_some(speed).or((b_start >= a_end).then_some(-speed))
    });
    speeds.max()
}
