//! Skipping settled patterns: the cells against the reference stepper, and the work that it takes.

use super::forecast::Forecast;
use super::*;
use crate::ash::grid::Grid;
use crate::ash::object::ObjectCache;
use crate::ash::stepper::ListStepper;
use crate::engine::fixtures::{GLIDER, R_PENTOMINO, pattern, placed};
use crate::{CancelFlag, ErrorKind, Reader, Transform};
use fastrand::Rng;
use lidka_reference::{self as reference, Cells};

const BLOCK: &str = "2o$2o!";
const LIFE_OBJECTS: &[&str] = &[
    "bo$2bo$3o!",
    "bo$2bo$3o!",
    "bo2bo$o$o3bo$4o!",
    BLOCK,
    "3o!",
    "2o$obo$2bo$2b2o!",
    "2bo4bo$2ob4ob2o$2bo4bo!",
];
/// Life without one transition, which only some mirror images of a glider need.
const LOPSIDED_LIFE: &str =
    "MAPARQXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA";
/// Life as a table. Its third state keeps it from being run as a two-state rule.
const TABLE: &str = "@RULE Table\n@TABLE\nn_states:3\nneighborhood:Moore\nsymmetries:permute\n\
    var a={0,1}\nvar b=a\nvar c=a\nvar d=a\nvar e=a\nvar f=a\nvar g=a\nvar h=a\n\
    a,1,1,1,0,0,0,0,0,1\n1,1,1,0,0,0,0,0,0,1\n1,a,b,c,d,e,f,g,h,0\n";
const BOSCO_SOUP: &str = "2o4b2ob2o4b2ob2o3bo$ob3o6b4obob2obobo$4b2ob3obo2bob2o3bo$\
    2obo6bob3o2bo2b3o$2bob3o2b2o2b2o5b3o$bob2o2bobob5o2bo3b2o$o2bo2bo5b4o3bo2bo$\
    3ob2o2b2ob3o2b4o2bo$o2bo2bo2bobo3bob5o$obo2bo2bo4bo2b2o2b4o$5b3o2bobo2bo2b2ob3o$\
    b2o3b3o3bo4bobob2o$b3ob5o6b2o4b2o$2obo4bob4o7b2o$b2ob5o2b2obo3bobo$o3b3ob3o2b4o$\
    2b2ob7o2bo3b2o$b2obobobob3o2bo6bo$2obobob7obob2o$2b5obob4o2bob4obo$b4o2bo2b4ob3ob2ob2o$\
    4ob3obo4b2o2b2o2b2o$4ob2obobob2ob4ob2o$o5bo3b3o2bob3obo!";

/// `W` and `H` stand for the sides.
const GRIDS: [&str; 15] = [
    "", ":TW,W", ":TW,H", ":TW+5,H", ":TW,H-7", ":T0,H", ":TW,0", ":PW,H", ":P0,H", ":KW*,H",
    ":KW,H*", ":KW*+1,H", ":KW,W*", ":CW,H", ":SW",
];

fn read(rle: &str, rule: &str) -> Pattern {
    let text = format!("#CXRLE Pos=0,0\nx = 0, y = 0, rule = {rule}\n{rle}");
    Reader::new().read(text.as_bytes()).unwrap().pattern().clone()
}

fn parse(rule: &str) -> (Rule, Topology) {
    match rule.strip_prefix("Table") {
        Some(grid) => (Rule::from_table(TABLE).unwrap(), grid.parse().unwrap()),
        None => Rule::parse_with_grid(rule, &[]).unwrap(),
    }
}

fn start(pattern: &Pattern, rule: &str, options: &Options) -> Universe {
    let (rule, topology) = parse(rule);
    Universe::new(Document::new(pattern.clone(), rule, topology).unwrap(), options).unwrap()
}

fn cells(universe: &Universe) -> Pattern {
    universe.copy(None).unwrap()
}

/// Runs with a quarter of a second's work.
fn run_quickly(pattern: &Pattern, rule: &str, generation: impl Into<Int>) -> Universe {
    let mut universe = start(pattern, rule, &Options::new());
    let outcome = universe.advance_to(generation, &mut Control::new().allowance(250_000_000));
    assert!(outcome.is_ok(), "{rule}: {outcome:?} at {}", universe.generation());
    universe
}

/// Steps every generation: it makes no forecast, and its calls are too short to look for repeats.
fn run_plainly(pattern: &Pattern, rule: &str, kind: EngineKind, generations: u64) -> Pattern {
    let mut universe = start(pattern, rule, &Options::new().engine(kind).threads(1));
    universe.driver.forecaster = None;
    while universe.generation() < generations.into() {
        universe.advance((generations - universe.generation().saturating_u64()).min(999)).unwrap();
    }
    cells(&universe)
}

/// Ships and other small objects of a rule, from what small soups leave.
fn natural_objects(rule: &str, random: &mut Rng) -> Vec<Pattern> {
    let (parsed, mut objects) = (rule.parse::<Rule>().unwrap(), [Vec::new(), Vec::new()]);
    let side = 2 + 2 * parsed.reach() as i64;
    for _ in 0..3000 {
        let soup = (0..side * side)
            .map(|index| (index % side, index / side, random.u16(..parsed.states()) as u8));
        let mut universe = start(&Pattern::from_cells(soup).unwrap(), rule, &Options::new());
        universe.advance(12).unwrap();
        let (first, Some(before)) = (cells(&universe), universe.bounds()) else { continue };
        universe.advance(24).unwrap();
        let Some(after) = universe.bounds() else { continue };
        let back = cells(&universe).translate(before.x() - after.x(), before.y() - after.y());
        if back.unwrap() == first && *before.width().max(before.height()) < (3 * side).into() {
            objects[usize::from(before == after)].push(first);
        }
    }
    assert!(!objects[0].is_empty(), "{rule} has no ship");
    objects.into_iter().flat_map(|kind| kind.into_iter().take(8)).collect()
}

/// A few of `objects` at random places and in random orientations, often across an edge.
fn scene(objects: &[Pattern], topology: &Topology, random: &mut Rng) -> Pattern {
    let turns = [Transform::Identity, Transform::RotateClockwise, Transform::FlipY];
    let area = topology.fit(&Rect::new(-25, -25, 50, 50));
    let mut all = Vec::new();
    for _ in 0..random.usize(1..5) {
        let mut object = random.choice(objects).unwrap().clone();
        for _ in 0..random.choice([0, 4, 4]).unwrap() {
            object = object.transform(random.choice(turns).unwrap()).unwrap();
        }
        let [dx, dy] = [(area.x(), area.width()), (area.y(), area.height())]
            .map(|(start, side)| start.to_i64().unwrap() + random.i64(0..side.to_i64().unwrap()));
        for (x, y, state) in object.cells().unwrap() {
            all.extend(topology.source(x + dx, y + dy).map(|(x, y)| (x, y, state)));
        }
    }
    Pattern::from_cells(all).unwrap()
}

fn random_grid(shape: &str, reach: usize, random: &mut Rng) -> String {
    let [width, height] = [(); 2].map(|()| {
        let longest = random.choice([12, 40, 40, 70]).unwrap();
        (reach * random.usize(8..longest)).to_string()
    });
    shape.replace('W', &width).replace('H', &height)
}

/// Rules, each with some of its objects.
fn rules(random: &mut Rng) -> Vec<(&'static str, Vec<Pattern>)> {
    let life = || LIFE_OBJECTS.iter().map(|rle| read(rle, "B3/S23")).collect();
    let mut rules = vec![
        ("B3/S23", life()),
        ("B0123478/S01234678", life()),
        (LOPSIDED_LIFE, life()),
        ("Table", life()),
    ];
    let natural = ["B36/S125", "/2/3", "345/2/4", "B026/S1", "B2/S"];
    for rule in natural.into_iter().chain(["R2,C0,M1,S7..10,B7..9,NM"]) {
        rules.push((rule, natural_objects(rule, random)));
    }
    rules
}

#[test]
fn forecasts_match_the_reference_in_every_rule_and_on_every_grid() {
    let mut random = Rng::with_seed(1);
    for (rule, objects) in rules(&mut random) {
        let plain_rule = reference::Rule::parse(if rule == "Table" { "B3/S23" } else { rule });
        let parsed = parse(rule).0;
        let (mut endless, mut ending) = (0, 0);
        for shape in GRIDS.repeat(8) {
            let grid = random_grid(shape, parsed.reach(), &mut random);
            let topology: Topology = grid.parse().unwrap();
            if parsed.check_grid(&topology).is_err() || parsed.enlarges(&topology) {
                continue;
            }
            let first = scene(&objects, &topology, &mut random);
            let options = Options::new();
            let document = Document::new(first, parsed.clone(), topology.clone()).unwrap();
            let mut universe = Universe::new(document, &options).unwrap();
            let mut now = random.u64(..4);
            universe.advance(now).unwrap();
            let mut cache = ObjectCache::new(ListStepper::new(&parsed, options.simd()));
            let (engine, budget) = (universe.active_engine(), options.budget());
            let control = &mut Control::new().allowance(3_000_000);
            let Ok(Some(mut forecast)) = Forecast::prove(
                engine,
                &topology,
                Grid::new(&topology).unwrap(),
                &mut cache,
                &budget,
                0,
                control,
            ) else {
                continue;
            };
            let end = forecast.end.as_ref().map_or(u64::MAX, Int::saturating_u64);
            endless += u32::from(end == u64::MAX);
            ending += u32::from((20..1000).contains(&end));

            let listed = cells(&universe).cells().unwrap();
            let mut expected: Cells = listed.iter().map(|&(x, y, state)| ((x, y), state)).collect();
            while now < end.min(300) {
                let next = end.min(now + random.u64(1..100));
                expected = reference::step_grid(&expected, &plain_rule, &grid, now, next - now);
                now = next;
                forecast.advance_to(&now.into(), &mut Control::new()).unwrap();
                let found = forecast.copy(None).unwrap();
                assert_eq!(found, pattern(&expected), "{rule}{grid} at {now} from {listed:?}");
            }
            // The reference is too slow for many laps.
            if now < end && topology.area().is_some() {
                universe.driver.forecaster = None;
                universe.advance_to(end.min(200_001), &mut Control::new()).unwrap();
                forecast.advance_to(&universe.generation(), &mut Control::new()).unwrap();
                let found = forecast.copy(None).unwrap();
                assert_eq!(found, cells(&universe), "{rule}{grid} from {listed:?}");
            }
        }
        assert!(endless > 2 && ending > 2, "{rule}: {endless} and {ending}");
    }
}

#[test]
fn runs_with_collisions_pauses_and_edits_match_plain_stepping() {
    let mut random = Rng::with_seed(2);
    let mut skips = 0;
    for rule in ["B3/S23", "B0123478/S01234678", LOPSIDED_LIFE, "Table"] {
        let objects: Vec<_> = LIFE_OBJECTS.iter().map(|rle| read(rle, "B3/S23")).collect();
        for shape in GRIDS.into_iter().filter(|shape| !shape.contains('0') && !shape.is_empty()) {
            let grid = random_grid(shape, if rule == "Table" { 2 } else { 4 }, &mut random);
            let (rule, topology) = (format!("{rule}{grid}"), grid.parse().unwrap());
            let mut skipping =
                start(&Pattern::default(), &rule, &Options::new().engine(EngineKind::Tiles));
            for _ in 0..3 {
                let added = scene(&objects, &topology, &mut random);
                let edited = cells(&skipping).union(&added).unwrap();
                skipping.paste(&topology.area().unwrap(), &edited).unwrap();
                let (first, distance) = (skipping.generation(), random.u64(..10_000));
                while skipping.generation() < &first + distance {
                    let goal = (skipping.generation() + random.u64(..5000)).min(&first + distance);
                    let control = &mut Control::new().allowance(random.u64(..2_000_000));
                    let outcome = skipping.advance_to(goal, control);
                    assert!(outcome.err().is_none_or(|error| error.kind() == ErrorKind::Paused));
                    skips += u32::from(
                        skipping.driver.auto.engine().generation() < skipping.generation(),
                    );
                }
                let expected = run_plainly(&edited, &rule, EngineKind::Dense, distance);
                assert_eq!(cells(&skipping), expected, "{rule}");
            }
        }
    }
    assert!(skips > 50, "{skips}");
}

fn glider_and_block(dx: i64, dy: i64) -> Pattern {
    let block = read(BLOCK, "B3/S23").translate(-50, 20).unwrap();
    block.union(&pattern(&placed(&GLIDER, dx, dy))).unwrap()
}

#[test]
fn a_glider_laps_a_torus_beside_a_block() {
    let (first, rule) = (glider_and_block(0, 0), "B3/S23:T10000,10000");
    assert_eq!(cells(&run_quickly(&first, rule, 1_000_000_000)), first);
    let laps = Int::power_of_two(200) * 40_000;
    assert_eq!(cells(&run_quickly(&first, rule, laps + 400)), glider_and_block(100, 100));
}

#[test]
fn a_long_period_on_an_edge_is_found_too() {
    let shuttle: Document = "queen-bee-shuttle".parse().unwrap();
    let bounds = shuttle.pattern().bounds().unwrap();
    let on_edge = shuttle.pattern().translate(-bounds.x(), -bounds.y() - 5000).unwrap();
    let first = on_edge.union(&pattern(&placed(&GLIDER, 0, 0))).unwrap();
    for rule in ["B3/S23:T10000,10000", "B3/S23:K10000*,10000"] {
        let expected = run_plainly(&first, rule, EngineKind::Tiles, 77);
        assert_eq!(cells(&run_quickly(&first, rule, 240_000_000_077u64)), expected, "{rule}");
    }
}

#[test]
fn a_glider_finds_a_block_after_a_billion_laps() {
    // Each lap moves the glider one lane over. It hits the block as on a small torus.
    let [small, huge] = ["B3/S23:T200,201", "B3/S23:T1000000000,1000000001"];
    let expected = run_plainly(&glider_and_block(0, 0), small, EngineKind::Dense, 200_000);
    let found = run_quickly(&glider_and_block(0, 0), huge, Int::power_of_two(70));
    assert!(expected.population() != 9.into() && cells(&found) == expected);
}

#[test]
fn the_r_pentomino_is_not_stepped_round_a_large_torus() {
    let first = pattern(&placed(&R_PENTOMINO, 0, 0));
    let torus = run_quickly(&first, "B3/S23:T100000,100000", 1_000_000);
    assert_eq!(torus.population(), 155.into());
    for grid in ["T2000,2000", "K2000*,1900", "C1900,2100", "S2000", "T2000+9,1500", "T0,1500"] {
        let rule = format!("B3/S23:{grid}");
        let expected = run_plainly(&first, &rule, EngineKind::Tiles, 30_001);
        assert_eq!(cells(&run_quickly(&first, &rule, 30_001)), expected, "{grid}");
        run_quickly(&first, &rule, Int::power_of_two(50));
    }
}

#[test]
fn ships_of_larger_than_life_fly_apart_at_once() {
    let first = read(BOSCO_SOUP, "Bosco");
    let near = run_plainly(&first, "Bosco", EngineKind::Tiles, 1004);
    assert_eq!(cells(&run_quickly(&first, "Bosco", 1004)), near);
    // The periods divide 12, so each ship goes on by a multiple of its move in 12 generations.
    let later = run_plainly(&first, "Bosco", EngineKind::Tiles, 1016).bounds().unwrap();
    let bounds = near.bounds().unwrap();
    for periods in [Int::from(83_250), Int::power_of_two(100)] {
        let far = run_quickly(&first, "Bosco", &periods * 12 + 1004);
        let [x, y, width, height] = [Rect::x, Rect::y, Rect::width, Rect::height]
            .map(|part| (part(&later) - part(&bounds)) * &periods + part(&bounds));
        assert_eq!(far.bounds(), Some(Rect::new(x, y, width, height)));
        assert_eq!(far.population(), near.population());
    }
}

#[test]
fn objects_that_need_the_edges_do_not_hold_back_a_ship() {
    // A table stands only at a dead edge, and a ring only on its tube.
    let table = read("4o$o2bo!", "B3/S23").translate(0, -500_000_000).unwrap();
    let both = |dx, dy| table.union(&pattern(&placed(&GLIDER, dx, dy))).unwrap();
    let walled = run_quickly(&both(0, 0), "B3/S23:P1000000000,1000000000", 400_000_000);
    assert_eq!(cells(&walled), both(100_000_000, 100_000_000));

    let rings = |gap: i64| {
        let columns = [(-gap - 1, 1), (-gap, 2), (gap, 2), (gap + 1, 1)];
        let cells = columns.into_iter().flat_map(|(x, state)| (-3..3).map(move |y| (x, y, state)));
        Pattern::from_cells(cells).unwrap()
    };
    let tube = run_quickly(&rings(5), "/3/3:T0,6", 1u64 << 40);
    assert_eq!(cells(&tube), rings(5 + (1 << 40)));
}

#[test]
fn looking_for_a_forecast_is_a_small_share_of_a_run_that_never_settles() {
    let gun: Document = "gosper-gun".parse().unwrap();
    let [looking, plain] = [true, false].map(|looks| {
        let options = Options::new().engine(EngineKind::Tiles).threads(1);
        let mut universe = start(gun.pattern(), "B3/S23:T1000000,1000000", &options);
        universe.driver.forecaster.take_if(|_| !looks);
        let mut control = Control::new();
        universe.advance_to(90_000, &mut control).unwrap();
        control.work_done()
    });
    assert!(looking < plain + plain / 16, "{looking} against {plain}");
}

#[test]
fn a_skip_keeps_to_a_cancel_and_to_the_memory_limit() {
    let (first, rule) = (glider_and_block(0, 0), "B3/S23:T10000,10000");
    let (mut universe, flag) = (start(&first, rule, &Options::new()), CancelFlag::new());
    flag.cancel();
    let outcome = universe.advance_to(1_000_000_000, &mut Control::new().cancel_flag(&flag));
    assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Cancelled);

    let mut finished = 0;
    for kibibytes in (30..600).step_by(19) {
        let mut starved = start(&first, rule, &Options::new().memory(kibibytes << 10));
        let control = &mut Control::new().allowance(20_000_000);
        finished += u32::from(starved.advance_to(1_000_000_000, control).is_ok());
        let ample = run_quickly(&first, rule, starved.generation());
        assert_eq!((starved.population(), starved.bounds()), (ample.population(), ample.bounds()));
    }
    assert!((1..30).contains(&finished), "{finished}");
}

#[test]
fn single_steps_of_a_gun_do_not_step_its_whole_stream() {
    let gun: Document = "gosper-gun".parse().unwrap();
    let mut universe = start(gun.pattern(), "B3/S23", &Options::new().threads(1));
    let (mut control, mut populations, mut work) = (Control::new(), Vec::new(), Vec::new());
    for generation in 0..=100_000 {
        universe.advance_to(generation, &mut control).unwrap();
        populations.push(universe.population());
        work.push(control.work_done());
    }
    // Stepping every glider would take a hundred times the work of the first tenth.
    assert!(work[100_000] < 35 * work[10_000], "{} against {}", work[100_000], work[10_000]);
    assert!(populations.windows(31).all(|period| period[30] == &period[0] + 5));
    assert_eq!(populations[100_000], cells(&universe).population());
}
