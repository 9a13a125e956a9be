//! The options of a soup search, and the search that they and its files describe.

use crate::given::GivenOptions;
use crate::{Failure, Outcome, ResourceArgs, check_writable, fresh_seed, warn};
use crate::{parse_count, parse_density, parse_size};
use clap::ValueHint;
use lidka::analysis::{Census, Limits, Symmetry};
use lidka::internal::{OwnPatterns, SearchRequest, continued_census, read_census, reader_beside};
use lidka::{Reader, Rule, Topology};
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "\
Examples:
  lidka search --soups 100000
  lidka search --soups 1e6 --seed mine --symmetry D8_1 --json
  lidka search --soups 1000 --rule B36/S23
  lidka search --census mine.json          Runs until it is stopped; the same command goes on
  lidka search --from collisions.rle

The usual soups are apgsearch's. Nothing is sent anywhere.";

const SYMMETRY_HELP: &str = "C1, C2_1, C2_2, C2_4, C4_1, C4_4, D2_+1, D2_+2, D2_x, D2_xo, D4_+1, \
                             D4_+2, D4_+4, D4_x1, D4_x4, D8_1 or D8_4; for hexagons C3_1, C6, \
                             D6_1, D6_1o or D12; or the shape 8x32, 4x64, 2x128 or 1x256";

/// The options of a soup search.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct SearchArgs {
    // This comes first, since each later field takes its value out of what was parsed.
    #[command(flatten)]
    given: GivenOptions,

    /// How many soups to run, such as 20000 or 1e6 [default with --census: until stopped]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    #[arg(required_unless_present_any = ["census", "from"])]
    soups: Option<u64>,

    /// Add to this file and go on from its last soup; options left out are as in the file
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub census: Option<PathBuf>,

    /// Any text; the same seed gives the same soups everywhere [default: a new one]
    #[arg(long, value_name = "S")]
    seed: Option<String>,

    /// The number of the first soup
    #[arg(long, value_name = "N", default_value = "0", value_parser = parse_count)]
    first_soup: u64,

    #[arg(long, default_value = "C1", help = SYMMETRY_HELP)]
    symmetry: Symmetry,

    /// The width and height of a soup, before a symmetry copies it [default: 16x16]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<(u64, u64)>,

    /// The chance that a cell is live, such as 0.3 or 30% [default: 0.5]
    #[arg(long, value_name = "P", value_parser = parse_density)]
    density: Option<f64>,

    /// Run the patterns of this file, one RLE after another, in place of soups; `-` is standard input
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    #[arg(conflicts_with_all = ["seed", "symmetry", "size", "density"])]
    from: Option<PathBuf>,

    /// The rule, with no grid; the patterns of --from have their own unless it is given
    #[arg(long, default_value = "B3/S23")]
    rule: String,

    /// Look here for .rule files
    #[arg(long = "rule-dir", value_name = "DIR", value_hint = ValueHint::DirPath)]
    rule_dirs: Vec<PathBuf>,

    /// Count a soup as unsettled after this many generations
    #[arg(long, value_name = "N", default_value_t = Limits::for_soups().generations())]
    #[arg(value_parser = parse_count)]
    max_generations: u64,

    /// Count a soup as unsettled when it has more cells than this
    #[arg(long, value_name = "N", default_value_t = Limits::for_soups().population())]
    #[arg(value_parser = parse_count)]
    max_population: u64,

    /// Print one JSON object
    #[arg(long)]
    pub json: bool,

    /// Threads and memory.
    #[command(flatten)]
    pub resources: ResourceArgs,
}

/// The three ways to say what a search runs, as the usage lines of `program`.
pub fn search_usage(program: &str) -> String {
    let ways = ["--soups <N>", "--census <FILE>", "--from <FILE>"];
    ways.map(|way| format!("{program} search [OPTIONS] {way}")).join("\n       ")
}

/// What a search needs besides its options. One process gets it, and any other is given a copy.
#[derive(Default)]
pub struct SearchInputs {
    /// The seed if none is named.
    pub new_seed: String,
    /// The bytes of the census file, or none if there is no file yet.
    pub census: Vec<u8>,
    /// The bytes of the file of patterns.
    pub patterns: Vec<u8>,
}

impl SearchArgs {
    /// Reads the files, and makes up a seed.
    ///
    /// # Errors
    /// If a file cannot be read, or the census cannot be written.
    pub fn inputs(&self) -> Outcome<SearchInputs> {
        let (mut census, mut patterns) = (Vec::new(), Vec::new());
        if let Some(path) = &self.census {
            check_writable(path)?;
            if path.is_file() {
                census = read_file(path)?;
            } else if path.exists() || path == Path::new("-") {
                let message = "--census needs a plain file; --json prints a census";
                return Err(Failure::usage(message));
            }
        }
        if let Some(path) = &self.from {
            patterns = read_file(path)?;
        }
        Ok(SearchInputs { new_seed: format!("lidka_{}_", fresh_seed()), census, patterns })
    }

    /// The census so far, and the numbers of the soups to add. It warns only if `may_warn`.
    ///
    /// # Errors
    /// If the options or files cannot be used, or do not fit together.
    pub fn plan(&self, inputs: &SearchInputs, may_warn: bool) -> Outcome<(Census, Range<u64>)> {
        let about_census = |error| match &self.census {
            Some(path) => Failure::from(error).about(path.display()),
            None => Failure::from(error),
        };
        let rule =
            self.given.only("rule", &self.rule).map(|text| self.parse_rule(text)).transpose()?;
        let earlier = read_census(&inputs.census).map_err(about_census)?;
        let patterns =
            self.from.as_ref().map(|path| self.patterns(path, &inputs.patterns, may_warn));
        let mut request = SearchRequest {
            soups: self.soups,
            first_soup: self.given.only("first_soup", self.first_soup),
            seed: self.seed.clone(),
            rule,
            symmetry: self.given.only("symmetry", self.symmetry),
            size: self.size,
            density: self.density,
            max_generations: self.given.only("max_generations", self.max_generations),
            max_population: self.given.only("max_population", self.max_population),
            from: patterns.transpose()?,
        };
        let search = request.search(earlier.as_ref(), &inputs.new_seed)?;
        let census = continued_census(&search, earlier.as_ref()).map_err(about_census)?;
        let soups = request.soups(&census).map_err(about_census)?;
        let too_far = || Failure::usage("--first-soup and --soups must add up to less than 2^64");
        Ok((census, soups.ok_or_else(too_far)?))
    }

    fn patterns(&self, path: &Path, bytes: &[u8], may_warn: bool) -> Outcome<OwnPatterns> {
        let reader = self.rule_dirs.iter().fold(Reader::new(), Reader::rule_dir);
        let rule = self.given.only("rule", self.rule.as_str());
        let reader = rule.into_iter().fold(reader_beside(&reader, path), Reader::rule);
        let name = file_name(path);
        let tell = |text| _ = may_warn.then(|| warn(format_args!("{name}: {text}")));
        OwnPatterns::read(&reader, bytes, tell).map_err(|error| Failure::from(error).about(name))
    }

    fn parse_rule(&self, text: &str) -> Outcome<Rule> {
        let found = Rule::parse_with_grid(text, &self.rule_dirs);
        match found.map_err(|error| Failure::from(error).about("--rule"))? {
            (rule, topology) if topology == Topology::PLANE => Ok(rule),
            _ => Err(Failure::usage("soups run on the unbounded plane: give --rule no grid")),
        }
    }
}

/// All the bytes of a file, or of standard input for `-`.
///
/// # Errors
/// If it cannot be read. The message names the file.
pub fn read_file(path: &Path) -> Outcome<Vec<u8>> {
    let mut bytes = Vec::new();
    let outcome = match path == Path::new("-") {
        true => io::stdin().read_to_end(&mut bytes).map(|_| bytes),
        false => std::fs::read(path),
    };
    outcome.map_err(|error| Failure::from(error).about(file_name(path)))
}

/// What messages call the file that [`read_file`] reads.
pub fn file_name(path: &Path) -> String {
    if path == Path::new("-") { "standard input".into() } else { path.display().to_string() }
}
