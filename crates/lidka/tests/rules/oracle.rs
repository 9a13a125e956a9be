//! Runs a soup in `bgolly` and in each of Lidka's engines.

use std::fmt::Write;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use fastrand::Rng;
use lidka::{Document, EngineKind, ErrorKind, Format, Options, Pattern, Reader, Rule, Universe};
use lidka_reference::{Cells, outside};
use tempfile::TempDir;

/// A random pattern, saved in a folder of its own.
pub struct Soup {
    folder: TempDir,
    /// With its grid.
    pub rule: String,
    pub cells: Cells,
    pub first_generation: u64,
    /// The rule and the `.rule` file, for messages.
    pub description: String,
}

impl Soup {
    /// Fills a finite side from edge to edge, and a short stretch of an infinite one.
    pub fn new(rng: &mut Rng, rule: String, rule_file: Option<&str>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        if let Some(text) = rule_file {
            fs::write(folder.path().join("Random.rule"), text).unwrap();
        }
        let description = format!("{rule}\n{}", rule_file.unwrap_or(""));
        let (parsed, grid) = Rule::parse_with_grid(&rule, &[folder.path().to_owned()])
            .unwrap_or_else(|error| panic!("{error}\n{description}"));
        let mut span = |side: Option<u64>| match side {
            Some(length) => (-(length as i64 / 2), length as i64),
            None => (rng.i64(-12..0), rng.i64(8..14)),
        };
        let ((left, width), (top, height)) = (span(grid.width()), span(grid.height()));
        let first_generation = rng.u64(..2);
        let mut text = format!(
            "#CXRLE Pos={left},{top} Gen={first_generation}\nx = {width}, y = {height}, rule = {rule}\n"
        );
        let mut cells = Cells::new();
        for y in top..top + height {
            for x in left..left + width {
                let state = [0, 0, 1, rng.u8(1..=(parsed.states() - 1) as u8)][rng.usize(..4)];
                if state == 0 {
                    text.push('.');
                    continue;
                }
                cells.insert((x, y), state);
                text.extend((state > 24).then(|| char::from(b'o' + (state - 1) / 24)));
                text.push(char::from(b'A' + (state - 1) % 24));
            }
            text.push_str("$\n");
        }
        let soup = Self { folder, rule, cells, first_generation, description };
        fs::write(soup.path(), text + "!\n").unwrap();
        soup
    }

    /// The same soup, in the file that Lidka writes for it.
    pub fn rewritten(self) -> Self {
        let mut text = Vec::new();
        self.document().write(&mut text, Format::Rle).unwrap();
        fs::write(self.path(), text).unwrap();
        self
    }

    fn path(&self) -> PathBuf {
        self.folder.path().join("soup.rle")
    }

    pub fn document(&self) -> Document {
        Reader::new().read_path(self.path()).unwrap()
    }

    /// The cells that Golly has after `generations`, or `None` if it is not installed. `reach` is
    /// the rule's, and bounds the area to ask about.
    pub fn in_golly(&self, algorithm: &str, generations: u64, reach: u64) -> Option<Cells> {
        let (grid, most) = (self.document().topology().clone(), 14 + generations * reach);
        let [columns, rows] = [grid.width(), grid.height()].map(|side| {
            let half = side.map_or(most, |length| length / 2 + 1) as i64;
            -half..=half
        });
        let mut script = "step 1\n".repeat(generations as usize);
        for y in rows {
            columns.clone().for_each(|x| writeln!(script, "get {x} {y}").unwrap());
        }
        fs::write(self.folder.path().join("script"), script).unwrap();
        let output = Command::new(outside::bgolly()?)
            .current_dir(&self.folder)
            .args(["-a", algorithm, "-s", "./", "--exec", "script", "soup.rle"])
            .output()
            .unwrap();
        let printed = String::from_utf8_lossy(&output.stdout);
        assert!(
            output.status.success() && printed.contains("At "),
            "{printed}\n{}",
            self.description
        );
        let cells = printed.lines().filter_map(|line| {
            let (position, state) = line.strip_prefix("At ")?.split_once(" -> ")?;
            let (x, y) = position.split_once(',')?;
            // Larger than Life answers -1 beyond its grid.
            let state = if state == "-1" { 0 } else { state.parse().unwrap() };
            Some(((x.parse().unwrap(), y.parse().unwrap()), state))
        });
        Some(cells.filter(|&(_, state)| state != 0).collect())
    }

    /// Checks every engine that accepts the soup. `Auto` must.
    pub fn assert_becomes(&self, generations: u64, expected: &Cells) {
        for engine in [EngineKind::Auto, EngineKind::Dense, EngineKind::Tiles, EngineKind::HashLife]
        {
            let result = Universe::new(self.document(), &Options::new().engine(engine).threads(1))
                .and_then(|mut universe| {
                    universe.advance(generations / 2)?;
                    universe.advance(generations - generations / 2)?;
                    universe.copy(None)
                });
            match result {
                Ok(pattern) => assert!(
                    cells_of(&pattern) == *expected,
                    "{engine:?} differs on {}",
                    self.description
                ),
                Err(error)
                    if error.kind() == ErrorKind::Unsupported && engine != EngineKind::Auto => {}
                Err(error) => panic!("{engine:?}: {error} on {}", self.description),
            }
        }
    }
}

pub fn cells_of(pattern: &Pattern) -> Cells {
    pattern.cells().unwrap().into_iter().map(|(x, y, state)| ((x, y), state)).collect()
}
