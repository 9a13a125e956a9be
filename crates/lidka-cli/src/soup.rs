//! `lidka soup`: write a random pattern.

use lidka::analysis::{Search, Symmetry};
use lidka::internal::soup_area;
use lidka::{Document, Edges, Pattern, Rule, Soup, Topology};
use lidka_cli_shared::{Failure, MemoryArgs, Outcome, OutputArgs};
use lidka_cli_shared::{
    fresh_seed, parse_count, parse_density, parse_seed, parse_size, soup_options, warn,
};
use std::path::PathBuf;

pub(crate) const ABOUT: &str = "Write a random pattern";

const EXAMPLES: &str = "\
Examples:
  lidka soup 8x8 --seed 1 --to json
  lidka soup 200x100 --density 30% | lidka identify
  lidka soup 4096x4096 --seed 1 --rule B3/S23:T4096,4096 -o big.rle

The result is RLE unless --to or -o names another format.";

#[derive(clap::Args)]
#[command(about = ABOUT, after_help = EXAMPLES)]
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

    /// Write the soup with this number from `lidka search`, in place of a new one
    #[arg(long, value_name = "N", value_parser = parse_count, requires = "seed")]
    #[arg(help_heading = "A soup of a search")]
    number: Option<u64>,

    /// The symmetry of that search [default: C1]
    #[arg(long, requires = "number", help_heading = "A soup of a search")]
    symmetry: Option<Symmetry>,

    /// The size of that search's soups [default: 16x16]
    #[arg(long = "size", value_name = "WxH", value_parser = parse_size, requires = "number")]
    #[arg(conflicts_with = "size", help_heading = "A soup of a search")]
    search_size: Option<(u64, u64)>,

    #[command(flatten)]
    memory: MemoryArgs,
}

impl SoupArgs {
    pub(crate) fn run(self) -> Outcome {
        self.output.check()?;
        let format = self.output.format(None);
        let (rule, mut topology) = Rule::parse_with_grid(&self.rule, &self.rule_dirs)
            .map_err(|error| Failure::from(error).about("--rule"))?;
        let mut soup = match self.number.zip(self.seed.as_deref()) {
            Some((number, seed)) => self.search_soup(seed, number, &rule)?,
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
        document.set_comments(vec![format!("lidka soup {}", soup.arguments)]);
        document.warnings().iter().for_each(warn);
        self.output.write(&document, format, &self.memory.options())
    }

    fn search_soup(&self, seed: &str, number: u64, rule: &Rule) -> Outcome<RandomCells> {
        // A rule that cannot be searched has the soups of Life.
        let is_searchable = Search::new(rule.clone(), seed, Symmetry::default()).is_ok();
        let rule = if is_searchable { rule.clone() } else { Rule::default() };
        let mut search =
            Search::new(rule, seed, self.symmetry.unwrap_or_default())?.density(self.density)?;
        if let Some((width, height)) = self.size.or(self.search_size) {
            search = search.size(width, height)?;
        }
        let area = soup_area(&search);
        Ok(RandomCells {
            cells: search.soup(number)?.translate(-area.x(), -area.y())?,
            size: (u64::try_from(area.width())?, u64::try_from(area.height())?),
            arguments: format!("{} --number {number}", soup_options(&search).unwrap_or_default()),
        })
    }

    fn random_soup(&self) -> Outcome<RandomCells> {
        let (width, height) =
            self.size.ok_or_else(|| Failure::usage("give the soup's size, like 640x480"))?;
        let seed = self.seed.as_deref().map_or_else(fresh_seed, parse_seed);
        let density = self.density;
        let options = self.memory.options();
        Ok(RandomCells {
            cells: Soup::new(width, height).density(density).seed(seed).pattern(&options)?,
            size: (width, height),
            arguments: format!("{width}x{height} --density {density} --seed {seed}"),
        })
    }
}

/// Random cells in a rectangle with its corner at (0, 0).
struct RandomCells {
    cells: Pattern,
    size: (u64, u64),
    /// The arguments of `lidka soup` that make it again.
    arguments: String,
}
