//! The states of Investigator. Only 0 and 1 follow the base rule. The others stay or alternate,
//! whatever is around them.

use super::vectors::{Table, bytes, has, is};
use super::{Base, States};
use crate::simd::Word;

// What a state is to its neighbours.
const COUNTS_FOR_BIRTH: u8 = 1;
const COUNTS_FOR_SURVIVAL: u8 = 2;
const KILLS: u8 = 4;
const GIVES_BIRTH: u8 = 8;
/// No cell is born beside it unless it has a neighbour in state 1 too.
const IS_CATALYST: u8 = 16;
const IS_STATE_1: u8 = 32;

const ROLES: [(u8, &[u8]); 6] = [
    (COUNTS_FOR_BIRTH, &[1, 2, 4, 6, 8, 10, 12, 15, 16, 17, 19]),
    (COUNTS_FOR_SURVIVAL, &[1, 2, 4, 6, 8, 10, 12, 15, 16, 18, 20]),
    (KILLS, &[2, 3, 6, 7, 14, 16]),
    (GIVES_BIRTH, &[8, 9, 12, 13, 14]),
    (IS_CATALYST, &[15, 16]),
    (IS_STATE_1, &[1]),
];

pub(super) struct Investigator {
    roles: Table<2>,
    /// What a cell becomes, unless it is in state 0 or 1 and live next.
    otherwise: Table<2>,
}

impl Investigator {
    pub(super) fn new() -> Self {
        let roles = |state| ROLES.iter().filter(|it| it.1.contains(&state)).map(|it| it.0).sum();
        let otherwise = |state| match state {
            1 => 0,
            6 | 10 | 12 | 19 => state + 1,
            7 | 11 | 13 | 20 => state - 1,
            _ => state,
        };
        Self { roles: Table::new(roles), otherwise: Table::new(otherwise) }
    }
}

impl States for Investigator {
    #[inline(always)]
    fn next<W: Word>(&self, base: &Base, cells: W, mut around: [W; 8]) -> W {
        let (is_dead, mut roles) = (is(cells, 0), W::zero());
        for states in &mut around {
            let own_roles = self.roles.look_up(*states);
            roles = roles | own_roles;
            *states = is_dead.select(own_roles, own_roles.shr(COUNTS_FOR_SURVIVAL.ilog2()));
        }
        let lives = base.lives(cells, around);
        let is_hindered = has(roles, IS_CATALYST) & !has(roles, IS_STATE_1);
        let is_born = is_dead & (lives & !is_hindered | has(roles, GIVES_BIRTH));
        let survives = is(cells, 1) & lives & !has(roles, KILLS);
        self.otherwise.look_up(cells) | (is_born | survives) & bytes(1)
    }
}
