//! Batches of boards, against the reference stepper.

mod between_generations;

use fastrand::Rng;
use lidka::board::Batch;
use lidka::{CancelFlag, Control, Edges, ErrorKind, Int, Options, Rule};
use lidka_reference as reference;

const RULES: [&str; 13] = [
    "B3/S23",
    "B36/S23",
    "B0123478/S01234678",
    "B03/S23",
    "B2-a3i/S12ce3",
    "B2/S34H",
    "345/2/4",
    "23/3/256",
    "LifeHistory",
    "B2/S34HSuper",
    "B36/S23Investigator",
    "R2,C0,M1,S5..9,B7..9,NM",
    "R5,C3,M1,S14..38,B14..25,NM",
];

struct Case {
    rule: &'static str,
    width: usize,
    height: usize,
    edges: Edges,
}

impl Case {
    fn life(width: usize, height: usize, edges: Edges) -> Self {
        Self { rule: "B3/S23", width, height, edges }
    }

    fn batch(&self, options: &Options) -> Batch {
        let rule = self.rule.parse().unwrap();
        Batch::new(self.width, self.height, &rule, self.edges, options).unwrap()
    }

    fn soups(&self, count: usize, random: &mut Rng) -> Vec<u8> {
        let last_state = (self.rule.parse::<Rule>().unwrap().states() - 1) as u8;
        let state = |_| match random.u8(..8) {
            0..4 => 0,
            4..7 => 1,
            _ if last_state < 32 => random.u8(..=last_state),
            _ => last_state - random.u8(..3),
        };
        (0..count * self.width * self.height).map(state).collect()
    }

    fn expected(&self, boards: &[u8], generations: u64) -> Vec<u8> {
        let (rule, wraps) = (reference::Rule::parse(self.rule), self.edges == Edges::Wrap);
        let step = |board| {
            reference::step_board(board, self.width, self.height, &rule, wraps, generations)
        };
        boards.chunks(self.width * self.height).flat_map(step).collect()
    }

    /// Checks each of the three calls on each instruction set.
    fn check(&self, boards: &[u8], generations: u64, threads: usize) {
        let once = self.expected(boards, generations);
        let expected = [boards, &once, &self.expected(&once, generations)].concat();
        for name in lidka::instruction_sets() {
            let batch = self.batch(&Options::new().threads(threads).instruction_set(name).unwrap());
            let about = format!("{batch:?}, {} cells, {generations} on, {name}", boards.len());
            let mut next = vec![0xff; boards.len()];
            batch.step(boards, &mut next, generations, &mut Control::new()).unwrap();
            assert!(next == once, "{about}");
            next.copy_from_slice(boards);
            batch.step_in_place(&mut next, generations, &mut Control::new()).unwrap();
            assert!(next == once, "in place: {about}");
            let mut frames = vec![0xff; expected.len()];
            batch.trajectory(boards, &mut frames, generations, &mut Control::new()).unwrap();
            assert!(frames == expected, "trajectory: {about}");
        }
    }
}

#[test]
fn every_family_on_every_kind_of_shape() {
    let mut random = Rng::with_seed(1);
    for rule in RULES {
        for width in [1, 2, 3, 8, 21, 32, 33, 63, 64, 65, 128, 131] {
            for edges in [Edges::Dead, Edges::Wrap] {
                let case = Case { rule, width, height: random.usize(1..8), edges };
                let most_cells = if rule.starts_with('R') { 700 } else { 1500 };
                let boards = case.soups(random.usize(1..most_cells / width), &mut random);
                case.check(&boards, random.u64(0..4), 1);
            }
        }
    }
}

#[test]
fn a_hundred_boards_in_one_call_equal_a_hundred_calls() {
    let case = Case::life(64, 64, Edges::Dead);
    let soups = case.soups(100, &mut Rng::with_seed(9));
    let (batch, mut together, mut apart) =
        (case.batch(&Options::new()), soups.clone(), soups.clone());
    batch.step_in_place(&mut together, 2, &mut Control::new()).unwrap();
    for board in apart.chunks_mut(64 * 64) {
        batch.step_in_place(board, 2, &mut Control::new()).unwrap();
    }
    assert!(together == apart && together == case.expected(&soups, 2));
}

#[test]
fn large_boards() {
    let mut random = Rng::with_seed(2);
    for (rule, edges) in
        [("B3/S23", Edges::Dead), ("B03/S23", Edges::Dead), ("345/2/4", Edges::Wrap)]
    {
        // A column this tall is more than a shared group may hold.
        let case = Case { rule, width: 3, height: 25_000, edges };
        case.check(&case.soups(2, &mut random), 1, 2);
    }
    let case = Case::life(701, 403, Edges::Wrap);
    case.check(&case.soups(1, &mut random), 2, 3);
}

#[test]
fn threads_keep_every_board_in_its_place() {
    let case = Case::life(9, 7, Edges::Wrap);
    let soups = case.soups(37, &mut Rng::with_seed(3));
    let (mut boards, expected) = (soups.repeat(3001), case.expected(&soups, 30).repeat(3001));
    let batch = case.batch(&Options::new().threads(3));
    let mut frames = vec![0; 3 * boards.len()];
    batch.trajectory(&boards, &mut frames, 15, &mut Control::new()).unwrap();
    assert!(frames[2 * boards.len()..] == expected);
    batch.step_in_place(&mut boards, 30, &mut Control::new()).unwrap();
    assert!(boards == expected);
}

#[test]
fn a_rule_table() {
    let wireworld = reference::Rule::from_fn(4, 1, |at| {
        let heads = (0..9).filter(|cell| at(cell % 3 - 1, cell / 3 - 1) == 1).count();
        [0, 2, 3, if matches!(heads, 1 | 2) { 1 } else { 3 }][usize::from(at(0, 0))]
    });
    for edges in [Edges::Dead, Edges::Wrap] {
        let case = Case { rule: "WireWorld", width: 11, height: 6, edges };
        let mut boards = case.soups(100, &mut Rng::with_seed(4));
        let step = |board| reference::step_board(board, 11, 6, &wireworld, edges == Edges::Wrap, 5);
        let expected: Vec<_> = boards.chunks(66).flat_map(step).collect();
        case.batch(&Options::new()).step_in_place(&mut boards, 5, &mut Control::new()).unwrap();
        assert_eq!(boards, expected);
    }
}

#[test]
fn a_huge_count_skips_cycles() {
    let case = Case::life(8, 8, Edges::Wrap);
    let mut boards = case.soups(5, &mut Rng::with_seed(5));
    boards[..64].fill(0);
    [1, 10, 16, 17, 18].into_iter().for_each(|cell| boards[cell] = 1);
    let settled = case.expected(&boards, 640);
    assert_eq!(case.expected(&settled, 32), settled, "each period divides 32");
    let generations = format!("1{}3", "0".repeat(400)).parse::<Int>().unwrap();
    let batch = case.batch(&Options::new().threads(2));
    batch.step_in_place(&mut boards, generations, &mut Control::new()).unwrap();
    assert_eq!(boards, case.expected(&settled, 3));
}

#[test]
fn bad_input_is_refused_before_anything_is_written() {
    let case = Case::life(4, 3, Edges::Dead);
    let (batch, control) = (case.batch(&Options::new()), &mut Control::new());
    let mut boards = case.soups(1000, &mut Rng::with_seed(6));
    let mut next = vec![7; boards.len()];
    assert!(batch.step(&boards, &mut next, -1, control).is_err());
    assert!(batch.step(&boards, &mut next[12..], 1, control).is_err());
    assert!(batch.step(&boards[1..], &mut next[1..], 1, control).is_err());
    assert!(batch.trajectory(&boards[..24], &mut next[..36], 1, control).is_err());

    boards[999 * 12 + 2 * 4 + 1] = 2;
    let before = boards.clone();
    assert!(batch.trajectory(&boards, &mut next, 1, control).is_err());
    assert_eq!(
        batch.step_in_place(&mut boards, 1, control).unwrap_err().to_string(),
        "board 999, row 2, column 1: the rule B3/S23 has states 0 to 1, not 2"
    );
    assert!(boards == before && next.iter().all(|&cell| cell == 7));

    let new = |width, edges| Batch::new(width, 3, &Rule::default(), edges, &Options::new());
    assert_eq!(new(3, Edges::Open).unwrap_err().kind(), ErrorKind::Invalid);
    assert_eq!(new(usize::MAX, Edges::Dead).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn no_cells_at_all() {
    for (width, height) in [(0, 0), (0, 5), (5, 0), (5, 5), (1 << 15, 1 << 15)] {
        let batch = Case::life(width, height, Edges::Wrap).batch(&Options::new());
        batch.step_in_place(&mut [], 3, &mut Control::new()).unwrap();
        batch.trajectory(&[], &mut [], 3, &mut Control::new()).unwrap();
        assert!(batch.step_in_place(&mut [0], 3, &mut Control::new()).is_err());
    }
}

#[test]
fn an_endless_call_stops_whichever_thread_has_the_endless_board() {
    let case = Case { rule: "B34/S34", width: 64, height: 64, edges: Edges::Wrap };
    let soup = case.soups(1, &mut Rng::with_seed(7));
    for (threads, place) in [(1, 0), (2, 0), (2, 1), (4, 3)] {
        let mut boards = vec![0; 4 * soup.len()];
        boards[place * soup.len()..][..soup.len()].copy_from_slice(&soup);
        let (before, flag) = (boards.clone(), CancelFlag::new());
        let mut control = Control::new().cancel_flag(&flag).on_progress(|_| flag.cancel());
        let batch = case.batch(&Options::new().threads(threads));
        let error = batch.step_in_place(&mut boards, u64::MAX, &mut control).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Cancelled);
        assert!(boards == before);
    }
}

#[test]
fn the_memory_limit_is_kept() {
    let batch = Case::life(64, 64, Edges::Dead).batch(&Options::new().memory(100));
    let error = batch.step_in_place(&mut [0; 1 << 16], 1, &mut Control::new()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Memory);
}
