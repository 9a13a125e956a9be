use fastrand::Rng;
use lidka_reference as reference;

use super::*;
use crate::Edges;
use crate::rule::table_samples::{matcher_of, random_table};

const WIDTHS: [usize; 13] = [1, 7, 8, 14, 31, 32, 33, 63, 64, 65, 130, 257, 1030];

/// Steps a random block with each kernel. The gaps between rows hold any bytes, and must stay.
fn check(
    kernels: &[ByteKernel],
    rule: &reference::Rule,
    size: (usize, usize),
    rng: &mut Rng,
    scratch: &mut ByteScratch,
) {
    let ((width, height), reach) = (size, rule.reach());
    let source_stride = width + 2 * reach + [0, 3, 40][rng.usize(..3)];
    let target_stride = width + rng.usize(..3);
    let (density, gap) = (rng.choice([0.002, 0.5, 0.97]).unwrap(), rng.u8(..));
    let (last_state, corner) = ((rule.states() - 1) as u8, rng.usize(..2));
    let cell = |index: usize| match rng.f64() < density {
        _ if index % source_stride >= width + 2 * reach => gap,
        true if rng.bool() => rng.choice([1, last_state]).unwrap(),
        true => rng.u8(1..=last_state),
        false => 0,
    };
    let source: Vec<u8> =
        (0..(height + 2 * reach - 1) * source_stride + width + 2 * reach).map(cell).collect();
    let mut expected = vec![0xee; (height - 1) * target_stride + width];
    for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
        let middle = ((y + reach) * source_stride + x + reach) as i64;
        expected[y * target_stride + x] = rule.next_at((corner + x + y) as i64, &|dx, dy| {
            source[(middle + dy * source_stride as i64 + dx) as usize]
        });
    }
    for kernel in kernels {
        let mut target = vec![0xee; expected.len()];
        let parity = Parity::default().moved(corner);
        kernel.step(
            &source,
            source_stride,
            &mut target,
            target_stride,
            width,
            height,
            parity,
            scratch,
        );
        assert!(target == expected, "{width}×{height}, reach {reach}, {:?}", kernel.simd);
    }
}

fn kernels(rule: &Rule) -> Vec<ByteKernel> {
    let board = Topology::board(1, 1, Edges::Dead);
    InstructionSet::all()
        .into_iter()
        .filter_map(|simd| ByteKernel::new(rule, &board, simd))
        .collect()
}

#[test]
fn larger_than_life_matches_the_reference() {
    let (mut rng, mut scratch) = (Rng::with_seed(1), ByteScratch::default());
    // The ranges lie on both sides of each change in the width of a count.
    for range in [1, 2, 3, 5, 7, 8, 9, 10, 11, 20, 127, 128, 145, 181, 500] {
        for shape in ["M", "N", "C"] {
            // Every other count flips the outcome, so that an error of one shows.
            let size = neighbourhood_size(range, shape);
            let mut list = |first: usize| {
                let cuts = (first..size).step_by(2).filter(|_| rng.usize(..size) < 4000);
                cuts.map(|count| count.to_string()).collect::<Vec<_>>().join(",")
            };
            let (survival, birth) = (list(1), list(0));
            let birth =
                if range > 100 { format!("{birth},{}-{}", size / 8, size / 3) } else { birth };
            let text = format!(
                "R{range},C{},S{survival},B{birth},N{shape}",
                rng.choice([2, 2, 5, 256]).unwrap()
            );
            let (kernels, rule) = (kernels(&text.parse().unwrap()), reference::Rule::parse(&text));
            assert!(!kernels.is_empty());
            for width in WIDTHS.into_iter().filter(|width| width * size < 400_000 || *width == 1) {
                let height = rng.usize(1..=(100_000 / (width * size)).clamp(2, 90));
                check(&kernels, &rule, (width, height), &mut rng, &mut scratch);
            }
        }
    }
}

#[test]
fn every_neighbourhood_matches_the_reference() {
    let (mut rng, mut scratch) = (Rng::with_seed(5), ByteScratch::default());
    for range in [1, 2, 3, 4, 7, 17] {
        for shape in reference::random::SHAPES {
            let text = reference::random::hrot(&mut rng, range, shape, range == 1);
            let (kernels, rule) = (kernels(&text.parse().unwrap()), reference::Rule::parse(&text));
            // Some rules of range 1 run on bit planes.
            assert!(range == 1 || !kernels.is_empty(), "{text}");
            for width in WIDTHS.into_iter().filter(|width| width * range * range < 20_000) {
                let height = rng.usize(2..=(10_000 / (width * range * range)).clamp(2, 50));
                check(&kernels, &rule, (width, height), &mut rng, &mut scratch);
            }
        }
    }
}

#[test]
fn von_neumann_machines_match_the_reference() {
    let (mut rng, mut scratch) = (Rng::with_seed(7), ByteScratch::default());
    for name in ["JvN29", "Nobili32", "Hutton32"] {
        let (kernels, rule) = (kernels(&name.parse().unwrap()), reference::Rule::parse(name));
        for width in WIDTHS.repeat(2) {
            check(&kernels, &rule, (width, 2 + 12_000 / width), &mut rng, &mut scratch);
        }
    }
}

#[test]
fn single_intervals_on_squares_match_the_reference() {
    let (mut rng, mut scratch) = (Rng::with_seed(4), ByteScratch::default());
    for range in [2, 5, 7, 8, 15, 16, 40, 127, 128] {
        let size = neighbourhood_size(range, "M");
        // The blocks' counts gather around these shares of the neighbourhood.
        for (states, share) in [(2, 0.5), (2, 0.97), (2, 0.002), (3, 0.25), (256, 0.125)] {
            let usual = (size as f64 * share) as usize;
            let text = format!("R{range},C{states},S0-{usual},B{usual}-{}", size - 1);
            let (kernels, rule) = (kernels(&text.parse().unwrap()), reference::Rule::parse(&text));
            for width in WIDTHS.into_iter().filter(|width| *width > 30 && width * size < 2_200_000)
            {
                let height = rng.usize(2..=(200_000 / (width * size)).clamp(2, 90));
                check(&kernels, &rule, (width, height), &mut rng, &mut scratch);
            }
        }
    }
}

#[test]
fn empty_margins_hide_no_cell() {
    let (mut rng, mut scratch) = (Rng::with_seed(3), ByteScratch::default());
    let kernels = kernels(&"R16,C2,S0-9,B1-9".parse().unwrap());
    let (side, stride) = (100, 132);
    for live_cells in [0, 1, 1, 2].repeat(20) {
        let (mut source, mut expected) = (vec![0; stride * stride], vec![0; side * side]);
        for _ in 0..live_cells {
            let (x, y) = (rng.usize(..stride), rng.usize(..stride));
            source[y * stride + x] = 1;
            for row in y.saturating_sub(32)..side.min(y + 1) {
                expected[row * side..][x.saturating_sub(32)..side.min(x + 1)].fill(1);
            }
        }
        for kernel in &kernels {
            let mut target = vec![0xee; side * side];
            kernel.step(
                &source,
                stride,
                &mut target,
                side,
                side,
                side,
                Parity::default(),
                &mut scratch,
            );
            assert!(target == expected, "{:?}", kernel.simd);
        }
    }
}

fn neighbourhood_size(range: usize, shape: &str) -> usize {
    let rule: Rule = format!("R{range},C2,S,B0,N{shape}").parse().unwrap();
    *rule.range_rule().unwrap().counts().end() as usize
}

#[test]
fn tables_match_their_transitions() {
    let (mut rng, mut scratch) = (Rng::with_seed(2), ByteScratch::default());
    let mut texts = vec!["WireWorld".parse::<Rule>().unwrap().table_text().unwrap().to_owned()];
    for (states, lines) in
        [(3, 1), (3, 4), (4, 2), (5, 5), (8, 3), (17, 1), (40, 2), (130, 1), (256, 1)].repeat(2)
    {
        texts.push(random_table(&mut rng, states, lines));
    }
    texts.push(
        "@RULE Blink\n@TABLE\nn_states:3\nneighborhood:oneDimensional\nsymmetries:none\n0002\n2220"
            .to_owned(),
    );
    for text in texts {
        let (rule, matcher) = (Rule::from_table(&text).unwrap(), Arc::new(matcher_of(&text)));
        let mut kernels = kernels(&rule);
        kernels.push(ByteKernel { method: Method::Matcher(matcher.clone()), ..kernels[0].clone() });
        let rule = reference::Rule::from_fn(rule.states(), 1, move |at| {
            matcher
                .next(&std::array::from_fn(|place| at(place as i64 % 3 - 1, place as i64 / 3 - 1)))
        });
        for width in WIDTHS {
            let height = rng.usize(1..=(2000 / width).clamp(2, 140));
            check(&kernels, &rule, (width, height), &mut rng, &mut scratch);
        }
    }
}
