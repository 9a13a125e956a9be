//! `lidka search`: run random soups and count the objects they leave.

use crate::progress::Bar;
use lidka::internal::search_in_rounds;
use lidka::{Control, Int};
use lidka_cli_shared::search_usage;
use lidka_cli_shared::{DeferredInterrupt, Outcome, SearchArgs, SearchReporter, interrupt_flag};
use std::sync::Mutex;

pub(crate) const ABOUT: &str = "Run random soups and count the objects they leave";

#[derive(clap::Args)]
#[command(about = ABOUT, override_usage = search_usage("lidka"))]
pub(crate) struct SearchCommand {
    #[command(flatten)]
    arguments: SearchArgs,
}

pub(crate) fn run(SearchCommand { arguments }: &SearchCommand) -> Outcome {
    let (mut census, soups) = arguments.plan(&arguments.inputs()?, true)?;
    let _interrupt = DeferredInterrupt::until_saved();
    let (mut reporter, soups_before) = (SearchReporter::new(arguments, &census)?, census.soups());
    let outcome = {
        let count = if soups.end == u64::MAX { 0 } else { soups.end - soups.start };
        let bar = Mutex::new(Bar::new("soup", Int::ZERO..count.into()));
        let bar = || bar.lock().expect("drawing does not panic");
        let control = Control::new().cancel_flag(interrupt_flag());
        search_in_rounds(
            &mut census,
            soups.clone(),
            &arguments.resources.options(),
            &mut control.on_progress(|progress| bar().show(progress.reached())),
            &mut |census| bar().hidden_for(|| reporter.after_round(census)),
        )
    };
    let left = soups.start + (census.soups() - soups_before)..soups.end;
    reporter.finish(&census, left, outcome.map_err(Into::into))
}
