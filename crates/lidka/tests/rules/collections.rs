//! Real patterns, against the populations that Golly gives for them.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Read;

use flate2::read::GzDecoder;
use lidka::{Document, Options, Reader, Result, Universe};
use lidka_reference::{Cells, outside, step_grid};

use crate::oracle::cells_of;

/// Describes the fault, unless the populations before and after `generations` end in `expected`.
fn fault(
    name: &str,
    document: Result<Document>,
    generations: u64,
    expected: &[&str],
) -> Option<String> {
    let populations = document.and_then(|document| {
        let mut universe = Universe::new(document, &Options::new().threads(1))?;
        let before = universe.population();
        universe.advance(generations)?;
        Ok([before.to_string(), universe.population().to_string()])
    });
    match populations {
        Ok(populations) if populations[2 - expected.len()..] == *expected => None,
        Ok(populations) => Some(format!("{name}: {populations:?}, not {expected:?}")),
        Err(error) => Some(format!("{name}: {error}")),
    }
}

fn rows(table: &str) -> Vec<Vec<&str>> {
    table.lines().skip(1).map(|line| line.split('\t').collect()).collect()
}

/// Tries every row before it fails, so that one run lists all the faults.
fn assert_no_faults(rows: &[Vec<&str>], fault: impl Fn(&[&str]) -> Option<String>) {
    let faults: Vec<String> = rows.iter().filter_map(|row| fault(row)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn gollys_patterns() {
    let (Some(table), Some(folder)) =
        (outside::shared("golly-patterns.tsv"), outside::golly("Patterns"))
    else {
        return;
    };
    let table = fs::read_to_string(table).unwrap();
    let rows = rows(&table);
    let read = |name: &str| Reader::new().read_path(folder.join(name));
    assert_no_faults(&rows, |row| fault(row[0], read(row[0]), 32, &row[2..4]));
    assert_eq!(rows.len(), 341);
}

/// The files of a shared archive, by their names.
fn unpacked(name: &str) -> Option<HashMap<String, Vec<u8>>> {
    let (file, mut files) = (File::open(outside::shared(name)?).unwrap(), HashMap::new());
    for entry in tar::Archive::new(GzDecoder::new(file)).entries().unwrap() {
        let (mut entry, mut bytes) = (entry.unwrap(), Vec::new());
        entry.read_to_end(&mut bytes).unwrap();
        let path = entry.path().unwrap();
        files.insert(path.to_string_lossy().trim_start_matches("./").to_owned(), bytes);
    }
    Some(files)
}

#[test]
fn golly_5s_patterns() {
    let Some(files) = unpacked("golly5-patterns.tar.gz") else { return };
    let rows = rows(str::from_utf8(&files["expected.tsv"]).unwrap());
    let read = |name: &str| Reader::new().read(&files[name][..]);
    assert_no_faults(&rows, |row| fault(row[0], read(row[0]), 32, &row[2..]));
    assert_eq!(rows.len(), 14);
}

/// The reference stepper is held to these results too, since Golly 3.3 lacks the rules.
#[test]
fn golly_5s_soups() {
    let Some(table) = outside::shared("golly5-rules.tsv") else { return };
    let table = fs::read_to_string(table).unwrap();
    let at_origin = |cells: &Cells| -> Cells {
        let [left, top] = [0, 1].map(|axis| cells.keys().map(|&(x, y)| [x, y][axis]).min());
        cells
            .iter()
            .map(|(&(x, y), &state)| ((x - left.unwrap(), y - top.unwrap()), state))
            .collect()
    };
    for row in rows(&table) {
        let &[_, rule, generations, start, end] = &row[..] else { panic!("{row:?}") };
        let (name, grid) = rule.split_at(rule.find(':').unwrap_or(rule.len()));
        let read = |rule: &str, cells: &str| {
            format!("#CXRLE Pos=-6,-6\nx = 0, y = 0, rule = {rule}\n{cells}")
                .parse::<Document>()
                .unwrap()
        };
        let (start, generations) = (read(rule, start), generations.parse().unwrap());
        let cells = cells_of(start.pattern());
        let result = step_grid(&cells, &lidka_reference::Rule::parse(name), grid, 0, generations);
        assert!(at_origin(&result) == at_origin(&cells_of(read(name, end).pattern())), "{rule}");
        let mut universe = Universe::new(start, &Options::new().threads(1)).unwrap();
        universe.advance(generations).unwrap();
        assert!(cells_of(&universe.copy(None).unwrap()) == result, "{rule}");
    }
    assert_eq!(rows(&table).len(), 62);
}

#[test]
fn lifewikis_patterns() {
    let Some(files) = unpacked("lifewiki.tar.gz") else { return };
    let rows = rows(str::from_utf8(&files["expected.tsv"]).unwrap());
    let read = |name: &str| Reader::new().read(&files[name][..]);
    assert_no_faults(&rows, |row| fault(row[0], read(row[0]), 100, &row[1..3]));
    assert_eq!(rows.len(), 2846);
}
