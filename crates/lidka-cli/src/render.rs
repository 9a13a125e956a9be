//! `lidka render`.

use crate::{Failure, InputArgs, Outcome};

#[derive(clap::Args)]
pub(crate) struct RenderArgs {
    #[command(flatten)]
    input: InputArgs,
}

impl RenderArgs {
    pub(crate) fn run(self) -> Outcome {
        self.input.load()?;
        Err(Failure::usage("`render` is not written yet"))
    }
}
