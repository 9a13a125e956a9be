//! Files of unusual size or shape.

use crate::*;
use flate2::{Compression, write::GzEncoder};
use lidka::{Edges, ErrorKind, Options, Rect};
use std::io::Write;

fn within(bytes: u64) -> Reader {
    Reader::new().options(&Options::new().memory(bytes))
}

#[test]
fn a_million_blank_lines_change_nothing() {
    let blank = "\n".repeat(1 << 20);
    for (start, end) in [
        ("", "bo$2bo$3o!"),
        ("x = 3, y = 3\nbo$", "2bo$3o!"),
        ("[M2]\n", "$$$.....*$......*$....***$\n"),
        (".O\n..O\nOOO\n", ""),
        ("#Life 1.06\n1 0\n2 1\n", "0 2\n1 2\n2 2\n"),
        ("#MCell\n#L .A$2.A$\n", "#L 3A\n"),
        ("0,1,0\n", "0,0,1\n1,1,1\n"),
        ("[[0,1,0],", "[0,0,1],[1,1,1]]"),
        ("P1\n3 3", "010 001 111\n"),
    ] {
        let document = read(format!("{start}{blank}{end}"));
        assert_eq!(at_origin(document.pattern()).cells().unwrap(), GLIDER, "{start}");
    }
}

#[test]
fn scattered_cells_take_memory_by_their_number() {
    let random = &mut fastrand::Rng::with_seed(1);
    let (mut rle, mut expected) = (String::new(), Cells::new());
    for y in 0..10_000 {
        let mut x = 0;
        for gap in [(); 10].map(|()| random.i64(1..10_000)) {
            rle += &format!("{gap}bo");
            expected.push((x + gap, y, 1));
            x += gap + 1;
        }
        rle += "$\n";
    }
    let document = read_with(&within(120 * expected.len() as u64), rle + "!");
    assert!(cells(&document) == expected);
}

#[test]
fn many_long_runs_are_not_stored_as_bits() {
    let rle = format!("x = 0, y = 0\n{}!", "3b1000000o$".repeat(200_000));
    let document = read_with(&within(16 << 20), rle);
    assert_eq!(document.pattern().bounds(), Some(Rect::new(3, 0, 1_000_000, 200_000)));
    assert_eq!(document.pattern().population(), 200_000_000_000_u64.into());
}

#[test]
fn a_counted_row_past_the_limit_is_not_taken_for_prose() {
    for picture in ["99999999999999999999O", ".O\nOO\nO9999999999999999999.O\n"] {
        assert_eq!(refusal(picture).kind(), ErrorKind::Limit, "{picture}");
    }
}

#[test]
fn listed_cells_are_measured_from_the_first_of_them() {
    const FAR: i64 = 1 << 61;
    for first in [0, 5, FAR, FAR + 1] {
        let document = read(format!("#Life 1.06\n0 {first}\n0 {}\n", first + FAR - 1));
        assert_eq!(cells(&document), [(0, first, 1), (0, first + FAR - 1, 1)]);
    }
}

#[test]
fn a_gzip_bomb_is_refused_before_it_is_parsed() {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all("o$".repeat(1 << 20).as_bytes()).unwrap();
    let bomb = encoder.finish().unwrap().repeat(200);
    // Its cells would reach the memory limit first.
    assert_eq!(within(1 << 20).read(&bomb[..]).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn a_board_wider_than_any_grid_is_not_saved_as_one() {
    let board = |gap: u64| read_with(&Reader::new().edges(Edges::Dead), format!("o{gap}bo!"));
    for format in [Format::Rle, Format::Macrocell] {
        let widest = read(written(&board(1_999_999_998), format));
        assert_eq!(cells(&widest), [(-1_000_000_000, 0, 1), (999_999_999, 0, 1)]);

        let mut output = Vec::new();
        let error = board(1_999_999_999).write(&mut output, format).unwrap_err();
        assert_eq!((error.kind(), output.len()), (ErrorKind::Limit, 0));
    }
}

#[test]
fn a_board_that_its_rule_would_enlarge_is_saved_with_a_warning() {
    let reader = Reader::new().rule("R2,C0,M1,S5..9,B7..9,NM").edges(Edges::Wrap);
    for format in [Format::Rle, Format::Macrocell, Format::Pbm] {
        let warnings = |rows| read_with(&reader, "0110\n".repeat(rows)).write(Vec::new(), format);
        assert!(warnings(3).unwrap()[0].contains(":T4,3 will be read back larger"), "{format}");
        assert!(!warnings(4).unwrap().iter().any(|text| text.contains("larger")), "{format}");
    }
}
