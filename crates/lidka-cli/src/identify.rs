//! `lidka identify`.

use crate::{Failure, InputArgs, Outcome};

#[derive(clap::Args)]
pub(crate) struct IdentifyArgs {
    #[command(flatten)]
    input: InputArgs,
}

impl IdentifyArgs {
    pub(crate) fn run(self) -> Outcome {
        self.input.load()?;
        Err(Failure::usage("`identify` is not written yet"))
    }
}
