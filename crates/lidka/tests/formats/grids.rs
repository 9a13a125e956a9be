//! Placement on grids and boards, and the two conventions for B0 rules.

use crate::*;
use lidka::{Edges, Rect, Topology};

fn corner(document: &Document) -> (String, String) {
    let bounds = document.pattern().bounds().unwrap();
    (bounds.x().to_string(), bounds.y().to_string())
}

#[test]
fn rle_is_placed_as_golly_places_it() {
    for (header, x, y) in [
        ("x = 3, y = 3", "0", "0"),
        ("x = 3, y = 3, rule = B3/S23:T10,8", "-1", "-1"),
        ("x = 0, y = 0, rule = B3/S23:T10,8", "-5", "-4"),
        ("x = 11, y = 3, rule = B3/S23:P10,8", "-5", "-4"),
        ("x = 40, y = 3, rule = B3/S23:T0,8", "-20", "-1"),
        ("#CXRLE Pos=1,-2\nx = 3, y = 3, rule = B3/S23:T10,8", "1", "-2"),
        ("#C first\n#CXRLE Pos=1,-2\n#P 5 5\nx = 3, y = 3", "0", "0"),
    ] {
        assert_eq!(
            corner(&read(format!("{header}\nbo$2bo$3o!"))),
            (x.into(), y.into()),
            "{header}"
        );
    }
}

#[test]
fn cells_outside_the_grid_are_counted() {
    let document = read("#CXRLE Pos=0,0\nx = 3, y = 3, rule = B3/S23:T4,4\nbo$2bo$3o!");
    assert_eq!(cells(&document), [(1, 0, 1)]);
    assert_eq!(document.warnings(), ["dropped 4 cells outside the grid :T4,4"]);
}

#[test]
fn a_given_rule_replaces_the_files_rule_and_grid() {
    let with = |rule, text| read_with(&Reader::new().rule(rule), text);
    assert_eq!(
        *with("B36/S23", "x = 1, y = 1, rule = B3/S23:T4,4\no!").topology(),
        Topology::PLANE
    );
    assert_eq!(with("B36/S23", "x = 1, y = 1, rule = Nonsense\no!").rule().to_string(), "B36/S23");
    assert_eq!(cells(&with("B3/S23:T3,3", ".O.\n..O\nOOO")).len(), 5);
    assert_eq!(*with("B36/S23", "[[0,1]]").topology(), Topology::board(2, 1, Edges::Dead));
    assert_eq!(text(&with("B0/S8:T2,1", "[[0,1]]"), Format::Json), "[[0,1]]\n");
    assert_eq!(*with("B0/S8:T2,1", "[[0,1]]").topology(), Topology::board(2, 1, Edges::Wrap));
    assert_eq!(text(&with("B3/S23:P3,3", "[[1]]"), Format::Text), "000\n010\n000\n");
    assert_eq!(text(&with("B0/S8:K2*,2", "[[0,1],[0,0]]"), Format::Json), "[[0,1],[0,0]]\n");
}

#[test]
fn edges_make_a_board_of_the_inputs_own_size() {
    for (input, board) in [
        ("x = 1, y = 1, rule = B3/S23:T3,2\no!", "000\n010\n"),
        ("x = 3, y = 2\nbo!", "010\n000\n"),
        ("#CXRLE Pos=7,7\nx = 3, y = 2\nbo!", "010\n000\n"),
        ("x = 1, y = 1\nb2o$bo!", "11\n10\n"),
        ("....\n.O..\n....\n\n", "0000\n0100\n0000\n"),
        ("#Life 1.06\n-5 -5\n-4 -4\n", "10\n01\n"),
    ] {
        let document = read(input).with_edges(Edges::Wrap).unwrap();
        assert_eq!(text(&document, Format::Text), board, "{input}");
        assert!(document.topology().is_board() && document.topology().edges() == Some(Edges::Wrap));
    }
    let open = read("[[0,0],[0,1]]").with_edges(Edges::Open).unwrap();
    assert_eq!((cells(&open), open.topology()), (vec![(1, 1, 1)], &Topology::PLANE));
}

#[test]
fn a_board_becomes_a_centred_grid_and_back() {
    for (rule, generation, stored_cells) in
        [("B3/S23", 1, 1), ("B0/S", 0, 1), ("B0/S", 1, 5), ("B0/S8", 0, 5)]
    {
        let mut board =
            read_with(&Reader::new().rule(rule).edges(Edges::Wrap), "[[1,0,0],[0,0,0]]");
        board.set_generation(generation);
        for format in [Format::Rle, Format::Macrocell] {
            let grid = read(written(&board, format));
            assert_eq!(grid.topology().area(), Some(Rect::new(-1, -1, 3, 2)));
            assert_eq!(cells(&grid).len(), stored_cells, "{rule} at {generation}");
            assert_eq!(text(&grid, Format::Json), "[[1,0,0],[0,0,0]]\n");
            let checkpoint = read(written(&grid, Format::Pbm));
            for again in [grid.with_edges(Edges::Wrap).unwrap(), checkpoint] {
                assert_eq!(
                    (again.pattern(), again.topology()),
                    (board.pattern(), board.topology())
                );
            }
        }
    }
}

#[test]
fn a_document_has_only_states_of_its_rule() {
    let document = read("x = 1, y = 1, rule = 345/2/4\nC!");
    assert!(
        document
            .with_rule("B3/S23".parse().unwrap(), None)
            .unwrap_err()
            .message()
            .contains("no state 3")
    );
}
