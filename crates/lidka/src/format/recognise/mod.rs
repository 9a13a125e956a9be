//! Decides which format a text is in, and where the pattern starts.
//!
//! Code fences and tags cut the start of the text into [`segments`]. A pattern in one of them may
//! [identify itself](identified), and then the strongest evidence wins. Failing that, the format is
//! a [`guess`].
//!
//! This only finds the start. The format's own reader is strict, and a line that is mostly cells
//! is left to it, so a damaged row is an error and is not passed over as prose.

mod guess;
mod identified;
#[cfg(feature = "internal")]
mod rule_file;
mod segments;

pub(super) use guess::find_picture;
pub(super) use identified::{Candidate, Evidence, candidates};
#[cfg(feature = "internal")]
pub(crate) use rule_file::is_rule_file;
pub(super) use segments::{closes_block, segments};

use super::input::{Input, after_prefix, first_character, is_binary, lines, quote, sample};
use super::limits::MAX_NOTE_BYTES;
use super::plaintext::is_comment;
use super::{Format, rle};
use crate::{Error, Result};
use std::cmp::Reverse;
use std::ops::Range;

const FIRST_LOOK_BYTES: usize = 32 << 10;

/// Where a pattern is, by offsets in the input's window.
pub(super) struct Location {
    pub(super) format: Format,
    pub(super) segment: Range<usize>,
    pub(super) start: usize,
    /// Whether the format is a guess, so that any text which is left out must be reported.
    pub(super) is_guess: bool,
    /// Whether it is RLE with no header, so that a header further down would be preferred.
    lacks_header: bool,
}

/// Looks at text input, and reads none of it.
pub(super) fn recognise(input: &mut Input) -> Result<Location> {
    let mut wanted_bytes = FIRST_LOOK_BYTES;
    loop {
        if is_binary(input.fill(wanted_bytes)?) {
            return Err(input.invalid("this is not a pattern: it is binary data"));
        }
        let head = without_partial_line(input.window(), input.is_ended());
        let is_last_look = input.is_ended() || input.window().len() >= MAX_NOTE_BYTES;
        if let Some(mut location) = search(head, input.is_ended()) {
            if location.segment.end == head.len() {
                location.segment.end = usize::MAX;
            }
            if is_last_look || !location.lacks_header || is_one_body(input, location.start)? {
                return Ok(location);
            }
        } else if input.is_ended() {
            return Err(no_pattern_error(input));
        } else if is_last_look {
            let mebibytes = MAX_NOTE_BYTES >> 20;
            return Err(input.invalid(format!("no pattern starts in the first {mebibytes} MiB")));
        }
        wanted_bytes = (8 * input.window().len()).min(MAX_NOTE_BYTES);
    }
}

/// Whether nothing but one body of RLE follows `start`, as far as a header would be looked for.
/// Checking that is much quicker than searching so much text.
fn is_one_body(input: &mut Input, start: usize) -> Result<bool> {
    input.fill(MAX_NOTE_BYTES)?;
    let text = input.window()[start..].trim_ascii_end();
    let is_cell = |&byte: &u8| rle::is_body_character(byte.into()) | (byte == b'\n');
    let cells = text.strip_suffix(b"!").or((!input.is_ended()).then_some(text));
    // Without an early exit, the compiler can take many bytes at a time.
    Ok(cells.is_some_and(|cells| cells.iter().fold(true, |all, byte| all & is_cell(byte))))
}

/// The window without its last line, if too little of that has arrived to tell what it is.
fn without_partial_line(window: &[u8], is_ended: bool) -> &[u8] {
    match memchr::memrchr(b'\n', window) {
        Some(last) if !is_ended && sample(&window[last..]) == &window[last..] => &window[..=last],
        _ => window,
    }
}

fn search(head: &[u8], is_ended: bool) -> Option<Location> {
    let (segments, is_page) = (segments(head), is_markup(head));
    let location = |segment: &Range<usize>, format, start, is_guess| {
        let start = segment.start + start;
        Location { format, segment: segment.clone(), start, is_guess, lacks_header: false }
    };
    // Every second segment is inside a fence. Outside them, a web page has scripts and styles.
    let is_code = |index: usize| index % 2 == 1 || !is_page;
    let all = segments.iter().enumerate().flat_map(|(index, segment)| {
        let has_more = !is_ended && segment.end == head.len();
        candidates(&head[segment.clone()], has_more)
            .into_iter()
            .filter(move |candidate| is_code(index) || candidate.format != Format::Json)
            .map(move |candidate| (segment, candidate))
    });
    let strongest = all.min_by_key(|(_, candidate)| Reverse(candidate.evidence));
    let identified = |least: Evidence| {
        let (segment, found) = strongest.filter(|(_, found)| found.evidence >= least)?;
        let is_guess = matches!(found.evidence, Evidence::OneRow | Evidence::BodyAfterWord);
        let lacks_header = found.format == Format::Rle && found.evidence < Evidence::Header;
        Some(Location { lacks_header, ..location(segment, found.format, found.start, is_guess) })
    };
    let guessed = || {
        let has_text = |segment: &&Range<usize>| !head[(*segment).clone()].trim_ascii().is_empty();
        let is_alone = segments.iter().filter(has_text).count() == 1;
        let outside = segments.iter().step_by(2).filter(|_| !is_page);
        segments.iter().skip(1).step_by(2).chain(outside).find_map(|segment| {
            let (format, start) = guess::guess(&head[segment.clone()], is_alone)?;
            Some(location(segment, format, start, true))
        })
    };
    // A comment may quote RLE, so it counts only if no pattern comes below it.
    let in_comment = || identified(Evidence::InComment).filter(|_| is_ended);
    identified(Evidence::OneRow).or_else(guessed).or_else(in_comment)
}

fn is_markup(head: &[u8]) -> bool {
    let start = head.trim_ascii_start();
    ["<!doctype", "<html", "<?xml", "<svg"].iter().any(|tag| after_prefix(start, tag).is_some())
}

/// Why the window holds no pattern.
fn no_pattern_error(input: &Input) -> Error {
    let head = input.window();
    let Some((offset, line)) = lines(head).find(|(_, line)| !line.is_empty() && !is_comment(line))
    else {
        return match head.trim_ascii() {
            [] => Error::invalid("the input is empty"),
            _ => input
                .position(head.trim_ascii_end().len())
                .invalid("there are comments, but no pattern"),
        };
    };
    let cause = if first_character(line) == '<' {
        "it looks like a web page, perhaps from a failed download".into()
    } else if after_prefix(line, "@RULE").is_some() {
        "it is a rule file; put it beside a pattern that names the rule".into()
    } else {
        format!("{} does not start RLE, macrocell, a picture, a matrix or an apgcode", quote(line))
    };
    input.position(offset).invalid(format!("this is not a pattern: {cause}"))
}
