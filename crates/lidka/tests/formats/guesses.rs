//! What is read in silence, what with a warning, and what is refused.

use crate::samples::gzip;
use crate::*;
use lidka::{Edges, Rect};

#[track_caller]
fn assert_warns(text: &str, cause: &str) -> Document {
    let document = read(text);
    let warnings = document.warnings();
    assert!(matches!(warnings, [only] if only.contains(cause)), "{text}: {warnings:?}");
    document
}

#[test]
fn binary_data_is_refused_whatever_text_it_holds() {
    let mut random = fastrand::Rng::with_seed(1);
    for (start, cause) in [
        (&b"\x89PNG\r\n\x1A\n"[..], "PNG"),
        (b"\xFF\xD8\xFF\xE0", "JPEG"),
        (b"%PDF-1.4\n", "PDF"),
        (b"\x93NUMPY\x01\0", "NumPy"),
        (b"GIF89a", "GIF"),
        (b"\x7FELF", "binary data"),
        (b"", "binary data"),
    ] {
        for _ in 0..50 {
            let mut noise = vec![0; random.usize(1000..3000)];
            random.fill(&mut noise);
            let bytes = [start, &noise, b"\n`1`\nx = 3, y = 3\nbo$2bo$3o!\n"].concat();
            assert!(refusal(&bytes).message().contains(cause), "{cause}");
            assert!(refusal(gzip(&bytes)).message().contains(cause), "{cause}");
        }
    }
    assert_eq!(cells(&read("#C a zero: \0\nbo$2bo$3o!")), GLIDER);
    assert_eq!(cells(&read("#C a bell: \x07\nbo$2bo$3o!\0")), GLIDER);
}

#[test]
fn prose_is_no_pattern() {
    for text in [
        "Set it to `0`, or to `o`, or to `101`, or to `.o.`, and try `2o`.",
        "See [[1]] for the proof, and call f((1, 2)).",
        "Version\n10\nwas the last.",
        "Steps:\n```\n1\n```\nDone.",
        "import os\nitems = []\nnames = ['x']\n",
        "It costs $3! Or US$5, said $HOME.",
        "Win A$100!\nCall now",
        "#!/bin/sh\nprintf \"$out!\"",
        "<?php echo \"$post!\"; ?>",
        "Well...\n...\nOh\n---\nno",
        "I put it at x = 5, y = 7 and it died.",
        "Phone\n0101 1100\nFax",
        "12 3\nMain Street",
    ] {
        assert!(refusal(text).message().contains("not a pattern"), "{text}");
    }
}

#[test]
fn prose_around_a_pattern_that_identifies_itself_is_passed_over_in_silence() {
    for text in [
        "Here is a glider: bo$2bo$3o! Enjoy.",
        "You can try bo$2bo$3o! too",
        "Posted by bob\nbo$2bo$3o!",
        "Figure 1b\n\nbo$2bo$3o!",
        "In B3/S23, the usual rule:\nbo$2bo$3o!",
        "In RLE, $b$ is dead.\nx = 3, y = 3\nbo$2bo$3o!\nSee ((1,1),(2,2)).\n***\n***",
        "At p2 bo$2bo$3o!",
        "Mine: bo\n$2b\no$3o!",
        "b o $ 2b o $ 3o !",
        "Take `1` or `o`:\n\n```\n0 1\n1 1\n```\nor rather `bo$2bo$3o!`.",
        "g.parse(\"bo$2bo$3o!\")",
        "Posted in 2024\nbo$2bo$3o!",
        "It is at\nx = 5, y = 7\nin my file.\nbo$2bo$3o!",
        "x = 5, y = 7 and it died.\nbo$2bo$3o!",
        "[M2] is for larger ones,\nand this is small:\nx = 3, y = 3\nbo$2bo$3o!",
        "#C Not x = 1, y = 1 o! but\nx = 3, y = 3\nbo$2bo$3o!",
        "#N Glider #C From a page x = 3, y = 3, rule = B3/S23 bo$2bo$3o!",
        "<html><script>size = [1, 1]</script><textarea>x = 3, y = 3\nbo$2bo$3o!</textarea>",
        "As in [1], with a = [1, 1]:\nboard = [[0,1,0],[0,0,1],[1,1,1]] # it\nprint(board)",
        r#"{"board": [[0,1,0],[0,0,1],[1,1,1]]}"#,
        "x = 3, y = 3\nbo$2bo$3o!\n#C It\n#C may end\n#C as this:\nx = 2, y = 2\n2o$2o!",
        "x = 3, y = 3\nbo$2bo$3o!\n[[ ZOOM 4 THEME Blues ]] Thanks!",
    ] {
        let document = read(text);
        assert_eq!((cells(&document), document.warnings()), (GLIDER.into(), &[][..]), "{text}");
    }
    let joined = read("#CXRLE Pos=5,6 Gen=7 x = 1, y = 1, rule = B36/S23 o!");
    assert_eq!((cells(&joined), joined.generation()), (vec![(5, 6, 1)], &7.into()));
    let in_a_sentence = read("Try this: x = 3, y = 3, rule = B36/S23\nbo$2bo$3o!");
    assert_eq!(in_a_sentence.rule().to_string(), "B36/S23");
}

#[test]
fn a_header_wins_however_much_text_is_above_it() {
    let pattern = "x = 3, y = 3, rule = B36/S23\nbo$2bo$3o!";
    let below_comments = read("#C a glider at x=1, y=1\n".repeat(100_000) + pattern);
    let post =
        format!("A block is 2o$2o! in RLE.\n{}{pattern}", "And so on, at length.\n".repeat(9000));
    let long_body = format!("{}o!\n{pattern}", "2o$2o$\n".repeat(50_000));
    let warned =
        [post, long_body].map(|text| assert_warns(&text, "second pattern, which starts on line 1"));
    for document in warned.into_iter().chain([below_comments]) {
        assert_eq!(
            (cells(&document), document.rule().to_string()),
            (GLIDER.into(), "B36/S23".into())
        );
    }
}

#[test]
fn a_first_row_on_a_line_of_its_own_is_part_of_rle_with_no_header() {
    assert_eq!(cells(&read("5.A2.A\n.A$3A!")), cells(&read("5bo2bobo$3o!")));
    assert_eq!(cells(&read("Mine:\n5bo2bo\nbo$3o!")), cells(&read("5bo2bobo$3o!")));
}

#[test]
fn a_guess_that_accounts_for_every_line_is_silent() {
    for text in [
        "```\n.O\n..O\nOOO\n```",
        "!A comment\n.O.\n..O\nOOO\n",
        "sep=;\na;b;c\n0;1;0\n0;0;1\n1;1;1\n",
        "0,1,0\r\r\n0,0,1\r\r\n1,1,1\r\r\n",
        "+---+---+---+\n| 0 | 1 | 0 |\n+---+---+---+\n| 0 | 0 | 1 |\n+---+---+---+\n| 1 | 1 | 1 |\n",
        "rows = ['.#.', '..#', '###'];",
        "# A glider\nxq4_456\n",
    ] {
        let document = read(text);
        assert_eq!((cells(&document), document.warnings()), (GLIDER.into(), &[][..]), "{text}");
    }
}

#[test]
fn what_is_left_out_is_named() {
    for (text, cause) in [
        ("Hello\n.O\n..O\nOOO\n", "line 1, `Hello`"),
        (".O\n..O\nOOO\n\nBye now\nAnn", "line 5, `Bye now`, and 1 more"),
        ("Look:\n```\n010\n001\n111\n```", "line 1, `Look:`"),
        ("O,O,O\n0,1,0\n0,0,1\n1,1,1\n", "line 1, `O,O,O`"),
        ("xq4_456\nxs4_33\n", "line 2, `xs4_33`"),
        ("4 3\n.O.\n..O\nOOO\n", "line 1, `4 3`"),
        ("bo$2bo$3o!\n\n3o$o!", "second pattern, which starts on line 3"),
        ("x = 3, y = 3\nbo$2bo$3o!\n#N Block\n#C Cells:\nx = 2, y = 2\n2o$2o!", "starts on line 5"),
        ("2o$2o!\nx = 3, y = 3\nbo$2bo$3o!", "second pattern, which starts on line 1"),
        ("x = 9, y = 9\n2o$2o\nwas cut. Whole:\nx = 3, y = 3\nbo$2bo$3o!", "on line 1"),
        ("2o$b2o$\n(and so on)\nbo$2bo$3o!", "second pattern, which starts on line 1"),
        ("In: [[0,1,0],[0,0,1],[1,1,1]]\nOut: [[0,0],[0,0]]", "second pattern"),
        ("```\nbo$2bo$3o!\n```\nand\n```\n2o$2o!\n```", "starts on line 6"),
        ("#Life 1.05\n.*\n..*\n***\n#Life 1.05\n#P 9 9\n**\n", "starts on line 5"),
        ("#MCell 4.20\n#L .A$..A$3A\n#MCell 4.20\n#L A\n", "starts on line 3"),
        ("P1 3 3 010001111\nP1 1 1 1", "starts on line 2"),
        ("x = 3, y = 3, myrule = B36/S23, gen = 5\nbo$2bo$3o!", "keys `myrule`, `gen`"),
        (r#"{"cells": [[0,1,0],[0,0,1],[1,1,1]], "wrap": true}"#, "key `wrap`"),
        ("rule = B36/S23\nbo$2bo$3o!", "`rule = B36/S23` was not used"),
        ("#R 23/36\nx = 3, y = 3\nbo$2bo$3o!", "`#R 23/36` for a comment"),
        ("#C [[ RLE a 2o$2o!\n#C PASTE a 9 9 ]]\nx = 3, y = 3\nbo$2bo$3o!", "script"),
        ("2024\nbo$2bo$3o!", "line 1, `2024`"),
        ("x&nbsp;= 3, y = 3, rule = B36/S23<br />\nbo$2bo$3o!", "`B36/S23` was not used"),
        ("#CXRLE Pos=0,0 Generation=5\nbo$2bo$3o!", "key `Generation`"),
        ("From bob bo$2bo$3o!", "line 1, `From bob`"),
        ("Hello $BOB!\n.O.\n..O\nOOO", "line 1, `Hello $BOB!`"),
        ("A block:\n.OO\n.OO\nand bo$2bo$3o!", "second pattern, which starts on line 2"),
        ("[[0,1,0],[0,0,1],[1,1,1]]\n\n000\n111", "second pattern, which starts on line 3"),
        ("x = 3, y = 3\nbo$2bo$3o!\n#C And another:\nx = 2, y = 2\n2o$2o!", "on line 4"),
        ("B36/S23\nbo$2bo$3o!", "`B36/S23` was not used"),
        ("y = 3, x = 3, rule = HighLife\nbo$2bo$3o!", "`HighLife` was not used"),
        (r#"{"rule":"B36/S23","rle":"bo$2bo$3o!"}"#, "`B36/S23` was not used"),
        (r#"{rule: "B36/S23", board: [[0,1,0],[0,0,1],[1,1,1]]}"#, "`B36/S23` was not used"),
        ("g.setrule('Seeds')\ng.parse('bo$2bo$3o!')", "`Seeds` was not used"),
        ("!Rule: B36/S23\n.O\n..O\nOOO", "`Rule: B36/S23` for a comment"),
        (".X.\n..O\nOOO\n", "both `X` and `O`"),
    ] {
        assert_eq!(cells(&assert_warns(text, cause)), GLIDER, "{text}");
    }
    let two_pictures = read(b"P4\n8 1\n\xE0P4\n8 1\n\x01");
    assert!(two_pictures.warnings()[0].contains("second picture"));
}

#[test]
fn what_is_assumed_is_named() {
    assert_warns("010\n010\n010\n\n000\n111\n000\n", "above and below line 4 for one board");
    assert_warns(".O.\n.O.\n\n...\nOOO\n", "empty line in the picture");
    assert_warns("!Name: a\n.O\n\nO\n\nOO\n", "empty line in the picture");
    assert_warns("!Name: a\nOO\n!Name: b\nOOO\n", "second pattern, on line 3");
    assert_warns("!a\n.O\nOO\n\n!b\nOO\n", "second pattern, on line 5");
    assert_warns("row,col\n0,1\n1,0\n1,1\n", "`row,col`");
    assert_warns("[(0, 0), (0, 1), (1, 0)]", "coordinates");
    assert_warns("x,y\n0,0\n0,1\n1,0\n", "`x,y`");
    for (text, cause) in [
        ("{(0, 0), (0, 1)}", "set of pairs"),
        ("[(3, 4), (4, 4)]", "coordinates"),
        ("x = 3, y = 3, rule: HighLife\nbo$2bo$3o!", "the header should go on"),
        ("XOX\nOXO\n", "no mark means a dead one"),
        ("['XOX', 'OXO']", "no mark means a dead one"),
    ] {
        assert!(refusal(text).message().contains(cause), "{text}");
    }
}

#[test]
fn a_line_of_rows_and_columns_makes_a_board() {
    for text in [
        "Generation 1:\n3 4\n.*..\n..*.\n***.\n",
        "4 3\n\n.#..\n..#.\n###.\n\n",
        "3 4\n0100\n0010\n1110\n",
        "3 4\n0 1 0 0\n0 0 1 0\n1 1 1 0\n",
        "3,4\n0,1,0,0\n0,0,1,0\n1,1,1,0\n",
    ] {
        let document = read(text);
        assert_eq!((cells(&document), document.warnings()), (GLIDER.into(), &[][..]), "{text}");
        let topology = document.topology();
        assert_eq!(topology.area(), Some(Rect::new(0, 0, 4, 3)), "{text}");
        assert!(topology.is_board() && topology.edges() == Some(Edges::Dead));
    }
    assert_eq!(cells(&read("1 3\n***")).len(), 3);
    assert_eq!(cells(&read("2 2\n1 1\n1 0")).len(), 3);
    assert!(refusal("3 4\n0100\n0010\n").message().contains("2 rows of 4"));
    // Where the two numbers could be cells, they are.
    let three_states = read_with(&Reader::new().rule("/2/3"), "2,2\n1,1\n1,0\n");
    assert_eq!(cells(&three_states).len(), 5);
}

#[test]
fn an_empty_cell_in_the_first_row_is_blamed_on_that_row() {
    for text in [
        ",1,0\n0,0,1\n1,1,1\n",
        ",1,0\n,0,1\n1,1,1\n",
        "\t1\t0\n0\t0\t1\n",
        "0,1,\n0,0,1\n",
        ",0,1\n0,1,1\n0,0,0\n",
    ] {
        let error = refusal(text);
        assert!(error.line() == Some(1) && error.message().contains("empty"), "{text}: {error}");
    }
}

#[test]
fn every_encoding_keeps_cells_names_and_comments() {
    let (name, comment) = ("می\u{200C}رود", "👩\u{200D}🔬 ❤\u{FE0F} a\u{200C}b");
    for text in [
        format!("#N {name}\n#C {comment}\nx = 3, y = 3\nbo$2b\u{200B}o$3o!"),
        format!("!Name: {name}\n!{comment}\n⬜\u{FE0F}⬛\u{FE0F}\n⬜⬜⬛\n⬛⬛⬛"),
    ] {
        let utf16: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [text.as_bytes(), &[b"\xFF\xFE", &utf16[..]].concat()] {
            let again = read(written(&read_in_pieces(bytes, 1).unwrap(), Format::Rle));
            assert_eq!((again.name(), again.comments()), (Some(name), &[comment.into()][..]));
            assert_eq!(cells(&again), GLIDER);
        }
    }
    let mixed = read([b"!Author: Andr\xE9\n", "·O\n··O\nOOO".as_bytes()].concat());
    assert_eq!(cells(&mixed), GLIDER);
    let latin1 = read(b"!Author: Andr\xE9\n\xA0\xB7O\n\xA0\xB7\xB7O\n\xA0OOO");
    assert_eq!((cells(&latin1), latin1.author()), (GLIDER.into(), Some("André")));
}

#[test]
fn gzip_may_be_padded_with_zeros_but_with_nothing_else() {
    let packed = gzip(b"bo$2bo$3o!");
    assert_eq!(cells(&read([&packed[..], &[0; 100_000]].concat())), GLIDER);
    assert!(refusal([&packed[..], &[0; 9], &[7; 20]].concat()).message().contains("damaged"));
}
