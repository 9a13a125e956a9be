//! `lidka census`: merge census files and print the result.

use lidka::analysis::Census;
use lidka::internal::read_census;
use lidka_cli_shared::{Failure, Outcome, file_name, print_census, read_file};
use std::path::{Path, PathBuf};

pub(crate) const ABOUT: &str = "Merge the census files of a search and print the result";

const EXAMPLES: &str = "\
Examples:
  lidka census mine.json
  lidka census desktop.json laptop.json --json > both.json

The files must be of one rule, seed and symmetry, and have no soup in common.";

#[derive(clap::Args)]
#[command(about = ABOUT, after_help = EXAMPLES)]
pub(crate) struct CensusArgs {
    /// What `lidka search` has written with --census or --json; `-` is standard input
    #[arg(value_name = "FILE", required = true, value_hint = clap::ValueHint::FilePath)]
    files: Vec<PathBuf>,

    /// Print one JSON object, which is a census file too
    #[arg(long)]
    json: bool,
}

impl CensusArgs {
    pub(crate) fn run(self) -> Outcome {
        let files = self.files;
        #[cfg(not(unix))]
        let files = Vec::from_iter(files.into_iter().flat_map(expand_wildcards));
        let mut total = read(&files[0])?;
        for path in &files[1..] {
            total
                .merge(&read(path)?)
                .map_err(|error| Failure::from(error).about(file_name(path)))?;
        }
        print_census(&total, self.json)
    }
}

/// The shells of Windows leave `*` and `?` to the program. A name that matches nothing is kept.
#[cfg(not(unix))]
fn expand_wildcards(path: PathBuf) -> Vec<PathBuf> {
    let options = glob::MatchOptions { case_sensitive: false, ..glob::MatchOptions::new() };
    // Brackets are plain characters there.
    let pattern = path
        .to_str()
        .filter(|it| it.contains(['*', '?']))
        .map(|it| it.replace('[', "[[]").replace("**", "*"));
    let matches = pattern.and_then(|pattern| glob::glob_with(&pattern, options).ok());
    let files: Vec<_> = matches.into_iter().flatten().flatten().collect();
    if files.is_empty() { vec![path] } else { files }
}

fn read(path: &Path) -> Outcome<Census> {
    let census = read_census(&read_file(path)?).map_err(Failure::from);
    let census = census.and_then(|census| census.ok_or_else(|| Failure::input("it is empty")));
    census.map_err(|failure| failure.about(file_name(path)))
}
