//! Rule files in memory: those of a zip bundle, and those of a program that has no folders.

use super::lookup::decode;
use super::table::{RuleFile, StateStyles, is_file_name};
use super::{Rule, TableSource};
use crate::Result;
use std::fmt;
use std::sync::Arc;

/// The latest comes first.
#[derive(Clone, Default)]
pub(crate) struct HeldRuleFiles {
    parsed: Vec<Arc<HeldFile>>,
    /// A bundle's files, each with its name. One is parsed only if a pattern needs it.
    bundled: Vec<(String, Arc<[u8]>)>,
}

pub(super) struct HeldFile {
    pub(super) stem: String,
    /// The name after `@RULE`.
    name: String,
    /// `None` if the file only has colours or icons.
    pub(super) rule: Option<Rule>,
    pub(super) styles: StateStyles,
}

impl HeldFile {
    fn parse(file_name: &str, bytes: &[u8]) -> Result<Self> {
        let text = decode(bytes, bytes.len() as u64)?;
        let file = RuleFile::parse(&text)?;
        let (name, styles) = (file.name.clone(), file.styles.clone());
        let stem = Some(stem(file_name)).filter(|stem| is_file_name(stem));
        let stem = stem.unwrap_or(&name).to_owned();
        // The rule keeps the name in its text, by which a pattern file that carries it is read.
        let rule = file.family.is_some().then(|| Rule::from_file(file, &text, TableSource::Text));
        Ok(Self { stem, name, rule: rule.transpose()?, styles })
    }
}

impl HeldRuleFiles {
    /// Replaces any file of the same stem, and gives the rule's name.
    #[cfg(feature = "internal")]
    pub(crate) fn add(&mut self, file_name: &str, bytes: &[u8]) -> Result<String> {
        let file = Arc::new(HeldFile::parse(file_name, bytes)?);
        self.parsed.retain(|earlier| !earlier.stem.eq_ignore_ascii_case(&file.stem));
        self.parsed.insert(0, file.clone());
        Ok(file.name.clone())
    }

    /// Adds a file that comes before all others.
    pub(crate) fn add_bundled(&mut self, file_name: &str, bytes: Vec<u8>) {
        self.bundled.insert(0, (file_name.to_owned(), bytes.into()));
    }

    /// Case is ignored, as it is for a table in a pattern's own file.
    pub(super) fn named(&self, wanted: &str) -> impl Iterator<Item = Result<Arc<HeldFile>>> {
        let is_wanted = move |name: &str| name.eq_ignore_ascii_case(wanted);
        let bundled = self.bundled.iter().filter(move |(file_name, _)| is_wanted(stem(file_name)));
        let bundled = bundled.map(|(file_name, bytes)| {
            HeldFile::parse(file_name, bytes)
                .map(Arc::new)
                .map_err(|error| error.in_file(file_name))
        });
        let parsed =
            self.parsed.iter().filter(move |it| is_wanted(&it.stem) || is_wanted(&it.name));
        bundled.chain(parsed.cloned().map(Ok))
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        let parsed = self.parsed.iter().flat_map(|file| [&*file.stem, &file.name]);
        self.bundled.iter().map(|(file_name, _)| stem(file_name)).chain(parsed)
    }
}

impl fmt::Debug for HeldRuleFiles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.names()).finish()
    }
}

/// A file's name without extensions, and without the ` (1)` that a browser adds to a second copy.
fn stem(file_name: &str) -> &str {
    let mut stem = file_name;
    for extension in ["txt", "rule"] {
        let parts = stem.rsplit_once('.').filter(|(_, last)| last.eq_ignore_ascii_case(extension));
        stem = parts.map_or(stem, |(rest, _)| rest);
        stem = stem.rsplit_once(" (").map_or(stem, |(rest, _)| rest);
    }
    stem
}
