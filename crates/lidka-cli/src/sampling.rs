//! Stopping at every Nth generation of a run, for `info --step` and `run --step`.

use crate::progress::{control_with_bar, warn_if_outgrown};
use lidka::{Error, ErrorKind, Int, Universe};
use lidka_cli_shared::interrupt_flag;
use std::io::Write;
use std::time::{Duration, Instant};

const FLUSH_INTERVAL: Duration = Duration::from_millis(100);

/// Visits the first generation, every `step`th after it, and the last.
pub(crate) fn sample(
    universe: &mut Universe,
    generations: &Int,
    step: &Int,
    mut visit: impl FnMut(&Universe) -> lidka::Result<()>,
) -> lidka::Result<()> {
    let mut generation = universe.generation();
    let end = &generation + generations;
    let mut control = control_with_bar("generation", generation.clone()..end.clone());
    loop {
        visit(universe)?;
        if generation == end {
            drop(control);
            warn_if_outgrown(universe);
            return Ok(());
        } else if interrupt_flag().is_cancelled() {
            // A short step ends before it looks at the flag.
            let message = format!("interrupted at generation {generation}");
            return Err(Error::new(ErrorKind::Cancelled, message));
        }
        generation = (generation + step).min(end.clone());
        universe.advance_to(&generation, &mut control)?;
    }
}

/// Lets `write` put each [`sample`] into `output`. Slow ones are shown as they come.
pub(crate) fn write_samples(
    universe: &mut Universe,
    generations: &Int,
    step: &Int,
    output: &mut dyn Write,
    mut write: impl FnMut(&Universe, &mut dyn Write) -> lidka::Result<()>,
) -> lidka::Result<()> {
    let mut flushed = Instant::now();
    sample(universe, generations, step, |universe| {
        write(universe, output)?;
        if flushed.elapsed() > FLUSH_INTERVAL {
            flushed = Instant::now();
            output.flush()?;
        }
        Ok(())
    })
}
