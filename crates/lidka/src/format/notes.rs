//! The lines that carry a pattern's name, author and comments.

use super::input::after_prefix;
use super::limits::MAX_NOTE_BYTES;
use crate::document::Notes;
use crate::{Error, Result};
use std::io::{self, Write};

/// Golly reads the rest of a line of 10,000 bytes or more as cells.
const MAX_WRITTEN_LINE_BYTES: usize = 9_000;

/// How a format starts the lines for name, author and comments.
type NotePrefixes = [&'static str; 3];

pub(super) const HASH_PREFIXES: NotePrefixes = ["#N ", "#O ", "#C "];
pub(super) const PLAINTEXT_PREFIXES: NotePrefixes = ["!Name: ", "!Author: ", "!"];
pub(super) const PBM_PREFIXES: NotePrefixes = ["# Name: ", "# Author: ", "# "];

impl Notes {
    /// Takes a line that starts with `#` or `!`. A second name or author is a comment.
    pub(super) fn read_line(&mut self, line: &[u8]) {
        let (field, text) = match line {
            [b'#', letter] => (Some(*letter), &[][..]),
            [b'#', letter @ (b'N' | b'O' | b'C' | b'c' | b'D'), b' ' | b'\t', text @ ..] => {
                (Some(*letter), text)
            }
            [b'#', b' ', text @ ..] | [_, text @ ..] => {
                let name = after_prefix(text, "Name:").map(|name| (Some(b'N'), name));
                let author = after_prefix(text, "Author:").map(|author| (Some(b'O'), author));
                name.or(author).unwrap_or((None, text))
            }
            [] => return,
        };
        let text = String::from_utf8_lossy(text);
        match field {
            Some(b'N' | b'O') if text.trim().is_empty() => {}
            Some(b'N') if self.name.is_none() => self.name = Some(text.trim().to_owned()),
            Some(b'O') if self.author.is_none() => self.author = Some(text.trim().to_owned()),
            _ => self.comments.push(text.into_owned()),
        }
    }

    /// Fails if the notes would be too long to read again.
    pub(super) fn check_size(&self) -> Result<()> {
        let mut text = Vec::new();
        self.write(&mut text, &HASH_PREFIXES)?;
        check_size(text.len())
    }

    /// Whatever the notes hold, every line written starts with one of the prefixes.
    pub(super) fn write(&self, output: &mut dyn Write, prefixes: &NotePrefixes) -> io::Result<()> {
        let [name_prefix, author_prefix, comment_prefix] = prefixes;
        for (prefix, text) in [(name_prefix, &self.name), (author_prefix, &self.author)] {
            if let Some(text) = text {
                let text = without_controls(text);
                let end = text.floor_char_boundary(MAX_WRITTEN_LINE_BYTES);
                writeln!(output, "{prefix}{}", &text[..end])?;
            }
        }
        for comment in self.comments.iter().flat_map(|comment| comment.split('\n')) {
            let comment = without_controls(comment);
            let mut rest = comment.trim_end();
            loop {
                let line;
                (line, rest) = rest.split_at(rest.floor_char_boundary(MAX_WRITTEN_LINE_BYTES));
                // A space keeps a comment from being read back as a field.
                let is_like_field = ["Name:", "Author:", "lidka rule=", "lidka generation="]
                    .iter()
                    .any(|key| after_prefix(line.as_bytes(), key).is_some());
                let space = if is_like_field && *comment_prefix != "#C " { " " } else { "" };
                writeln!(output, "{}", format!("{comment_prefix}{space}{line}").trim_end())?;
                if rest.is_empty() {
                    break;
                }
            }
        }
        Ok(())
    }
}

pub(super) fn check_size(bytes: usize) -> Result<()> {
    if bytes > MAX_NOTE_BYTES {
        let mebibytes = MAX_NOTE_BYTES >> 20;
        return Err(Error::limit(format!("comments may take at most {mebibytes} MiB")));
    }
    Ok(())
}

/// `text` with a space for anything that could end a line or steer a terminal.
fn without_controls(text: &str) -> String {
    let is_unsafe = |c: char| (c.is_control() && c != '\t') || matches!(c, '\u{2028}' | '\u{2029}');
    text.replace(is_unsafe, " ")
}
