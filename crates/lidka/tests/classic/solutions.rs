//! The four functions give the reference's cells, and refuse the same boards.

use lidka::{ErrorKind, board};
use std::fmt::Debug;

fn check_all<T: board::Cell + From<bool> + Debug>(bytes: &[u8], width: usize, height: usize) {
    let life = lidka_reference::Rule::parse("B3/S23");
    let convert = |bytes: &[u8]| bytes.iter().map(|&byte| T::from(byte == 1)).collect::<Vec<_>>();
    let expected = convert(&lidka_reference::step_board(bytes, width, height, &life, false, 1));
    let mut cells = convert(bytes);
    let mut rows: Vec<_> = cells.chunks(width).map(<[T]>::to_vec).collect();

    let mut next = vec![T::from(true); cells.len()];
    board::step(&cells, &mut next, width, height).unwrap();
    let next_rows = board::step_rows(&rows).unwrap();
    board::step_in_place(&mut cells, width, height).unwrap();
    board::step_rows_in_place(&mut rows).unwrap();
    for (solution, result) in [next, next_rows.concat(), cells, rows.concat()].iter().enumerate() {
        assert!(*result == expected, "solution {solution} on {width}x{height}");
    }
}

#[test]
fn the_well_known_examples() {
    let mut glider = vec![vec![0, 1, 0], vec![0, 0, 1], vec![1, 1, 1], vec![0, 0, 0]];
    board::step_rows_in_place(&mut glider).unwrap();
    assert_eq!(glider, [[0, 0, 0], [1, 0, 1], [0, 1, 1], [0, 1, 0]]);
    assert_eq!(board::step_rows(&[[0, 1], [1, 1]]).unwrap(), [[1, 1], [1, 1]]);
}

#[test]
fn every_three_by_three_board() {
    for bits in 0..512 {
        check_all::<u8>(&std::array::from_fn::<_, 9, _>(|i| (bits >> i) as u8 & 1), 3, 3);
    }
}

#[test]
fn random_boards_on_and_beside_every_vector_and_span_boundary() {
    let mut random = fastrand::Rng::with_seed(1);
    for boundary in [2, 16, 32, 64, 128, 256, 1024, 2048, 4096] {
        for width in boundary - 1..=boundary + 1 {
            for height in [1, 2, 3, 6, 7, 8, 13] {
                let cells: Vec<_> = (0..width * height).map(|_| random.u8(0..2)).collect();
                check_all::<u8>(&cells, width, height);
                check_all::<i32>(&cells, width, height);
            }
        }
    }
    let cells: Vec<_> = (0..70 * 9).map(|_| random.u8(0..2)).collect();
    check_all::<i8>(&cells, 70, 9);
    check_all::<u64>(&cells, 9, 70);
    check_all::<i128>(&cells, 1, 630);
}

#[test]
fn boards_without_cells_stay_as_they_are() {
    for (width, height) in [(0, 0), (0, 3), (3, 0), (usize::MAX, 0)] {
        board::step::<u8>(&[], &mut [], width, height).unwrap();
        board::step_in_place::<u8>(&mut [], width, height).unwrap();
        let mut rows: Vec<_> = (0..height).map(|_| vec![0; width]).collect();
        assert_eq!(board::step_rows(&rows).unwrap(), rows);
        board::step_rows_in_place(&mut rows).unwrap();
    }
}

#[test]
fn a_bad_value_is_named_and_nothing_is_written() {
    // The low bytes of the last two look like cells.
    for value in [2, -1, 256, i32::MIN + 1] {
        let mut cells = vec![1; 300 * 200];
        cells[300 * 150 + 299] = value;
        let mut rows: Vec<_> = cells.chunks(300).map(<[i32]>::to_vec).collect();
        let (before, mut next) = (cells.clone(), vec![7; cells.len()]);
        let errors = [
            board::step(&cells, &mut next, 300, 200).unwrap_err(),
            board::step_in_place(&mut cells, 300, 200).unwrap_err(),
            board::step_rows(&rows).unwrap_err(),
            board::step_rows_in_place(&mut rows).unwrap_err(),
        ];
        for error in errors {
            let message = format!("row 150, column 299: a cell must be 0 or 1, not {value}");
            assert_eq!((error.kind(), error.to_string()), (ErrorKind::Invalid, message));
        }
        assert!(cells == before && rows.concat() == before && next.iter().all(|&cell| cell == 7));
    }
}

#[test]
fn a_wrong_shape_is_named_and_nothing_is_written() {
    let mut rows = vec![vec![1, 1, 1], vec![1, 1, 1], vec![1, 1]];
    let message = "row 2, column 2: this row has 2 cells, but row 0 has 3";
    assert_eq!(board::step_rows(&rows).unwrap_err().to_string(), message);
    assert_eq!(board::step_rows_in_place(&mut rows).unwrap_err().to_string(), message);
    assert_eq!(rows.concat(), [1; 8]);

    let mut cells = [1u8; 8];
    let error = board::step_in_place(&mut cells, 3, 3).unwrap_err();
    assert_eq!(error.to_string(), "the board has 8 cells, which is not 3 rows of 3");
    assert!(board::step_in_place(&mut cells, usize::MAX / 2 + 5, 2).is_err());
    assert!(board::step(&[0; 9], &mut cells, 3, 3).is_err());
    assert_eq!(cells, [1; 8]);
}
