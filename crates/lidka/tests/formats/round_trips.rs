//! Seeded random patterns through every writer and back, and the fast RLE paths against plain ones.

use crate::*;
use fastrand::Rng;
use lidka::{Edges, Options, Rule, Soup, Topology, instruction_sets};
use std::fmt::Write;

/// Runs whose lengths suit each path: short, around the fast paths' limits, and long.
fn random_runs(random: &mut Rng, states: u16) -> Vec<Vec<(u64, u8)>> {
    let longest = random.choice([2, 4, 10, 19, 70, 300, 5000]).unwrap();
    let run_count = random.choice([1, 30, 400]).unwrap().min(20_000 / longest);
    let run = |random: &mut Rng| {
        let length = if random.u8(..4) == 0 { random.u64(1..=longest) } else { random.u64(1..4) };
        (length, if random.bool() { 0 } else { random.u16(1..states) as u8 })
    };
    (0..random.usize(1..12))
        .map(|_| (0..random.u64(..=run_count)).map(|_| run(random)).collect())
        .collect()
}

fn cells_of(rows: &[Vec<(u64, u8)>]) -> Cells {
    let row_cells = |(row, y): (&Vec<(u64, u8)>, i64)| {
        let states =
            row.iter().flat_map(|&(length, state)| std::iter::repeat_n(state, length as usize));
        (0..)
            .zip(states)
            .filter(|cell| cell.1 != 0)
            .map(|(x, state)| (x, y, state))
            .collect::<Cells>()
    };
    rows.iter().zip(0..).flat_map(row_cells).collect()
}

fn token(length: u64, state: u8, states: u16) -> String {
    let mut text = if length == 1 { String::new() } else { length.to_string() };
    match state {
        _ if states == 2 => text.push(if state == 0 { 'b' } else { 'o' }),
        0 => text.push('.'),
        _ => {
            text.extend((state > 24).then(|| char::from(b'o' + (state - 1) / 24)));
            text.push(char::from(b'A' + (state - 1) % 24));
        }
    }
    text
}

pub(crate) fn random_document(random: &mut Rng) -> Document {
    let rule: Rule = random
        .choice(["B3/S23", "B36/S23", "345/2/4", "23/3/20", "23/3/256"])
        .unwrap()
        .parse()
        .unwrap();
    let pattern = Pattern::from_cells(cells_of(&random_runs(random, rule.states()))).unwrap();
    let pattern = pattern.translate(random.i64(-99..99), random.i64(-99..99)).unwrap();
    let mut document = Document::new(pattern, rule, Topology::PLANE).unwrap();
    document.set_generation(random.u64(..3));
    document
}

#[test]
fn rle_is_read_alike_on_every_instruction_set() {
    let mut random = Rng::with_seed(2);
    for _ in 0..300 {
        let (rule, states) =
            random.choice([("B3/S23", 2), ("B3/S23", 2), ("345/2/4", 4), ("23/3/40", 40)]).unwrap();
        let rows = random_runs(&mut random, states);
        let mut body = String::new();
        for row in &rows {
            row.iter().for_each(|&(length, state)| body += &token(length, state, states));
            body.push('$');
        }
        // Lines may break anywhere, even inside a count.
        let mut text = format!("x = 0, y = 0, rule = {rule}\n");
        for line in body.as_bytes().chunks(random.usize(20..400)) {
            writeln!(text, "{}", str::from_utf8(line).unwrap()).unwrap();
        }
        text.push('!');
        let expected = cells_of(&rows);
        for name in instruction_sets() {
            let reader = Reader::new().options(&Options::new().instruction_set(name).unwrap());
            assert!(cells(&read_with(&reader, &text)) == expected, "{name}: {text}");
        }
    }
}

/// The text that has arrived may end at any byte of a run, just as a block does.
#[test]
fn rle_runs_may_straddle_blocks_and_reads() {
    let row = [(1, 1), (13, 0), (2, 1), (17, 0), (10, 1), (9, 0), (16, 1), (1, 0)].repeat(12_000);
    let body: String = row.iter().map(|&(length, state)| token(length, state, 2)).collect();
    let expected = Pattern::from_cells(cells_of(&[row])).unwrap();
    for piece_bytes in [131, 132, 133, 140, 259, 1000] {
        let document = read_in_pieces(format!("x = 0, y = 0\n{body}!").as_bytes(), piece_bytes);
        assert!(*document.unwrap().pattern() == expected, "{piece_bytes}");
    }
}

#[test]
fn rle_is_written_in_the_one_shortest_way() {
    let mut random = Rng::with_seed(3);
    for _ in 0..300 {
        let document = random_document(&mut random);
        let states = document.rule().states();
        let (mut expected, mut x, mut y) = (String::new(), 0, 0);
        let all = at_origin(document.pattern()).cells().unwrap();
        for run in all.chunk_by(|a, b| (a.0 + 1, a.1, a.2) == *b) {
            let (left, row, state) = run[0];
            if row > y {
                expected += &token((row - y) as u64, 0, 2).replace('b', "$");
                (x, y) = (0, row);
            }
            expected.extend((left > x).then(|| token((left - x) as u64, 0, states)));
            expected += &token(run.len() as u64, state, states);
            x = left + run.len() as i64;
        }
        // Reading a matrix gives a bitmap, and reading macrocell a tree.
        let reader = Reader::new().rule(&document.rule().to_string()).edges(Edges::Open);
        for format in [Format::Json, Format::Macrocell] {
            let rle = text(&read_with(&reader, written(&document, format)), Format::Rle);
            let body: Vec<_> = rle.lines().skip(2).collect();
            assert!(body.concat() == format!("{expected}!"), "{rle} is not {expected}");
            assert!(
                body.iter().all(|line| line.len() <= 70
                    && line.ends_with(|c: char| !c.is_ascii_digit() && c < 'p'))
            );
        }
    }
}

#[test]
fn every_format_gives_back_the_cells() {
    use Format::*;
    let mut random = Rng::with_seed(4);
    for _ in 0..100 {
        let document = random_document(&mut random);
        let reader = Reader::new().rule(&document.rule().to_string());
        for format in [Rle, Macrocell, Plaintext, Life106, Json, Csv, Text, Pbm] {
            let mut bytes = Vec::new();
            if document.write(&mut bytes, format).is_err() {
                assert!(
                    document.pattern().cells().unwrap().iter().any(|&(_, _, state)| state > 1)
                        && matches!(format, Plaintext | Life106 | Pbm)
                );
                assert!(bytes.is_empty());
                continue;
            } else if document.pattern().is_empty() && matches!(format, Csv | Text) {
                continue;
            }
            let again = read_with(&reader, &bytes);
            let keeps_position = matches!(format, Rle | Macrocell | Life106);
            let expected = if keeps_position {
                document.pattern().clone()
            } else {
                at_origin(document.pattern())
            };
            assert!(*again.pattern() == expected, "{format}: {}", start_of(&bytes));
            assert!(again.warnings().is_empty(), "{format}: {:?}", again.warnings());
            if matches!(format, Rle | Macrocell | Pbm) {
                let again = read(&bytes);
                assert_eq!(
                    (again.rule(), again.generation()),
                    (document.rule(), document.generation())
                );
            }
        }
    }
}

#[test]
fn a_soup_larger_than_every_buffer() {
    let soup = Soup::new(70_001, 9).seed(1).pattern(&Options::new()).unwrap();
    let board =
        Document::new(soup, Rule::default(), Topology::board(70_001, 9, Edges::Dead)).unwrap();
    for format in
        [Format::Rle, Format::Plaintext, Format::Json, Format::Csv, Format::Text, Format::Pbm]
    {
        let again = read_with(&Reader::new().edges(Edges::Dead), written(&board, format));
        assert!(
            again.pattern() == board.pattern() && again.topology() == board.topology(),
            "{format}"
        );
        assert_eq!(again.format(), Some(format));
    }
}

#[test]
fn notes_survive_and_stay_in_their_lines() {
    let mut document =
        read("#N Glider\n#O André\n#C one\n#C\n#C   two\nx = 3, y = 3\nbo$2bo$3o!\n#C Name: three");
    let formats = [Format::Rle, Format::Macrocell, Format::Plaintext, Format::Pbm];
    for format in formats {
        let again = read(written(&document, format));
        assert_eq!((again.name(), again.author()), (Some("Glider"), Some("André")), "{format}");
        assert_eq!(again.comments()[..3], ["one", "", "  two"], "{format}");
        assert_eq!(again.comments()[3].trim(), "Name: three", "{format}");
    }

    let unruly = "a\nx = 1, y = 1\ro!\n#R B2/S\nlidka rule=B2/S\n```\n\u{1B}[2J\n4 4";
    document.set_name(Some(unruly.into()));
    document.set_comments(vec![unruly.into(), "O".repeat(50_000)]);
    for format in formats {
        let bytes = written(&document, format);
        let again = read(&bytes);
        assert_eq!((cells(&again), again.rule()), (GLIDER.into(), document.rule()), "{format}");
        assert!(
            !bytes.contains(&0x1B)
                && bytes.split(|&byte| byte == b'\n').all(|line| line.len() < 10_000)
        );
    }
}

#[test]
fn a_comment_about_lidka_passes_through_pbm_unchanged() {
    let mut board = read("[[0,0,0],[1,0,1]]");
    board.set_comments(vec!["lidka soup 3x2 --seed 1".into()]);
    assert_eq!(read(written(&board, Format::Pbm)).comments(), board.comments());
}

#[test]
fn exact_output() {
    let board = read("[[0,0,0],[1,0,1]]");
    assert_eq!(text(&board, Format::Json), "[[0,0,0],[1,0,1]]\n");
    assert_eq!(text(&board, Format::Csv), "0,0,0\n1,0,1\n");
    assert_eq!(text(&board, Format::Text), "000\n101\n");
    assert_eq!(text(&board, Format::Plaintext), "...\nO.O\n");
    assert_eq!(text(&board, Format::Life106), "#Life 1.06\n0 1\n2 1\n");
    assert_eq!(
        written(&board, Format::Pbm),
        b"P4\n# lidka rule=B3/S23 generation=0\n3 2\n\x00\xA0"
    );
    assert_eq!(
        text(&board, Format::Rle),
        "#CXRLE Pos=-1,0\nx = 3, y = 1, rule = B3/S23:P3,2\nobo!\n"
    );
}

#[test]
fn losing_the_rule_is_a_warning() {
    let warnings = |document: &Document, format| document.write(Vec::new(), format).unwrap();
    let high_life = read("x = 1, y = 1, rule = B36/S23\no!");
    assert_eq!(
        warnings(&high_life, Format::Plaintext),
        ["the cells format does not record the rule B36/S23"]
    );
    assert!(warnings(&high_life, Format::Macrocell).is_empty());
    assert!(warnings(&read("o!"), Format::Json).is_empty());
    assert!(warnings(&read_with(&Reader::new().rule("B36/S23"), "[[1]]"), Format::Json).is_empty());
}
