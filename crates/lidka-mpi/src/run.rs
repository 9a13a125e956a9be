//! `lidka-mpi run` and `lidka-mpi info`: stepping the bands together, with checkpoints.

use crate::grid::GridRect;
use crate::load::{LoadArgs, SharedBoard};
use crate::pbm::SharedFile;
use crate::rle;
use crate::world::{Collective, Stop, World};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use lidka::internal::is_gzip_path;
use lidka::{Format, Int};
use lidka_cli_shared::{CheckpointArgs, DeferredInterrupt, Failure, Outcome, OutputArgs, Report};
use lidka_cli_shared::{catch_interrupts, exit_code, parse_count, warn};
use std::path::Path;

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
    pub fn run(self, world: &World) -> Collective {
        let path = self.output.file();
        let picture = match (self.output.format(None), path) {
            (Format::Rle, _) => world.on_root(|| self.output.check()).map(|_| None)?,
            (Format::Pbm, Some(path)) if !is_gzip_path(path) => Some(SharedFile::new(world, path)?),
            _ => world.agree(Err(Failure::usage(
                "lidka-mpi writes RLE, or PBM to an uncompressed file",
            )))?,
        };
        let mut run = self.advance.run(world, 1, path.is_some())?;
        if run.signal_code.is_none() || path.is_some() {
            let board = &mut run.board;
            match picture {
                Some(file) => file.save(world, &board.grid, &board.band)?,
                None => {
                    let bounds = report(world, board)?.bounds;
                    rle::save(world, &self.output, bounds, &board.grid, &board.band)?;
                }
            }
        }
        run.fail_if_interrupted(world, path)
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
    pub fn run(self, world: &World) -> Collective {
        let mut run = self.advance.run(world, 0, false)?;
        run.fail_if_interrupted(world, None)?;
        let report = report(world, &mut run.board)?;
        world.on_root(|| report.print(self.json)).map(drop)
    }
}

#[derive(clap::Args)]
#[command(mut_arg("checkpoint", |file| file.help("Keep the latest checkpoint in this PBM file")))]
struct AdvanceArgs {
    /// Advance this many generations, such as 1000 or 1e6 [default: 1 for run, 0 for info]
    #[arg(short, long, value_name = "N", value_parser = parse_count, allow_negative_numbers = true)]
    generations: Option<u64>,

    #[command(flatten)]
    checkpoints: CheckpointArgs,

    #[command(flatten)]
    start: LoadArgs,
}

/// A board that has been stepped to its end, or until a signal came.
struct EndedRun {
    board: SharedBoard,
    signal_code: Option<u8>,
    checkpoints: CheckpointArgs,
    _interrupt: Option<DeferredInterrupt>,
}

impl EndedRun {
    /// After a signal, says what has been saved and fails.
    fn fail_if_interrupted(&self, world: &World, output: Option<&Path>) -> Collective {
        let Some(code) = self.signal_code else { return Ok(()) };
        if world.is_root() {
            let files: Vec<_> = self.checkpoints.path().into_iter().chain(output).collect();
            let generation = self.board.grid.description.generation();
            exit_code(Err(Failure::interrupted("interrupted").after_saving(generation, &files)));
        }
        Err(Stop::Elsewhere { code })
    }
}

impl AdvanceArgs {
    /// A signal stops the run at a whole generation if that can be saved: in a checkpoint, or by
    /// the caller if it `has_output_file`. Otherwise it ends the process.
    fn run(
        self,
        world: &World,
        default_generations: u64,
        has_output_file: bool,
    ) -> Collective<EndedRun> {
        let Self { generations, checkpoints, start } = self;
        let path = checkpoints.path();
        let checkpoint = path.map(|path| SharedFile::new(world, path)).transpose()?;
        let reader = start.input.beside_pattern(&start.input.reader());
        let mut board =
            start.load(world, path.filter(|_| world.broadcast(checkpoints.resumes())))?;
        let SharedBoard { grid, band, generations_per_exchange } = &mut board;
        let until = world.agree(distance(&checkpoints, grid.description.generation()))?;
        let mut remaining = until.or(generations).unwrap_or(default_generations);
        world.on_root(|| checkpoints.check(&grid.description, Format::Pbm, &reader))?;
        if world.is_root() && grid.band_count < world.size {
            let (bands, ranks) = (grid.band_count, world.size);
            warn(format_args!("the grid has rows for only {bands} of {ranks} ranks"));
        }

        let interrupt = (has_output_file || checkpoint.is_some()).then(|| {
            let interrupt = DeferredInterrupt::until_saved();
            catch_interrupts();
            interrupt
        });
        // A single band with no checkpoints advances in one call, and so can skip cycles.
        let is_one_call = grid.band_count == 1 && checkpoint.is_none();
        let (mut timer, mut signal_code) = (checkpoints.timer(), None);
        while remaining > 0 && signal_code.is_none() {
            let count =
                if is_one_call { remaining } else { remaining.min(*generations_per_exchange) };
            let generation = grid.description.generation().clone();
            let done = band.advance(world, grid, count);
            let with_time =
                |error: Failure| error.about(format_args!("at generation {generation}"));
            let done = world.agree(done.map_err(with_time))?;
            let done = if grid.band_count == 1 { world.broadcast(done) } else { done };
            grid.description.set_generation(generation + done);
            remaining -= done;
            signal_code = interrupt.as_ref().and_then(|_| world.signal_code());
            if let Some(file) = &checkpoint
                && (signal_code.is_some() || world.broadcast(timer.is_due()))
            {
                file.save(world, grid, band)?;
                timer = checkpoints.timer();
            }
        }
        Ok(EndedRun { board, signal_code, checkpoints, _interrupt: interrupt })
    }
}

fn distance(checkpoints: &CheckpointArgs, start: &Int) -> Outcome<Option<u64>> {
    let too_far =
        |_| Failure::input(format_args!("--until is 2^64 or more after generation {start}"));
    let distance = checkpoints.distance_from(start)?;
    distance.map(|count| u64::try_from(&count).map_err(too_far)).transpose()
}

fn report(world: &World, SharedBoard { grid, band, .. }: &mut SharedBoard) -> Collective<Report> {
    let (population, bounds) = world.agree(band.measure().map_err(Failure::from))?;
    let populations = world.gather([population]);
    let all_bounds = world.gather(bounds.map_or([0; 4], GridRect::to_words));
    let all_bounds =
        all_bounds.into_iter().map(GridRect::from_words).filter(|rect| rect.height > 0);
    let description = &grid.description;
    Ok(Report {
        name: description.name().map(str::to_owned),
        rule: description.rule().clone(),
        topology: description.topology().clone(),
        generation: description.generation().clone(),
        population: populations.iter().fold(Int::ZERO, |sum, &[population]| sum + population),
        bounds: all_bounds.map(|rect| rect.to_absolute(&grid.area)).reduce(|a, b| a.union(&b)),
    })
}
