//! Von Neumann's 29-state automaton, and Renato Nobili's and Tim Hutton's 32-state variants.
//!
//! Sides and directions are numbered 0 to 3: east, north, west, south. A transmission state is
//! ordinary (OTS) or special (STS), and its number is one of four bases plus its direction.

const GROUND: u8 = 0;
// A sensitized state is named for the bits that it has received since the first pulse.
const S: u8 = 1;
const S0: u8 = 2;
const S1: u8 = 3;
const S00: u8 = 4;
const S01: u8 = 5;
const S10: u8 = 6;
const S11: u8 = 7;
const S000: u8 = 8;
const OTS: u8 = 9;
const EXCITED_OTS: u8 = 13;
const STS: u8 = 17;
const EXCITED_STS: u8 = 21;
// A confluent state delays a pulse. Its digits say whether it is excited now, and next.
const C00: u8 = 25;
const C01: u8 = 26;
const C10: u8 = 27;
const C11: u8 = 28;
// A crossing that carries no pulse is `C00`.
const CROSSING_HORIZONTAL: u8 = 29;
const CROSSING_VERTICAL: u8 = 30;
const CROSSING_BOTH: u8 = 31;

// Sets of sides, with one bit for each.
const HORIZONTAL: u32 = 0b0101;
const VERTICAL: u32 = 0b1010;

/// One of the three rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::rule) enum Machine {
    /// Von Neumann's original.
    Jvn29,
    /// Adds crossings, and confluent states that hold a pulse while they have no output.
    Nobili32,
    /// Has crossings, and lets a single line of OTS construct in any direction and retract.
    Hutton32,
}

impl Machine {
    /// The number of states, including the ground state.
    pub(super) fn states(self) -> usize {
        if self == Self::Jvn29 { 29 } else { 32 }
    }

    /// The next state of a cell whose neighbours are given in the order east, north, west, south.
    /// Every state must be less than `self.states()`.
    #[inline]
    pub(super) fn next(self, centre: u8, neighbours: [u8; 4]) -> u8 {
        let around = Around::new(neighbours);
        match centre {
            GROUND..OTS if self == Self::Hutton32 => hutton_construction(centre, around),
            GROUND..OTS => construction(centre, around.ordinary() | around.special() != 0),
            OTS..C00 if self == Self::Hutton32 => {
                hutton_transmission(centre, neighbours[direction(centre) as usize], around)
            }
            OTS..C00 => transmission(centre, around),
            _ => self.confluent(centre, around),
        }
    }

    /// States that give equal values here have the same effect on `centre` from `side`.
    pub(super) fn neighbour_class(self, centre: u8, side: usize, state: u8) -> impl PartialEq {
        // Hutton's transmission states also look at the cell that they are writing.
        let is_written = self == Self::Hutton32
            && (OTS..C00).contains(&centre)
            && usize::from(direction(centre)) == side;
        (
            role(side, state),
            (is_written && state < OTS).then_some(state),
            is_written && (STS..EXCITED_STS).contains(&state),
        )
    }

    fn confluent(self, centre: u8, around: Around) -> u8 {
        if around.special() != 0 {
            return GROUND;
        }
        let (pulses, quiescent) = (around.ordinary(), around.sides(Role::QuiescentOts));
        let (inputs, outputs) = (pulses | quiescent, around.sides(Role::Output));
        let crossing = match self {
            Self::Jvn29 => false,
            Self::Nobili32 => {
                inputs & HORIZONTAL != 0 && inputs & VERTICAL != 0 && outputs.count_ones() == 2
            }
            Self::Hutton32 => {
                let inputs = inputs | around.sides(Role::QuiescentSts);
                centre > C11
                    || (centre == C00 && inputs.count_ones() == 2 && outputs.count_ones() == 2)
            }
        };
        if crossing {
            return match (pulses & HORIZONTAL != 0, pulses & VERTICAL != 0) {
                (false, false) => C00,
                (true, false) => CROSSING_HORIZONTAL,
                (false, true) => CROSSING_VERTICAL,
                (true, true) => CROSSING_BOTH,
            };
        }
        let all_excited = pulses != 0 && quiescent == 0;
        if self == Self::Nobili32 && outputs == 0 && !all_excited && centre <= C11 {
            return centre;
        }
        let excited = if matches!(centre, C01 | C11) { C10 } else { C00 };
        excited + u8::from(all_excited)
    }
}

/// What a neighbour is to the centre. The first four are transmission states that point at it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    QuiescentOts,
    ExcitedOts,
    QuiescentSts,
    ExcitedSts,
    /// A transmission state that does not point at the centre.
    Output,
    /// A confluent state or a crossing that sends a pulse towards the centre.
    ExcitedConfluent,
    Inert,
}

fn role(side: usize, state: u8) -> Role {
    match state {
        OTS..C00 if direction(state) as usize != (side + 2) % 4 => Role::Output,
        OTS..EXCITED_OTS => Role::QuiescentOts,
        EXCITED_OTS..STS => Role::ExcitedOts,
        STS..EXCITED_STS => Role::QuiescentSts,
        EXCITED_STS..C00 => Role::ExcitedSts,
        C10 | C11 | CROSSING_BOTH => Role::ExcitedConfluent,
        CROSSING_HORIZONTAL if HORIZONTAL & (1 << side) != 0 => Role::ExcitedConfluent,
        CROSSING_VERTICAL if VERTICAL & (1 << side) != 0 => Role::ExcitedConfluent,
        _ => Role::Inert,
    }
}

fn direction(transmission: u8) -> u8 {
    (transmission - OTS) % 4
}

/// The set of sides that have each role, in four bits per role.
#[derive(Clone, Copy)]
struct Around(u32);

impl Around {
    fn new(neighbours: [u8; 4]) -> Self {
        let bit = |side: usize| 1 << (4 * role(side, neighbours[side]) as usize + side);
        Self((0..4).map(bit).sum())
    }

    fn sides(self, role: Role) -> u32 {
        (self.0 >> (4 * role as u32)) & 0b1111
    }

    /// The sides from which an excited OTS points at the centre.
    fn ordinary(self) -> u32 {
        self.sides(Role::ExcitedOts)
    }

    /// The sides from which an excited STS points at the centre.
    fn special(self) -> u32 {
        self.sides(Role::ExcitedSts)
    }
}

/// Von Neumann's rule for the ground and sensitized states: a train of bits selects a state.
fn construction(centre: u8, bit: bool) -> u8 {
    let (zero, one) = match centre {
        GROUND => (GROUND, S),
        S => (S0, S1),
        S0 => (S00, S01),
        S1 => (S10, S11),
        S00 => (S000, OTS + 2),
        S01 => (OTS + 3, STS),
        S10 => (STS + 1, STS + 2),
        S11 => (STS + 3, C00),
        _ => (OTS, OTS + 1),
    };
    if bit { one } else { zero }
}

/// Von Neumann's rule for transmission states: each kind destroys the other and excites its own.
fn transmission(centre: u8, around: Around) -> u8 {
    let (quiescent, excited, own, other) = if centre < STS {
        (OTS, EXCITED_OTS, around.ordinary(), around.special())
    } else {
        (STS, EXCITED_STS, around.special(), around.ordinary())
    };
    if other != 0 {
        return GROUND;
    }
    let direction = direction(centre);
    let pulses = (own | around.sides(Role::ExcitedConfluent)) & !(1 << direction);
    direction + if pulses != 0 { excited } else { quiescent }
}

/// Hutton's rule for the ground and sensitized states. An excited OTS writes a one and an excited
/// STS a zero, and the direction of the new state is relative to that of the writer.
fn hutton_construction(centre: u8, around: Around) -> u8 {
    let bit = around.ordinary() != 0;
    let writers = around.ordinary() | around.special();
    // Of several writers, the one with the least direction counts.
    let Some(heading) = (0..4).find(|heading| writers & (1 << (heading ^ 2)) != 0) else {
        return match centre {
            S01 => S11,
            S10 => STS,
            S11 => EXCITED_OTS + 2,
            S000 => S000,
            _ => construction(centre, false),
        };
    };
    match (centre, bit) {
        (GROUND, false) => OTS + heading,
        // In Golly, a one with an STS as the writer gives a confluent state, not an STS.
        (S01, true) if around.special() & (1 << (heading ^ 2)) != 0 => C00 + heading,
        _ => match construction(centre, bit) {
            state @ OTS..C00 => state - direction(state) + (direction(state) + heading) % 4,
            state => state,
        },
    }
}

/// Hutton's rule for transmission states. The end of a line of OTS holds a one as an excited OTS
/// and a zero as an excited STS while it writes `front`. It retracts by becoming the ground state.
fn hutton_transmission(centre: u8, front: u8, around: Around) -> u8 {
    let direction = direction(centre);
    let usual = transmission(centre, around);
    if centre < STS {
        if usual == GROUND {
            return GROUND;
        }
        return match (centre >= EXCITED_OTS, usual >= EXCITED_OTS, front) {
            (_, true, S000 | STS..EXCITED_STS) | (false, true, S01) | (true, true, S00) => GROUND,
            (true, true, S11) => S,
            (true, false, S11) => GROUND,
            (true, false, GROUND..=S1) => EXCITED_STS + direction,
            _ => usual,
        };
    }
    if centre < EXCITED_STS {
        return usual;
    }
    let input = |role| around.sides(role) & !(1 << direction) != 0;
    match front {
        GROUND if input(Role::ExcitedSts) => centre,
        GROUND => STS + direction,
        S..=S00 if input(Role::ExcitedOts) => EXCITED_OTS + direction,
        S..=S00 if input(Role::QuiescentOts) => centre,
        S01..=S000 if input(Role::ExcitedOts) => GROUND,
        S01..=S000 if input(Role::QuiescentOts) => OTS + direction,
        _ => usual,
    }
}
