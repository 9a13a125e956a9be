//! When a proof is worth trying, and with what period.

use super::escapes::Outward;
use super::plane::Plane;
use super::regions::LAG;
use super::repeats::Repeats;
use super::spread::Spread;

/// Changes are compared with earlier ones only once the soup has not spread for this long.
const GENERATIONS_AT_REST: u64 = 48;
/// Oscillators that lie close may take far longer to repeat together than each does. So a soup that
/// has not spread for half of its run is tried with this period, first at the generation after it.
const GUESSED_PERIOD: u64 = 528;
const FIRST_GUESS_GENERATION: u64 = 4096;
/// Something may be a puffer when it has moved outward for so many looks and has not escaped.
const LOOKS_BEFORE_PUFFER: u64 = 48;

#[derive(Clone, Copy)]
pub(super) struct Attempt {
    pub(super) period: u64,
    pub(super) may_grow: bool,
}

pub(super) struct Schedule {
    /// Each failure raises one of these three, so that failures cost little in all.
    least_period: u64,
    next_guess: u64,
    looks_before_puffer: u64,
    outward_looks: u64,
}

impl Schedule {
    pub(super) fn new() -> Self {
        Self {
            least_period: LAG as u64,
            next_guess: FIRST_GUESS_GENERATION,
            looks_before_puffer: LOOKS_BEFORE_PUFFER,
            outward_looks: 0,
        }
    }

    /// What to try after the plane's last step.
    #[inline]
    pub(super) fn next(
        &mut self,
        plane: &Plane,
        repeats: &mut Repeats,
        spread: &Spread,
        outward: Outward,
    ) -> Option<Attempt> {
        let is_at_rest = plane.time >= spread.last_time + GENERATIONS_AT_REST;
        let lag = match plane.changes[..] {
            [] => Some(0),
            _ if plane.period.is_none() && is_at_rest => repeats.period(&plane.changes, plane.time),
            _ => plane.period,
        };
        if let Some(lag) = lag {
            return Some(Attempt { period: self.least_period.max(lag), may_grow: false });
        }
        match outward {
            Outward::Unknown => {}
            Outward::Nothing => self.outward_looks = 0,
            Outward::Repeats(period) if self.outward_looks >= self.looks_before_puffer => {
                (self.outward_looks, self.looks_before_puffer) = (0, 2 * self.looks_before_puffer);
                return Some(Attempt { period, may_grow: true });
            }
            Outward::Repeats(_) => self.outward_looks += 1,
        }
        (plane.time >= self.next_guess.max(2 * spread.last_time)).then(|| {
            self.next_guess = 8 * plane.time;
            Attempt { period: GUESSED_PERIOD, may_grow: false }
        })
    }

    pub(super) fn note_failure(&mut self, attempt: Attempt) {
        if !attempt.may_grow {
            self.least_period = 2 * attempt.period;
        }
    }
}
