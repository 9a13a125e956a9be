//! A reader of rule strings whose errors point at a character. It ignores case and blanks.

use std::ops::RangeInclusive;

use crate::{Error, Result};

#[derive(Clone)]
pub(super) struct Cursor<'a> {
    /// The whole rule, for messages.
    text: &'a str,
    /// What is left to read, which starts with no blank.
    rest: &'a str,
    /// The byte offset in `text` at which `rest` ends.
    end: usize,
}

impl<'a> Cursor<'a> {
    /// Reads the bytes `start..end` of `text`.
    pub(super) fn new(text: &'a str, start: usize, end: usize) -> Self {
        Self { text, rest: text[start..end].trim_start(), end }
    }

    pub(super) fn rest(&self) -> &'a str {
        self.rest
    }

    pub(super) fn skip(&mut self, bytes: usize) {
        self.rest = self.rest[bytes..].trim_start();
    }

    /// The next character, in lower case.
    pub(super) fn peek(&self) -> Option<char> {
        self.rest.chars().next().map(|character| character.to_ascii_lowercase())
    }

    pub(super) fn at_digit(&self) -> bool {
        self.peek().is_some_and(|character| character.is_ascii_digit())
    }

    /// Passes over `word`, which is ASCII, if it comes next.
    pub(super) fn eat(&mut self, word: &str) -> bool {
        let found = self.rest.get(..word.len()).is_some_and(|next| next.eq_ignore_ascii_case(word));
        if found {
            self.skip(word.len());
        }
        found
    }

    /// Leaves out `word`, which is ASCII, if it comes last.
    pub(super) fn eat_last(&mut self, word: &str) -> bool {
        let rest = self.rest.trim_end();
        let parts = rest.split_at_checked(rest.len().saturating_sub(word.len()));
        let Some((before, _)) = parts.filter(|(_, last)| last.eq_ignore_ascii_case(word)) else {
            return false;
        };
        (self.rest, self.end) = (before, self.end - (self.rest.len() - before.len()));
        true
    }

    pub(super) fn expect(&mut self, word: &str) -> Result<()> {
        if self.eat(word) { Ok(()) } else { Err(self.error(format!("expected '{word}'"))) }
    }

    pub(super) fn expect_end(&self) -> Result<()> {
        match self.rest.chars().next() {
            None => Ok(()),
            Some(character) => Err(self.error(format!("unexpected '{character}'"))),
        }
    }

    /// Reads a number, which saturates.
    pub(super) fn any_number(&mut self, what: &str) -> Result<u64> {
        let length = self.rest.bytes().take_while(u8::is_ascii_digit).count();
        if length == 0 {
            return Err(self.error(format!("expected {what}")));
        }
        let number = self.rest[..length].parse().unwrap_or(u64::MAX);
        self.skip(length);
        Ok(number)
    }

    pub(super) fn number(&mut self, what: &str, allowed: RangeInclusive<u32>) -> Result<u32> {
        let start = self.clone();
        let number = u32::try_from(self.any_number(what)?).ok();
        number.filter(|number| allowed.contains(number)).ok_or_else(|| {
            start.error(format!("{what} must be from {} to {}", allowed.start(), allowed.end()))
        })
    }

    /// An error at the next character. The position is in the message, since the line and column
    /// of an [`Error`] belong to the file that holds the rule.
    pub(super) fn error(&self, cause: impl AsRef<str>) -> Error {
        let position = self.text[..self.end - self.rest.len()].chars().count() + 1;
        let (rule, cause) = (excerpt(self.text), cause.as_ref());
        Error::invalid(format!("bad rule '{rule}' at character {position}: {cause}"))
    }
}

/// As much of the user's text as belongs in a message.
pub(super) fn excerpt(text: &str) -> String {
    const MAX_CHARACTERS: usize = 120;
    let text = match text.char_indices().nth(MAX_CHARACTERS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    };
    text.replace('\n', "\\n")
}
