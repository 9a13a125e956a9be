//! Telling the options that were typed from those that have their defaults.

use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command, Error, FromArgMatches};

/// The ids of the options on the command line. It adds no options of its own.
pub(crate) struct GivenOptions(Vec<String>);

impl GivenOptions {
    /// The value of an option, unless that was left out.
    pub(crate) fn only<T>(&self, id: &str, value: T) -> Option<T> {
        self.0.iter().any(|given| given == id).then_some(value)
    }
}

impl FromArgMatches for GivenOptions {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, Error> {
        let is_given = |id: &&str| matches.value_source(id) == Some(ValueSource::CommandLine);
        Ok(Self(matches.ids().map(|id| id.as_str()).filter(is_given).map(String::from).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), Error> {
        Self::from_arg_matches(matches).map(|given| self.0.extend(given.0))
    }
}

impl Args for GivenOptions {
    fn augment_args(command: Command) -> Command {
        command
    }

    fn augment_args_for_update(command: Command) -> Command {
        command
    }
}
