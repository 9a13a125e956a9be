//! Nothing that changes how a pattern runs is lost without a warning.

use super::*;
use lidka::{Options, Universe};

const WITH_TABLE: &str = "x = 3, y = 1, rule = Fuse\n3A!\n@RULE Fuse\n@TABLE\nn_states:3\n\
                          neighborhood:vonNeumann\nsymmetries:permute\n0,1,0,0,0,1\n1,1,0,0,0,2\n";

fn after(document: Document, generations: u64) -> Document {
    let mut universe = Universe::new(document, &Options::new()).unwrap();
    universe.advance(generations).unwrap();
    universe.document().unwrap()
}

fn warns(document: &Document, format: Format, about: &str) -> bool {
    document.write(Vec::new(), format).unwrap().iter().any(|warning| warning.contains(about))
}

#[test]
fn a_table_that_came_with_the_file_stays_with_it() {
    let half_way = after(read(WITH_TABLE), 2);
    let resumed = after(read(text(&half_way, Format::Rle)), 2);
    assert_eq!(cells(&resumed), cells(&after(read(WITH_TABLE), 4)));
    assert!(!warns(&half_way, Format::Rle, "table"));
    assert!(warns(&half_way, Format::Macrocell, "table"));
    assert!(!text(&read("x = 1, y = 1, rule = WireWorld\nA!"), Format::Rle).contains("@RULE"));
}

#[test]
fn a_format_that_loses_a_live_background_says_so() {
    let on = |grid: &str| read(format!("x = 3, y = 3, rule = B03/S23{grid}\nbo$2bo$3o!"));
    for format in [Format::Pbm, Format::Json, Format::Plaintext, Format::Life106] {
        assert!(warns(&on(":P8,8"), format, "background"), "{format}");
    }
    assert!(!warns(&on(":P8,8"), Format::Rle, "background"));
    assert!(!warns(&on(":T8,8"), Format::Pbm, "background"));
    let resumed = after(read(written(&after(on(":T8,8"), 3), Format::Pbm)), 2);
    assert_eq!(text(&resumed, Format::Json), text(&after(on(":T8,8"), 5), Format::Json));
}

#[test]
fn a_macrocell_file_cut_at_the_end_of_a_line_is_refused() {
    let whole = text(&after("gosper-gun".parse().unwrap(), 500), Format::Macrocell);
    let lines: Vec<_> = whole.split_inclusive('\n').collect();
    for kept in lines.len() / 2..lines.len() {
        assert!(refusal(lines[..kept].concat()).message().contains("cut short"), "{kept}");
    }
}

#[test]
fn capitals_are_dead_and_live_cells_only_where_they_can_be_nothing_else() {
    assert_eq!(cells(&read("X = 3, Y = 3, RULE = B3/S23\nBO$2BO$3O!")), GLIDER);
    assert_eq!(cells(&read("x = 2, y = 1, rule = /2/16\nBO!")), [(0, 0, 2), (1, 0, 15)]);
    for body in ["3B!", "3B", "BA!", "AB!", "O.O!", "bO!", "Bo!"] {
        let error = refusal(format!("x = 3, y = 1\n{body}"));
        assert!(error.message().contains("there is no state"), "{body}");
    }
}

#[test]
fn an_archive_is_refused_even_if_it_holds_a_pattern_as_text() {
    assert!(refusal("PK\x03\x04\nx = 3, y = 3\nbo$2bo$3o!\n").message().contains("zip"));
}

#[test]
fn macrocell_that_golly_cannot_open_says_so() {
    for (rule, opens) in [("Bosco", false), ("B03/S23", false), ("AntiLife", true), ("/2/3", true)]
    {
        let document = read(format!("x = 3, y = 1, rule = {rule}\n3o!"));
        assert_eq!(warns(&document, Format::Macrocell, "Golly cannot open"), !opens, "{rule}");
        assert!(!warns(&document, Format::Rle, "Golly"), "{rule}");
    }
}

/// Golly 5 refuses `M1,S0..0`.
#[test]
fn larger_than_life_with_no_survival_is_written_in_hrots_notation() {
    for rule in ["R2,C2,S,B3", "R2,C0,M1,S0..0,B3..3,NM"] {
        let document = read(format!("x = 3, y = 1, rule = {rule}\n3o!"));
        assert!(text(&document, Format::Rle).contains("rule = R2,C2,S,B3\n"));
    }
}

#[test]
fn whatever_is_written_can_be_read() {
    let mut document = read("[[1,1],[1,1]]");
    let longest: lidka::Int = format!("{}e9999", "9".repeat(10_000)).parse().unwrap();
    for format in [Format::Rle, Format::Macrocell, Format::Pbm] {
        document.set_generation(&longest);
        assert_eq!(read(written(&document, format)).generation(), &longest);
        for unreadable in [&longest * 2, (-1).into()] {
            document.set_generation(unreadable);
            assert!(document.write(Vec::new(), format).is_err());
        }
    }
    document.set_generation(0);
    document.set_comments(vec!["o".repeat(5 << 20)]);
    assert!(document.write(Vec::new(), Format::Rle).is_err());
}

#[test]
fn a_matrix_keeps_its_cells_under_larger_than_life_with_a_live_background() {
    let matrix = "[[0,1,0],[0,0,1],[1,1,1]]\n";
    let reader = lidka::Reader::new().rule("R1,C2,S0-4,6-8,B0-4,7-8").edges(lidka::Edges::Open);
    let mut written = Vec::new();
    let document = reader.read(matrix.as_bytes()).unwrap();
    let warnings = document.write(&mut written, Format::Json).unwrap();
    assert_eq!(written, matrix.as_bytes());
    assert!(warnings.iter().any(|warning| warning.contains("background")), "{warnings:?}");
}
