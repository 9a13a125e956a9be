use super::layout::{LayoutRequest, PatchLayout};
use super::*;
use crate::simd::InstructionSet;
use crate::{Control, ErrorKind, Options, Rule};
use fastrand::Rng;
use lidka_reference as reference;

fn setup(rule: &str, simd: InstructionSet, threads: usize) -> Setup {
    let rule: Rule = rule.parse().unwrap();
    let board = Topology::board(1, 1, Edges::Dead);
    let plan = Plan::new(&rule, &board, simd);
    Setup { plan, simd, ..Setup::new(&rule, &board, &Options::new().threads(threads)) }
}

fn soup(random: &mut Rng, cells: usize, states: u16) -> Vec<u8> {
    (0..cells)
        .map(|_| if random.u8(..4) > 0 { random.u8(..2) } else { random.u16(..states) as u8 })
        .collect()
}

fn random_rule(random: &mut Rng) -> String {
    let mut counts = |from| {
        (from..9u8).filter(|_| random.bool()).map(|count| count.to_string()).collect::<String>()
    };
    let (birth, survival, without_b0) = (counts(0), counts(0), counts(1));
    match random.u8(..10) {
        0..3 => "B3/S23".into(),
        3 | 4 => format!("B{birth}/S{survival}"),
        5 => format!(
            "{survival}/{without_b0}/{}",
            random.choice([3, 4, 5, 9, 10, 130, 256]).unwrap()
        ),
        6 => "B2/S34H".into(),
        7 | 8 => {
            let base = random.choice(["Life", "B2/S34H", "B2-a/S12"]).unwrap();
            format!("{base}{}", random.choice(["History", "Super", "Investigator"]).unwrap())
        }
        // No symmetry at all, so that a transposed window shows.
        _ => format!("MAP{}A", (0..85).map(|_| random.alphanumeric()).collect::<String>()),
    }
}

fn bytes(engine: &dyn Engine, width: usize, height: usize) -> Vec<u8> {
    let mut cells = vec![0; width * height];
    engine.copy(None).unwrap().to_bytes(&Rect::new(0, 0, width, height), &mut cells).unwrap();
    cells
}

fn engine(cells: &[u8], width: usize, height: usize, wrap: bool, setup: &Setup) -> Box<dyn Engine> {
    let topology =
        Topology::board(width as u64, height as u64, if wrap { Edges::Wrap } else { Edges::Dead });
    boxed(&Pattern::from_bytes(cells, width, height).unwrap(), &Int::ZERO, &topology, setup)
        .unwrap()
}

fn check_board(random: &mut Rng, rule: &str, width: usize, height: usize, generations: u64) {
    let (wrap, plain_rule) = (random.bool(), reference::Rule::parse(rule));
    let cells = soup(random, width * height, plain_rule.states());
    let expected = reference::step_board(&cells, width, height, &plain_rule, wrap, generations);
    let pattern = Pattern::from_bytes(&expected, width, height).unwrap();
    for simd in InstructionSet::all() {
        let mut engine = engine(&cells, width, height, wrap, &setup(rule, simd, 1));
        engine.advance_to(&random.u64(..=generations).into(), &mut Control::new()).unwrap();
        engine.advance_to(&generations.into(), &mut Control::new()).unwrap();
        let case = format!("{rule} on {width}x{height}, wrap {wrap}, {simd:?}");
        assert!(bytes(&*engine, width, height) == expected, "{case}");
        assert_eq!(engine.population(), pattern.population(), "{case}");
        assert_eq!(engine.bounds(), pattern.bounds(), "{case}");
    }
}

#[test]
fn boards_on_and_beside_every_word_and_vector_size_match_the_reference() {
    let mut random = Rng::with_seed(3);
    let sizes =
        [2, 4, 8, 16, 32, 64, 128, 256, 512, 1024].into_iter().flat_map(|size| size - 1..=size + 1);
    for long in sizes {
        for short in [1, 2, 3, 8, 17] {
            for (width, height) in [(long, short), (short, long)] {
                let rule = random_rule(&mut random);
                check_board(&mut random, &rule, width, height, 5);
            }
        }
    }
    for size in [63, 64, 65, 127, 128, 129] {
        check_board(&mut random, "B3/S23", size, size, 19);
    }
}

#[test]
fn byte_boards_match_the_reference_even_when_narrower_than_the_range() {
    let mut random = Rng::with_seed(4);
    for (width, height) in [(1, 1), (2, 30), (30, 2), (33, 31), (70, 12)] {
        check_board(&mut random, "R3,C3,M1,S8..30,B9..22,NM", width, height, 4);
    }
}

/// The layouts that small boards never choose: deep passes, many slabs, lanes across.
#[test]
fn every_layout_gives_the_same_cells() {
    let mut random = Rng::with_seed(5);
    for case in 0..150 {
        let (width, height) =
            (random.usize(1..if case % 4 == 0 { 600 } else { 90 }), random.usize(1..70));
        let (rule, wrap, generations) =
            (random_rule(&mut random), random.bool(), random.u64(1..20));
        let plain_rule = reference::Rule::parse(&rule);
        let cells = soup(&mut random, width * height, plain_rule.states());
        let expected = reference::step_board(&cells, width, height, &plain_rule, wrap, generations);
        let area = BoardArea { x: 0, y: 0, width, height };
        for simd in InstructionSet::all() {
            let setup = setup(&rule, simd, 1);
            let Plan::Bits(plan) = &setup.plan else { unreachable!() };
            let (slabs, depth, pick) =
                (random.usize(1..[4, 20][case % 3 / 2]), 1 << random.u8(..5), random.usize(..));
            let threads = random.usize(1..=slabs);
            let choose = |request: &LayoutRequest| {
                let mut layouts: Vec<_> = [(slabs, threads), (1, 1)]
                    .into_iter()
                    .flat_map(|(slabs, threads)| PatchLayout::candidates(request, slabs, threads))
                    .collect();
                let fit = |layout: &PatchLayout| (layout.slabs, layout.depth.min(depth));
                let best = layouts.iter().map(fit).max().unwrap();
                layouts.retain(|layout| fit(layout) == best);
                // The cost decides whether threads are used.
                PatchLayout {
                    cost: if case % 2 == 0 { 1e9 } else { 1.0 },
                    ..layouts[pick % layouts.len()]
                }
            };
            let mut board =
                bit_board::boxed(width, height, &Joins::Straight([wrap; 2]), plan, &setup, &choose)
                    .unwrap();
            let mut bitmap =
                Bitmap::new(width, height, plan.encoding.state_planes(), &setup.budget).unwrap();
            bitmap.pack_bytes(&cells, simd);
            board.write(area, &bitmap, &setup.budget).unwrap();
            board.step(generations, false, false);
            let mut result = vec![0; cells.len()];
            board.read(area, &setup.budget).unwrap().unpack_bytes(&mut result, simd);
            assert!(result == expected, "case {case}: {rule} on {width}x{height}, {simd:?}");
        }
    }
}

#[test]
fn threads_change_nothing_and_find_cycles() {
    let mut random = Rng::with_seed(6);
    let (width, height) = (2049, 1023);
    let cells = soup(&mut random, width * height, 2);
    // Nothing is ever born, so the board is soon still.
    for (rule, generations) in [("B3/S23", 201u64), ("B/S1234", 1 << 60)] {
        let results = [1, 2, 3, 17].map(|threads| {
            let mut engine =
                engine(&cells, width, height, true, &setup(rule, InstructionSet::best(), threads));
            engine.advance_to(&generations.into(), &mut Control::new()).unwrap();
            bytes(&*engine, width, height)
        });
        assert!(results.iter().all(|result| *result == results[0]), "{rule}");
    }
}

#[test]
fn a_cycle_is_skipped_exactly() {
    let mut random = Rng::with_seed(7);
    for _ in 0..40 {
        let (width, height, wrap, rule) =
            (random.usize(1..5), random.usize(1..4), random.bool(), random_rule(&mut random));
        let plain_rule = reference::Rule::parse(&rule);
        let mut history = vec![soup(&mut random, width * height, plain_rule.states())];
        let start = loop {
            let next =
                reference::step_board(history.last().unwrap(), width, height, &plain_rule, wrap, 1);
            match history.iter().position(|earlier| *earlier == next) {
                Some(start) => break start,
                None => history.push(next),
            }
        };
        let generation = 10usize.pow(18) + random.usize(..1000);
        let expected = &history[start + (generation - start) % (history.len() - start)];
        for simd in InstructionSet::all() {
            let mut engine = engine(&history[0], width, height, wrap, &setup(&rule, simd, 1));
            engine.advance_to(&generation.into(), &mut Control::new()).unwrap();
            assert_eq!(&bytes(&*engine, width, height), expected, "{rule} on {width}x{height}");
        }
    }
}

#[test]
fn any_region_can_be_copied_and_replaced() {
    let mut random = Rng::with_seed(8);
    for rule in ["B3/S23", "345/2/6", "R2,C3,M1,S5..12,B6..9,NM"].repeat(8) {
        let (width, height, plain_rule) =
            (random.usize(1..300), random.usize(1..40), reference::Rule::parse(rule));
        let [mut cells, other] =
            [(); 2].map(|()| soup(&mut random, width * height, plain_rule.states()));
        let mut engine =
            engine(&cells, width, height, true, &setup(rule, InstructionSet::best(), 1));
        let (x, y) = (random.usize(..width), random.usize(..height));
        let (right, bottom) = (random.usize(x..width + 9), random.usize(y..height + 9));
        let region = Rect::new(x, y, right - x, bottom - y);
        let pasted = Pattern::from_bytes(&other, width, height).unwrap();
        engine.paste(&region, &pasted).unwrap();
        assert_eq!(engine.copy(Some(&region)).unwrap(), pasted.crop(&region).unwrap());
        for index in (0..cells.len()).filter(|index| {
            (x..right).contains(&(index % width)) && (y..bottom).contains(&(index / width))
        }) {
            cells[index] = other[index];
        }
        engine.advance_to(&1.into(), &mut Control::new()).unwrap();
        let expected = reference::step_board(&cells, width, height, &plain_rule, true, 1);
        assert!(bytes(&*engine, width, height) == expected);
    }
}

#[test]
fn a_board_beyond_the_memory_limit_is_refused() {
    let setup = Setup::new(&Rule::default(), &Topology::PLANE, &Options::new().memory(1 << 20));
    for side in [3000, 2_000_000_000] {
        let board = Topology::board(side, side, Edges::Dead);
        let error = boxed(&Pattern::default(), &Int::ZERO, &board, &setup).err();
        assert_eq!(error.unwrap().kind(), ErrorKind::Memory);
    }
}

#[test]
fn a_long_generation_of_bytes_can_be_stopped_and_edited_half_way() {
    let mut random = Rng::with_seed(21);
    let (rule, width, height) = ("R6,C0,M1,S30..70,B35..60,NC", 150, 110);
    let plain_rule = reference::Rule::parse(rule);
    for wrap in [false, true] {
        let mut cells = soup(&mut random, width * height, 2);
        let mut engine =
            engine(&cells, width, height, wrap, &setup(rule, InstructionSet::best(), 1));
        let mut stops = 0;
        while engine.advance_to(&1.into(), &mut Control::new().allowance(0)).is_err()
            && engine.generation().is_zero()
        {
            assert!(bytes(&*engine, width, height) == cells);
            stops += 1;
            if stops == 2 {
                engine.paste(&Rect::new(0, 0, width, 9), &Pattern::default()).unwrap();
                cells[..9 * width].fill(0);
            }
        }
        let expected = reference::step_board(&cells, width, height, &plain_rule, wrap, 1);
        assert!(stops > 3 && bytes(&*engine, width, height) == expected);
    }
}
