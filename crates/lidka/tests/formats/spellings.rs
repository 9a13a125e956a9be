//! What people type and paste.

use crate::*;
use lidka::{Int, Rect, builtins};

#[test]
fn a_glider_as_a_matrix() {
    for text in [
        "Input: board = [[0,1,0],[0,0,1],[1,1,1]]\nOutput: [[0,0,0],[1,0,1],[0,1,1]]",
        "array([[0, 1, 0],\n       [0, 0, 1],\n       [1, 1, 1]], dtype=uint8)",
        ">>> np.array([[0., 1., 0.], [0., 0., 1.], [1., 1., 1.]])",
        "[[False  True False]\n [False False  True]\n [ True  True  True]]",
        "tensor([[0, 1, 0],\n        [0, 0, 1],\n        [1, 1, 1]])",
        "int[][] board = {{0,1,0},{0,0,1},{1,1,1}};",
        "int board[3][3] = { // a glider\n {0, 1, 0}, // top\n {0, 0, 1},\n {1, 1, 1}\n};",
        "let board = vec![vec![0,1,0], vec![0,0,1], vec![1,1,1]];",
        "((0, 1, 0), (0, 0, 1), (1, 1, 1))",
        r#"{"size": [3, 3], "board": [[0,1,0],[0,0,1],[1,1,1]], "ok": true}"#,
        r#"[["0","1","0"],["0","0","1"],["1","1","1"]]"#,
        r#"["010", "001", "111"]"#,
        "rows = [\n  '.#.',\n  '..#',\n  '###',\n]",
        "[0, 1, 0]\n[0, 0, 1]\n[1, 1, 1]\n",
        "A = [0 1 0; 0 0 1; 1 1 1];",
        "Try `[[0,1,0],[0,0,1],[1,1,1]]` next.",
        "# saved\n0.000000000000000000e+00 1.000000000000000000e+00 0.000e+00\n0e0 0e0 1e0\n1.0E+00 1.0 1.\n",
        "0 1 0\n0  0  1\n1 1 1 \n\nThat is all, 3 rows of it.",
        "0\t1\t0\n0\t0\t1\n1\t1\t1\n",
        "0, 1, 0,\n0, 0, 1,\n1, 1, 1,\n",
        "\"0\",\"1\",\"0\"\n\"0\",\"0\",\"1\"\n\"1\",\"1\",\"1\"\n",
        "sep=;\n0,0;1,0;0,0\n0,0;0,0;1,0\n1,0;1,0;1,0\n",
        "FALSE,TRUE,FALSE\r\r\nFALSE,FALSE,TRUE\r\r\nTRUE,TRUE,TRUE\r\r\n",
        "My board,,,\n,,,\n,0,1,0\n,0,0,1\n,1,1,1\n,,,\n",
        "My board,,\n,,\na,b,c\n0,1,0\n0,0,1\n1,1,1\n",
        ",0,1,2\n0,0,1,0\n1,0,0,1\n2,1,1,1\n",
        "\t0\t1\t2\n0\t0\t1\t0\n1\t0\t0\t1\n2\t1\t1\t1\n",
        "0,1,2\n0,1,0\n0,0,1\n1,1,1\n",
        "   0  1  2\n0  0  1  0\n1  0  0  1\n2  1  1  1\n\n[3 rows x 3 columns]",
        "   a  b  c\n0  0  1  0\n1  0  0  1\n2  1  1  1\n",
        "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",0,1,0\n\"2\",0,0,1\n\"3\",1,1,1\n",
        "name,a,b,c\ntop,0,1,0\nmiddle,0,0,1\nlow,1,1,1\n",
        "| a | b | c |\n|---|---|---|\n| 0 | 1 | 0 |\n| 0 | 0 | 1 |\n| 1 | 1 | 1 |\n",
        "Generation 0\n010\n001\n111\n",
        "P1\n# a glider\n3 3\n0 1 0\n0 0 1\n1 1 1\n",
        "P1 3 3 010001111",
    ] {
        let document = read(text);
        assert_eq!(cells(&document), GLIDER, "{text}");
        assert_eq!(document.topology().area(), Some(Rect::new(0, 0, 3, 3)), "{text}");
        assert!(document.topology().is_board() && document.format().unwrap().is_matrix());
    }
    // The bits that pad a row are not cells.
    assert_eq!(cells(&read(b"P4 #c\n3 3\n\x5F\x20\xE1")), GLIDER);
}

#[test]
fn a_glider_as_a_pattern() {
    for text in [
        "x = 3, y = 3, rule = B3/S23 bo$2bo$3o!",
        "x = 3, y = 3, rule = B3/S23,\nbo$\n#C inside\n2bo$3o!\nx = 1, y = 1\no!",
        "x=3 y=3 rule=B3/S23, colour=red\nbob$bbo$ooo!",
        "P4 oscillators aside, here is one:\nx = 3, y = 3\nbo$2bo$3o!",
        "<html><body><pre><code>x = 3, y = 3\nbo$2bo$3o!</code></pre></body></html>",
        "Wow!\nbo$2b\no$3o!",
        ".A$2.A$3A!",
        ". O .\n. . O\nO O O\n",
        "A glider\n--------\nIt moves.\n\n-*-\n--*\n***\n\nBye for now",
        "⬜⬛⬜\n⬜⬜⬛\n⬛⬛⬛\n",
        "!Counted\n.O\n2.O\n3O\n",
        "#P 0 0\n.*\n..*\n***\n",
        "#Life 1.06\n1,0\n2, 1\n 0 2\n+1 2\n2 2\n",
        "xq4_456\n",
    ] {
        assert_eq!(cells(&read(text)), GLIDER, "{text}");
    }
}

#[test]
fn faults_are_named_and_placed() {
    for (text, line, column, cause) in [
        ("<html>404</html>", 1, 1, "not a pattern"),
        ("Dear all,\n***\nnothing here\n", 1, 1, "not a pattern"),
        ("[[0 1 0 ... 0 0 1]\n [0 1 0 ... 0 0 1]]", 1, 9, "left out"),
        ("[[0 1]\n ...\n [0 1]]", 2, 2, "left out"),
        ("[[0,1],\n [1]]", 2, 4, "row 2 has 1 cell,"),
        ("[[0,1]],[1,1]]", 1, 9, "brackets go on"),
        ("[[0,,1]]", 1, 5, "empty"),
        ("[[[0,1]]]", 1, 3, "two levels"),
        ("[[0,-1]]", 1, 5, "`-1` is not a state"),
        ("[[0,0.5]]", 1, 5, "`0.5` is not a state"),
        ("[0,1,0]", 1, 1, "flat list"),
        ("0,1,0\n0,0,2\n", 2, 5, "no state 2"),
        ("0,1,0\n0,,1\n", 2, 3, "empty"),
        ("0\t1\t0\n0\t\t1\n", 2, 3, "empty"),
        ("0,1,0\nx,y,1\n", 2, 1, "`x` is not a state"),
        ("0,x,y\n0,1,0\n0,1,0\n", 1, 1, "neither"),
        ("010\n0é1\n", 2, 2, "`é`"),
        ("010\nand then\n111\n", 2, 1, "middle"),
        (".O?.\n..O.\nOOO.\n", 1, 3, "`?` is not a cell"),
        ("#.?.\n..#.\n###.\n", 1, 3, "`?` is not a cell"),
        ("#N/A,1,0\n0,0,1\n1,1,1\n", 1, 1, "neither"),
        ("0,1,0\n#DIV/0!,0,1\n1,1,1\n", 2, 1, "`#DIV/0!` is not a state"),
        ("a,b,c\nNaN,1,0\n0,0,1\n", 2, 1, "`NaN` is not a state"),
        ("0,1\n0,1,0\n", 2, 6, "row 2 has 3 cells"),
        ("0 1\n0 1 0\n", 2, 6, "row 2 has 3 cells"),
        ("010\n001\n1??\n", 3, 2, "`?`"),
        ("[[null,1],[0,1]]", 1, 3, "`null` is not a state"),
        ("#C é\nx = 3, y = 3, rule = B9\nbo!", 2, 22, "9"),
        ("x = 3, y = 3\nbo$2b?o!", 2, 6, "`?`"),
        ("x = 3, y = 3\nbo$2bo...\n3o!", 2, 7, "ellipsis"),
        ("x = 3, y = 3\nbo$2bo", 2, 7, "2 of its 3 rows"),
        ("x = 3, y = 3, B36/S23\nbo!", 1, 13, "rule ="),
        ("#CXRLE Gen=-1\nx = 1, y = 1\no!", 1, 12, "negative"),
        ("[M2]\n*$\n4 1 0 0", 3, 8, "four numbers"),
        ("[M2]\n*$\n**$\n4 2 0 0 0", 4, 10, "cut short"),
        ("[M2]\n1 0 2 0 0\n", 2, 5, "no state 2"),
        ("#MCell 4.20\n#GAME Margolus\n#L A\n", 2, 7, "not supported"),
        ("P1\n2 1\n0 1 1\n", 3, 5, "more cells"),
        ("xs5_33", 1, 3, "population of 4"),
        ("ov_s100", 1, 1, "shape"),
    ] {
        let error = refusal(text);
        assert!(error.message().contains(cause), "{text}: {error}");
        assert_eq!((error.line(), error.column()), (Some(line), Some(column)), "{text}: {error}");
    }
}

#[test]
fn positions_are_right_far_into_a_file() {
    let error = refusal(format!("x = 1, y = 1\r\n{}bo?!", "bo2bo3b2o$\r\n".repeat(30_000)));
    assert_eq!((error.line(), error.column()), (Some(30_002), Some(3)));
    let error = refusal(format!("[[{}2]]", "0,1,".repeat(50_000)));
    assert_eq!((error.line(), error.column()), (Some(1), Some(200_003)));
}

#[test]
fn faults_of_other_readers() {
    assert_eq!(cells(&read("o3$o!")), [(0, 0, 1), (0, 3, 1)]);
    let block = read("2o$2o!");
    assert_eq!((cells(&block).len(), block.rule().to_string().as_str()), (4, "B3/S23"));
    assert_eq!(cells(&read("o4294967296bo!")), [(0, 0, 1), (4_294_967_297, 0, 1)]);
    assert_eq!(read("x = 1, y = 1, rule = HighLife\no!").rule().to_string(), "B36/S23");
}

#[test]
fn boards_without_cells_and_with_one_row_or_column() {
    for (json, width, height) in [
        ("[]", 0, 0),
        ("[[]]", 0, 1),
        ("[[],[]]", 0, 2),
        ("[[1]]", 1, 1),
        ("[[0,0]]", 2, 1),
        ("[[0],[1]]", 1, 2),
    ] {
        let document = read(json);
        assert_eq!(document.topology().area(), Some(Rect::new(0, 0, width, height)), "{json}");
        assert_eq!(text(&document, Format::Json), format!("{json}\n"));
        assert_eq!(read(written(&document, Format::Pbm)).topology(), document.topology());
    }
}

#[test]
fn positions_and_generations_of_any_size() {
    let far = Int::from(1) << 200;
    let document = read(format!("#CXRLE Pos={far},-{far} Gen={far}\nx = 3, y = 3\nbo$2bo$3o!"));
    assert_eq!(document.pattern().bounds(), Some(Rect::new(&far, -&far, 3, 3)));
    for format in [Format::Rle, Format::Macrocell, Format::Life106] {
        let again = read(written(&document, format));
        assert_eq!(again.pattern(), document.pattern(), "{format}");
        assert!(format == Format::Life106 || *again.generation() == far);
    }
}

#[test]
fn small_macrocell_roots_are_centred_as_in_golly() {
    assert_eq!(cells(&read("[M2]\n1 0 0 0 1\n")), [(0, 1, 1)]);
    assert_eq!(cells(&read("[M2]\n1 1 0 0 0\n2 0 0 0 1\n")), [(0, 1, 1)]);
    assert_eq!(cells(&read("[M2]\n*$\n")), [(-4, -3, 1)]);
    assert_eq!(cells(&read("[M2]\n*$\n4 0 0 0 1\n")), [(0, 1, 1)]);
}

#[test]
fn a_rule_table_may_follow_the_pattern() {
    let table =
        "@RULE Fade\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none\n1,0,0,0,0,2\n";
    let document = read(format!("x = 2, y = 1, rule = Fade:T8,8\nAB!\n{table}"));
    assert_eq!(format!("{}{}", document.rule(), document.topology()), "Fade:T8,8");
    assert!(
        refusal(format!("x = 1, y = 1, rule = Fade\nC!\n{table}")).message().contains("state 3")
    );
}

/// Golly runs every table with its multi-state algorithm, which refuses 8x8 leaves.
#[test]
fn a_two_state_table_is_written_with_leaves_of_states() {
    let table =
        "@RULE Die\n@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:none\n1,0,0,0,0,0\n";
    let macrocell =
        text(&read(format!("x = 1, y = 1, rule = Die\no!\n{table}")), Format::Macrocell);
    assert!(macrocell.lines().nth(2).unwrap().starts_with("1 "), "{macrocell}");
}

#[test]
fn apgcodes() {
    let named = |name: &str| name.parse::<Document>().unwrap().pattern().clone();
    assert_eq!(named("xs4_33"), named("block"));
    assert_eq!(named("xp3_co9nas0san9oczgoldlo0oldlogz1047210127401").population(), 72.into());
    assert_eq!(
        named("xp2_1w1x1y01yz1zz1").cells().unwrap(),
        [0, 3, 7, 12, 52].map(|x| (x, 0, 1)).into_iter().chain([(0, 10, 1)]).collect::<Cells>()
    );
    assert!(named("xs0_0").is_empty());
    let ship = Reader::new().rule("/2/3").read_name("xq1_3_03").unwrap().unwrap();
    assert_eq!(cells(&ship), [(0, 0, 1), (1, 0, 2), (0, 1, 1), (1, 1, 2)]);
    assert!(Reader::new().read_name("xq1_3_03").is_err());
    assert!(Reader::new().read_name("xq4_153.rle").unwrap().is_none());
}

#[test]
fn builtins_do_what_their_descriptions_say() {
    let life = lidka_reference::Rule::parse("B3/S23");
    let after = |name: &str, generations| {
        let start = cells(&name.parse().unwrap()).into_iter().map(|(x, y, state)| ((x, y), state));
        let end = lidka_reference::step_plane(&start.collect(), &life, 0, generations);
        Pattern::from_cells(end.into_iter().map(|((x, y), state)| (x, y, state))).unwrap()
    };
    for builtin in builtins() {
        let (name, description) = (builtin.name(), builtin.description());
        let document: Document = builtin.title().to_uppercase().parse().unwrap();
        assert_eq!(
            (document.name(), document.author()),
            (Some(builtin.title()), Some(builtin.discoverer()))
        );
        let start = after(name, 0);
        let number = description.split([' ', '/']).find_map(|word| word.parse::<u64>().ok());
        match (description.split([' ', ',']).next().unwrap(), number) {
            ("still", _) => assert_eq!(after(name, 1), start, "{name}"),
            ("oscillator", Some(period)) => {
                assert_eq!((1..=period).find(|&n| after(name, n) == start), Some(period), "{name}")
            }
            ("spaceship", Some(slowness)) => {
                let moved = after(name, 2 * slowness);
                assert!(moved != start && at_origin(&moved) == start, "{name}");
            }
            ("vanishes", Some(end)) => {
                assert!(after(name, end).is_empty() && !after(name, end - 1).is_empty())
            }
            ("fires", Some(period)) => {
                assert_eq!(
                    after(name, 2 * period).population() - after(name, period).population(),
                    5.into(),
                    "{name}"
                );
            }
            _ => assert!(after(name, 200).population() > start.population(), "{name}"),
        }
    }
}

#[test]
fn mcell_rules_are_known_by_their_tables_and_names() {
    let historical = "1,0,1,0,0,0,1,0,0,0,0,0,0,2,2,1,1,2,2,2,2,2,0,2,2,2,1,2,2,2,2,2";
    let wire_world = "1,0,0,0,0,0,0,0,0,0,0,0,0,2,2,2,2,2,2,2,2,2,0,3,3,3,3,3,3,3,3,3,\n\
                      #RULE 0,3,1,1,3,3,3,3,3,3";
    // The states are those that Golly gives.
    for (game, text, rule, states) in [
        ("Rules table", historical, "LifeHistory", [1, 2, 3, 4, 5, 6, 1, 1, 1]),
        ("Rules table", "HistoricalLife", "LifeHistory", [1, 2, 3, 4, 5, 6, 1, 1, 1]),
        (
            "Rules table",
            &format!("{historical},\n#RULE 0,4"),
            "LifeHistory",
            [1, 2, 5, 4, 3, 6, 1, 4, 1],
        ),
        ("Rules table", wire_world, "WireWorld", [1, 2, 3, 1, 1, 1, 1, 1, 1]),
        ("Generations", "Faders", "2/2/25", [1, 2, 3, 4, 5, 6, 7, 8, 9]),
    ] {
        for board in ["", "#BOARD 20x20\r\n"] {
            let document =
                read(format!("#MCell 4.20\n#GAME {game}\n#RULE {text}\n{board}#L ABCDEFGHI"));
            let cells = document.pattern().cells().unwrap();
            assert_eq!(document.rule().to_string(), rule);
            assert_eq!(cells.iter().map(|cell| cell.2).collect::<Vec<_>>(), states, "{text}");
        }
    }
}
