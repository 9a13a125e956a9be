//! Seeds for random soups: making one up, and quoting one in a command that a user can run.

use lidka::analysis::Symmetry;
use lidka::internal::printable;
use std::hash::{BuildHasher, RandomState};

/// A seed that differs from run to run, and is short enough to type again.
pub fn fresh_seed() -> u64 {
    RandomState::new().hash_one(()) % 1_000_000_000_000
}

/// The options that give `lidka soup` the soups of a search.
pub fn soup_options(seed: &str, symmetry: Symmetry) -> String {
    let symmetry = if symmetry == Symmetry::default() {
        String::new()
    } else {
        format!(" --symmetry {symmetry}")
    };
    format!("--seed {}{symmetry}", quoted(seed))
}

/// `text` as one word of a shell command, with no character that could steer a terminal.
pub fn quoted(text: &str) -> String {
    let is_plain =
        |character: char| character.is_ascii_alphanumeric() || "_-+/.,".contains(character);
    if !text.is_empty() && text.chars().all(is_plain) {
        return text.to_owned();
    }
    format!("'{}'", printable(text).replace('\n', "\\n").replace('\'', r"'\''"))
}
