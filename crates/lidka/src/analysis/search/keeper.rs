//! Looking after a long search between its rounds: saving the census, and saying what is new.

use super::Census;
use crate::format::atomic::spare::{is_held_open, spare_name};
use crate::text::ByteStream;
use crate::{Error, ErrorKind, Result, write_atomically};
use hashbrown::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// With a round that takes less than this again, a file is never more than a minute old.
const TIME_BETWEEN_SAVES: Duration = Duration::from_secs(20);
/// A rule is said to explode if over a quarter of at least this many soups are unsettled.
const SOUPS_BEFORE_WARNING: u64 = 8;

/// Something to tell the user.
pub enum Notice {
    /// A line about an object that the census did not have.
    NewObject(String),
    /// The start of a warning, to which the front end adds which options to change.
    Explodes(String),
    /// A warning that the file could not be replaced this time.
    NotSaved(String),
}

/// What has been saved and said of a census.
pub struct CensusKeeper {
    file: Option<PathBuf>,
    last_save: Instant,
    announced: HashSet<String>,
    may_warn: bool,
    not_saved: Option<Notice>,
}

impl CensusKeeper {
    /// Starts with `census`, and saves it at once so that even its seed is not lost.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn new(census: &Census, file: Option<&Path>) -> Result<Self> {
        if let Some(path) = file {
            write_census(census, path).map_err(|error| error.in_file(path.display()))?;
        }
        Ok(Self {
            file: file.map(Path::to_owned),
            last_save: Instant::now(),
            announced: census.iter().map(|(code, _)| code.to_owned()).collect(),
            may_warn: census.search.list.is_none(),
            not_saved: None,
        })
    }

    /// What is new in the census after a round, with the objects in the order of their soups.
    pub fn notices(&mut self, census: &Census) -> Vec<Notice> {
        let is_new = |code: &&str| !self.announced.contains(*code);
        let mut new: Vec<_> =
            census.apgcodes().filter(is_new).map(|code| (census.sample(code), code)).collect();
        new.sort_unstable();
        self.announced.extend(new.iter().map(|&(_, code)| code.to_owned()));
        let mut notices = Vec::from_iter(new.into_iter().map(|(soup, code)| {
            let name = census.name(code).map_or(String::new(), |name| format!(" ({name})"));
            Notice::NewObject(format!(
                "new in {} {}: {code}{name}",
                census.noun(),
                soup.unwrap_or(0)
            ))
        }));
        let (soups, unsettled) = (census.soups(), census.unsettled());
        if self.may_warn && soups >= SOUPS_BEFORE_WARNING && unsettled > soups / 4 {
            self.may_warn = false;
            let (rule, limits) = (&census.search.rule, census.search.limits);
            notices.push(Notice::Explodes(format!(
                "{rule} seems to explode: {unsettled} of {soups} soups passed {} cells or {} \
                 generations unsettled, and added no objects",
                limits.population(),
                limits.generations(),
            )));
        }
        notices.extend(self.not_saved.take());
        notices
    }

    /// Saves the census if that is due. A program that has the file open must not end a search of
    /// days, so that only makes a notice.
    ///
    /// # Errors
    /// If the file cannot be written. It is then as it was.
    pub fn save_if_due(&mut self, census: &Census) -> Result<()> {
        let is_due = self.last_save.elapsed() >= TIME_BETWEEN_SAVES;
        let Some(path) = self.file.as_ref().filter(|_| is_due) else { return Ok(()) };
        self.last_save = Instant::now();
        match write_census(census, path) {
            Err(error) if is_held_open(&error) => {
                let text = format!("{} was not saved this time: {error}", path.display());
                self.not_saved = Some(Notice::NotSaved(text));
                Ok(())
            }
            outcome => outcome.map_err(|error| error.in_file(path.display())),
        }
    }

    /// Saves the census at the end of a search, if there is a file.
    ///
    /// # Errors
    /// If the file cannot be written. It is then as it was. If another program has it open, the
    /// census goes to a new file beside it, which the error names.
    pub fn save(&mut self, census: &Census) -> Result<()> {
        let Some(path) = &self.file else { return Ok(()) };
        let outcome = write_census(census, path).or_else(|error| {
            if !is_held_open(&error) {
                return Err(error);
            }
            let spare = spare_name(path, None);
            write_census(census, &spare)?;
            let message = format!("{error}; saved the census to {}", spare.display());
            Err(Error::new(ErrorKind::Io, message))
        });
        outcome.map_err(|error| error.in_file(path.display()))
    }
}

fn write_census(census: &Census, path: &Path) -> Result<()> {
    write_atomically(path, |file| Ok(writeln!(file, "{}", census.to_json())?))
}

/// The census in a file's bytes. `None` if the file is empty, as one is that was made to be filled.
///
/// # Errors
/// If it is no census.
pub fn read_census(bytes: &[u8]) -> Result<Option<Census>> {
    let mut text = String::new();
    ByteStream::new(bytes).text(bytes)?.read_to_string(&mut text)?;
    (!text.trim().is_empty()).then(|| Census::from_json(&text)).transpose()
}
