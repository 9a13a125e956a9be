//! Population against generation, for `lidka info`: as CSV, or as a plot in text or SVG.

mod plot;

use crate::sampling::{sample, write_samples};
use lidka::{Int, Universe};
use lidka_cli_shared::{Failure, Outcome};
use lidka_cli_shared::{check_writable, parse_step, to_file, to_standard_output};
use std::io::{IsTerminal, Write, stdout};
use std::path::PathBuf;

/// Unless a step is given, it is the first power of ten that takes no more steps than this.
const USUAL_STEPS: u32 = 10_000;

/// A plot holds its samples in memory.
const MAX_PLOT_STEPS: u32 = 1_000_000;

const HEADING: &str = "Population against generation";

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("series").args(["csv", "plot"]).conflicts_with("json"))]
pub(crate) struct SeriesArgs {
    /// Print the population on the way to generation N, as CSV
    #[arg(long, help_heading = HEADING, requires = "generations")]
    csv: bool,

    /// Plot the population on the way to generation N
    #[arg(long, help_heading = HEADING, requires = "generations")]
    plot: bool,

    /// Generations between samples [default: 1, or a power of ten that gives at most 10,000]
    #[arg(long, value_name = "N", value_parser = parse_step, requires = "series")]
    #[arg(help_heading = HEADING)]
    step: Option<Int>,

    /// Write the CSV to this file, or the plot to this .svg file
    #[arg(short, long, value_name = "FILE", requires = "series", help_heading = HEADING)]
    output: Option<PathBuf>,
}

/// A generation and its population.
type Sample = (Int, Int);

impl SeriesArgs {
    /// Whether these options replace the usual report.
    pub(crate) fn is_wanted(&self) -> bool {
        self.csv || self.plot
    }

    pub(crate) fn run(&self, universe: &mut Universe, generations: &Int) -> Outcome {
        let mut step = self.step.clone().unwrap_or_else(|| 1.into());
        while self.step.is_none() && &step * USUAL_STEPS < *generations {
            step *= 10;
        }
        let file = self.output.as_deref().filter(|path| path.as_os_str() != "-");
        if self.plot {
            let is_svg = |extension: &std::ffi::OsStr| extension.eq_ignore_ascii_case("svg");
            if file.is_some_and(|path| !path.extension().is_some_and(is_svg)) {
                return Err(Failure::usage("a plot's file name must end in .svg"));
            }
            if &step * MAX_PLOT_STEPS < *generations {
                return Err(Failure::usage("a plot takes at most a million steps; raise --step"));
            }
        }
        file.map_or(Ok(()), check_writable)?;
        let write = |output: &mut dyn Write| {
            if self.csv {
                writeln!(output, "generation,population")?;
                return write_samples(universe, generations, &step, output, |universe, output| {
                    Ok(writeln!(output, "{},{}", universe.generation(), universe.population())?)
                });
            }
            let mut samples = Vec::new();
            sample(universe, generations, &step, |universe| {
                samples.push((universe.generation(), universe.population()));
                Ok(())
            })?;
            let plot = match file {
                Some(_) => plot::svg(&samples),
                None => plot::text(&samples, terminal_columns()),
            };
            Ok(output.write_all(plot.as_bytes())?)
        };
        match file {
            Some(path) => to_file(path, write),
            None => to_standard_output(write),
        }
    }
}

fn terminal_columns() -> usize {
    let size = stdout().is_terminal().then(crossterm::terminal::size).and_then(Result::ok);
    size.map_or(80, |(columns, _)| usize::from(columns).clamp(40, 120))
}
