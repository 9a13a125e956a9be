//! Real collections, and Golly as the judge of what is written.

use crate::round_trips::random_document;
use crate::*;
use lidka::Edges;
use lidka_reference::outside;
use std::collections::HashMap;
use std::fs;
use std::io::Read;

fn mismatch(name: &str, result: lidka::Result<Document>, population: &str) -> Option<String> {
    let found = result.map(|document| {
        // Some have cells outside their grids, which Golly drops too.
        let mut warnings = document.warnings().iter().filter(|text| !text.starts_with("dropped"));
        warnings.next().cloned().unwrap_or_else(|| document.pattern().population().to_string())
    });
    (found.as_deref().ok() != Some(population))
        .then(|| format!("{name}: {found:?} is not {population}"))
}

#[test]
fn lifewiki_loads_in_silence_with_gollys_populations() {
    let Some(path) = outside::shared("lifewiki.tar.gz") else { return };
    let mut archive =
        tar::Archive::new(flate2::read::GzDecoder::new(fs::File::open(path).unwrap()));
    let mut files = HashMap::new();
    for mut entry in archive.entries().unwrap().map(Result::unwrap) {
        let mut bytes = Vec::new();
        entry.read_to_end(&mut bytes).unwrap();
        files.insert(
            entry.path().unwrap().to_str().unwrap().trim_start_matches("./").to_owned(),
            bytes,
        );
    }
    let table = str::from_utf8(&files["expected.tsv"]).unwrap();
    let rows: Vec<Vec<_>> = table.lines().skip(1).map(|row| row.split('\t').collect()).collect();
    let failures: Vec<_> = rows
        .iter()
        .filter_map(|row| mismatch(row[0], Reader::new().read(&files[row[0]][..]), row[1]))
        .collect();
    assert!(rows.len() == 2846 && failures.is_empty(), "{failures:#?}");
}

#[test]
fn gollys_patterns_load_in_silence_with_its_populations() {
    let (Some(table), Some(folder)) =
        (outside::shared("golly-patterns.tsv"), outside::golly("Patterns"))
    else {
        return;
    };
    let table = fs::read_to_string(table).unwrap();
    let rows = table.lines().skip(1).map(|row| row.split('\t').collect::<Vec<_>>());
    let rows: Vec<_> = rows.filter(|row| row[1] != "JvN").collect();
    let failures: Vec<_> = rows
        .iter()
        .filter_map(|row| mismatch(row[0], Reader::new().read_path(folder.join(row[0])), row[2]))
        .collect();
    assert!(rows.len() == 323 && failures.is_empty(), "{failures:#?}");
}

/// Golly reads the file and saves it as macrocell, which keeps position and generation.
fn through_golly(bytes: &[u8], states: u16) -> Option<Document> {
    let folder = tempfile::tempdir().unwrap();
    let (input, output) = (folder.path().join("input"), folder.path().join("output.mc"));
    fs::write(&input, bytes).unwrap();
    let algorithm = if states == 2 { "HashLife" } else { "Generations" };
    let mut command = std::process::Command::new(outside::bgolly()?);
    let run =
        command.args(["-a", algorithm, "-m", "0", "-o"]).args([&output, &input]).output().unwrap();
    assert!(run.status.success(), "{run:?}");
    Some(Reader::new().read_path(&output).unwrap())
}

#[test]
fn golly_opens_what_is_written_with_the_same_cells_in_the_same_place() {
    let mut random = fastrand::Rng::with_seed(5);
    for round in 0..16 {
        let mut document = random_document(&mut random);
        if round % 4 == 0 {
            document = document.with_edges(Edges::Wrap).unwrap();
        }
        document.set_comments(vec!["o".repeat(30_000)]);
        let states = document.rule().states();
        let formats = [Format::Rle, Format::Macrocell, Format::Plaintext, Format::Life106];
        for format in formats.into_iter().take(if states == 2 { 4 } else { 2 }) {
            let bytes = written(&document, format);
            let Some(theirs) = through_golly(&bytes, states) else { return };
            let ours = read(&bytes);
            assert!(theirs.pattern() == ours.pattern(), "{format}: {}", start_of(&bytes));
            assert_eq!(
                (theirs.rule(), theirs.topology(), theirs.generation()),
                (ours.rule(), ours.topology(), ours.generation())
            );
        }
    }
}

#[test]
fn older_formats_are_placed_as_golly_places_them() {
    for (states, text) in [
        (2, "#MCell 4.20\n#GAME Life\n#RULE 23/3\n#BOARD 21x10\n#WRAP 1\n#L $3.A$4.A$2.3A\n"),
        (
            60,
            "#MCell 4.20\n#GAME Generations\n#RULE 23/3/60\n#BOARD 20x11\n#WRAP 0\n#L 2aB.bC$\n#L jA\n",
        ),
        (2, "#Life 1.05\n#R 23/36\n#P -7 3\n.*\n\n*\n#P 4 -9\n**\n"),
        (2, "!Name: gap\n\n\n..O\n\nO\n"),
        (2, "\n\n..O\n\nO\n"),
    ] {
        let Some(theirs) = through_golly(text.as_bytes(), states) else { return };
        let ours = read(text);
        assert_eq!(
            (cells(&ours), ours.rule(), ours.topology()),
            (cells(&theirs), theirs.rule(), theirs.topology()),
            "{text}"
        );
    }
}
