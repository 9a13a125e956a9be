//! Rule tables that come in a pattern's own file, above the pattern or below it.

use super::input::{Input, Position, after_prefix, lines, words};
use super::recognise::closes_block;
use crate::rule::MAX_RULE_FILE_BYTES;
use crate::{Error, Result, Rule};
use std::ops::Range;
use std::sync::Arc;

const HEADING: &[u8] = b"@RULE";

/// A table that has been found. It is parsed only if the pattern names it.
#[derive(Clone)]
pub(super) struct EmbeddedTable {
    pub(super) name: String,
    pub(super) position: Position,
    text: Arc<str>,
}

impl EmbeddedTable {
    pub(super) fn rule(&self) -> Result<Rule> {
        Rule::from_table(&self.text).map_err(|error| {
            let line = self.position.line + error.line().map_or(0, |line| line - 1);
            error.at_line(line).at_column(1)
        })
    }
}

/// Where each table is. It ends at the next table, with its code block, or with the text.
pub(super) fn spans(text: &[u8]) -> Vec<Range<usize>> {
    let starts_line = |&start: &usize| {
        let before = text[..start].iter().rfind(|byte| !b" \t".contains(byte));
        before.is_none_or(|byte| b"\n]>".contains(byte))
    };
    let starts: Vec<_> = memchr::memmem::find_iter(text, HEADING).filter(starts_line).collect();
    let limits = starts.iter().skip(1).copied().chain([text.len()]);
    let span = |(&start, limit): (&usize, usize)| {
        let Some((offset, line)) = lines(&text[start..limit]).find(|(_, line)| closes_block(line))
        else {
            return start..limit;
        };
        // A closing tag may follow the last transition on its line.
        let tag = memchr::memchr2(b'[', b'<', &text[start + offset..][..line.len()]);
        start..start + offset + tag.unwrap_or(0)
    };
    starts.iter().zip(limits).map(span).collect()
}

/// The tables in the window that define a rule. None goes on across `pattern_start`.
pub(super) fn find(input: &mut Input, pattern_start: usize) -> Result<Vec<EmbeddedTable>> {
    if spans(input.window()).is_empty() {
        return Ok(Vec::new());
    } else if !spans(&input.window()[pattern_start..]).is_empty() {
        input.fill(input.window().len() + MAX_RULE_FILE_BYTES)?;
    }
    let (window, mut tables) = (input.window(), Vec::new());
    for part in [0..pattern_start, pattern_start..window.len()] {
        for span in spans(&window[part.clone()]) {
            let (start, end) = (part.start + span.start, part.start + span.end);
            let (text, position) = (&window[start..end], input.position(start));
            if end == window.len() && !input.is_ended() {
                let message = format!("a rule table may have {} MiB", MAX_RULE_FILE_BYTES >> 20);
                return Err(position.locate(Error::limit(message)));
            }
            let defines_rule = lines(text).any(|(_, line)| {
                after_prefix(line, "@TABLE").or(after_prefix(line, "@TREE")).is_some()
            });
            if let Some(name) = words(&text[HEADING.len()..]).next().filter(|_| defines_rule) {
                let [name, text] = [name, text].map(String::from_utf8_lossy);
                tables.push(EmbeddedTable { name: name.into_owned(), position, text: text.into() });
            }
        }
    }
    Ok(tables)
}
