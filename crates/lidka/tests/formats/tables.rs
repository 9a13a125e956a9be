//! Rule tables in a pattern's own file, and in files of their own.

use crate::*;
use lidka::{Rule, Topology};

/// It has the name of a rule that is built in, and one state more.
const MAZE: &str = "@RULE Maze\nIt has `three' states.\n@TABLE\nn_states:3\n\
                    neighborhood:vonNeumann\nsymmetries:permute\n0,1,0,0,0,1\n";
const PATTERN: &str = "x = 2, y = 1, rule = Maze\nAB!\n";

#[test]
fn a_files_own_table_wins_over_a_name_wherever_it_stands() {
    let long_body = format!("x = 2, y = 1, rule = Maze\n{}AB!\n", "A.A$\n".repeat(50_000));
    let longer_body = format!("x = 1, y = 1, rule = Maze\n{}o!\n", "obo$\n".repeat(1 << 20));
    for text in [
        format!("{PATTERN}{MAZE}"),
        format!("{MAZE}\n{PATTERN}"),
        format!("The rule: [code]{}[/code] and [code]{PATTERN}[/code]", MAZE.trim_end()),
        format!("```\n{PATTERN}```\nIt needs:\n```\n{MAZE}```\nBye"),
        format!("{PATTERN}{}{MAZE}", MAZE.replace("Maze", "Other")),
        format!("[M2]\n#R Maze\n1 1 2 0 0\n{MAZE}"),
        format!("{long_body}{MAZE}"),
        format!("{longer_body}{MAZE}"),
    ] {
        let document = read(&text);
        let name = start_of(text.as_bytes());
        assert_eq!((document.rule().states(), document.warnings()), (3, &[][..]), "{name}");
    }
    let on_torus = read_with(&Reader::new().rule("Maze:T9,9"), format!("{PATTERN}{MAZE}"));
    assert_eq!((on_torus.rule().states(), on_torus.topology().width()), (3, Some(9)));
}

#[test]
fn a_table_that_is_unused_or_faulty_is_reported() {
    let unused = read(format!("x = 1, y = 1, rule = Life\no!\n{MAZE}"));
    assert!(unused.warnings()[0].contains("table of Maze on line 3"));
    assert_eq!(refusal(format!("{PATTERN}{MAZE}0,1,7,0,0,1\n")).line(), Some(10));
    let only_colours = read("x = 1, y = 1, rule = Maze\no!\n@RULE Maze\n@COLORS\n1 0 0 255\n");
    assert_eq!(only_colours.rule().to_string(), "B3/S12345");
}

#[test]
fn a_table_stays_with_its_rule_in_a_new_document() {
    let old = read(format!("{PATTERN}{MAZE}"));
    let moved = old.pattern().translate(5, 5).unwrap();
    let new = Document::new(moved, old.rule().clone(), Topology::PLANE).unwrap();
    assert_eq!(read(written(&new, Format::Rle)).rule(), old.rule());
}

#[test]
fn a_rule_file_may_be_in_any_encoding() {
    let folder = tempfile::tempdir().unwrap();
    let text = MAZE.replace("It has", "Él has").replace('\n', "\r\n");
    let utf16 = |order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect::<Vec<_>>();
    for bytes in [
        [&b"\xFF\xFE"[..], &utf16(u16::to_le_bytes)].concat(),
        utf16(u16::to_be_bytes),
        text.chars().map(|character| character as u8).collect(),
    ] {
        std::fs::write(folder.path().join("Maze.rule"), bytes).unwrap();
        let (rule, _) = Rule::parse_with_grid("Maze", &[folder.path().into()]).unwrap();
        assert_eq!(rule.table_text(), Some(text.as_str()));
    }
}

#[test]
fn punctuation_that_is_no_spelling_makes_another_name() {
    for name in ["Conway++", "Life*", "Life-", "Life!", "HighLife+"] {
        assert!(name.parse::<Rule>().unwrap_err().message().contains("unknown rule"), "{name}");
    }
    for name in ["conway’s life", "\"Life\"", "game-of-life", "Game_of_Life"] {
        assert_eq!(name.parse::<Rule>().unwrap(), Rule::default(), "{name}");
    }
}
