//! Decides what a rule string is: a notation, a `.rule` file or a well-known name.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::cursor::{Cursor, excerpt};
use super::held::HeldRuleFiles;
use super::table::{RuleColors, RuleFile, is_file_name};
use super::{RangeRule, Rule, TableSource, names};
use crate::text::{ByteStream, HEAD_BYTES};
use crate::{Error, Result};

pub(crate) const MAX_RULE_FILE_BYTES: usize = 64 << 20;
const VON_NEUMANN_MACHINES: [&str; 3] = ["jvn29", "nobili32", "hutton32"];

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
    let notation_error = match Rule::from_notation(cursor.clone()) {
        Ok(rule) => return Ok(rule),
        Err(error) => error,
    };
    // Golly 4 spells LifeHistory so.
    let name = if name.eq_ignore_ascii_case("B3/S23History") { "LifeHistory" } else { name };
    let mut search = FileSearch { name, colors: RuleColors::default(), file_without_rule: None };
    let golly_dirs = if rule_dirs.is_some() { golly_dirs() } else { Vec::new() };
    let rule_dirs = rule_dirs.unwrap_or_default();
    let supplied = match search.in_memory(held) {
        Some(rule) => Some(rule),
        None => search.in_dirs(rule_dirs)?,
    };
    let found = match supplied {
        Some(rule) => Some(rule),
        None => match names::find(name).filter(|_| !name.contains(['/', '\\'])) {
            Some(rule) => Some(rule?),
            None => search.in_dirs(&golly_dirs)?,
        },
    };
    match found {
        Some(rule) if search.colors.is_empty() => Ok(rule),
        Some(rule) => Ok(rule.with_colors(search.colors)),
        None if looks_like_notation(cursor) => Err(notation_error),
        None => Err(search.unknown(held, rule_dirs.iter().chain(&golly_dirs))),
    }
}

/// Whether a string that is no rule is better explained as a faulty notation than as a name.
fn looks_like_notation(mut cursor: Cursor) -> bool {
    if RangeRule::is_spelled_at(cursor.clone()) || cursor.rest().starts_with("MAP") {
        return true;
    }
    let _ = ["b", "s", "g", "w"].iter().any(|letter| cursor.eat(letter));
    cursor.at_digit() || cursor.peek() == Some('/')
}

/// Where Golly keeps its user's rules and its own.
fn golly_dirs() -> Vec<PathBuf> {
    if cfg!(target_family = "wasm") {
        return Vec::new();
    }
    let personal = [
        ("HOME", ".golly/Rules"),
        ("HOME", ".local/share/golly/Rules"),
        ("HOME", "Library/Application Support/Golly/Rules"),
        ("APPDATA", "Golly/Rules"),
    ];
    let personal = personal
        .into_iter()
        .filter_map(|(base, rest)| Some(Path::new(&std::env::var_os(base)?).join(rest)));
    personal
        .chain(["/usr/local/share/golly/Rules", "/usr/share/golly/Rules"].map(PathBuf::from))
        .collect()
}

struct FileSearch<'a> {
    name: &'a str,
    /// From the first file of this name that defines no rule.
    colors: RuleColors,
    /// That file.
    file_without_rule: Option<PathBuf>,
}

impl FileSearch<'_> {
    fn in_memory(&mut self, held: &HeldRuleFiles) -> Option<Rule> {
        for file in held.named(self.name) {
            if file.rule.is_some() {
                return file.rule.clone();
            }
            if self.file_without_rule.is_none() {
                self.colors = file.colors.clone();
                self.file_without_rule = Some(format!("{}.rule", file.stem).into());
            }
        }
        None
    }

    fn in_dirs(&mut self, dirs: &[PathBuf]) -> Result<Option<Rule>> {
        for dir in dirs.iter().filter(|_| is_file_name(self.name)) {
            let path = dir.join(format!("{}.rule", self.name));
            if !path.is_file() {
                continue;
            }
            let in_file =
                |error: Error| Error::new(error.kind(), format!("{}: {error}", path.display()));
            let text = read_text(&path).map_err(in_file)?;
            let file = RuleFile::parse(&text).map_err(in_file)?;
            if file.family.is_some() {
                // The file's name is the one by which the rule can be found again.
                let file = RuleFile { name: self.name.to_owned(), ..file };
                return Rule::from_file(file, &text, TableSource::Name).map(Some);
            }
            if self.file_without_rule.is_none() {
                (self.colors, self.file_without_rule) = (file.colors, Some(path));
            }
        }
        Ok(None)
    }

    fn unknown<'d>(&self, held: &HeldRuleFiles, dirs: impl Iterator<Item = &'d PathBuf>) -> Error {
        let (name, folded) = (excerpt(self.name), names::fold(&excerpt(self.name)));
        if VON_NEUMANN_MACHINES.contains(&folded.as_str()) {
            return Error::unsupported(format!(
                "{name} is one of Golly's built-in von Neumann machines (JvN29, Nobili32, \
                 Hutton32), which are out of scope for Lidka"
            ));
        }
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
            .chain(held.names().cloned())
            .chain(files.filter(|stem| stem != self.name))
            .map(|known| (strsim::damerau_levenshtein(&folded, &names::fold(&known)), known))
            .min_by_key(|&(distance, _)| distance)
            .filter(|&(distance, _)| distance <= folded.len().div_ceil(3));
        Error::invalid(match nearest {
            Some((_, known)) if is_file_name(self.name) && cfg!(target_family = "wasm") => {
                format!("unknown rule '{name}': open {name}.rule, unless you meant '{known}'")
            }
            Some((_, known)) => format!("unknown rule '{name}': did you mean '{known}'?"),
            None if is_file_name(self.name) && cfg!(target_family = "wasm") => {
                format!("unknown rule '{name}': write it as in B3/S23, or open {name}.rule")
            }
            None if is_file_name(self.name) => format!(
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
