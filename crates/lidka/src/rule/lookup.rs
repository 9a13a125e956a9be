//! Decides what a rule string is: a notation, a `.rule` file or a well-known name.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::cursor::{Cursor, excerpt};
use super::golly_folders::golly_folders;
use super::held::HeldRuleFiles;
use super::table::{RuleFile, StateStyles, is_file_name};
use super::{RangeRule, Rule, TableSource, names, unsupported};
use crate::text::{ByteStream, HEAD_BYTES};
use crate::{Error, Result};

pub(crate) const MAX_RULE_FILE_BYTES: usize = 64 << 20;

/// The name in an error that says that no rule has it, if a rule file could.
#[cfg(feature = "internal")]
pub(crate) fn missing_rule(error: &Error) -> Option<&str> {
    let (name, _) = error.message().strip_prefix("unknown rule '")?.split_once("': ")?;
    is_file_name(name).then_some(name)
}

/// With no `rule_dirs`, no file is opened.
pub(super) fn find(
    cursor: Cursor,
    held: &HeldRuleFiles,
    rule_dirs: Option<&[PathBuf]>,
) -> Result<Rule> {
    let name = cursor.rest().trim_end();
    if name.is_empty() {
        return Err(cursor.error("expected a rule, such as B3/S23"));
    }
    let notation = match Rule::from_notation(cursor.clone()) {
        // Before programs could read these notations, people ran them from rule files.
        Ok(rule) if rule.history_rule().is_some() || rule.has_hexagonal_letters() => Ok(rule),
        Ok(rule) => return Ok(rule),
        Err(error) => Err(error),
    };
    let stem = &file_stem(name);
    let mut search =
        FileSearch { name: stem, styles: StateStyles::default(), file_without_rule: None };
    let own_dirs = || rule_dirs.into_iter().flatten().cloned();
    let golly_dirs =
        || rule_dirs.filter(|_| !cfg!(target_family = "wasm")).into_iter().flat_map(golly_folders);
    let found = (search.in_memory(held).transpose())
        .or_else(|| search.in_dirs(own_dirs()).transpose())
        .or_else(|| notation.as_ref().ok().cloned().map(Ok))
        .or_else(|| names::find(name))
        .or_else(|| search.in_dirs(golly_dirs()).transpose())
        .or_else(|| names::find_last(name));
    match (found.transpose()?, unsupported::family(name)) {
        (Some(rule), _) if search.styles.is_empty() => Ok(rule),
        (Some(rule), _) => Ok(rule.with_styles(search.styles)),
        (None, Some(family)) => Err(Error::invalid(format!(
            "'{}' is {family} rule, and Lidka does not run that family",
            excerpt(name)
        ))),
        (None, None) if looks_like_notation(cursor) => notation,
        (None, None) => Err(search.unknown(name, held, own_dirs().chain(golly_dirs()))),
    }
}

/// The name of the rule file that stands for a rule. As in Golly, that of `B2/S2-mH` is `B2_S2-mH`.
pub(crate) fn file_stem(rule: &str) -> String {
    rule.replace('/', "_")
}

/// Whether a string that is no rule is better explained as a faulty notation than as a name.
fn looks_like_notation(mut cursor: Cursor) -> bool {
    if RangeRule::is_spelled_at(cursor.clone()) || cursor.rest().starts_with("MAP") {
        return true;
    }
    let _ = ["b", "s", "g", "w"].iter().any(|letter| cursor.eat(letter));
    cursor.at_digit() || cursor.peek() == Some('/')
}

struct FileSearch<'a> {
    name: &'a str,
    /// From the first file of this name that defines no rule.
    styles: StateStyles,
    /// That file.
    file_without_rule: Option<PathBuf>,
}

impl FileSearch<'_> {
    fn in_memory(&mut self, held: &HeldRuleFiles) -> Result<Option<Rule>> {
        for file in held.named(self.name) {
            let file = file?;
            if file.rule.is_some() {
                return Ok(file.rule.clone());
            }
            if self.file_without_rule.is_none() {
                self.styles = file.styles.clone();
                self.file_without_rule = Some(format!("{}.rule", file.stem).into());
            }
        }
        Ok(None)
    }

    fn in_dirs(&mut self, dirs: impl Iterator<Item = PathBuf>) -> Result<Option<Rule>> {
        for dir in dirs.filter(|_| is_file_name(self.name)) {
            let path = dir.join(format!("{}.rule", self.name));
            if !path.is_file() {
                continue;
            }
            let in_file = |error: Error| error.in_file(path.display());
            let text = read_text(&path).map_err(in_file)?;
            let file = RuleFile::parse(&text).map_err(in_file)?;
            if file.family.is_some() {
                // The file's name is the one by which the rule can be found again.
                let file = RuleFile { name: self.name.to_owned(), ..file };
                return Rule::from_file(file, &text, TableSource::Name).map(Some);
            }
            if self.file_without_rule.is_none() {
                (self.styles, self.file_without_rule) = (file.styles, Some(path));
            }
        }
        Ok(None)
    }

    /// `name` is as the user wrote it.
    fn unknown(
        &self,
        name: &str,
        held: &HeldRuleFiles,
        dirs: impl Iterator<Item = PathBuf>,
    ) -> Error {
        let could_be_file = is_file_name(name);
        let (name, folded) = (excerpt(name), names::fold(&excerpt(name)));
        if let Some(path) = &self.file_without_rule {
            return Error::invalid(format!("{} has no @TABLE or @TREE", path.display()));
        }
        let dirs = dirs.map(|dir| Path::new(".").join(dir));
        let paths = dirs.filter_map(|dir| fs::read_dir(dir).ok()).flatten().flatten();
        let files = paths.filter_map(|entry| {
            Some(entry.file_name().to_str()?.strip_suffix(".rule")?.to_owned())
        });
        let nearest = names::all()
            .map(str::to_owned)
            .chain(held.names().map(str::to_owned))
            .chain(files.filter(|stem| stem != self.name))
            .map(|known| (strsim::damerau_levenshtein(&folded, &names::fold(&known)), known))
            .min_by_key(|&(distance, _)| distance)
            .filter(|&(distance, _)| distance <= folded.len().div_ceil(3));
        Error::invalid(match nearest {
            Some((_, known)) if could_be_file && cfg!(target_family = "wasm") => {
                format!("unknown rule '{name}': open {name}.rule, unless you meant '{known}'")
            }
            Some((_, known)) => format!("unknown rule '{name}': did you mean '{known}'?"),
            None if could_be_file && cfg!(target_family = "wasm") => {
                format!("unknown rule '{name}': write it as in B3/S23, or open {name}.rule")
            }
            None if could_be_file => format!(
                "unknown rule '{name}': write it as in B3/S23, or put {name}.rule beside the \
                 pattern or in a rule folder"
            ),
            None => format!("unknown rule '{name}': write it as in B3/S23, or give a plain name"),
        })
    }
}

fn read_text(path: &Path) -> Result<String> {
    let file = File::open(path)?;
    decode(&file, file.metadata()?.len())
}

pub(super) fn decode(file: impl Read, file_bytes: u64) -> Result<String> {
    if file_bytes > MAX_RULE_FILE_BYTES as u64 {
        let mebibytes = MAX_RULE_FILE_BYTES >> 20;
        return Err(Error::limit(format!("a rule file may have {mebibytes} MiB")));
    }
    let (head, bytes) = ByteStream::new(file).peek(HEAD_BYTES)?;
    Ok(std::io::read_to_string(bytes.text(&head)?)?)
}
