//! A triangle's direction follows from its position, so whatever moves cells must mind it.

use lidka::analysis::{Kind, Limits, Search, Symmetry, identify};
use lidka::board::Batch;
use lidka::{Control, Document, Edges, EngineKind, ErrorKind, Format, Options, Reader, Universe};
use lidka_reference as reference;

use crate::oracle::cells_of;

/// A cell copies its west neighbour, so everything moves east by one cell in each generation.
const EASTWARD: &str = "R1,C2,S1,B1,N@10L";
const CHAOTIC: &str = "R1,C2,S3-5,B4-5,NL";

fn document(rule: &str, (x, y): (i64, i64)) -> Document {
    format!("#CXRLE Pos={x},{y}\nx = 7, y = 3, rule = {rule}\nb3ob2o$4obo$2ob4o!").parse().unwrap()
}

fn after(document: Document, generations: u64, options: &Options) -> reference::Cells {
    let mut universe = Universe::new(document, options).unwrap();
    universe.advance(generations).unwrap();
    cells_of(&universe.copy(None).unwrap())
}

#[test]
fn a_ship_has_moved_only_when_its_triangles_point_as_before() {
    for corner in [(0, 0), (3, -8)] {
        let ship = document(EASTWARD, corner);
        let report = identify(&ship, &Limits::new(), &Options::new(), &mut Control::new()).unwrap();
        assert_eq!((report.kind(), report.period()), (Kind::Spaceship, Some(2)));
        assert_eq!((report.displacement(), report.apgcode()), (Some((2, 0)), None));
    }
    let search = Search::new(EASTWARD.parse().unwrap(), "", Symmetry::default());
    assert_eq!(search.unwrap_err().kind(), ErrorKind::Unsupported);
}

#[test]
fn identifying_keeps_the_directions() {
    let rule = "R1,C2,S4-5,B5,NL";
    let ends = [(0, 0), (1, 0), (-3, 5), (-3, 4)].map(|corner| {
        let start = document(rule, corner);
        let report =
            identify(&start, &Limits::new(), &Options::new(), &mut Control::new()).unwrap();
        let (cells, lifespan) = (cells_of(start.pattern()), report.lifespan().unwrap());
        let end = reference::step_plane(&cells, &reference::Rule::parse(rule), 0, lifespan);
        assert_eq!(report.final_population(), Some(&end.len().into()));
        (lifespan, end.len())
    });
    assert!(ends[0] == ends[2] && ends[1] == ends[3] && ends[0] != ends[1], "{ends:?}");
}

#[test]
fn long_runs_skip_only_true_repeats() {
    // The cells move east, and every other one is also copied from above or below.
    let rule = "R1,C2,S1,B1,N@50L";
    for grid in [":T9,7", ":T10,7", ":T10,6"] {
        let start = document(&format!("{rule}{grid}"), (-3, -1));
        let mut stepped = Universe::new(start.clone(), &Options::new()).unwrap();
        (0..201).for_each(|_| stepped.advance(1001).unwrap());
        let expected = cells_of(&stepped.copy(None).unwrap());
        for engine in [EngineKind::Auto, EngineKind::Dense] {
            assert_eq!(after(start.clone(), 201 * 1001, &Options::new().engine(engine)), expected);
        }
    }
}

#[test]
fn edges_keep_the_directions() {
    for (corner, width) in [((2, 4), 7), ((2, 5), 8)] {
        let board = document(CHAOTIC, corner).with_edges(Edges::Dead).unwrap();
        assert_eq!(board.topology().width(), Some(width));
        let first = cells_of(board.pattern()).into_keys().next().unwrap();
        assert_eq!((first.0 + first.1) % 2, (corner.0 + corner.1 + 1) % 2);
    }
}

#[test]
fn opening_a_grid_and_centring_a_matrix_keep_the_directions() {
    let population = |document| after(document, 4, &Options::new()).len();
    let by_corner = [0, 1].map(|x| population(document(CHAOTIC, (x, 0))));
    assert_ne!(by_corner[0], by_corner[1]);
    let matrix = "[[0,1,1,1,0,1,1],[1,1,1,1,0,1,0],[1,1,0,1,1,1,1]]";
    for (grid, corner) in [(":T40,40", 0), (":T42,40", 1)] {
        let rule = format!("{CHAOTIC}{grid}");
        let opened = document(&rule, (0, 0)).with_edges(Edges::Open).unwrap();
        assert_eq!(population(opened), by_corner[corner], "{grid}");
        let centred = Reader::new().rule(&rule).read(matrix.as_bytes()).unwrap();
        assert_eq!(population(centred), by_corner[0], "{grid}");
    }
}

#[test]
fn a_format_without_positions_warns_if_it_turns_triangles_over() {
    for format in [Format::Plaintext, Format::Pbm, Format::Json] {
        for x in [0, 1] {
            let warnings = document(CHAOTIC, (x, 0)).write(&mut Vec::new(), format).unwrap();
            assert_eq!(warnings.iter().any(|warning| warning.contains("triangles")), x == 1);
        }
    }
}

#[test]
fn a_ship_is_followed_to_any_generation() {
    let start = document(EASTWARD, (0, 0));
    let moved = cells_of(&start.pattern().translate(1_i64 << 50, 0).unwrap());
    assert_eq!(after(start, 1 << 50, &Options::new()), moved);
}

#[test]
fn every_board_of_a_batch_starts_with_the_same_direction() {
    let (mut rng, rule) = (fastrand::Rng::with_seed(1), reference::Rule::parse(CHAOTIC));
    let batch = Batch::new(9, 11, &CHAOTIC.parse().unwrap(), Edges::Wrap, &Options::new()).unwrap();
    let mut boards: Vec<u8> = (0..40 * 99).map(|_| rng.u8(..2)).collect();
    let step = |board| reference::step_board(board, 9, 11, &rule, true, 3);
    let expected: Vec<u8> = boards.chunks(99).flat_map(step).collect();
    batch.step_in_place(&mut boards, 3, &mut Control::new()).unwrap();
    assert_eq!(boards, expected);
}
