//! Counts, noise, and a rule for each board.

use crate::{Case, RULES};
use fastrand::Rng;
use lidka::board::Batch;
use lidka::{Control, Edges, Options, Rule};
use lidka_reference as reference;

/// Narrow boards share a lane, wide ones span columns, and one tall board is cut into bands.
const SHAPES: [(usize, usize, usize); 7] =
    [(5, 3, 37), (21, 17, 13), (64, 33, 9), (70, 16, 5), (64, 1, 3), (130, 67, 1), (9, 203, 1)];

fn on_each_instruction_set(threads: usize) -> impl Iterator<Item = Options> {
    lidka::instruction_sets()
        .into_iter()
        .map(move |name| Options::new().threads(threads).instruction_set(name).unwrap())
}

fn frames_of(batch: &Batch, boards: &[u8], generations: usize) -> Vec<u8> {
    let mut frames = vec![0xff; boards.len() * (generations + 1)];
    batch.trajectory(boards, &mut frames, 1, &mut Control::new()).unwrap();
    frames
}

/// Checks all three calls against the frames of `count` boards.
fn check(batch: &Batch, frames: &[Vec<u8>], count: usize) {
    let (boards, generations, control) = (&frames[0], frames.len() - 1, &mut Control::new());
    assert!(frames_of(batch, boards, generations) == frames.concat(), "trajectory: {batch:?}");
    let mut last = boards.clone();
    batch.step_in_place(&mut last, generations, control).unwrap();
    assert!(last == frames[generations], "step: {batch:?}");

    let (cells, mut expected) = (boards.len() / count, Vec::new());
    for start in (0..boards.len()).step_by(cells) {
        expected.extend((0..frames.len()).map(|time| {
            let [before, now] =
                [time.saturating_sub(1), time].map(|it| &frames[it][start..][..cells]);
            let with = |pair| {
                before.iter().zip(now).filter(|&(&a, &b)| (a != 0, b != 0) == pair).count() as u64
            };
            [with((false, true)) + with((true, true)), with((false, true)), with((true, false))]
        }));
    }
    let mut counts = vec![[u64::MAX; 3]; expected.len()];
    batch.series(boards, &mut counts, control).unwrap();
    assert!(counts == expected, "series: {batch:?}");
}

/// The flips of so many cells, seen under a rule that leaves no cell alive.
fn flips(cells: usize, generations: usize, probability: f64, seed: u64) -> Vec<u8> {
    let batch = Case { rule: "B/S", width: cells, height: 1, edges: Edges::Dead };
    let batch = batch.batch(&Options::new()).noise(probability, seed).unwrap();
    frames_of(&batch, &vec![0; cells], generations).split_off(cells)
}

/// Four generations, each of which is `step` and then the flips.
fn noisy_frames(boards: &[u8], probability: f64, step: impl Fn(&[u8]) -> Vec<u8>) -> Vec<Vec<u8>> {
    let mut frames = vec![boards.to_vec()];
    for flips in flips(boards.len(), 4, probability, 7).chunks(boards.len()) {
        let flipped = |(state, &flip)| if flip == 1 { u8::from(state == 0) } else { state };
        frames.push(step(frames.last().unwrap()).into_iter().zip(flips).map(flipped).collect());
    }
    frames
}

#[test]
fn counts_and_noise_hold_for_every_family_and_shape() {
    let mut random = Rng::with_seed(21);
    for rule in RULES {
        for (width, height, count) in SHAPES {
            let edges = random.choice([Edges::Dead, Edges::Wrap]).unwrap();
            let case = Case { rule, width, height, edges };
            let boards = case.soups(count, &mut random);
            for probability in [0.0, random.choice([0.004, 0.1, 0.75]).unwrap()] {
                let frames = noisy_frames(&boards, probability, |boards| case.expected(boards, 1));
                for options in on_each_instruction_set(1) {
                    check(&case.batch(&options).noise(probability, 7).unwrap(), &frames, count);
                }
            }
        }
    }
}

#[test]
fn each_board_follows_its_own_rule() {
    let mut random = Rng::with_seed(22);
    let digits = |random: &mut Rng| ('0'..='8').filter(|_| random.bool()).collect::<String>();
    for (width, height, count) in SHAPES {
        for (edges, probability, other) in [
            (Edges::Dead, 0.0, None),
            (Edges::Wrap, 0.02, None),
            (Edges::Wrap, 0.0, Some("B2-a3i/S12ce3")),
            (Edges::Dead, 0.02, Some("345/2/4")),
        ] {
            let mut names: Vec<_> = (0..count)
                .map(|_| format!("B{}/S{}", digits(&mut random), digits(&mut random)))
                .collect();
            names[count / 2] = other.map_or(names[count / 2].clone(), String::from);
            let case = Case::life(width, height, edges);
            let frames = noisy_frames(&case.soups(count, &mut random), probability, |boards| {
                let step = |(board, name): (&[u8], &String)| {
                    let rule = reference::Rule::parse(name);
                    reference::step_board(board, width, height, &rule, edges == Edges::Wrap, 1)
                };
                boards.chunks(width * height).zip(&names).flat_map(step).collect()
            });
            let rules: Vec<Rule> = names.iter().map(|name| name.parse().unwrap()).collect();
            for options in on_each_instruction_set(1) {
                let batch = case.batch(&options).rules(&rules).noise(probability, 7).unwrap();
                check(&batch, &frames, count);
            }
        }
    }
}

#[test]
fn threads_change_nothing() {
    let (case, mut random) = (Case::life(30, 21, Edges::Wrap), Rng::with_seed(23));
    let boards = case.soups(3000, &mut random);
    let rules = ["B3/S23", "B36/S23", "B2/S"].map(|name| name.parse::<Rule>().unwrap());
    let rules: Vec<_> = (0..3000).map(|_| random.choice(&rules).unwrap().clone()).collect();
    let batch = |threads| {
        case.batch(&Options::new().threads(threads)).rules(&rules).noise(0.01, 5).unwrap()
    };
    let frames = frames_of(&batch(1), &boards, 12);
    let frames: Vec<_> = frames.chunks(boards.len()).map(<[u8]>::to_vec).collect();
    check(&batch(3), &frames, 3000);
}

#[test]
fn flips_have_their_probability_and_are_independent() {
    const CELLS: usize = 1 << 20;
    for probability in [0.0003, 0.01, 0.031, 0.25, 0.3, 0.499, 0.5, 0.83] {
        let all = flips(CELLS / 4, 4, probability, 1);
        let is_near = |count: usize, trials: usize, chance: f64| {
            (count as f64 - trials as f64 * chance).abs()
                <= 6.0 * (trials as f64 * chance).sqrt() + 2.0
        };
        assert!(is_near(all.iter().filter(|&&it| it == 1).count(), CELLS, probability));
        for lag in [1, 64, 4096, CELLS / 4] {
            let both = all.iter().zip(&all[lag..]).filter(|&(a, b)| a & b == 1).count();
            assert!(is_near(both, CELLS - lag, probability * probability), "{probability}, {lag}");
        }
        // The count in a block varies as a sum of independent cells does.
        let mean = 4096.0 * probability;
        let square =
            |block: &[u8]| (block.iter().map(|&it| f64::from(it)).sum::<f64>() - mean).powi(2);
        let variance = all.chunks(4096).map(square).sum::<f64>() / 256.0;
        assert!((0.6..1.5).contains(&(variance / (mean * (1.0 - probability)))), "{probability}");
        assert_ne!(all, flips(CELLS / 4, 4, probability, 2));
    }
    assert!(flips(5000, 2, 1.0, 1).iter().all(|&flip| flip == 1));
}

#[test]
fn a_seed_keeps_its_flips_in_every_release() {
    let first = |probability| {
        let all = flips(10_000, 2, probability, 1);
        let places = || (0..all.len()).filter(|&index| all[index] == 1);
        (places().count(), places().sum::<usize>())
    };
    assert_eq!(
        [0.01, 0.3, 0.9].map(first),
        [(197, 1_979_705), (6048, 60_135_162), (17_991, 179_907_964)]
    );
}

#[test]
fn wrong_counts_and_probabilities_are_refused() {
    let (batch, control) =
        (Case::life(2, 2, Edges::Dead).batch(&Options::new()), &mut Control::new());
    for probability in [-0.1, 1.1, f64::NAN] {
        assert!(batch.clone().noise(probability, 0).is_err());
    }
    assert!(batch.series(&[0; 8], &mut [[0; 3]; 3], control).is_err());
    let error = batch.rules(&[Rule::default()]).step_in_place(&mut [0; 8], 1, control).unwrap_err();
    assert_eq!(error.to_string(), "each board needs its own rule, but 1 rule came with 2 boards");
}

#[test]
fn compiling_a_rule_for_each_board_counts_as_work() {
    let rules = vec!["B2-a/S12".parse().unwrap(); 100];
    let batch = Case::life(3, 3, Edges::Dead).batch(&Options::new().threads(1)).rules(&rules);
    let outcome = batch.step_in_place(&mut [0; 900], 1, &mut Control::new().allowance(5_000_000));
    assert_eq!(outcome.unwrap_err().kind(), lidka::ErrorKind::Paused);
}
