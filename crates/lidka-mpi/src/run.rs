//! `lidka-mpi run` and `lidka-mpi info`: stepping the bands together, with checkpoints.

use crate::grid::Block;
use crate::load::{Board, LoadArgs};
use crate::pbm::SharedFile;
use crate::rle;
use crate::world::{Together, World};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use lidka::internal::{background_is_live, is_gzip_path};
use lidka::{Format, Int, Rule};
use lidka_cli::{Failure, Outcome, OutputArgs, Report, parse_count, parse_generations, warn};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

fn format_parser() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(["rle", "pbm"]).try_map(|name| name.parse::<Format>())
}

#[derive(clap::Args)]
#[command(mut_arg("to", |to| to.value_parser(format_parser()).ignore_case(true)))]
pub struct RunArgs {
    #[command(flatten)]
    output: OutputArgs,

    #[command(flatten)]
    advance: AdvanceArgs,
}

impl RunArgs {
    pub fn run(self, world: &World) -> Together {
        let path = self.output.file();
        let picture = match (self.output.format(None), path) {
            (Format::Rle, _) => world.on_root(|| self.output.check()).map(|_| None)?,
            (Format::Pbm, Some(path)) if !is_gzip_path(path) => Some(SharedFile::new(world, path)?),
            _ => world.agree(Err(Failure::usage(
                "lidka-mpi writes RLE, or PBM to an uncompressed file",
            )))?,
        };
        let mut board = self.advance.run(world, 1)?;
        match picture {
            Some(file) => file.save(world, &board.grid, &board.band),
            None => {
                let bounds = survey(world, &mut board)?.bounds;
                rle::save(world, &self.output, bounds, &board.grid, &board.band)
            }
        }
    }
}

#[derive(clap::Args)]
pub struct InfoArgs {
    /// Print one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    advance: AdvanceArgs,
}

impl InfoArgs {
    pub fn run(self, world: &World) -> Together {
        let report = survey(world, &mut self.advance.run(world, 0)?)?;
        world.on_root(|| report.print(self.json)).map(drop)
    }
}

#[derive(clap::Args)]
struct AdvanceArgs {
    /// Advance this many generations, such as 1000 or 1e6 [default: 1 for run, 0 for info]
    #[arg(short, long, value_name = "N", value_parser = parse_count, allow_negative_numbers = true)]
    generations: Option<u64>,

    /// Advance to this generation, wherever the pattern starts
    #[arg(long, value_name = "N", value_parser = parse_generations, conflicts_with = "generations")]
    until: Option<Int>,

    /// Keep the latest checkpoint in this PBM file
    #[arg(long, value_name = "FILE", help_heading = "Checkpoints")]
    checkpoint: Option<PathBuf>,

    /// The time from the end of one checkpoint to the next, such as 90s, 10m or 2h
    #[arg(long, value_name = "TIME", default_value = "10m", value_parser = parse_time)]
    #[arg(requires = "checkpoint", help_heading = "Checkpoints")]
    checkpoint_every: Duration,

    /// Start from the checkpoint if it exists, in place of the pattern or soup
    #[arg(long, requires_all = ["checkpoint", "until"], conflicts_with = "generations")]
    #[arg(help_heading = "Checkpoints")]
    resume: bool,

    #[command(flatten)]
    start: LoadArgs,
}

impl AdvanceArgs {
    fn run(self, world: &World, default_generations: u64) -> Together<Board> {
        let path = self.checkpoint.as_deref();
        let checkpoint = path.map(|path| SharedFile::new(world, path)).transpose()?;
        let resumed = path.filter(|path| self.resume && world.share(path.exists()));
        let rule_folders = self.start.rule_folders();
        let mut board = self.start.load(world, resumed)?;
        let Board { grid, band, generations_per_exchange } = &mut board;
        let mut remaining = match &self.until {
            Some(end) => world.agree(distance(grid.description.generation(), end))?,
            None => self.generations.unwrap_or(default_generations),
        };
        let (rule, topology) = (grid.description.rule(), grid.description.topology());
        if checkpoint.is_some()
            && background_is_live(rule, true)
            && !topology.is_board()
            && !grid.wraps
        {
            return world.agree(Err(Failure::usage(format_args!(
                "under {rule}, the grid {topology} has a live background beyond its edges, which a \
                 checkpoint cannot record; use a torus, or a board with --edges dead"
            ))));
        }
        if let Some(path) = path {
            world.on_root(|| check_rule_is_found(rule, path, &rule_folders))?;
        }
        if world.is_root() && grid.band_count < world.size {
            warn(format_args!(
                "the grid has rows for only {} of {} ranks",
                grid.band_count, world.size
            ));
        }

        // One band with nothing to stop for runs straight through, and so can skip cycles.
        let is_free = grid.band_count == 1 && checkpoint.is_none();
        let mut last_saved = Instant::now();
        while remaining > 0 {
            let count = if is_free { remaining } else { remaining.min(*generations_per_exchange) };
            let generation = grid.description.generation().clone();
            world
                .agree(band.advance(world, grid, count).map_err(|failure| {
                    failure.about(format_args!("at generation {generation}"))
                }))?;
            grid.description.set_generation(generation + count);
            remaining -= count;
            if let Some(file) = &checkpoint
                && world.share(last_saved.elapsed() >= self.checkpoint_every)
            {
                file.save(world, grid, band)?;
                last_saved = Instant::now();
            }
        }
        Ok(board)
    }
}

/// A checkpoint holds only the name of a rule table, which is looked for beside it and then in the
/// pattern's `folders`. Whichever has the name must give this very table.
fn check_rule_is_found(rule: &Rule, checkpoint: &Path, folders: &[PathBuf]) -> Outcome {
    let Some(table) = rule.table_text() else { return Ok(()) };
    let is_same_in = |folders: &[PathBuf]| {
        let (found, _) = Rule::parse_with_grid(&rule.to_string(), folders).ok()?;
        Some(found.table_text().map(str::trim) == Some(table.trim()))
    };
    let own = checkpoint.parent().map(Path::to_path_buf);
    let on_resuming: Vec<_> = own.into_iter().chain(folders.iter().cloned()).collect();
    match (is_same_in(&on_resuming), is_same_in(folders)) {
        (Some(true), Some(true) | None) => Ok(()),
        (None, _) => Err(Failure::usage(format_args!(
            "a checkpoint cannot hold the table of the rule {rule}; save it as {rule}.rule beside \
             the pattern"
        ))),
        _ => Err(Failure::usage(format_args!(
            "{rule}.rule beside the checkpoint differs from the pattern's rule of that name"
        ))),
    }
}

fn distance(start: &Int, end: &Int) -> Outcome<u64> {
    u64::try_from(&(end - start)).map_err(|_| {
        let fault = if end < start { "is already past" } else { "is 2^64 or more before" };
        Failure::input(format_args!("the pattern, at generation {start}, {fault} --until {end}"))
    })
}

fn survey(world: &World, Board { grid, band, .. }: &mut Board) -> Together<Report> {
    let (population, bounds) = world.agree(band.survey().map_err(Failure::from))?;
    let populations = world.gather([population]);
    let all_bounds = world.gather(bounds.map_or([0; 4], Block::to_words));
    let all_bounds = all_bounds.into_iter().map(Block::from_words).filter(|block| block.height > 0);
    let description = &grid.description;
    Ok(Report {
        name: description.name().map(str::to_owned),
        rule: description.rule().clone(),
        topology: description.topology().clone(),
        generation: description.generation().clone(),
        population: populations.iter().fold(Int::ZERO, |sum, &[population]| sum + population),
        bounds: all_bounds.map(|block| block.within(&grid.area)).reduce(|a, b| a.union(&b)),
    })
}

fn parse_time(text: &str) -> Result<Duration, String> {
    let unit = |(letter, seconds)| Some((text.strip_suffix(letter)?, seconds));
    let (number, seconds) =
        [('s', 1.0), ('m', 60.0), ('h', 3600.0)].into_iter().find_map(unit).unwrap_or((text, 1.0));
    let time = number
        .parse()
        .ok()
        .and_then(|number: f64| Duration::try_from_secs_f64(number * seconds).ok());
    time.ok_or_else(|| "write a time like 90s, 10m or 2h".into())
}
