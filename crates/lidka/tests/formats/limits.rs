//! Inputs that ask for far more than they hold, and outputs that would be too large.

use crate::samples::gzip;
use crate::*;
use lidka::{Error, ErrorKind, Int, Options, Rule, Soup, Topology, Writer};
use std::io::{BufReader, Read, repeat};

fn limited() -> Reader {
    Reader::new().options(&Options::new().memory(1 << 20))
}

/// A block in each 8x8 square.
fn field_of_blocks(level: u32) -> String {
    let branch = |level| format!("{level} {0} {0} {0} {0}\n", level - 3);
    format!("[M2]\n**$**$\n{}", (4..=level).map(branch).collect::<String>())
}

#[test]
fn memory_follows_the_content_and_not_the_header() {
    assert_eq!(cells(&read_with(&limited(), "x = 2000000000, y = 2000000000\nbo$2bo$3o!")), GLIDER);
    assert_eq!(
        read_with(&limited(), "1000000000000o1000000000000$o!").pattern().population(),
        1_000_000_000_001u64.into()
    );
    for claim in ["P4\n2000000000 2000000000\n\0\0", "P1\n2000000000 2000000000\n0 1"] {
        assert!(limited().read(claim.as_bytes()).unwrap_err().message().contains("cut short"));
    }
}

#[test]
fn a_crowded_pattern_is_read_in_little_more_than_a_bit_a_cell() {
    let rows = |count| format!("{}$\n", "2obo".repeat(1024)).repeat(count) + "!";
    assert_eq!(read_with(&limited(), rows(1700)).pattern().population(), (1700 * 3072).into());
    assert_eq!(limited().read(rows(2100).as_bytes()).unwrap_err().kind(), ErrorKind::Memory);
}

#[test]
fn a_huge_tree_is_read_counted_and_written_only_as_a_tree() {
    let document = read(field_of_blocks(35));
    assert_eq!(document.pattern().population(), Int::from(1) << 66);
    assert_eq!(read(written(&document, Format::Macrocell)).pattern(), document.pattern());
    for format in [Format::Rle, Format::Plaintext, Format::Life106, Format::Json, Format::Pbm] {
        let mut output = Vec::new();
        let error = Writer::new(format).gzip(true).write(&document, &mut output).unwrap_err();
        assert!(
            error.kind() == ErrorKind::Limit && error.message().contains("macrocell"),
            "{error}"
        );
        assert!(output.is_empty());
    }
}

#[test]
fn a_wide_sparse_pattern_is_written_by_its_cells() {
    let rle = "o999999999999bo999999999999$2o!";
    assert!(text(&read(rle), Format::Rle).ends_with(&format!("\n{rle}\n")));
}

#[test]
fn the_deepest_tree_is_read_and_written() {
    let deepest = read(field_of_blocks(4096));
    assert_eq!(text(&deepest, Format::Macrocell).lines().count(), 4096);
    assert_eq!(refusal(field_of_blocks(4097)).kind(), ErrorKind::Limit);
}

#[test]
fn numbers_and_nesting_are_bounded() {
    let long = "9".repeat(20_000);
    for text in [
        "9999999999999999999bo!".into(),
        format!("#CXRLE Gen={long}\no!"),
        format!("#Life 1.06\n{long} 0"),
    ] {
        assert_eq!(refusal(text).kind(), ErrorKind::Limit);
    }
    assert!(refusal("[".repeat(100_000)).message().contains("two levels"));
}

#[test]
fn endless_input_is_refused() {
    for (start, filler) in [
        ("", b'\0'),
        ("", b' '),
        ("", b'\n'),
        ("", b'('),
        ("", b'`'),
        ("#C ", b'c'),
        ("#Life 1.06\n", b'1'),
    ] {
        let endless = BufReader::new(start.as_bytes().chain(repeat(filler)));
        assert!(Reader::new().read(endless).is_err());
    }
}

#[test]
fn gzip_is_checked_to_its_end_and_bounded() {
    let members = [gzip(b"bo$2b"), gzip(b"o$3o!")].concat();
    assert_eq!(cells(&read(&members)), GLIDER);
    let mut damaged = members.clone();
    damaged[members.len() - 6] ^= 1;
    assert!(refusal(damaged).message().contains("damaged"));

    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    std::io::copy(&mut repeat(b' ').take(4 << 20), &mut encoder).unwrap();
    let bomb = [members, encoder.finish().unwrap().repeat(1000)].concat();
    assert_eq!(refusal(bomb).kind(), ErrorKind::Limit);
}

#[test]
fn writing_keeps_to_the_memory_limit() {
    let cells = Soup::new(2048, 2048).pattern(&Options::new()).unwrap();
    let document = Document::new(cells, Rule::default(), Topology::PLANE).unwrap();
    let write = |bytes| {
        let writer = Writer::new(Format::Macrocell).options(&Options::new().memory(bytes));
        writer.write(&document, std::io::sink()).map_err(|error| error.kind())
    };
    assert_eq!(write(100 << 10), Err(ErrorKind::Memory));
    assert_eq!(write(100 << 20), Ok(Vec::new()));
}

#[test]
fn a_stream_can_cancel_its_reading() {
    struct Cancels;
    impl Read for Cancels {
        fn read(&mut self, _: &mut [u8]) -> std::io::Result<usize> {
            Err(std::io::Error::other(Error::new(ErrorKind::Cancelled, "interrupted")))
        }
    }
    let stream = b"x = 1, y = 1\n".chain(repeat(b'b').take(1 << 20)).chain(Cancels);
    let error = Reader::new().read(BufReader::new(stream)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Cancelled);
}
