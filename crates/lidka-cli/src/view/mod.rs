//! `lidka view`.

use crate::{Failure, InputArgs, Outcome};

#[derive(clap::Args)]
pub(crate) struct ViewArgs {
    #[command(flatten)]
    input: InputArgs,
}

impl ViewArgs {
    pub(crate) fn run(self) -> Outcome {
        self.input.load()?;
        Err(Failure::usage("`view` is not written yet"))
    }
}
