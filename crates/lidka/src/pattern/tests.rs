//! Every operation, in both representations, against a plain map of cells.

use super::*;
use crate::{ErrorKind, Options};
use fastrand::Rng;
use std::collections::BTreeMap;

type Model = BTreeMap<(i64, i64), u8>;

fn budget() -> Budget {
    Budget::new(1 << 30)
}

fn tree_of(model: &Model) -> Pattern {
    Pattern::from_cells(model.iter().map(|(&(x, y), &state)| (x, y, state))).unwrap()
}

fn model_of(pattern: &Pattern) -> Model {
    pattern.cells().unwrap().into_iter().map(|(x, y, state)| ((x, y), state)).collect()
}

fn random_rect(rng: &mut Rng) -> (i64, i64, i64, i64) {
    let mut side = || [0, 1, 7, 8, 9, 63, 64, 65, 130, rng.i64(1..200)][rng.usize(..10)];
    let (width, height) = (side(), side());
    (rng.i64(-140..80), rng.i64(-140..80), width, height)
}

/// The same random cells as a model, a tree and a bitmap.
fn random_cells(rng: &mut Rng) -> (Model, [Pattern; 2]) {
    let (left, top, width, height) = random_rect(rng);
    let (max_state, sparseness) = ([1, 1, 3, 255][rng.usize(..4)], [3, 40, 900][rng.usize(..3)]);
    let state = |_| if rng.u32(..sparseness) == 0 { rng.u8(1..=max_state) } else { 0 };
    let states: Vec<u8> = (0..width * height).map(state).collect();
    let live = (0..).zip(&states).filter(|(_, state)| **state != 0);
    let model = live.map(|(i, &state)| ((left + i % width, top + i / width), state)).collect();
    let bitmap = Pattern::from_bytes(&states, width as usize, height as usize).unwrap();
    let patterns = [tree_of(&model), bitmap.translate(left, top).unwrap()];
    (model, patterns)
}

fn for_each_sample(seed: u64, mut check: impl FnMut(&mut Rng, &Model, &Pattern)) {
    let rng = &mut Rng::with_seed(seed);
    for _ in 0..80 {
        let (model, patterns) = random_cells(rng);
        patterns.iter().for_each(|pattern| check(rng, &model, pattern));
    }
}

#[track_caller]
fn assert_holds(pattern: &Pattern, model: &Model) {
    assert_eq!(&model_of(pattern), model);
    assert_eq!(pattern.population(), model.len().into());
    assert_eq!(pattern.is_empty(), model.is_empty());
    assert_eq!(pattern.max_state(), model.values().copied().max().unwrap_or(0));
    let cells = model.keys().map(|&(x, y)| Rect::new(x, y, 1, 1));
    assert_eq!(pattern.bounds(), cells.reduce(|all, cell| all.union(&cell)));
}

fn filtered(model: &Model, keep: impl Fn((i64, i64)) -> bool) -> Model {
    model.iter().filter(|(at, _)| keep(**at)).map(|(&at, &state)| (at, state)).collect()
}

fn mapped(model: &Model, map: impl Fn(i64, i64) -> (i64, i64)) -> Model {
    model.iter().map(|(&(x, y), &state)| (map(x, y), state)).collect()
}

/// A block of four cells in every 8x8 square of a root.
fn field_of_blocks(level: u32) -> Pattern {
    let mut builder = TreeBuilder::new(1, &budget());
    let mut id = builder.leaf(&[0x0303]).unwrap();
    for level in 4..=level {
        id = builder.branch(level, [id; 4]).unwrap();
    }
    builder.finish(id, level).unwrap()
}

/// A tree seen as HashLife stores one, with leaves larger than a block.
struct WideLeaves(Arc<Tree>, u32);

impl Quadtree for WideLeaves {
    fn root(&self) -> u32 {
        self.0.root()
    }
    fn level(&self) -> u32 {
        self.0.level()
    }
    fn leaf_level(&self) -> u32 {
        self.1
    }
    fn planes(&self) -> usize {
        self.0.planes()
    }
    fn leaf_ids(&self) -> usize {
        self.0.branch_ids()
    }
    fn branch_ids(&self) -> usize {
        self.0.branch_ids()
    }
    fn children(&self, id: u32) -> [u32; 4] {
        self.0.children(id)
    }
    fn block(&self, leaf: u32, x: usize, y: usize) -> Block {
        let down = |id, bit: u32| self.0.children(id)[(x >> bit & 1) + 2 * (y >> bit & 1)];
        self.0.block((0..self.1 - 3).rev().fold(leaf, down), 0, 0)
    }
}

fn with_wide_leaves(pattern: &Pattern, rng: &mut Rng) -> WideLeaves {
    let tree = pattern.tree(&budget()).unwrap();
    let leaf_level = rng.u32(4..=6).min(tree.level() - 1);
    if leaf_level == 3 {
        let far = tree_of(&Model::from([((1 << 20, 0), 1)]));
        return with_wide_leaves(&pattern.union(&far).unwrap(), rng);
    }
    WideLeaves(tree, leaf_level)
}

#[test]
fn holds_the_cells_it_was_given() {
    for_each_sample(1, |rng, model, pattern| {
        assert_holds(pattern, model);
        assert_eq!(*pattern, tree_of(model));
        assert_holds(&Pattern::new(Storage::Tree(pattern.tree(&budget()).unwrap())), model);
        let probes = (0..20).map(|_| (rng.i64(-300..300), rng.i64(-300..300)));
        for (x, y) in probes.chain(model.keys().copied().take(20)) {
            assert_eq!(pattern.get(x, y), model.get(&(x, y)).copied().unwrap_or(0));
        }
    });
}

#[test]
fn equal_counts_and_bounds_do_not_make_patterns_equal() {
    let of = |states: &[u8]| Pattern::from_bytes(states, 4, 1).unwrap();
    for other in [of(&[1, 0, 1, 1]), of(&[1, 2, 0, 1])] {
        assert_ne!(of(&[1, 1, 0, 1]), other);
        assert_ne!(tree_of(&model_of(&of(&[1, 1, 0, 1]))), tree_of(&model_of(&other)));
    }
}

#[test]
fn crops_and_writes_any_region() {
    for_each_sample(2, |rng, model, pattern| {
        let (left, top, width, height) = random_rect(rng);
        let region = Rect::new(left, top, width, height);
        let within = |(x, y)| (left..left + width).contains(&x) && (top..top + height).contains(&y);
        let inside = filtered(model, within);
        assert_holds(&pattern.crop(&region).unwrap(), &inside);
        assert_holds(
            &pattern.outside(&region, &budget()).unwrap(),
            &filtered(model, |at| !within(at)),
        );

        let (width, height) = (width as usize, height as usize);
        let mut states = vec![9; width * height];
        pattern.to_bytes(&region, &mut states).unwrap();
        let at_corner = mapped(&inside, |x, y| (x - left, y - top));
        assert_holds(&Pattern::from_bytes(&states, width, height).unwrap(), &at_corner);
        let mut words = vec![9; width.div_ceil(64) * height];
        pattern.to_bits(&region, &mut words).unwrap();
        let two_state = at_corner.keys().map(|&at| (at, 1)).collect();
        assert_holds(&Pattern::from_bits(&words, width, height).unwrap(), &two_state);
    });
}

#[test]
fn wide_leaves_give_the_same_answers() {
    for_each_sample(3, |rng, _, pattern| {
        let wide = with_wide_leaves(pattern, rng);
        let pattern = Pattern::new(Storage::Tree(wide.0.clone()));
        assert_eq!((wide.population(), wide.bounds()), (pattern.population(), pattern.bounds()));
        assert_holds(&wide.copy(None, &budget()).unwrap(), &model_of(&pattern));
        let (left, top, width, height) = random_rect(rng);
        let region = Rect::new(left, top, width, height);
        let expected = model_of(&pattern.crop(&region).unwrap());
        assert_holds(&wide.copy(Some(&region), &budget()).unwrap(), &expected);
    });
}

#[test]
fn moves_turns_and_mirrors() {
    type Map = fn(i64, i64) -> (i64, i64);
    let transforms: [(Transform, Map); 8] = [
        (Transform::Identity, |x, y| (x, y)),
        (Transform::RotateClockwise, |x, y| (-y, x)),
        (Transform::Rotate180, |x, y| (-x, -y)),
        (Transform::RotateCounterclockwise, |x, y| (y, -x)),
        (Transform::FlipX, |x, y| (-x, y)),
        (Transform::FlipY, |x, y| (x, -y)),
        (Transform::Transpose, |x, y| (y, x)),
        (Transform::AntiTranspose, |x, y| (-y, -x)),
    ];
    for_each_sample(4, |rng, model, pattern| {
        let (transform, map) = transforms[rng.usize(..8)];
        assert_holds(&pattern.transform(transform).unwrap(), &mapped(model, map));
        let (dx, dy) = (rng.i64(..) >> rng.u32(2..64), rng.i64(-200..200));
        let moved = pattern.translate(dx, dy).unwrap();
        assert_holds(&moved, &mapped(model, |x, y| (x + dx, y + dy)));
        assert_holds(&moved.translate(-dx, -dy).unwrap(), model);
    });
}

#[test]
fn transposes_bitmaps_of_many_bands() {
    let soup = Soup::new(130, 1100).density(0.1).seed(1).pattern(&Options::new()).unwrap();
    let expected = mapped(&model_of(&soup), |x, y| (y, x));
    assert_holds(&soup.transform(Transform::Transpose).unwrap(), &expected);
}

#[test]
fn combines_two_patterns() {
    for_each_sample(5, |rng, first, pattern| {
        let (second, others) = random_cells(rng);
        let dx = [0, 0, 5000][rng.usize(..3)];
        let (second, other) = (mapped(&second, |x, y| (x + dx, y)), &others[rng.usize(..2)]);
        let other = other.translate(dx, 0).unwrap();
        let union = second.clone().into_iter().chain(first.clone()).collect();
        assert_holds(&pattern.union(&other).unwrap(), &union);
        let shared = |at| second.contains_key(&at);
        assert_holds(&pattern.intersection(&other).unwrap(), &filtered(first, shared));
        assert_holds(&pattern.difference(&other).unwrap(), &filtered(first, |at| !shared(at)));
    });
}

#[test]
fn blocks_rebuild_the_pattern_from_any_origin() {
    for_each_sample(6, |rng, model, pattern| {
        let (origin_x, origin_y) = (Int::from(rng.i64(..) >> 1), Int::from(rng.i64(-99..99)));
        let mut builder = BlockBuilder::new(origin_x.clone(), origin_y.clone(), &budget());
        let mut count = 0;
        let add = |x, y, planes: &[u64]| {
            count += 1;
            builder.add_block(x, y, planes)
        };
        pattern.for_each_block(&origin_x, &origin_y, add).unwrap();
        assert_holds(&builder.finish().unwrap(), model);
        // A bitmap counts on its own grid, and a block of one grid meets four of another.
        let slack = if pattern.as_bitmap().is_some() { 4 } else { 1 };
        assert!(pattern.block_count() <= slack * count && count <= slack * pattern.block_count());
    });
}

#[test]
fn rows_of_words_and_runs_of_any_length() {
    let rng = &mut Rng::with_seed(7);
    for _ in 0..30 {
        let (left, top) = (rng.i64(..) >> rng.u32(1..64), rng.i64(..) >> rng.u32(1..64));
        let mut builder = RowBuilder::new((left.into(), top.into()), 1 << 14, 3, &budget());
        let (mut model, mut y) = (Model::new(), 0);
        for _ in 0..20 {
            let mut x = rng.u64(..3000);
            for _ in 0..4 {
                let (length, state) = (rng.u64(..2000) >> rng.u32(..12), rng.u8(1..6));
                let (word, plane) = (rng.u64(..) & rng.u64(..), rng.usize(..3));
                builder.add_run(x, y, length, state).unwrap();
                builder.add_word(x + length, y, plane, word).unwrap();
                let bits = block::set_bits(word).map(|bit| (length + u64::from(bit), 1 << plane));
                for (dx, state) in (0..length).map(|dx| (dx, state)).chain(bits) {
                    model.insert((left + (x + dx) as i64, top + y as i64), state);
                }
                x += length + 64 + (rng.u64(..500) >> rng.u32(..12));
            }
            y += 1 + (rng.u64(..500) >> rng.u32(..16));
        }
        assert_holds(&builder.finish().unwrap(), &model);
    }

    let side = 1_u64 << 62;
    let mut builder = RowBuilder::new(((-1).into(), Int::ZERO), side, 1, &Budget::new(1 << 20));
    [0, side - 1].into_iter().for_each(|y| builder.add_run(0, y, side, 1).unwrap());
    let lines = builder.finish().unwrap();
    assert_eq!(lines.bounds(), Some(Rect::new(-1, 0, side, side)));
    assert_eq!(lines.population(), (2 * side).into());
}

#[test]
fn the_later_entry_for_a_cell_wins_even_at_the_ends_of_i64() {
    let (min, max) = (i64::MIN, i64::MAX);
    let cells = [(min, max, 5), (0, 0, 1), (max, min, 1), (min, max, 2), (0, 0, 0)];
    assert_eq!(
        Pattern::from_cells(cells).unwrap().cells().unwrap(),
        [(max, min, 1), (min, max, 2)]
    );
}

#[test]
fn a_lone_leaf_is_centred_like_any_root() {
    let mut builder = TreeBuilder::new(1, &budget());
    let leaf = builder.leaf(&[1 | 1 << 63]).unwrap();
    assert_eq!(builder.finish(leaf, 3).unwrap().cells().unwrap(), [(-4, -3, 1), (3, 4, 1)]);
}

#[test]
fn exact_up_to_the_deepest_tree_on_a_small_stack() {
    let check = || {
        for level in [35, 200, MAX_LEVEL - 1] {
            let (field, half) = (field_of_blocks(level), Int::power_of_two(level - 1));
            assert_eq!(field.population(), Int::power_of_two(2 * level - 4));
            let side = &half * 2 - 6;
            assert_eq!(field.bounds(), Some(Rect::new(-&half, -&half + 1, &side, &side)));
            assert_eq!(field.block_count(), u64::MAX);
            assert_eq!(field.cells().unwrap_err().kind(), ErrorKind::Limit);
            let moved = field.translate(1, -8).unwrap();
            assert_eq!((moved.get(-&half, 1), moved.get(-&half + 2, 1)), (0, 1));
            let strip = moved.crop(&Rect::new(-&half, 1, &half * 4, 1)).unwrap();
            assert_eq!(strip.population(), &half >> 1);
            assert_eq!(field.intersection(&strip).unwrap().population(), &half >> 2);
            let flipped = strip.transform(Transform::FlipY).unwrap();
            assert_eq!(flipped, strip.translate(0, -2).unwrap());
        }
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(check).unwrap().join().unwrap();
}

#[test]
fn refuses_what_is_past_a_limit() {
    let cell = tree_of(&Model::from([((0, 0), 1)]));
    let too_far = cell.translate(Int::power_of_two(MAX_LEVEL - 1), 0);
    assert_eq!(too_far.unwrap_err().kind(), ErrorKind::Limit);
    let far = cell.translate(Int::power_of_two(63), 0).unwrap();
    assert_eq!(far.cells().unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(Pattern::from_bytes(&[0; 5], 2, 3).unwrap_err().kind(), ErrorKind::Invalid);

    let soup = Soup::new(512, 512).seed(0).pattern(&Options::new()).unwrap();
    let small = Budget::new(20_000);
    assert_eq!(soup.tree(&small).unwrap_err().kind(), ErrorKind::Memory);
    assert_eq!(small.available_bytes(), 20_000);
}

#[test]
fn soups_have_their_density_and_come_in_bands() {
    let soup = |density, seed, rows| {
        Soup::new(1000, 300).density(density).seed(seed).rows(rows).pattern(&Options::new())
    };
    for density in [0.0, 0.01, 0.37, 0.5, 0.999, 1.0] {
        let whole = soup(density, 9, 0..300).unwrap();
        let deviation = (300_000.0 * density * (1.0 - density)).sqrt();
        assert!((whole.population().to_f64() - 300_000.0 * density).abs() <= 4.0 * deviation);
        assert_eq!(
            soup(density, 9, 70..99).unwrap(),
            whole.crop(&Rect::new(0, 70, 1000, 29)).unwrap()
        );
    }
    assert_ne!(soup(0.5, 1, 0..1).unwrap(), soup(0.5, 2, 0..1).unwrap());
    assert!(soup(f64::NAN, 0, 0..1).is_err() && soup(0.5, 0, 0..301).is_err());
}

/// The words come from a separate cell-by-cell implementation of the description in `soup`.
#[test]
fn a_seed_gives_the_same_soup_for_good() {
    for name in crate::simd::instruction_sets() {
        let options = Options::new().instruction_set(name).unwrap();
        let word = |density| {
            let (soup, mut word) =
                (Soup::new(640, 9).density(density).seed(1).pattern(&options), [0]);
            soup.unwrap().to_bits(&Rect::new(576, 7, 64, 1), &mut word).unwrap();
            word[0]
        };
        assert_eq!([word(0.5), word(0.37)], [0x4cf9_dedc_682f_1570, 0x9304_0123_17c0_ea0e]);
    }
}

#[test]
fn rasters_count_every_cell_once() {
    for_each_sample(8, |rng, _, pattern| {
        let wide = with_wide_leaves(pattern, rng);
        let tree = Pattern::new(Storage::Tree(wide.0.clone()));
        for scale in [0, 1, 2, 3, 4, 5, 7, 12, 40, 70] {
            let mut corner = || Int::from(rng.i64(-140..9)) - Int::power_of_two(scale);
            let (x, y) = (corner(), corner());
            let blank = || Raster::new((&x, &y), (150, 140), scale, &budget()).unwrap();
            let (mut direct, mut from_wide, mut from_blocks) = (blank(), blank(), blank());
            direct.add_pattern(pattern).unwrap();
            from_wide.add_tree(&wide).unwrap();
            let origin = (Int::from(rng.i64(..) >> 1), Int::from(rng.i64(-9..9)));
            from_blocks.set_origin(&origin.0, &origin.1);
            let add = |x, y, planes: &[u64]| {
                from_blocks.add_block(x, y, planes);
                Ok(())
            };
            pattern.for_each_block(&origin.0, &origin.1, add).unwrap();
            for (raster, cells) in [(direct, pattern), (from_blocks, pattern), (from_wide, &tree)] {
                assert_shows(&raster, scale, cells);
            }
        }
    });
}

fn assert_shows(raster: &Raster, scale: u32, pattern: &Pattern) {
    let region = raster.region();
    let [left, top] = [region.x(), region.y()].map(|at| i128::try_from(at).unwrap());
    let mut pixels = vec![Vec::new(); 150 * 140];
    for (x, y, state) in pattern.cells().unwrap() {
        let (x, y) = ((i128::from(x) - left) >> scale, (i128::from(y) - top) >> scale);
        if (0..150).contains(&x) && (0..140).contains(&y) {
            pixels[(y * 150 + x) as usize].push(state);
        }
    }
    for (index, states) in pixels.iter().enumerate() {
        let (density, state) =
            (raster.row(index / 150).0[index % 150], raster.row(index / 150).1[index % 150]);
        assert!(states.contains(&state) || state == 0 && states.is_empty(), "scale {scale}");
        if scale <= 40 {
            assert_eq!(density, states.len() as f32 / (1u128 << (2 * scale)) as f32);
        }
    }
}
