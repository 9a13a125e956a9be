use super::*;
use crate::rule::WindowTable;
use crate::simd::{InstructionSet, Word};

/// Tries a circuit on all 4,096 blocks of 3×4 cells.
struct MatchesTable<'a>(&'a WindowTable);

impl CircuitJob for MatchesTable<'_> {
    type Output = ();

    fn run<W: Word, C: Circuit>(self, [circuit, _]: [C; 2]) {
        let mut scratch = C::scratch::<W>();
        for first in (0..4096).step_by(64) {
            let bits = |value: &dyn Fn(usize) -> bool| {
                (0..64).map(|bit| u64::from(value(first + bit)) << bit).sum::<u64>()
            };
            let cell = |index: usize| W::splat(bits(&|block| block >> (11 - index) & 1 == 1));
            let rows = [0, 3, 6, 9].map(|west| C::row(cell(west), cell(west + 1), cell(west + 2)));
            let [north, south] = circuit.pair(&mut scratch, rows);
            assert_eq!(north.lanes()[W::LANES - 1], bits(&|block| self.0.get(block >> 3)));
            assert_eq!(south.lanes()[0], bits(&|block| self.0.get(block & 511)));
        }
    }
}

fn life_like(birth: u32, survival: u32) -> WindowTable {
    WindowTable::from_fn(|window| {
        let counts = if window & WindowTable::CENTRE == 0 { birth } else { survival };
        counts >> (window & !WindowTable::CENTRE).count_ones() & 1 == 1
    })
}

#[test]
fn every_circuit_matches_its_table_on_every_window() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut tables = vec![life_like(1 << 3, 1 << 2 | 1 << 3)];
    tables.extend((0..512).map(|birth| life_like(birth, random.u32(..512))));
    tables.extend((1..20).map(|share| WindowTable::from_fn(|_| random.u32(..20) < share)));
    tables.extend((0..9).map(|cell| WindowTable::from_fn(|window| window >> cell & 1 == 1)));
    for table in letters::Letters::samples() {
        let circuits = BitPlan::new([table; 2], 2).circuits;
        assert!(!matches!(circuits, plan::Circuits::Gates(_)));
        tables.push(table);
    }
    for _ in 0..40 {
        let arrangements = "0 1 2o 2m 2p 3o 3m 3p 4o 4m 4p 5 6".split(' ');
        let mut half = || arrangements.clone().filter(|_| random.bool()).collect::<String>();
        let rule: crate::Rule = format!("B{}/S{}H", half(), half()).parse().unwrap();
        let table = *rule.window_table().unwrap();
        assert!(matches!(BitPlan::new([table; 2], 2).circuits, plan::Circuits::Hexagonal(_)));
        tables.push(table);
    }
    for table in &tables {
        let plan = BitPlan::new([*table; 2], 2);
        for simd in InstructionSet::all() {
            plan.dispatch(simd, MatchesTable(table));
            plan.dispatch_with_jumps(simd, MatchesTable(table));
        }
    }
}

#[test]
fn cells_age_through_every_state() {
    for states in 2..=256u16 {
        let ageing = Ageing::new(states);
        for state in 0..states {
            let digits: Vec<_> =
                (0..ageing.state_planes()).map(|digit| u64::from(state >> digit & 1)).collect();
            for wanted in 0..2 {
                let mut planes = ageing.split(&digits);
                planes[0] = ageing.step(planes[0], wanted, &mut planes[1..=ageing.planes()]);
                let next = ageing.join(&planes[..=ageing.planes()]);
                let expected = match (state, wanted) {
                    (0 | 1, 1) => 1,
                    (0, _) => 0,
                    _ => (state + 1) % states,
                };
                assert_eq!(next, std::array::from_fn(|digit| u64::from(expected >> digit & 1)));
            }
        }
    }
}
