//! The progress bar, and long runs under it.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use lidka::internal::has_outgrown_picture;
use lidka::{Control, Document, ErrorKind, Int, Options, Universe};
use lidka_cli_shared::{DeferredInterrupt, Failure, Outcome};
use lidka_cli_shared::{QUIET_TIME, abridged, fraction, interrupt_flag, warn};
use std::io::{IsTerminal, stderr};
use std::ops::Range;
use std::time::Instant;

const BAR_STEPS: u64 = 10_000;

/// A bar that shows on a terminal after a second, and goes when it is dropped.
pub(crate) struct Bar {
    /// What `span` counts, such as "generation".
    unit: &'static str,
    /// It is empty if the job has no end.
    span: Range<Int>,
    /// `None` if there is no terminal.
    shown_from: Option<Instant>,
    drawn: Option<ProgressBar>,
    _interrupt: DeferredInterrupt,
}

impl Bar {
    pub(crate) fn new(unit: &'static str, span: Range<Int>) -> Self {
        let shown_from = stderr().is_terminal().then(|| Instant::now() + QUIET_TIME);
        Self { unit, span, shown_from, drawn: None, _interrupt: DeferredInterrupt::briefly() }
    }

    pub(crate) fn show(&mut self, reached: &Int) {
        let Self { unit, span, .. } = self;
        if self.shown_from.is_some_and(|time| time <= Instant::now())
            && !interrupt_flag().is_cancelled()
        {
            let bar = self.drawn.get_or_insert_with(|| new_bar(!span.is_empty()));
            if span.is_empty() {
                return bar.set_message(format!("{unit} {}", abridged(reached)));
            }
            bar.set_position(steps_done(reached, span));
            bar.set_message(format!("{unit} {} of {}", abridged(reached), abridged(&span.end)));
        }
    }

    /// Takes the bar off the terminal while `job` may write there.
    pub(crate) fn hidden_for<T>(&self, job: impl FnOnce() -> T) -> T {
        match &self.drawn {
            Some(bar) => bar.suspend(job),
            None => job(),
        }
    }
}

/// A control that an interrupt cancels, and that shows a [`Bar`] until it is dropped.
pub(crate) fn control_with_bar(unit: &'static str, span: Range<Int>) -> Control<'static> {
    let mut bar = Bar::new(unit, span);
    Control::new()
        .cancel_flag(interrupt_flag())
        .on_progress(move |progress| bar.show(progress.reached()))
}

/// Runs a job that an interrupt cancels, and that has no measure of progress.
pub(crate) fn cancellable<T>(job: impl FnOnce(&mut Control) -> lidka::Result<T>) -> Outcome<T> {
    let _interrupt = DeferredInterrupt::briefly();
    Ok(job(&mut Control::new().cancel_flag(interrupt_flag()))?)
}

fn new_bar(has_end: bool) -> ProgressBar {
    let style = ProgressStyle::with_template(match has_end {
        true => "{elapsed:>3} [{wide_bar}] {percent:>2}% {msg} ",
        false => "{elapsed:>3} {msg} ",
    });
    ProgressBar::new(BAR_STEPS)
        .with_style(style.expect("the template is valid").progress_chars("=> "))
        .with_elapsed(QUIET_TIME)
        .with_finish(ProgressFinish::AndClear)
}

fn steps_done(reached: &Int, span: &Range<Int>) -> u64 {
    (fraction(&(reached - &span.start), &(&span.end - &span.start)) * BAR_STEPS as f64) as u64
}

/// Advances by `generations` under a progress bar. A failure names the generation reached.
pub(crate) fn advance(universe: &mut Universe, generations: &Int) -> Outcome {
    let start = universe.generation();
    let end = &start + generations;
    let outcome =
        universe.advance_to(&end, &mut control_with_bar("generation", start..end.clone()));
    outcome.map_err(|error| stopped_at(universe, error))?;
    warn_if_outgrown(universe);
    Ok(())
}

/// The document after [`advance`]. With no generations, it needs no engine.
pub(crate) fn advanced(
    document: Document,
    generations: &Int,
    options: &Options,
) -> Outcome<Document> {
    if generations.is_zero() {
        return Ok(document);
    }
    let mut universe = Universe::new(document, options)?;
    advance(&mut universe, generations)?;
    Ok(universe.document()?)
}

pub(crate) fn stopped_at(universe: &Universe, error: lidka::Error) -> Failure {
    let reached = universe.generation();
    match error.kind() {
        ErrorKind::Cancelled => {
            Failure::interrupted(format_args!("interrupted at generation {reached}"))
        }
        _ => Failure::from(error).about(format_args!("at generation {reached}")),
    }
}

/// A puzzle's picture is usually meant as a board, but a picture lies on the plane.
pub(crate) fn warn_if_outgrown(universe: &Universe) {
    if has_outgrown_picture(universe) {
        warn(
            "the pattern has left the rectangle of its picture; give --edges dead to keep it \
             inside, or --edges open for no warning",
        );
    }
}

#[test]
fn the_bar_measures_spans_of_any_size() {
    assert_eq!(steps_done(&150.into(), &(100.into()..300.into())), BAR_STEPS / 4);
    let half = Int::from(1) << 5000;
    assert_eq!(steps_done(&half, &(Int::ZERO..&half << 1)), BAR_STEPS / 2);
}
