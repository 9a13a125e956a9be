//! Rules that count cells in state 1. With more than two states, a cell that fails to live ages.

use super::{Functions, RuleLogic, Window};
use crate::kernel::gate::ZERO;
use crate::kernel::program::ONES;
use crate::kernel::{Cells, Encoding};
use crate::rule::{CENTRE, WindowTable};

pub(in crate::kernel) struct Generations {
    pub(in crate::kernel) table: WindowTable,
    pub(in crate::kernel) states: u16,
}

impl RuleLogic for Generations {
    fn functions(&self) -> Vec<Functions> {
        vec![Functions::of_window(|window| self.table.get(window))]
    }

    fn next(&self, window: &mut Window) -> Cells {
        let wanted = window.apply_to_window(0, window.cells.map(|cells| cells[0]))[0];
        let (mut cells, program) = (window.cells[CENTRE], &mut *window.program);
        let last_age = self.states - 2;
        let (live, ages) = cells.split_first_mut().expect("there is a live plane");
        let ages = &mut ages[..Encoding::ages(self.states).planes() - 1];
        let (mut dying, mut expiring) = (ZERO, ONES);
        for (digit, &age) in ages.iter().enumerate() {
            dying = program.logic([dying, age, ZERO], |dying, age, _| dying | age);
            // No age exceeds the last, so only the last has all of its ones.
            if last_age >> digit & 1 == 1 {
                expiring = program.logic([expiring, age, ZERO], |expiring, age, _| expiring & age);
            }
        }
        let mut carry =
            program.logic([dying, *live, wanted], |dying, live, wanted| dying | live & !wanted);
        *live = program.logic([wanted, dying, ZERO], |wanted, dying, _| wanted & !dying);
        for age in ages {
            let inputs = [*age, carry, expiring];
            *age = program.logic(inputs, |age, carry, expiring| (age ^ carry) & !expiring);
            carry = program.logic(inputs, |age, carry, _| age & carry);
        }
        cells
    }
}
