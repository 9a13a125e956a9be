//! The small files in `inputs/`, whole, respelled and damaged.

use crate::*;
use std::path::Path;

struct Sample {
    name: String,
    bytes: Vec<u8>,
    /// The cells and the rule, or `None` for a file that must be refused.
    expected: Option<(Cells, String)>,
}

fn samples() -> Vec<Sample> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats/inputs");
    let table = std::fs::read_to_string(folder.join("cases.tsv")).unwrap();
    let cell = |pair: &str| {
        let (x, y) = pair.split_once(',').unwrap();
        (x.parse().unwrap(), y.parse().unwrap(), 1)
    };
    let sample = |row: &str| {
        let fields: Vec<_> = row.split('\t').collect();
        let expected = (fields[2].split_whitespace().map(cell).collect(), fields[3].to_owned());
        Sample {
            name: fields[0].to_owned(),
            bytes: std::fs::read(folder.join(fields[0])).unwrap(),
            expected: (fields[1] == "read").then_some(expected),
        }
    };
    let samples: Vec<_> = table.lines().skip(1).map(sample).collect();
    assert_eq!(samples.len(), 84);
    samples
}

fn outcome(result: lidka::Result<Document>) -> Option<(Cells, String)> {
    let document = result.ok()?;
    let grid = if document.topology().is_board() {
        String::new()
    } else {
        document.topology().to_string()
    };
    Some((at_origin(document.pattern()).cells().unwrap(), format!("{}{grid}", document.rule())))
}

#[test]
fn each_is_read_or_refused_however_its_bytes_arrive() {
    for Sample { name, bytes, expected } in samples() {
        for piece_bytes in [1, 7, usize::MAX] {
            assert_eq!(outcome(read_in_pieces(&bytes, piece_bytes)), expected, "{name}");
        }
    }
}

#[test]
fn only_those_that_lose_something_have_a_warning() {
    let warns = |sample: &Sample| {
        Reader::new().read(&sample.bytes[..]).is_ok_and(|document| !document.warnings().is_empty())
    };
    let names: Vec<_> = samples().into_iter().filter(warns).map(|sample| sample.name).collect();
    assert_eq!(names, ["rle_no_bang.rle", "rle_wider_than_torus.rle"]);
}

#[test]
fn refusals_of_text_have_a_line_and_a_column() {
    for Sample { name, bytes, .. } in samples().iter().filter(|sample| sample.expected.is_none()) {
        let error = refusal(bytes);
        let has_no_text = bytes.trim_ascii().is_empty() || name.ends_with(".gz");
        assert!(has_no_text || error.line().and(error.column()).is_some(), "{name}: {error}");
    }
}

#[test]
fn other_spellings_of_the_same_files_give_the_same_result() {
    let each_line = |text: &str, change: &dyn Fn(&str) -> String| {
        text.lines().map(change).collect::<String>().into_bytes()
    };
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let mut failures = Vec::new();
    for Sample { name, bytes, expected } in samples() {
        let Ok(text) = String::from_utf8(bytes) else { continue };
        let text = &text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n");
        let spellings: [(&str, Vec<u8>); 16] = [
            ("CR", text.replace('\n', "\r").into()),
            ("CRLF", text.replace('\n', "\r\n").into()),
            ("BOM", format!("\u{FEFF}{text}").into()),
            ("UTF-16LE", utf16(text, u16::to_le_bytes)),
            ("UTF-16BE with BOM", utf16(&format!("\u{FEFF}{text}"), u16::to_be_bytes)),
            ("no-break spaces", text.replace(' ', "\u{A0}").into()),
            ("no last line end", text.trim_end().into()),
            ("empty lines around", format!("\n\n{text}\n\n\n").into()),
            ("DOS end mark", format!("{text}\u{1A}").into()),
            ("indented", each_line(text, &|line| format!("\t{line}\n"))),
            ("trailing blanks", each_line(text, &|line| format!("{line}  \n"))),
            (
                "quoted mail",
                [b"Ann wrote:\n".into(), each_line(text, &|line| format!("> > {line}\n"))].concat(),
            ),
            ("prose before", format!("Hello all, see this one.\n\n{text}").into()),
            ("fence", format!("Like so:\n```text\n{text}\n```\nIt costs $3!\n").into()),
            ("forum tags", format!("Look: [code]{}[/code] Nice, eh?", text.trim_end()).into()),
            ("gzip", gzip(text.as_bytes())),
        ];
        for (spelling, bytes) in spellings {
            let result = read_in_pieces(&bytes, 5);
            let note = format!(
                "{name}, {spelling}: {:?}",
                result.as_ref().map(cells).map_err(Error::to_string)
            );
            failures.extend((outcome(result) != expected).then_some(note));
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

pub(crate) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut encoder, bytes).unwrap();
    encoder.finish().unwrap()
}

/// Whatever is read from a damaged file must be a document that can be written and read again.
#[test]
fn cut_and_damaged_files_never_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut files: Vec<_> = samples().into_iter().map(|sample| sample.bytes).collect();
    files.extend(
        [
            &b"P4\n# lidka rule=B3/S23 generation=3\n3 3\n\x40\x20\xE0"[..],
            b"P1\n2 2\n0 1\n1 1\n",
            b"xq4_6frcy1z3",
        ]
        .map(Vec::from),
    );
    for bytes in files {
        let cut = (0..bytes.len()).map(|length| bytes[..length].to_vec());
        let damaged = (0..100).filter(|_| !bytes.is_empty()).map(|_| {
            let mut bytes = bytes.clone();
            for _ in 0..random.usize(1..4) {
                let (index, byte) = (
                    random.usize(..bytes.len()),
                    random.choice(b"019 \t\n$!#[](),;.*-\"'`boAp\xC3\0"),
                );
                bytes[index] = *byte.unwrap();
            }
            bytes
        });
        for document in cut.chain(damaged).filter_map(|bytes| Reader::new().read(&bytes[..]).ok()) {
            let again = read(written(&document, Format::Macrocell));
            assert_eq!(again.pattern().population(), document.pattern().population());
        }
    }
}

#[test]
fn a_cut_is_never_silent_in_formats_that_mark_their_end() {
    let rle = b"x = 15, y = 3, rule = B3/S23\n12o2bo$13bo$o10b2o!";
    for whole in [
        &rle[..],
        b"[[0,1,0],[0,0,1],[1,1,1]]",
        b"P1\n2 2\n0 1\n1 1",
        b"P4\n3 3\n\x40\x20\xE0",
        &gzip(rle),
    ] {
        // A lone `x` is a picture of one cell.
        for length in 3..whole.len() {
            let result = Reader::new().read(&whole[..length]);
            assert!(
                result.map_or(true, |document| !document.warnings().is_empty()),
                "{}",
                start_of(&whole[..length])
            );
        }
    }
}
