//! What a search says and saves as it goes, and the printing of a census.

use crate::seeds::{quoted, soup_options};
use crate::{Failure, Outcome, QUIET_TIME, SearchArgs, print, tell, warn};
use lidka::analysis::Census;
use lidka::internal::{CensusKeeper, Notice};
use std::io::{IsTerminal, stderr};
use std::ops::Range;
use std::time::Instant;

const ADVICE: &str = "try a lower --density, a smaller --size or another --rule; a lower \
                      --max-population gives up on such soups sooner, and soups that are only slow \
                      need a higher one or more --max-generations";

pub struct SearchReporter<'a> {
    arguments: &'a SearchArgs,
    keeper: CensusKeeper,
    started: Instant,
}

impl<'a> SearchReporter<'a> {
    /// Starts with the census so far.
    ///
    /// # Errors
    /// If its file cannot be written.
    pub fn new(arguments: &'a SearchArgs, census: &Census) -> Outcome<Self> {
        let keeper = CensusKeeper::new(census, arguments.census.as_deref())?;
        Ok(Self { arguments, keeper, started: Instant::now() })
    }

    /// Says what is new, and saves the census if that is due. With no file, new objects are told
    /// only to someone who waits at a terminal.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn after_round(&mut self, census: &Census) -> lidka::Result<()> {
        let announces = self.arguments.census.is_some()
            || stderr().is_terminal() && self.started.elapsed() > QUIET_TIME;
        for notice in self.keeper.notices(census) {
            match notice {
                Notice::NewObject(line) if announces => tell(line),
                Notice::NewObject(_) => {}
                Notice::Explodes(cause) => warn(format_args!("{cause}; {ADVICE}")),
                Notice::NotSaved(text) => warn(text),
            }
        }
        self.keeper.save_if_due(census)
    }

    /// Saves the census, if there is a file.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn save(&mut self, census: &Census) -> Outcome {
        Ok(self.keeper.save(census)?)
    }

    /// Saves the census of a search that has come to `outcome` with these soups `left`. It is also
    /// printed, unless something went wrong.
    ///
    /// # Errors
    /// If the outcome is one, or the census cannot be saved or printed.
    pub fn finish(mut self, census: &Census, left: Range<u64>, outcome: Outcome) -> Outcome {
        let SearchArgs { census: file, json, .. } = self.arguments;
        let saved = self.save(census);
        if outcome.as_ref().err().is_none_or(Failure::is_interrupt) {
            print_census(census, *json)?;
        }
        saved?;
        let count = match left.end {
            u64::MAX if file.is_some() => String::new(),
            end => format!(" --soups {}", end - left.start),
        };
        outcome.map_err(|failure| {
            let failure =
                if failure.is_interrupt() { Failure::interrupted("interrupted") } else { failure };
            match (file, soup_options(census.search())) {
                (Some(file), Some(_)) => {
                    let file = quoted(&file.to_string_lossy());
                    failure.and(format_args!(
                        "the census is saved; to go on, use --census {file}{count}"
                    ))
                }
                (Some(_), None) => failure.and("the census is saved, and the same command goes on"),
                (None, options) if failure.is_interrupt() => {
                    let options = options.map_or(String::new(), |options| options + " ");
                    failure.and(format_args!(
                        "to go on, use {options}--first-soup {}{count}",
                        left.start
                    ))
                }
                (None, _) => failure,
            }
        })
    }
}

/// Prints a census as JSON or as a table.
///
/// # Errors
/// If standard output fails.
pub fn print_census(census: &Census, as_json: bool) -> Outcome {
    match soup_options(census.search()) {
        _ if as_json => print(census.to_json()),
        Some(options) => {
            print(format_args!("{census}\n\nTo write soup N: lidka soup {options} --number N"))
        }
        None => print(census),
    }
}
