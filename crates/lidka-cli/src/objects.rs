//! `lidka objects` and `lidka find`: say where the parts of a pattern are.

use crate::progress::{advanced, cancellable};
use crate::query::QueryArgs;
use lidka::analysis::{find, objects};
use lidka_cli_shared::{Failure, InputArgs, Outcome, print};
use std::path::PathBuf;

pub(crate) const ABOUT: &str = "List the separate objects of a pattern, and where they are";
pub(crate) const ABOUT_FIND: &str = "List where a part stands, in any orientation and phase";

const EXAMPLES: &str = "\
Examples:
  lidka objects r-pentomino -g 1103
  lidka objects acorn -g 1e12 --json";

const FIND_EXAMPLES: &str = "\
Examples:
  lidka find glider gosper-gun -g 120
  lidka find eater circuit.rle --json

A match has dead cells all around it. x and y are the corner of its bounds.";

#[derive(clap::Args)]
#[command(about = ABOUT, after_help = EXAMPLES)]
pub(crate) struct ObjectsArgs {
    #[command(flatten)]
    query: QueryArgs,

    #[command(flatten)]
    input: InputArgs,
}

#[derive(clap::Args)]
#[command(about = ABOUT_FIND, after_help = FIND_EXAMPLES)]
pub(crate) struct FindArgs {
    /// What to look for: a file, a built-in name or an apgcode
    part: PathBuf,

    #[command(flatten)]
    query: QueryArgs,

    #[command(flatten)]
    input: InputArgs,
}

impl ObjectsArgs {
    pub(crate) fn run(self) -> Outcome {
        let (QueryArgs { generations, json }, input) = (&self.query, &self.input);
        let document = advanced(input.load()?, generations, &input.options())?;
        let found = cancellable(|control| objects(&document, &input.options(), control))?;
        if *json { print(found.to_json()) } else { print(found) }
    }
}

impl FindArgs {
    pub(crate) fn run(self) -> Outcome {
        let (QueryArgs { generations, json }, input) = (&self.query, &self.input);
        let document = input.load()?;
        let part = input.load_part(&self.part, &document)?;
        if part.pattern().is_empty() {
            return Err(Failure::input("it has no live cells").about(self.part.display()));
        }
        let document = advanced(document, generations, &input.options())?;
        let found = cancellable(|control| find(&part, &document, &input.options(), control))?;
        if *json { print(found.to_json()) } else { print(found) }
    }
}
