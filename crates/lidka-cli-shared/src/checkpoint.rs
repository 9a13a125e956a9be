//! The options for checkpoints, and the decisions about them that `lidka` and `lidka-mpi` share.

use crate::values::parse_time;
use crate::{Failure, Outcome, parse_generations};
use lidka::internal::{find_rule, has_embedded_table, lost_in_checkpoint, reader_beside};
use lidka::{Document, Format, Int, Reader};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// Where a run ends, and where it keeps its work on the way. The command also has `--generations`.
#[derive(clap::Args, Debug)]
pub struct CheckpointArgs {
    /// Advance to this generation, wherever the pattern starts
    #[arg(long, value_name = "N", value_parser = parse_generations, conflicts_with = "generations")]
    until: Option<Int>,

    /// Keep the latest checkpoint in this file: .mc, .rle, or .pbm for a board
    #[arg(long, value_name = "FILE", help_heading = "Checkpoints")]
    checkpoint: Option<PathBuf>,

    /// The time from the end of one checkpoint to the next, such as 90s, 10m or 2h
    #[arg(long, value_name = "TIME", default_value = "10m", value_parser = parse_time)]
    #[arg(requires = "checkpoint", help_heading = "Checkpoints")]
    checkpoint_every: Duration,

    /// Start from the checkpoint if it exists, in place of the pattern
    #[arg(long, requires_all = ["checkpoint", "until"], conflicts_with = "generations")]
    #[arg(help_heading = "Checkpoints")]
    resume: bool,
}

impl CheckpointArgs {
    /// The checkpoint's file, if there is to be one.
    pub fn path(&self) -> Option<&Path> {
        self.checkpoint.as_deref()
    }

    /// Whether the run starts from that file.
    pub fn resumes(&self) -> bool {
        self.resume && self.path().is_some_and(Path::exists)
    }

    /// The generations from `start` to `--until`, if that was given.
    ///
    /// # Errors
    /// If `start` is past it.
    pub fn distance_from(&self, start: &Int) -> Outcome<Option<Int>> {
        match &self.until {
            Some(end) if end < start => Err(Failure::input(format_args!(
                "the pattern, at generation {start}, is already past --until {end}"
            ))),
            end => Ok(end.as_ref().map(|end| end - start)),
        }
    }

    /// Starts the wait for the first checkpoint, or the next.
    pub fn timer(&self) -> Timer {
        Timer(self.path().and(Instant::now().checked_add(self.checkpoint_every)))
    }

    /// Refuses a checkpoint in `format` from which `document` would not go on as it does now.
    /// `reader` looks for rules beside the pattern.
    ///
    /// # Errors
    /// If the format loses something, or the rule's table could not be found again.
    pub fn check(&self, document: &Document, format: Format, reader: &Reader) -> Outcome {
        let Some(path) = self.path() else { return Ok(()) };
        if let Some(lost) = lost_in_checkpoint(document, format) {
            let fits = |&other: &Format| lost_in_checkpoint(document, other).is_none();
            let advice = match [Format::Macrocell, Format::Pbm].into_iter().find(fits) {
                Some(other) => format!("; `lidka run` can keep it as .{other}"),
                None => String::new(),
            };
            return Err(Failure::usage(format_args!(
                "a checkpoint cannot record {lost} as {format}{advice}"
            )));
        } else if format == Format::Rle && has_embedded_table(document.rule()) {
            return Ok(());
        }
        // The checkpoint holds only the rule's name, which is looked for beside it and then beside
        // the pattern. Wherever it is found, it must give this very rule.
        let rule = document.rule();
        let finds_same = |reader: &_| Some(find_rule(reader, &rule.to_string()).ok()?.0 == *rule);
        match (finds_same(&reader_beside(reader, path)), finds_same(reader)) {
            (Some(true), Some(true) | None) => Ok(()),
            (Some(false), Some(true) | None) => Err(Failure::usage(format_args!(
                "{rule}.rule beside the checkpoint differs from the pattern's rule of that name"
            ))),
            _ => Err(Failure::usage(format_args!(
                "this checkpoint cannot hold the table of the rule {rule}; save it as {rule}.rule \
                 beside the pattern"
            ))),
        }
    }
}

/// Says when a checkpoint is due.
#[derive(Clone, Copy, Debug)]
pub struct Timer(Option<Instant>);

impl Timer {
    /// Whether it is time for one.
    pub fn is_due(self) -> bool {
        self.0.is_some_and(|time| time <= Instant::now())
    }
}
