//! Zip bundles.

use std::io::Write;

use flate2::Compression;
use flate2::write::{DeflateEncoder, GzEncoder};
use lidka::{Document, ErrorKind, Format, Reader};
use lidka_reference::outside;
use rawzip::{CompressionMethod, ZipArchiveWriter};

const GLIDER: &[u8] = b"x = 3, y = 3\nbo$2bo$3o!\n";
const FADING: &[u8] = b"x = 2, y = 1, rule = WireWorld\nAB!\n";

/// Each with its name.
type Files<'a> = &'a [(&'a str, &'a [u8])];

fn table(states: u8) -> String {
    format!("@RULE WireWorld\n@TABLE\nn_states:{states}\nneighborhood:Moore\nsymmetries:none\n")
}

fn zipped(files: Files) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut archive = ZipArchiveWriter::new(&mut bytes);
    for &(name, content) in files {
        let file = archive.new_file(name).compression_method(CompressionMethod::DEFLATE);
        let (mut entry, config) = file.start().unwrap();
        let mut writer = config.wrap(DeflateEncoder::new(&mut entry, Compression::default()));
        writer.write_all(content).unwrap();
        let (encoder, descriptor) = writer.finish().unwrap();
        encoder.finish().unwrap();
        entry.finish(descriptor).unwrap();
    }
    archive.finish().unwrap();
    bytes
}

fn gzipped(content: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(content).unwrap();
    encoder.finish().unwrap()
}

fn read(files: Files) -> lidka::Result<Document> {
    Reader::new().read(&zipped(files)[..])
}

#[test]
fn the_pattern_runs_under_the_nearest_rule_file_and_keeps_it() {
    let document = read(&[
        ("README.txt", GLIDER),
        ("AUTHORS", b"A. Person"),
        (".trash/old.rle", GLIDER),
        ("__MACOSX/a/._fade.rle", b"\0\x05\x16\x07"),
        ("a/WireWorld.rule", table(5).as_bytes()),
        ("WireWorld.rule", table(6).as_bytes()),
        ("b/WireWorld.rule", table(7).as_bytes()),
        ("Broken.rule", b"@TABLE"),
        ("a/fade.rle.gz", &gzipped(FADING)),
        ("init.lua", b"os.exit(1)"),
    ])
    .unwrap();
    assert_eq!(document.rule().states(), 5);
    assert_eq!(document.warnings(), ["did not run the script init.lua"]);
    let mut rle = Vec::new();
    document.write(&mut rle, Format::Rle).unwrap();
    assert_eq!(Reader::new().read(&rle[..]).unwrap().rule(), document.rule());
}

#[test]
fn one_of_several_patterns_is_picked_by_its_path() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("two.ZIP");
    std::fs::write(&path, zipped(&[("ships/a glider.rle", GLIDER), ("fade.rle", FADING)])).unwrap();
    let message = Reader::new().read_path(&path).unwrap_err().to_string();
    assert!(
        message.contains("2 patterns") && message.ends_with("\n  ships/a glider.rle\n  fade.rle")
    );
    for (name, population) in [("ships/a glider.rle", 5), ("a glider.rle", 5), ("fade.rle", 2)] {
        let document = Reader::new().read_path(path.join(name)).unwrap();
        assert_eq!(document.pattern().population(), population.into());
    }
    let message = Reader::new().read_path(path.join("glider.rle")).unwrap_err().to_string();
    assert!(message.contains("no file glider") && message.contains("fade.rle"), "{message}");
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
    assert!(read(&[("glider", GLIDER), ("notes.txt", b"")]).is_ok());
}

#[test]
fn a_bundle_that_cannot_be_read_says_why() {
    let cases: [(Files, &str); 7] = [
        (&[], "it is empty"),
        (&[("Only.rule", b"")], "its files are\n  Only.rule"),
        (&[("make.py", b"")], "only the script make.py"),
        (&[("xl/workbook.xml", b"<a/>")], "as CSV"),
        (&[("a.rle", b"x = 1, y = 1, rule = B9\no!")], "a.rle: line 1"),
        (&[("a.rle", FADING), ("WireWorld.rule", b"@RULE W\n@TABLE\n1")], "WireWorld.rule: line 3"),
        (&[("a.rle", &zipped(&[("b.rle", GLIDER)]))], "inside another archive"),
    ];
    for (files, cause) in cases {
        let message = read(files).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn damage_never_gives_other_cells() {
    let whole = zipped(&[("a.rle", GLIDER)]);
    let expected = Reader::new().read(&whole[..]).unwrap();
    for index in 4..whole.len() {
        let mut changed = whole.clone();
        changed[index] ^= 0x55;
        for bytes in [&changed[..], &whole[..index]] {
            let outcome = Reader::new().read(bytes);
            assert!(
                outcome.is_err() || outcome.unwrap().pattern() == expected.pattern(),
                "{index}"
            );
        }
    }
}

#[test]
fn expansion_is_limited() {
    let blanks = vec![b' '; 30 << 20];
    let mut files = ["a.rule", "b.rule", "c.rule", "d.rule", "e.rule", "f.rule"]
        .map(|it| (it, &blanks[..]))
        .to_vec();
    files.push(("a.rle", GLIDER));
    assert_eq!(read(&files).unwrap_err().kind(), ErrorKind::Limit);
    // Each layer alone is within the limit.
    let members = gzipped(&[b' '; 10_000]).repeat(40_000);
    assert_eq!(read(&[("a.rle.gz", &members)]).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn gollys_bundles_open() {
    let Some(folder) = outside::golly("Patterns") else { return };
    for (name, rule) in [
        ("Other-Rules/factorize-84.zip", "Factorizor"),
        ("Self-Rep/Flow6/Flow6.zip/Arm Mechanics.mc", "Flow6"),
        ("Self-Rep/JvN/CY_Lee_computer.zip", "JvN29"),
        ("WireWorld/Langtons-ant.zip", "WireWorld"),
    ] {
        assert_eq!(Reader::new().read_path(folder.join(name)).unwrap().rule().to_string(), rule);
    }
}
