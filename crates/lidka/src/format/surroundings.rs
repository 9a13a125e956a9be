//! The text around a pattern, and what a user must be told about it.
//!
//! Prose around a pattern that identifies itself is ignored. If the format was guessed, it is
//! reported, since it may be a misread row. A second pattern, a rule or other key that
//! was not read, and a script that places cells are reported either way.

use super::Format;
use super::builder::DocumentBuilder;
use super::embedded;
use super::input::{after_prefix, left_out_keys, lines, offset_in, quote, sample};
use super::plaintext::{self, is_comment};
use super::recognise::{Candidate, Evidence, candidates, find_picture, segments};
use crate::Rule;

/// The words of a LifeViewer script that put cells on the grid.
const PLACING_COMMANDS: [&[u8]; 2] = [b"PASTE", b"RANDOMIZE"];

/// The text before a pattern or after it.
pub(super) struct OuterText {
    first_line: u64,
    text: Vec<u8>,
}

impl OuterText {
    /// Any rule tables are blanked out.
    pub(super) fn new(first_line: u64, text: &[u8]) -> Self {
        let mut blanked = text.to_vec();
        for table in embedded::spans(text) {
            blanked[table].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
        }
        Self { first_line, text: blanked }
    }

    fn line_at(&self, offset: usize) -> u64 {
        self.first_line + memchr::memchr_iter(b'\n', &self.text[..offset]).count() as u64
    }

    /// The line on which a second pattern starts. Beside a guessed one, a picture counts as prose.
    fn pattern(&self, counts_pictures: bool) -> Option<u64> {
        segments(&self.text).into_iter().find_map(|segment| {
            let text = &self.text[segment.clone()];
            let is_pattern = |found: &Candidate| match found.evidence {
                Evidence::None | Evidence::InComment | Evidence::LoneHeader => false,
                // Prose has coordinates in round brackets.
                _ => text[found.start] != b'(',
            };
            let first = candidates(text, false).into_iter().find(is_pattern);
            let picture = || find_picture(text).filter(|_| counts_pictures);
            Some(self.line_at(segment.start + first.map(|found| found.start).or_else(picture)?))
        })
    }

    /// The number and text of each line that says something and is no comment.
    fn prose(&self) -> Vec<(u64, &[u8])> {
        let says_something = |line: &[u8]| {
            let has_words = line.iter().any(|byte| byte.is_ascii_alphanumeric() || *byte > 127);
            // `board =` only names what follows.
            (has_words || plaintext::has_live_cell(line)) && !line.ends_with(b"=")
        };
        let (mut prose, mut number, mut counted) = (Vec::new(), self.first_line, 0);
        for (_, line) in segments(&self.text).into_iter().flat_map(|part| lines(&self.text[part])) {
            if says_something(line) && !is_comment(line) {
                let start = offset_in(&self.text, line);
                number += memchr::memchr_iter(b'\n', &self.text[counted..start]).count() as u64;
                counted = start;
                prose.push((number, line));
            }
        }
        prose.dedup_by_key(|&mut (number, _)| number);
        prose
    }

    /// The quoted words that a colon follows, as in JSON.
    fn keys(&self) -> impl Iterator<Item = &[u8]> {
        memchr::memchr_iter(b':', &self.text).filter_map(|colon| {
            let [before @ .., mark @ (b'"' | b'\'')] = self.text[..colon].trim_ascii_end() else {
                return None;
            };
            Some(&before[memchr::memrchr(*mark, before)? + 1..])
        })
    }
}

/// Adds a warning for whatever was not read and may matter.
pub(super) fn report(
    around: &[OuterText; 2],
    format: Format,
    is_guess: bool,
    builder: &mut DocumentBuilder,
) {
    let comments = builder.notes.comments.join("\n");
    let texts = [&around[0].text, comments.as_bytes(), &around[1].text];
    let mut warnings = Vec::new();
    if texts.into_iter().any(places_cells) {
        warnings.push("a LifeViewer script places more cells, and scripts are not run".into());
    } else if let Some(line) = around.iter().find_map(|text| text.pattern(!is_guess)) {
        warnings.push(format!("left out a second pattern, which starts on line {line}"));
    }

    let mut prose: Vec<_> = around.iter().flat_map(OuterText::prose).collect();
    prose.retain(|(number, _)| !builder.used_lines.contains(number));
    if format == Format::Json && around[0].text.trim_ascii_end().ends_with(b":") {
        let mut keys: Vec<_> = around[0].keys().collect();
        if keys.pop().is_some() {
            keys.extend(around[1].keys());
            keys.retain(|key| builder.reader.rule.is_none() || *key != b"rule");
            warnings.extend(left_out_keys(&keys, "beside the board"));
            prose.clear();
        }
    }
    let mut rules = prose.iter().filter(|_| !builder.has_rule());
    let mut comments = builder.notes.comments.iter().filter(|_| !builder.has_rule());
    let is_setting = |comment: &&String| sets_rule(comment.as_bytes());
    if let Some((number, rule)) = rules.find_map(|(number, line)| Some((number, other_rule(line)?)))
    {
        warnings.push(format!("line {number} is no header, so {} was not used", quote(rule)));
    } else if let Some(rule) = comments.find(is_setting).and_then(|it| other_rule(it.as_bytes())) {
        warnings.push(format!("took {} for a comment, and not for the rule", quote(rule)));
    } else if is_guess && let Some((number, line)) = prose.first() {
        let others = match prose.len() - 1 {
            0 => String::new(),
            count => format!(", and {count} more"),
        };
        warnings.push(format!(
            "guessed that this is {}, and left out line {number}, {}{others}",
            in_words(format),
            quote(line)
        ));
    }
    builder.warnings.extend(warnings);
}

/// Whether a line starts like `rule = ...`.
fn sets_rule(line: &[u8]) -> bool {
    let sign = after_prefix(line, "rule").and_then(|rest| rest.trim_ascii_start().first());
    matches!(sign, Some(b'=' | b':'))
}

/// The part of a line that names a rule other than Life: a notation such as `B36/S23`, a known name
/// after the word `rule`, or all of a line that [sets one](sets_rule).
fn other_rule(line: &[u8]) -> Option<&[u8]> {
    let ends_word = |byte: &u8| byte.is_ascii_whitespace() || b"\"'`,.;:=(){}[]<>*&".contains(byte);
    let mut follows_key = false;
    let mut named =
        sample(line).split(ends_word).filter(|word| !word.is_empty()).filter_map(|word| {
            let is_value =
                std::mem::replace(&mut follows_key, word.to_ascii_lowercase().ends_with(b"rule"));
            let is_notation =
                matches!(word, [b'B' | b'b', b'0'..=b'9', ..]) && word.contains(&b'/');
            let text = str::from_utf8(word).ok().filter(|_| is_value || is_notation)?;
            Some((word, text.parse::<Rule>().ok()? == Rule::default()))
        });
    match named.next() {
        Some((_, true)) => None,
        _ if sets_rule(line) => Some(line),
        found => found.map(|(word, _)| word),
    }
}

fn in_words(format: Format) -> &'static str {
    match format {
        Format::Rle => "RLE",
        Format::Apgcode => "an apgcode",
        _ if format.is_matrix() => "a matrix",
        _ => "a picture",
    }
}

/// Whether a text has a script, between `[[` and `]]`, that places cells.
fn places_cells(text: &[u8]) -> bool {
    let mut is_in_script = false;
    super::input::words(text).any(|word| {
        is_in_script = (is_in_script || word == b"[[") && word != b"]]";
        is_in_script && PLACING_COMMANDS.contains(&word)
    })
}
