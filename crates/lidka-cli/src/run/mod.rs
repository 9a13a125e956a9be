//! `lidka run`: advance a pattern and write the result, or as much of it as there is.

mod checkpoint_file;
mod steps;

use crate::progress::{Bar, stopped_at, warn_if_outgrown};
use checkpoint_file::CheckpointFile;
use lidka::internal::{cancelled_by, document_to_save};
use lidka::{CancelFlag, Control, Document, ErrorKind, Format, Int, Universe};
use lidka_cli_shared::{
    CheckpointArgs, DeferredInterrupt, Failure, InputArgs, Outcome, OutputArgs,
};
use lidka_cli_shared::{interrupt_flag, parse_generations, parse_step, warn};

pub(crate) const ABOUT: &str = "Advance a pattern and write the result";

const EXAMPLES: &str = "\
Examples:
  echo '[[0,1,0],[0,0,1],[1,1,1],[0,0,0]]' | lidka run
  lidka run gosper-gun -g \"2^40\" -o far.mc       Macrocell holds huge results
  lidka run board.csv -g 100 --edges wrap        A matrix on a torus
  lidka run glider -g 4 --step 1 --to cells      One generation after another
  lidka run pattern.mc.gz -g 0 -o pattern.rle    Convert
  lidka run big.rle --until 1e9 --checkpoint saved.mc --resume -o end.rle

Without --to or -o, the result is in the input's format.
With -o or --checkpoint, Ctrl-C, a kill or the memory limit saves the last finished generation.";

#[derive(clap::Args)]
#[command(about = ABOUT, after_help = EXAMPLES)]
pub(crate) struct RunArgs {
    /// Advance this many generations, such as 1000, 1e6, "2^100" or 2**100; 0 only converts
    #[arg(short, long, value_name = "N", default_value = "1")]
    #[arg(value_parser = parse_generations, allow_negative_numbers = true)]
    generations: Int,

    /// Write the start and every Nth generation to standard output, one after the other
    #[arg(long, value_name = "N", value_parser = parse_step)]
    #[arg(conflicts_with_all = ["output", "checkpoint"])]
    step: Option<Int>,

    #[command(flatten)]
    output: OutputArgs,

    #[command(flatten)]
    checkpoints: CheckpointArgs,

    #[command(flatten)]
    input: InputArgs,
}

/// A run whose pattern has been read.
struct LoadedRun<'a> {
    arguments: &'a RunArgs,
    checkpoint: Option<CheckpointFile<'a>>,
    /// The result's format.
    format: Format,
}

impl RunArgs {
    pub(crate) fn run(self) -> Outcome {
        self.output.check()?;
        let checkpoint = self.checkpoints.path().map(CheckpointFile::new).transpose()?;
        let (document, input_format) = match &checkpoint {
            Some(file) if self.checkpoints.resumes() => file.load(&self.input)?,
            _ => self.input.load().map(|document| (document.clone(), document.format()))?,
        };
        checkpoint
            .iter()
            .try_for_each(|file| file.check(&document, &self.checkpoints, &self.input))?;
        let format = self.output.format(input_format);
        let generations = self.checkpoints.distance_from(document.generation())?;
        let generations = generations.unwrap_or_else(|| self.generations.clone());
        if let Some(file) = &checkpoint
            && Some(file.path) == self.output.file()
            && file.format != format
        {
            return Err(Failure::usage(format_args!(
                "the result, as {format}, would replace the checkpoint; give them different files"
            )));
        } else if let Some(step) = &self.step {
            return steps::write_each(document, &generations, step, format, &self.input.options());
        } else if generations.is_zero() && checkpoint.is_none() {
            return self.output.write(&document, format, &self.input.options());
        }
        LoadedRun { arguments: &self, checkpoint, format }.run(document, &generations)
    }
}

impl LoadedRun<'_> {
    fn run(&self, document: Document, generations: &Int) -> Outcome {
        let RunArgs { output, input, .. } = self.arguments;
        let (start, options) = (document.generation().clone(), input.options());
        let stoppable = cancelled_by(&options, || interrupt_flag().is_cancelled());
        let mut universe = Universe::new(document, &stoppable)?;
        let can_save = output.file().is_some() || self.checkpoint.is_some();
        let interrupt = can_save.then(DeferredInterrupt::until_saved);
        let stop = match self.advance(&mut universe, &(&start + generations)) {
            Ok(()) => None,
            Err(error) if can_save && error.kind() == ErrorKind::Cancelled => {
                Some(Failure::interrupted("interrupted"))
            }
            Err(error) if can_save && universe.generation() > start => Some(error.into()),
            Err(error) => return Err(stopped_at(&universe, error)),
        };
        warn_if_outgrown(&universe);
        let result = document_to_save(&universe).map_err(|error| {
            stopped_at(&universe, error).and("that generation could not be saved")
        })?;
        // Writing may need the memory.
        drop(universe);

        let mut saved = Vec::new();
        if let Some(file) = self.checkpoint.as_ref().filter(|file| self.save(file, &result)) {
            saved.push(file.path);
        }
        match output.file() {
            Some(path) => {
                output.write_or_save_beside(&result, self.format, &options).inspect_err(
                    |failure| {
                        stop.iter().filter(|_| !failure.is_interrupt()).for_each(warn);
                    },
                )?;
                saved.push(path);
            }
            None if stop.is_none() => {
                drop(interrupt);
                output.write(&result, self.format, &options)?;
            }
            None => {}
        }
        let is_interrupted = interrupt_flag().is_cancelled();
        let stop = stop.or_else(|| is_interrupted.then(|| Failure::interrupted("interrupted")));
        stop.map_or(Ok(()), |stop| Err(stop.after_saving(result.generation(), &saved)))
    }

    /// Advances to `end`, and stops for each checkpoint on the way.
    fn advance(&self, universe: &mut Universe, end: &Int) -> lidka::Result<()> {
        let mut bar = Bar::new("generation", universe.generation()..end.clone());
        loop {
            let (timer, last_saved) = (self.arguments.checkpoints.timer(), universe.generation());
            let stop = CancelFlag::new();
            let mut control = Control::new().cancel_flag(&stop).on_progress(|progress| {
                bar.show(progress.reached());
                if interrupt_flag().is_cancelled()
                    || timer.is_due() && *progress.reached() > last_saved
                {
                    stop.cancel();
                }
            });
            match (universe.advance_to(end, &mut control), &self.checkpoint) {
                (Err(error), Some(file))
                    if error.kind() == ErrorKind::Cancelled && !interrupt_flag().is_cancelled() =>
                {
                    match document_to_save(universe) {
                        Ok(document) => _ = self.save(file, &document),
                        Err(error) => warn(format_args!("no checkpoint was saved: {error}")),
                    }
                }
                (outcome, _) => return outcome,
            }
        }
    }

    /// Says whether the checkpoint was saved. A failure only warns, since the run can go on.
    fn save(&self, file: &CheckpointFile, document: &Document) -> bool {
        let RunArgs { output, input, .. } = self.arguments;
        let result_format = Some(self.format).filter(|_| !output.names_format());
        let outcome = file.save(document, result_format, &input.options());
        outcome
            .inspect_err(|failure| warn(format_args!("no checkpoint was saved: {failure}")))
            .is_ok()
    }
}
