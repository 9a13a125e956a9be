//! `lidka objects` and `lidka find`: say where the parts of a pattern are.

use crate::progress::{advance, cancellable};
use lidka::analysis::{find, objects};
use lidka::{Document, Int, Universe};
use lidka_cli_shared::{Failure, InputArgs, Outcome, parse_generations, print};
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
    subject: SubjectArgs,
}

#[derive(clap::Args)]
#[command(about = ABOUT_FIND, after_help = FIND_EXAMPLES)]
pub(crate) struct FindArgs {
    /// What to look for: a file, a built-in name or an apgcode
    part: PathBuf,

    #[command(flatten)]
    subject: SubjectArgs,
}

// A doc comment here would become the description of both commands.
#[derive(clap::Args)]
struct SubjectArgs {
    /// Advance this many generations first, such as 1000, 1e6 or 2^100
    #[arg(short, long, value_name = "N", default_value = "0")]
    #[arg(value_parser = parse_generations, allow_negative_numbers = true)]
    generations: Int,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    input: InputArgs,
}

impl SubjectArgs {
    fn advanced(&self, document: Document) -> Outcome<Document> {
        if self.generations.is_zero() {
            return Ok(document);
        }
        let mut universe = Universe::new(document, &self.input.options())?;
        advance(&mut universe, &self.generations)?;
        Ok(universe.document()?)
    }
}

impl ObjectsArgs {
    pub(crate) fn run(self) -> Outcome {
        let SubjectArgs { input, json, .. } = &self.subject;
        let document = self.subject.advanced(input.load()?)?;
        let found = cancellable(|control| objects(&document, &input.options(), control))?;
        if *json { print(found.to_json()) } else { print(found) }
    }
}

impl FindArgs {
    pub(crate) fn run(self) -> Outcome {
        let SubjectArgs { input, json, .. } = &self.subject;
        let document = input.load()?;
        let part = input.load_part(&self.part, &document)?;
        if part.pattern().is_empty() {
            return Err(Failure::input("it has no live cells").about(self.part.display()));
        }
        let document = self.subject.advanced(document)?;
        let found = cancellable(|control| find(&part, &document, &input.options(), control))?;
        if *json { print(found.to_json()) } else { print(found) }
    }
}
