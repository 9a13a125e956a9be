//! The progress bar, and long runs under it.

use crate::text::{abridged, fraction};
use crate::{DeferredInterrupt, Failure, Outcome};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use lidka::{Control, ErrorKind, Int, Universe};
use std::io::{IsTerminal, stderr};
use std::ops::Range;
use std::time::{Duration, Instant};

pub(crate) const QUIET_TIME: Duration = Duration::from_secs(1);
const BAR_STEPS: u64 = 10_000;

/// A control that Ctrl-C cancels, and that shows a bar on a terminal after a second. `unit` is
/// what `span` counts, such as "generation". Dropping the control removes the bar.
pub(crate) fn watched(unit: &'static str, span: Range<Int>) -> Control<'static> {
    let interrupt = DeferredInterrupt::begin();
    let is_shown = stderr().is_terminal();
    let started = Instant::now();
    let mut bar = None;
    Control::new().cancel_flag(interrupt.flag()).on_progress(move |progress| {
        if is_shown && started.elapsed() >= QUIET_TIME && !interrupt.flag().is_cancelled() {
            let bar = bar.get_or_insert_with(new_bar);
            let reached = progress.reached();
            bar.set_position(steps_done(reached, &span));
            bar.set_message(format!("{unit} {} of {}", abridged(reached), abridged(&span.end)));
        }
    })
}

fn new_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{elapsed:>3} [{wide_bar}] {percent:>2}% {msg} ");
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
    let outcome = universe.advance_to(&end, &mut watched("generation", start..end.clone()));
    outcome.map_err(|error| {
        let reached = universe.generation();
        match error.kind() {
            ErrorKind::Cancelled => {
                Failure::interrupted(format_args!("interrupted at generation {reached}"))
            }
            _ => Failure::from(error).about(format_args!("at generation {reached}")),
        }
    })
}

#[test]
fn the_bar_measures_spans_of_any_size() {
    assert_eq!(steps_done(&150.into(), &(100.into()..300.into())), BAR_STEPS / 4);
    let half = Int::from(1) << 5000;
    assert_eq!(steps_done(&half, &(Int::ZERO..&half << 1)), BAR_STEPS / 2);
}
