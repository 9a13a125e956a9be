//! A rule for each board.
//!
//! Life-like rules share vectors: each of the 18 conditions is a mask, which is set at the bits of
//! the boards whose rule has it. Under any other rule a board runs alone.

use super::counts::Counts;
use super::grouping::{Grouping, WORK_PER_RULE};
use super::lane_layout::LaneLayout;
use super::{Batch, Group};
use crate::engine::Setup;
use crate::kernel::Plan;
use crate::kernel::life::{Row, add};
use crate::rule::WindowTable;
use crate::simd::{MAX_LANES, Word};
use crate::{Control, Int, Result, Rule};
use std::sync::Arc;

/// The bit of a Life-like rule's condition S0. Those before it are B0 to B8.
const SURVIVAL: usize = 9;

/// One board's rule. A [`Rule`] takes longer to make than a small board takes to run.
#[derive(Clone)]
pub(crate) enum BoardRule {
    /// A bit for each of B0 to B8, and then of S0 to S8.
    LifeLike(u32),
    /// Any rule.
    Other(Rule),
}

impl From<&Rule> for BoardRule {
    fn from(rule: &Rule) -> Self {
        let conditions = rule.window_table().filter(|_| rule.states() == 2).and_then(|table| {
            let mut values = [0_u32; 2];
            for window in 0..512 {
                values[usize::from(table.get(window))] |= 1 << condition_of(window);
            }
            (values[0] & values[1] == 0).then_some(values[1])
        });
        conditions.map_or_else(|| Self::Other(rule.clone()), Self::LifeLike)
    }
}

fn condition_of(window: usize) -> usize {
    let first = if window & WindowTable::CENTRE == 0 { 0 } else { SURVIVAL };
    first + (window & WindowTable::MOORE).count_ones() as usize
}

impl BoardRule {
    pub(super) fn is_life_like(&self) -> bool {
        matches!(self, Self::LifeLike(_))
    }

    pub(super) fn rule(&self) -> Rule {
        match self {
            Self::Other(rule) => rule.clone(),
            Self::LifeLike(conditions) => Rule::from_window(
                WindowTable::from_fn(|at| conditions >> condition_of(at) & 1 == 1),
                2,
            ),
        }
    }
}

impl Batch {
    pub(crate) fn with_own_rules(self, rules: Arc<[BoardRule]>) -> Self {
        Self { own_rules: Some(rules), ..self.with_rule(&Rule::default()) }
    }

    fn with_rule(&self, rule: &Rule) -> Self {
        let plan = Plan::new(rule, &self.shape.topology(), self.setup.simd);
        let setup = Setup { plan, states: rule.states(), ..self.setup.clone() };
        Self { noise: self.noise.clone(), ..Self::with_setup(self.shape, rule, setup) }
    }
}

/// For each condition of a Life-like rule, the bits of the boards whose rule has it.
#[derive(Clone, Copy)]
pub(super) struct RuleMasks<W>([W; 2 * SURVIVAL]);

impl<W: Word> Default for RuleMasks<W> {
    fn default() -> Self {
        Self([W::zeroed(); 2 * SURVIVAL])
    }
}

impl<W: Word> RuleMasks<W> {
    /// The rules are all Life-like.
    pub(super) fn new(rules: &[BoardRule], layout: LaneLayout) -> Self {
        let mut masks = [[0; MAX_LANES]; 2 * SURVIVAL];
        // Every band of one board has its rule.
        let count = if layout.tall_bands.is_some() { W::LANES } else { rules.len() };
        for (index, rule) in rules.iter().cycle().take(count).enumerate() {
            let BoardRule::LifeLike(conditions) = rule else { continue };
            let (lane, board) = (index / layout.boards_per_lane, index % layout.boards_per_lane);
            let bits = layout.board_bits(board, 0);
            for (condition, mask) in masks.iter_mut().enumerate() {
                mask[lane] |= bits & u64::from(conditions >> condition & 1).wrapping_neg();
            }
        }
        Self(masks.map(|lanes| W::load(&lanes)))
    }

    /// The next states of the middle two of four rows.
    #[inline(always)]
    pub(super) fn pair(&self, [a, b, c, d]: [Row<W>; 4]) -> [W; 2] {
        let (twos, fours) = add(b[0] & c[0], b[1], c[1]);
        let middle = [b[0] ^ c[0], twos, fours];
        [self.next(middle, a, b[2]), self.next(middle, d, c[2])]
    }

    /// The first argument is the sum of the two middle rows, one of which holds `centre`.
    #[inline(always)]
    fn next(&self, [ones, twos, fours]: [W; 3], outer: Row<W>, centre: W) -> W {
        let (twos, carry) = add(ones & outer[0], twos, outer[1]);
        let (ones, fours, eights) = (ones ^ outer[0], fours ^ carry, fours & carry);
        macro_rules! two_sums {
            ($first:literal) => {
                ones.select(self.outcome($first + 1, centre), self.outcome($first, centre))
            };
        }
        let low = twos.select(two_sums!(2), two_sums!(0));
        let high = twos.select(two_sums!(6), two_sums!(4));
        eights.select(two_sums!(8), fours.select(high, low))
    }

    /// The sum counts the cell itself, so a live one has a neighbour fewer.
    #[inline(always)]
    fn outcome(&self, sum: usize, centre: W) -> W {
        match sum {
            0 => self.0[0],
            9 => self.0[SURVIVAL + 8],
            _ => centre.select(self.0[SURVIVAL + sum - 1], self.0[sum]),
        }
    }
}

/// One board at a time, each in a group that is made for its rule.
struct OwnRuleBoard {
    batch: Batch,
    is_stepwise: bool,
    threads: usize,
    group: Option<Box<dyn Group>>,
    unreported_work: u64,
}

pub(super) fn boxed(batch: &Batch, is_stepwise: bool, threads: usize) -> Box<dyn Group> {
    Box::new(OwnRuleBoard {
        batch: batch.clone(),
        is_stepwise,
        threads,
        group: None,
        unreported_work: 0,
    })
}

impl OwnRuleBoard {
    fn group(&mut self) -> &mut dyn Group {
        self.group.as_deref_mut().expect("a board is loaded first")
    }

    /// The group, once the work of making it has been reported.
    fn running(&mut self, control: &mut Control) -> Result<&mut dyn Group> {
        control.spend(std::mem::take(&mut self.unreported_work), || Int::ZERO)?;
        Ok(self.group())
    }
}

impl Group for OwnRuleBoard {
    fn load(&mut self, board: &[u8], first_cell: usize) -> Result<()> {
        const LONG_RUN: usize = 1 << 20;
        (self.group, self.unreported_work) = (None, WORK_PER_RULE as u64);
        let rules = self.batch.own_rules.as_deref().expect("the boards have their own rules");
        let batch = self.batch.with_rule(&rules[first_cell / board.len()].rule());
        let grouping = match self.is_stepwise {
            true => Grouping::for_series(&batch, 1, LONG_RUN),
            false => Grouping::for_frames(&batch, 1, 1, &LONG_RUN.into()),
        };
        self.group.insert(grouping.group(&batch, self.threads)?).load(board, first_cell)
    }

    fn advance(&mut self, generations: &Int, control: &mut Control) -> Result<()> {
        self.running(control)?.advance(generations, control)
    }

    fn store(&mut self, board: &mut [u8]) -> Result<()> {
        self.group().store(board)
    }

    fn series(
        &mut self,
        counts: &mut [Counts],
        length: usize,
        control: &mut Control,
    ) -> Result<()> {
        self.running(control)?.series(counts, length, control)
    }
}
