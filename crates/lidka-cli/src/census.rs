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
        let mut total = read(&self.files[0])?;
        for path in &self.files[1..] {
            total
                .merge(&read(path)?)
                .map_err(|error| Failure::from(error).about(file_name(path)))?;
        }
        print_census(&total, self.json)
    }
}

fn read(path: &Path) -> Outcome<Census> {
    let census = read_census(&read_file(path)?).map_err(Failure::from);
    let census = census.and_then(|census| census.ok_or_else(|| Failure::input("it is empty")));
    census.map_err(|failure| failure.about(file_name(path)))
}
