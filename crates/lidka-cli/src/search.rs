//! `lidka search`.

use crate::soup::Soup;
use crate::{Failure, Outcome, ResourceArgs};

#[derive(clap::Args)]
pub(crate) struct SearchArgs {
    #[command(flatten)]
    resources: ResourceArgs,
}

impl SearchArgs {
    pub(crate) fn run(self) -> Outcome {
        Err(Failure::usage("`search` is not written yet"))
    }
}

/// The options of `lidka soup` that name a soup of a search.
#[derive(clap::Args)]
pub(crate) struct SearchSoupArgs {}

impl SearchSoupArgs {
    /// That soup, if these options ask for one.
    pub(crate) fn soup(
        &self,
        _seed: Option<&str>,
        _size: Option<(u64, u64)>,
    ) -> Outcome<Option<Soup>> {
        Ok(None)
    }
}
