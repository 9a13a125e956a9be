//! Rule files in memory, for programs that have no folders.

use super::Rule;
use super::table::RuleColors;
use std::fmt;
use std::sync::Arc;
#[cfg(feature = "internal")]
use {
    super::TableSource,
    super::lookup::decode,
    super::table::{RuleFile, is_file_name},
    crate::Result,
};

/// The latest comes first.
#[derive(Clone, Default)]
pub(crate) struct HeldRuleFiles(Vec<Arc<HeldFile>>);

pub(super) struct HeldFile {
    pub(super) stem: String,
    /// The name after `@RULE`.
    name: String,
    /// `None` if the file only has colours or icons.
    pub(super) rule: Option<Rule>,
    pub(super) colors: RuleColors,
}

impl HeldRuleFiles {
    /// Replaces any file of the same stem, and gives the rule's name.
    #[cfg(feature = "internal")]
    pub(crate) fn add(&mut self, file_name: &str, bytes: &[u8]) -> Result<String> {
        let text = decode(bytes, bytes.len() as u64)?;
        let file = RuleFile::parse(&text)?;
        let (name, colors) = (file.name.clone(), file.colors.clone());
        let stem = Some(stem(file_name)).filter(|stem| is_file_name(stem));
        let stem = stem.unwrap_or(&name).to_owned();
        // The rule keeps the name in its text, by which a pattern file that carries it is read.
        let rule = file.family.is_some().then(|| Rule::from_file(file, &text, TableSource::Text));
        let file = HeldFile { stem, name: name.clone(), rule: rule.transpose()?, colors };
        self.0.retain(|earlier| !earlier.stem.eq_ignore_ascii_case(&file.stem));
        self.0.insert(0, Arc::new(file));
        Ok(name)
    }

    /// Case is ignored, as it is for a table in a pattern's own file.
    pub(super) fn named(&self, wanted: &str) -> impl Iterator<Item = &Arc<HeldFile>> {
        let is_wanted = move |name: &String| name.eq_ignore_ascii_case(wanted);
        self.0.iter().filter(move |file| is_wanted(&file.stem) || is_wanted(&file.name))
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &String> {
        self.0.iter().flat_map(|file| [&file.stem, &file.name])
    }
}

impl fmt::Debug for HeldRuleFiles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.0.iter().map(|file| &file.stem)).finish()
    }
}

/// A file's name without extensions, and without the ` (1)` that a browser adds to a second copy.
#[cfg(feature = "internal")]
fn stem(file_name: &str) -> &str {
    let mut stem = file_name;
    for extension in ["txt", "rule"] {
        let parts = stem.rsplit_once('.').filter(|(_, last)| last.eq_ignore_ascii_case(extension));
        stem = parts.map_or(stem, |(rest, _)| rest);
        stem = stem.rsplit_once(" (").map_or(stem, |(rest, _)| rest);
    }
    stem
}
