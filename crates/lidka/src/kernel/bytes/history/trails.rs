//! The states of History and Super. Odd ones are live, and most leave a trail when they die.

use super::vectors::{Table, bytes, has, is};
use super::{Base, States};
use crate::simd::Word;

/// This state never changes, and kills the live cells beside it. It is the last of History's.
const BOUNDARY: u8 = 6;

/// What a cell becomes if it is not live next, and no neighbour acts on it.
fn if_dead(state: u8) -> u8 {
    match state {
        1 | 3 | 7 | 9 | 11 => state + 1,
        5 => 4,
        _ if state == 14 || state % 2 == 1 => 0,
        _ => state,
    }
}

/// What it becomes if the base rule makes it live. `None` if that depends on its parents.
fn if_live(state: u8) -> Option<u8> {
    match state {
        4 | 8 => Some(state - 1),
        _ => (state == BOUNDARY || state % 2 == 1).then_some(state),
    }
}

pub(super) struct History {
    if_live: Table<1>,
    if_dead: Table<1>,
}

impl History {
    pub(super) fn new() -> Self {
        Self { if_live: Table::new(|it| if_live(it).unwrap_or(1)), if_dead: Table::new(if_dead) }
    }
}

impl States for History {
    #[inline(always)]
    fn next<W: Word>(&self, base: &Base, cells: W, around: [W; 8]) -> W {
        let is_killed = is(highest(cells, around), BOUNDARY) & has(cells, 1);
        let lives = base.lives(cells, around) & !is_killed;
        lives.select(self.if_live.look_up(cells), self.if_dead.look_up(cells))
    }
}

#[inline(always)]
fn highest<W: Word>(mut cells: W, around: [W; 8]) -> W {
    for states in around {
        cells = cells.max_bytes(states);
    }
    cells
}

// The set of states around a Super cell takes two bytes. These are the bits of the first.
const HAS_9: u8 = 1;
const HAS_11: u8 = 2;
const HAS_3: u8 = 4;
const HAS_BOUNDARY: u8 = 8;
const HAS_14: u8 = 16;
const HAS_18: u8 = 32;
const HAS_20: u8 = 64;
const HAS_22: u8 = 128;
const HAS_LIVE: u8 = HAS_9 | HAS_11 | HAS_3;
/// The second has a bit for each of the live states 13 to 25, which leave no trail, and then this.
const HAS_7: u8 = 128;

fn first_byte(state: u8) -> u8 {
    match state {
        // These have the same offspring as 9 and 11 together.
        1 | 5 => HAS_9 | HAS_11,
        9 => HAS_9,
        11 => HAS_11,
        3 => HAS_3,
        BOUNDARY => HAS_BOUNDARY,
        14 => HAS_14,
        18 => HAS_18,
        20 => HAS_20,
        22 => HAS_22,
        _ => 0,
    }
}

fn second_byte(state: u8) -> u8 {
    match state {
        7 => HAS_7,
        13..=25 if state % 2 == 1 => 1 << ((state - 13) / 2),
        _ => 0,
    }
}

/// The neighbours that change a label, and what it then becomes.
fn label_change(state: u8) -> (u8, u8) {
    match state {
        16 => (HAS_LIVE | HAS_14, 14),
        18 => (HAS_22, 22),
        20 => (HAS_18, 18),
        22 => (HAS_20, 20),
        24 => (HAS_LIVE | HAS_14 | HAS_18, 18),
        _ => (0, 0),
    }
}

/// Adds live states that offspring inherit, and labels that change when they are touched.
pub(super) struct Super {
    history: History,
    set_bytes: [Table<2>; 2],
    /// By the bits of [`HAS_LIVE`], and 8 if a parent leaves no trail: the state that is born.
    offspring: Table<1>,
    /// By each half of the second byte, if that byte has one bit: the state that it stands for.
    only_parent: [Table<1>; 2],
    /// 0 stands for the offspring's state.
    if_live: Table<2>,
    if_dead: Table<2>,
    label_triggers: Table<2>,
    changed_labels: Table<2>,
    /// 0 for the states that a boundary clears, and all ones for the others.
    is_kept: Table<2>,
}

impl Super {
    pub(super) fn new() -> Self {
        let offspring = |parents| match parents {
            HAS_9 => 9,
            HAS_11 => 11,
            0 | 8 => 13,
            _ => 1,
        };
        let only_parent = |first: u8| {
            Table::new(|bits| bits.checked_ilog2().map_or(0, |bit| first + 2 * bit as u8))
        };
        Self {
            history: History::new(),
            set_bytes: [Table::new(first_byte), Table::new(second_byte)],
            offspring: Table::new(offspring),
            only_parent: [only_parent(13), only_parent(21)],
            if_live: Table::new(|state| if_live(state).unwrap_or(0)),
            if_dead: Table::new(if_dead),
            label_triggers: Table::new(|state| label_change(state).0),
            changed_labels: Table::new(|state| label_change(state).1),
            is_kept: Table::new(|state| if matches!(state, 7 | 8 | 13..) { 0 } else { u8::MAX }),
        }
    }

    /// The state that is born among these neighbours.
    #[inline(always)]
    fn offspring<W: Word>(&self, [first, second]: [W; 2]) -> W {
        let trailless = second & bytes(!HAS_7);
        let has_trailless = !is(trailless, 0);
        let mixed = self.offspring.look_up(first & bytes(HAS_LIVE) | has_trailless & bytes(8));
        let others = second & second.add_bytes(bytes(u8::MAX)) | first & bytes(HAS_9 | HAS_11);
        let [low, high] = &self.only_parent;
        let inherited = low.look_up(second & bytes(15)) | high.look_up(second.shr(4) & bytes(15));
        (has_trailless & is(others, 0)).select(inherited, mixed)
    }
}

impl States for Super {
    #[inline(always)]
    fn next<W: Word>(&self, base: &Base, cells: W, around: [W; 8]) -> W {
        // Much of a Super pattern has only History's states, which take half the time.
        let limit = bytes(BOUNDARY);
        if (highest(cells, around).max_bytes(limit) ^ limit).is_zero() {
            return self.history.next(base, cells, around);
        }
        let (mut first, mut second) = (W::zero(), W::zero());
        for states in around {
            first = first | self.set_bytes[0].look_up(states);
            second = second | self.set_bytes[1].look_up(states);
        }
        let own = self.if_live.look_up(cells);
        let if_live = own | is(own, 0) & self.offspring([first, second]);

        let touching = first | second.min_bytes(bytes(1));
        let stays = is(touching & self.label_triggers.look_up(cells), 0);
        let if_dead = stays.select(self.if_dead.look_up(cells), self.changed_labels.look_up(cells));

        let has_boundary = has(first, HAS_BOUNDARY);
        let lives = base.lives(cells, around) & !(has_boundary & has(cells, 1));
        lives.select(if_live, if_dead) & (self.is_kept.look_up(cells) | !has_boundary)
    }
}
