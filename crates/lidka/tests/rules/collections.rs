//! Real patterns, against the populations that Golly gives for them.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Read;

use flate2::read::GzDecoder;
use lidka::{Document, Options, Reader, Result, Universe};
use lidka_reference::outside;

/// Describes the fault, unless the populations before and after `generations` are `expected`.
fn fault(
    name: &str,
    document: Result<Document>,
    generations: u64,
    expected: [&str; 2],
) -> Option<String> {
    let populations = document.and_then(|document| {
        let mut universe = Universe::new(document, &Options::new().threads(1))?;
        let before = universe.population();
        universe.advance(generations)?;
        Ok([before.to_string(), universe.population().to_string()])
    });
    match populations {
        Ok(populations) if populations == expected => None,
        Ok(populations) => Some(format!("{name}: {populations:?}, not {expected:?}")),
        Err(error) => Some(format!("{name}: {error}")),
    }
}

fn rows(table: &str) -> Vec<Vec<&str>> {
    table.lines().skip(1).map(|line| line.split('\t').collect()).collect()
}

#[test]
fn gollys_patterns() {
    let (Some(table), Some(folder)) =
        (outside::shared("golly-patterns.tsv"), outside::golly("Patterns"))
    else {
        return;
    };
    let table = fs::read_to_string(table).unwrap();
    let (machines, others): (Vec<_>, Vec<_>) =
        rows(&table).into_iter().partition(|row| row[1] == "JvN");
    let read = |name: &str| Reader::new().read_path(folder.join(name));
    let faults: Vec<String> =
        others.iter().filter_map(|row| fault(row[0], read(row[0]), 32, [row[2], row[3]])).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert_eq!(others.len(), 323);
    for row in machines {
        assert!(
            read(row[0]).is_err_and(|error| error.message().contains("out of scope")),
            "{}",
            row[0]
        );
    }
}

#[test]
fn lifewikis_patterns() {
    let Some(path) = outside::shared("lifewiki.tar.gz") else { return };
    let mut files = HashMap::new();
    for entry in tar::Archive::new(GzDecoder::new(File::open(path).unwrap())).entries().unwrap() {
        let (mut entry, mut bytes) = (entry.unwrap(), Vec::new());
        entry.read_to_end(&mut bytes).unwrap();
        files.insert(entry.path().unwrap().to_string_lossy().into_owned(), bytes);
    }
    let rows = rows(str::from_utf8(&files["expected.tsv"]).unwrap());
    let read = |name: &str| Reader::new().read(&files[name][..]);
    let faults: Vec<String> =
        rows.iter().filter_map(|row| fault(row[0], read(row[0]), 100, [row[1], row[2]])).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert_eq!(rows.len(), 2846);
}
