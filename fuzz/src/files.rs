//! Reading any bytes, and writing back what was accepted.

use std::io::{self, BufReader, Read, Write};

use flate2::{Compression, write::GzEncoder};
use lidka::internal::background_is_live;
use lidka::{Document, Edges, ErrorKind, Format, Int, Pattern, Reader, Result, instruction_sets};

/// Larger documents are not written cell by cell, which would take the time from the readers.
const MAX_WRITTEN_CELLS: u64 = 1 << 14;

/// Reads `bytes`, and checks that what is accepted survives being written in its own format and
/// in another. The length of the input picks the settings, so that plain files serve as seeds.
pub fn check(bytes: &[u8]) {
    let mut random = fastrand::Rng::with_seed(bytes.len() as u64);
    let reader = match random.u8(..16) {
        0 => reader().edges(Edges::Dead),
        1 => reader().edges(Edges::Wrap),
        2 => reader().edges(Edges::Open),
        3 => reader().rule("B0/S1:T7,9"),
        4..8 => reader().rule("23/3/256"),
        _ => reader(),
    };
    let whole = reader.read(bytes);

    let set = random.choice(instruction_sets()).unwrap();
    let pieces = BufReader::new(Pieces { bytes, length: random.usize(1..200) });
    let options = crate::options().instruction_set(set).unwrap();
    assert_alike(&whole, &reader.options(&options).read(pieces));

    let Ok(document) = whole else { return };
    use Format::*;
    let other = random.choice([Rle, Macrocell, Plaintext, Life106, Json, Csv, Text, Pbm]);
    for format in [document.format().filter(|format| format.is_writable()), other] {
        format.inspect(|&format| check_round_trip(&document, format));
    }
}

/// Checks that compression, encoding and line ends make no difference to what `bytes` give.
pub fn check_resaved(bytes: &[u8]) {
    let is_plain = |byte: &u8| matches!(byte, b'\t' | b'\n' | b' '..=b'~');
    // Raw PBM and the formats that are refused by name are not text, whatever their bytes are.
    let is_binary = ["P4", "%PDF-", "GIF8", "{\\rtf", "BZh"]
        .iter()
        .any(|start| bytes.starts_with(start.as_bytes()));
    if is_binary || !bytes.iter().all(is_plain) {
        return;
    }
    let text = str::from_utf8(bytes).unwrap();
    let utf16 = |order: fn(u16) -> [u8; 2]| {
        [0xFEFF].into_iter().chain(text.encode_utf16()).flat_map(order).collect()
    };
    let resaved = match bytes.len() % 6 {
        0 => utf16(u16::to_le_bytes),
        1 => utf16(u16::to_be_bytes),
        2 => format!("\u{FEFF}{}", text.replace('\n', "\r\n")).into_bytes(),
        3 => text.replace('\n', "\r").into_bytes(),
        4 => text.replace(' ', "\u{A0}").into_bytes(),
        _ => {
            let mut encoder = GzEncoder::new(Vec::new(), Compression::none());
            encoder.write_all(bytes).unwrap();
            encoder.finish().unwrap()
        }
    };
    assert_alike(&reader().read(bytes), &reader().read(&resaved[..]));
}

fn reader() -> Reader {
    Reader::new().options(&crate::options())
}

fn assert_alike(first: &Result<Document>, second: &Result<Document>) {
    match (first, second) {
        (Ok(first), Ok(second)) => {
            assert_same_state(first, second);
            assert_eq!(first.topology(), second.topology());
            assert_eq!(first.comments(), second.comments());
        }
        (Err(_), Err(_)) => {}
        // Memory is taken in steps that depend on how the text arrives.
        (Err(error), _) | (_, Err(error)) => assert_eq!(error.kind(), ErrorKind::Memory, "{error}"),
    }
}

fn assert_same_state(first: &Document, second: &Document) {
    assert_eq!((first.rule(), first.generation()), (second.rule(), second.generation()));
    assert_eq!(first.pattern(), second.pattern());
}

fn check_round_trip(document: &Document, format: Format) {
    if !is_quick_to_write(document, format) {
        return;
    }
    let mut bytes = Vec::new();
    let warnings = match document.write(&mut bytes, format) {
        Ok(warnings) => warnings,
        Err(error) => {
            assert!(matches!(error.kind(), ErrorKind::Unsupported | ErrorKind::Limit), "{error}");
            return assert!(bytes.is_empty(), "{format} was refused after its first byte");
        }
    };
    let holds_rule = matches!(format, Format::Rle | Format::Macrocell | Format::Pbm);
    let (rule, grid) = (document.rule(), document.topology());
    let has_no_cells = matches!(format, Format::Plaintext | Format::Csv | Format::Text)
        && document.pattern().is_empty();
    // A table that came inside the file cannot be found again by its name.
    if has_no_cells || (holds_rule && rule.table_text().is_some()) {
        return;
    }
    let reader = if holds_rule { Reader::new() } else { Reader::new().rule("23/3/256") };
    let again = reader
        .read(&bytes[..])
        .unwrap_or_else(|error| panic!("{error}\n{}", String::from_utf8_lossy(&bytes)));

    if matches!(format, Format::Rle | Format::Macrocell) && warnings.is_empty() {
        let again = match grid.edges().filter(|_| grid.is_board()) {
            Some(edges) => again.with_edges(edges).unwrap(),
            None => again,
        };
        assert_same_state(document, &again);
        assert_eq!(grid, again.topology(), "{format}");
    } else if !background_is_live(rule, false) && !background_is_live(rule, true) {
        assert_eq!(shape(document.pattern()), shape(again.pattern()), "{format}");
    }
}

fn is_quick_to_write(document: &Document, format: Format) -> bool {
    let (pattern, grid) = (document.pattern(), document.topology());
    let is_small = |cells: &Int| *cells <= MAX_WRITTEN_CELLS.into();
    let bounds = pattern.bounds();
    let side = |of_grid: Option<u64>, of_cells: Option<&Int>| {
        of_grid.map(Int::from).or(of_cells.cloned()).unwrap_or_default() + 1
    };
    let width = side(grid.width(), bounds.as_ref().map(|bounds| bounds.width()));
    let height = side(grid.height(), bounds.as_ref().map(|bounds| bounds.height()));
    let inverts = grid.is_board() && background_is_live(document.rule(), true);
    match format {
        _ if is_small(&(width * height)) => true,
        Format::Macrocell => !inverts,
        Format::Rle | Format::Life106 => !inverts && is_small(&pattern.population()),
        _ => false,
    }
}

fn shape(pattern: &Pattern) -> Pattern {
    let moved = pattern.bounds().map(|bounds| pattern.translate(-bounds.x(), -bounds.y()));
    moved.transpose().unwrap().unwrap_or_default()
}

/// Bytes that arrive a few at a time, as from a pipe.
struct Pieces<'a> {
    bytes: &'a [u8],
    length: usize,
}

impl Read for Pieces<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.length.min(buffer.len());
        self.bytes.read(&mut buffer[..length])
    }
}
