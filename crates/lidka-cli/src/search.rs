//! `lidka search`: run random soups and count the objects they leave.

use crate::progress::control_with_bar;
use lidka::analysis::{Census, search};
use lidka::{ErrorKind, Int};
use lidka_cli_shared::{DeferredInterrupt, Failure, Outcome, SearchArgs, quoted};

pub(crate) const ABOUT: &str = "Run random soups and count the objects they leave";

#[derive(clap::Args)]
#[command(about = ABOUT)]
pub(crate) struct SearchCommand {
    #[command(flatten)]
    arguments: SearchArgs,
}

pub(crate) fn run(SearchCommand { arguments }: &SearchCommand) -> Outcome {
    let seed = arguments.seed();
    let (plan, soups) = arguments.plan(&seed)?;
    let mut census = Census::new(&plan);
    let (options, span) =
        (arguments.resources.options(), Int::ZERO..(soups.end - soups.start).into());
    let _interrupt = DeferredInterrupt::until_saved();
    let outcome = search(&mut census, soups.clone(), &options, &mut control_with_bar("soup", span));
    let is_interrupted = outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::Cancelled);
    if !is_interrupted {
        outcome?;
    }
    arguments.print(&census, &seed)?;
    if is_interrupted {
        let (next, seed) = (census.next_soup(), quoted(&seed));
        return Err(Failure::interrupted(format_args!(
            "interrupted; to go on, use --seed {seed} --first-soup {next} --soups {}",
            soups.end - next
        )));
    }
    Ok(())
}
