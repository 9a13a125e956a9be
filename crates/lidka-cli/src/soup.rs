//! `lidka soup`: write a random pattern.

use crate::search::SearchSoupArgs;
use crate::{Failure, Outcome, OutputArgs, ResourceArgs, warn};
use crate::{parse_density, parse_seed, parse_size};
use lidka::{Document, Edges, Pattern, Rule, Topology};
use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  lidka soup 8x8 --seed 1 --to json
  lidka soup 200x100 --density 30% | lidka identify
  lidka soup 4096x4096 --seed 1 --rule B3/S23:T4096,4096 -o big.rle

The result is RLE unless --to or -o names another format.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct SoupArgs {
    /// Width and height in cells, such as 640x480
    #[arg(value_name = "WxH", value_parser = parse_size)]
    size: Option<(u64, u64)>,

    /// The chance that a cell is live, such as 0.3 or 30%
    #[arg(long, value_name = "P", default_value = "0.5", value_parser = parse_density)]
    density: f64,

    /// A number or a word; the same seed gives the same cells everywhere [default: a new one]
    #[arg(long, value_name = "S")]
    seed: Option<String>,

    /// The rule to write; on a grid, such as B3/S23:T512,512, the soup is centred
    #[arg(long, default_value = "B3/S23")]
    rule: String,

    /// Look here for .rule files
    #[arg(long = "rule-dir", value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    rule_dirs: Vec<PathBuf>,

    #[command(flatten)]
    output: OutputArgs,

    #[command(flatten)]
    from_search: SearchSoupArgs,

    #[command(flatten)]
    resources: ResourceArgs,
}

impl SoupArgs {
    pub(crate) fn run(self) -> Outcome {
        self.output.check()?;
        let format = self.output.format(None);
        let (rule, mut topology) = Rule::with_grid(&self.rule, &self.rule_dirs)
            .map_err(|error| Failure::from(error).about("--rule"))?;
        let mut soup = match self.from_search.soup(self.seed.as_deref())? {
            Some(soup) => soup,
            None => self.random_soup()?,
        };
        let (width, height) = soup.size;
        if topology != Topology::PLANE {
            soup.cells = soup.cells.translate(-i128::from(width / 2), -i128::from(height / 2))?;
        } else if format.is_matrix() {
            // A board keeps the rows and columns that happen to be empty.
            topology = Topology::board(width, height, Edges::Dead);
        }
        let mut document = Document::new(soup.cells, rule, topology)?;
        document.set_comments(vec![format!("lidka soup {}", soup.recipe)]);
        document.warnings().iter().for_each(warn);
        self.output.write(&document, format)
    }

    fn random_soup(&self) -> Outcome<Soup> {
        let (width, height) =
            self.size.ok_or_else(|| Failure::usage("give the soup's size, like 640x480"))?;
        let seed = self.seed.as_deref().map_or_else(fresh_seed, parse_seed);
        let density = self.density;
        let options = self.resources.options();
        Ok(Soup {
            cells: Pattern::soup(width, height, density, seed, 0..height, &options)?,
            size: (width, height),
            recipe: format!("{width}x{height} --density {density} --seed {seed}"),
        })
    }
}

/// Random cells in a rectangle with its corner at (0, 0).
pub(crate) struct Soup {
    pub(crate) cells: Pattern,
    pub(crate) size: (u64, u64),
    /// The arguments of `lidka soup` that make it again.
    pub(crate) recipe: String,
}

/// A seed that differs from run to run, and is short enough to type again.
pub(crate) fn fresh_seed() -> u64 {
    RandomState::new().hash_one(()) % 1_000_000_000_000
}
