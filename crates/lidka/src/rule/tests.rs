use std::fs;

use super::*;

const LIFE_MAP: &str =
    "MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA";

fn canonical(text: &str) -> String {
    let (rule, grid) = Rule::parse_with_grid(text, &[]).unwrap_or_else(|error| panic!("{error}"));
    format!("{rule}{grid}")
}

#[test]
fn every_spelling_prints_in_the_canonical_form() {
    let life =
        ["23/3", "b3s23", "S23/B3", "s23b3", "B3/23", "3/S23", " B3 / S332 ", "23/3/2", "life"];
    let bosco = [
        "R5,C2,S33-57,B34-45",
        "5,34,45,34,58",
        "r5b34t45s34t58",
        "R5,C1,M0,S33..57,B34..45,NM",
        "Bosco",
    ];
    let cases: &[(&str, &[&str])] = &[
        ("B3/S23", &life),
        ("B3/S23", &[LIFE_MAP, &format!("{LIFE_MAP}=="), "B3/S23:", "B3/S23:T0,0"]),
        ("23/3/25", &[&format!("{LIFE_MAP}/25"), &format!("{LIFE_MAP}==/25")]),
        ("B3/S", &["B3", "/3", "B3/S2-aceikn"]),
        ("B/S", &["/", "B/SV"]),
        ("B3678/S34678", &["Day & Night", "DayAndNight", "day-and-night"]),
        ("B2-a/S12", &["B2ceikn_S12", "b2-as12", "B2c2e2nki/S1ce2"]),
        ("B4aceikny/S23", &["B4-qjrtwz/S2-3"]),
        ("W22", &["w22"]),
        ("B2/S34H", &["b2s34h", "34/2H"]),
        ("B13/S012V", &["012/13v"]),
        ("345/2/4", &["B2/S345/C4", "B2/S345/G4", "g4b2s345", "S345/B2/4", "Star Wars"]),
        ("/2/3", &["Brian's Brain", "BriansBrain", "Brian’s Brain"]),
        ("34/2/5H", &["B2/S34H/C5", "g5b2s34h"]),
        ("R5,C0,M1,S34..58,B34..45,NM", &bosco),
        ("R2,C3,S,B,NN", &["R2,C3,M1,S0..0,B13..13,NN"]),
        ("R2,C2,S1-3,7,B4,6,NC", &["r2,c0,s7,2-3,1,b6,4,nc"]),
        ("R2,C4,M1,S3..4,B5..6,NM", &["g4r2b5t6s3t4"]),
        ("B3/S23", &["23B3", "3S23", "Life:T", "Life:K", "Life:P,"]),
        ("B3/S23:T0,10", &["Life:T,10"]),
        ("345/2a/4", &["345_2a_4", "345/2a_4"]),
        ("2/2/25", &["Faders"]),
        ("B2o/S2m34H", &["b2os2m34h", "B2-mp/S2m3omp4H", "2m34/2oH"]),
        ("B2/S2-mH", &["B2/S2opH", "B2_S2-mH"]),
        ("LifeHistory", &["B3/S23History", "b3s23history", "23/3History", "HistoricalLife"]),
        ("LifeSuper:T9,9", &["lifesuper:T9", &format!("{LIFE_MAP}==Super:T9")]),
        ("B36/S23Investigator", &["HighLifeInvestigator", "B63S32 Investigator"]),
        ("B/SHHistory", &["/hHistory"]),
        ("Nobili32", &["nobili-32"]),
        ("R2,C2,S2-3,B3,NX", &["R2,C0,M1,S3..4,B3..3,NX", "r2,c2,s2,3,b3,nx"]),
        ("R2,C2,S9,B3,NG", &["R2,C0,M1,S10..10,B3..3,NG"]),
        ("R2,C2,S2,4,B3", &["R2,C2,S2,4,B3,"]),
        ("R2,C2,S2,B3,N@891a91L", &["R2,C2,S2,B3,N@891A91l"]),
        ("R1,C2,S2,B3,NW12340f323", &["R1,C2,M1,S2..2,B3..3,NW010203048087030203,01"]),
        ("R1,C3,S2,B3,NW0810080a850a081008,01aH", &[]),
        ("R2,C2,S2,B3,NL:T8,8", &["R2,C2,S2,B3,NL:T3,3"]),
        ("WireWorld:T10,10", &["wireworld:t10"]),
        ("B3/S23:T10-3,8", &["Life:T10-13,8"]),
        ("B3/S23:K10,8*", &["Life:K10,8"]),
        ("B3/S23:K10*+1,8", &["Life:K10*-3,8"]),
        ("B3/S23:K9*,8", &["Life:K9*+1,8"]),
        ("B3/S23:P2000000000,0", &["Life:P99999999999999999999999,0"]),
        ("B3/S23:S7", &[]),
        ("R5,C0,M1,S34..58,B34..45,NM:T10,30", &["Bosco:T3,30", "Bosco:T0,30"]),
    ];
    for (expected, spellings) in cases {
        for spelling in spellings.iter().chain([expected]) {
            assert_eq!(canonical(spelling), *expected, "{spelling}");
        }
    }
    assert_eq!(Rule::default(), "B3/S23".parse().unwrap());
}

#[test]
fn any_table_survives_printing_and_means_the_same_to_the_reference() {
    let mut rng = fastrand::Rng::with_seed(3);
    for round in 0..60 {
        let neighbours =
            [WindowTable::MOORE, WindowTable::HEXAGONAL, WindowTable::VON_NEUMANN][round % 3];
        let mut table = WindowTable::from_fn(|window| window != 0 && rng.bool());
        table =
            WindowTable::from_fn(|window| table.get(window & (neighbours | WindowTable::CENTRE)));
        if round % 2 == 0 {
            let sparse = WindowTable::from_fn(|window| table.get(window) && rng.u8(..4) == 0);
            let half = |centre| hensel::Conditions::of_table(&sparse, centre, neighbours);
            table = hensel::Conditions::table([0, WindowTable::CENTRE].map(half), neighbours);
        }
        let rule = Rule::from_window(table, [2, 7][round / 30]);
        assert_eq!(rule.to_string().parse::<Rule>().unwrap(), rule);
        let reference = lidka_reference::Rule::parse(&rule.to_string());
        for window in 0..512 {
            let next = reference.next(&|dx, dy| (window >> (4 - 3 * dy - dx) & 1) as u8);
            assert_eq!(next == 1, table.get(window), "{rule} {window}");
        }
    }
}

#[test]
fn errors_point_at_the_character() {
    for (text, position, cause) in [
        ("", 1, "expected a rule"),
        ("B39/S23", 3, "only 8 neighbours"),
        ("B3/S25V", 6, "only 4 neighbours"),
        ("B2a/S3H", 3, "2 has no letter 'a' (it has omp)"),
        ("B2a/S3V", 3, "no letters"),
        ("B03/S23History", 1, "B0 only with S8"),
        ("345/2/4Super", 1, "two states"),
        ("B3/S29Super", 6, "only 8 neighbours"),
        ("R2,C2,S2,B3,N@123", 18, "has 6 hexadecimal digits, not 3"),
        ("R1,C3,S2,B3,NW111111111,01", 27, "has 3 hexadecimal digits, not 2"),
        ("R1,C2,S2,B19,NW222222222", 11, "add up to only 18"),
        ("R51,C2,S2,B3,NG", 15, "from 1 to 50"),
        ("B1a/S", 3, "1 has no letter 'a'"),
        ("B3/S23é", 7, "unexpected 'é'"),
        ("B3/B4", 4, "once"),
        ("23", 3, "expected '/'"),
        ("23/3/257", 6, "from 2 to 256"),
        ("23/03/3", 1, "cannot have B0"),
        ("W31", 2, "even"),
        ("MAPAAAAA", 9, "not 5"),
        ("R501,C0,M1,S1..2,B3..4,NM", 2, "from 1 to 500"),
        ("R1,C0,M1,S1..10,B3..4,NM", 14, "only 9 cells"),
        ("R2,C0,M1,S5..2,B3..4,NM", 14, "backwards"),
        ("R2,C0,M1,S1..2,B3..4,NY", 23, "one of M N C"),
        ("5,34,45,34", 11, "expected ','"),
        ("B3/S23:X4", 8, "P, T, K, C or S"),
        ("B3/S23:T10x10", 11, "comma"),
        ("B3/S23:K0,4", 9, "infinite side"),
        ("B3/S23:T4+1,4+1", 8, "only one side"),
    ] {
        let message = Rule::parse_with_grid(text, &[]).unwrap_err().to_string();
        assert!(
            message.contains(&format!("character {position}:")) && message.contains(cause),
            "{message}"
        );
    }
}

#[test]
fn damaged_rules_never_panic() {
    let mut rng = fastrand::Rng::with_seed(4);
    let rules = [
        "B2-a/S12/C4",
        "R5,C2,S33-57,9,B34-45,NC",
        "MAPAAAA/A/3",
        "5,34,45,34,58",
        "B3/S23:K10*+1,8",
        "B2o/S2-m34HSuper",
        "R1,C3,S2-5,B7,NW1a3113121,012L",
        "R2,C2,S2,B3,N@891891H",
    ];
    for _ in 0..3000 {
        let mut text: Vec<char> = rng.choice(rules).unwrap().chars().collect();
        for _ in 0..2 {
            let at = rng.usize(..text.len());
            text[at] = rng.choice("09/,:-*é VH=".chars().collect::<Vec<_>>()).unwrap();
        }
        if let Ok((rule, grid)) = Rule::parse_with_grid(&String::from_iter(text), &[]) {
            assert_eq!(Rule::parse_with_grid(&format!("{rule}{grid}"), &[]).unwrap(), (rule, grid));
        }
    }
}

#[test]
fn names_are_known_suggested_or_declined() {
    for name in names::all() {
        assert!(name.parse::<Rule>().is_ok(), "{name}");
    }
    let error = |name: &str| name.parse::<Rule>().unwrap_err();
    assert!(error("HihgLife").message().ends_with("did you mean 'HighLife'?"));
    assert!(error("Seds").message().ends_with("did you mean 'Seeds'?"));
    assert!(error("Nobili23").message().ends_with("did you mean 'Nobili32'?"));
    for (text, family) in [
        ("M0,2,8,3,1,5,6,7,4,9,10,11,12,13,14,15", "Margolus"),
        ("MS,D0;8;4;3;2;5;9;7;1;6;10;11;12;13;14;15", "Margolus"),
        ("B456/S45L", "triangular"),
        ("b4xs12yle", "triangular"),
        ("345/4/3LV", "triangular"),
        ("B3/S23|B36/S23", "alternating"),
        ("2PCA4,0,2,4,3,8,10,6,14,1,9,5,7,12,11,13,15", "PCA"),
        ("PCA_5", "PCA"),
    ] {
        assert!(error(text).message().contains(family), "{}", error(text));
    }
    for text in ["B3/S23t", "BSL", "Pcan"] {
        assert!(!error(text).message().contains("family"), "{}", error(text));
    }
}

#[test]
fn rule_files_are_found_only_inside_their_folders() {
    let root = tempfile::tempdir().unwrap();
    let dirs = [root.path().join("rules")];
    fs::create_dir(&dirs[0]).unwrap();
    let table = "@RULE Any\n@TABLE\nn_states:9\nneighborhood:Moore\nsymmetries:none\n";
    fs::write(root.path().join("Outside.rule"), table).unwrap();
    fs::write(dirs[0].join("WireWorld.rule"), table).unwrap();
    fs::write(dirs[0].join("Marbles.rule"), format!("{table}1,2")).unwrap();
    fs::write(dirs[0].join("LifeHistory.rule"), "@RULE LifeHistory\n@COLORS\n1 7 8 9").unwrap();
    let find = |name: &str| Rule::parse_with_grid(name, &dirs).map(|(rule, _)| rule);

    assert_eq!(find("WireWorld").unwrap().states(), 9);
    assert_eq!(find("LifeHistory").unwrap().color(1), Some([7, 8, 9]));
    assert!(find("Marbles").unwrap_err().message().contains("Marbles.rule: line 6: "));
    assert!(find("marble").unwrap_err().message().contains("did you mean 'Marbles'"));
    // A file comes before a notation that Golly lacks, and never before one that it has.
    for stem in ["B2_S2-mH", "B4_S345L", "B36_S23", "Faders"] {
        fs::write(dirs[0].join(format!("{stem}.rule")), table).unwrap();
    }
    let states = ["B2/S2-mH", "B4/S345L", "B36/S23", "Faders"].map(|it| find(it).unwrap().states());
    assert_eq!(states, [9, 9, 2, 9]);
    assert!(find("../Outside").is_err());
    assert!(find(root.path().join("Outside").to_str().unwrap()).is_err());
}

#[test]
fn states_have_colours_and_names() {
    let text = "@RULE T\n@NAMES\n# A note\n1 wire #1\n999 none\n@TABLE\nn_states:3\n\
                neighborhood:hexagonal\nsymmetries:none\n";
    let rule = Rule::from_table(text).unwrap();
    assert_eq!([0, 1].map(|state| rule.0.styles.name(state)), [None, Some("wire #1")]);
    assert!(rule.is_hexagonal());
    let color = |name: &str, state| name.parse::<Rule>().unwrap().color(state);
    assert_eq!(color("B2/S34HHistory", 2), Some([0, 0, 128]));
    assert_eq!(color("LifeSuper", 25), Some([255, 0, 127]));
    assert_eq!(color("LifeInvestigator", 1), Some([0, 236, 91]));
}

#[test]
fn the_table_of_life_history_gives_the_built_in_rule() {
    let rule: Rule = "LifeHistory".parse().unwrap();
    let text = rule.table_text().unwrap();
    let from_table = Rule::from_table(text).unwrap();
    assert!((0..7).all(|state| from_table.color(state) == rule.color(state)));
    // Pickles of the first release hold it with other colours.
    assert_eq!(Rule::from_table(&text.replace("1 0 255 0", "1 48 208 80")).unwrap(), rule);
}

#[test]
fn rules_refuse_grids_that_give_them_no_meaning() {
    let check =
        |text| Rule::parse_with_grid(text, &[]).and_then(|(rule, grid)| rule.check_grid(&grid));
    assert!(check("R2,C0,M1,S1..2,B0..3,NM:P9,9").is_ok());
    assert!(check("R2,C0,M1,S1..2,B0..3,NM").is_ok());
    assert!(check("R2,C3,M1,S1..2,B0..3,NM").is_err());
    assert!(check("R1,C2,S2,B3,N@ffL:K30,30").is_err());
    assert!(check("Bosco:K30,30").is_err());
    let table = "@RULE T\n@TABLE\nn_states:2\nneighborhood:oneDimensional\nsymmetries:none\n0001";
    let rule = Rule::from_table(table).unwrap();
    assert!(rule.check_grid(&Topology::PLANE).is_err());
    assert!(rule.check_grid(&Topology::board(3, 3, Edges::Dead)).is_ok());
}

#[test]
fn edges_join_as_in_the_reference() {
    for suffix in [
        ":P4,3", ":T4,3", ":T4+1,3", ":T4,3-2", ":K4*,3", ":K4,3*", ":K4*+1,3", ":K3,4*+1",
        ":C4,3", ":S3",
    ] {
        let grid = suffix.parse::<Topology>().unwrap();
        let inside = (-3..3).flat_map(|y| (-3..3).map(move |x| (x, y)));
        let cells: lidka_reference::Cells =
            inside.filter(|&(x, y)| grid.source(x, y) == Some((x, y))).zip(1..).collect();
        for (dx, dy) in (0..9).map(|place| (place % 3 - 1, place / 3 - 1)) {
            let copy = lidka_reference::Rule::from_fn(99, 1, move |at| at(dx, dy));
            let shown = |&(x, y): &(i64, i64)| Some(((x, y), cells[&grid.source(x + dx, y + dy)?]));
            let expected = lidka_reference::step_grid(&cells, &copy, suffix, 0, 1);
            assert_eq!(
                cells.keys().filter_map(shown).collect::<lidka_reference::Cells>(),
                expected,
                "{suffix}"
            );
        }
    }
}
