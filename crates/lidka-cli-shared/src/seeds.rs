//! Seeds for random soups: making one up, and quoting one in a command that a user can run.

use lidka::analysis::Search;
use lidka::internal::{printable, soup_settings};
use std::hash::{BuildHasher, RandomState};

/// A seed that differs from run to run, and is short enough to type again.
pub fn fresh_seed() -> u64 {
    RandomState::new().hash_one(()) % 1_000_000_000_000
}

/// The options that give `lidka soup` the soups of a search. `None` if it is of patterns.
pub fn soup_options(search: &Search) -> Option<String> {
    let options = soup_settings(search)?
        .into_iter()
        .map(|(name, value)| format!("--{name} {}", quoted(&value)));
    Some(Vec::from_iter(options).join(" "))
}

/// `text` as one word of a shell command, with no character that could steer a terminal.
pub fn quoted(text: &str) -> String {
    let marks = if cfg!(windows) { r"_-+/.,:\" } else { "_-+/.," };
    let is_plain = |character: char| character.is_ascii_alphanumeric() || marks.contains(character);
    if !text.is_empty() && text.chars().all(is_plain) {
        return text.to_owned();
    }
    let text = printable(text).replace('\n', "\\n");
    if cfg!(windows) {
        // cmd.exe passes single quotes on. Backslashes count by pairs before a double quote.
        let parts = text.split('"').map(|part| {
            let backslashes = &part[part.trim_end_matches('\\').len()..];
            format!("{part}{backslashes}")
        });
        format!("\"{}\"", Vec::from_iter(parts).join("\"\""))
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}
