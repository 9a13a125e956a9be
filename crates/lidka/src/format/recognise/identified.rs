//! Patterns that identify themselves: by a header, by RLE's `$` and `!`, or by nested brackets.

use super::is_comment;
use crate::format::input::{after_prefix, is_mostly, lines, offset_in, sample};
use crate::format::{Format, matrix, rle};

const OPENINGS: [(&str, Format); 4] = [
    ("[M2]", Format::Macrocell),
    ("#Life 1.05", Format::Life105),
    ("#Life 1.06", Format::Life106),
    ("#MCell", Format::MCell),
];

/// Each search for RLE may scan the whole line, so a limit keeps the time linear.
const MAX_SEARCHES_IN_LINE: usize = 32;

/// A word of cells this long is a line of RLE that was wrapped.
const WRAPPED_BYTES: usize = 20;

/// No more of a line than this is looked at, going back from a word.
const LINE_BYTES: usize = 1000;

/// How sure it is that a pattern starts somewhere, from the weakest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::format) enum Evidence {
    /// Prose that speaks of `x` and `y`, or of `$HOME!`.
    None,
    /// RLE with no header and no end.
    Fragment,
    /// RLE on a comment's line, as on a page that has lost its line breaks.
    InComment,
    /// Nested brackets with one row, which programs and citations have too.
    OneRow,
    /// A header with neither a rule nor cells after it.
    LoneHeader,
    Brackets,
    /// RLE with no header, after a word that may be its first cells.
    BodyAfterWord,
    /// RLE with no header.
    Body,
    /// A header with a rule, or with cells that do not come to their end.
    Header,
    Whole,
}

#[derive(Clone, Copy)]
pub(in crate::format) struct Candidate {
    pub(in crate::format) format: Format,
    pub(in crate::format) start: usize,
    pub(in crate::format) evidence: Evidence,
}

/// The places where a pattern may start. `has_more` says that the input goes on after `text`.
pub(in crate::format) fn candidates(text: &[u8], has_more: bool) -> Vec<Candidate> {
    let mut found = Vec::new();
    // The RLE found so far ends here.
    let mut taken = 0;
    for (_, line) in lines(text).filter(|(_, line)| !line.is_empty()) {
        let (start, end) = (offset_in(text, line), offset_in(text, line) + line.len());
        found.extend(opening(text, start, line).filter(|_| start >= taken));
        for _ in 0..MAX_SEARCHES_IN_LINE {
            let next = (taken < end).then(|| next_rle(text, taken, line, has_more));
            let Some((start, evidence, rle_end)) = next.flatten() else { break };
            found.push(Candidate { format: Format::Rle, start, evidence });
            taken = rle_end;
        }
    }
    found.extend(matrix::find_nested(text).map(|(start, has_rows)| {
        let evidence = if has_rows { Evidence::Brackets } else { Evidence::OneRow };
        Candidate { format: Format::Json, start, evidence }
    }));
    found
}

/// The first line of a format other than RLE.
fn opening(text: &[u8], start: usize, line: &[u8]) -> Option<Candidate> {
    let format = match OPENINGS.iter().find(|(word, _)| after_prefix(line, word).is_some()) {
        Some(&(_, format)) => format,
        None => matrix::is_plain_pbm(&text[start..]).then_some(Format::Pbm)?,
    };
    let next = text[start + line.len()..].trim_ascii_start().first();
    let is_prose = format != Format::Pbm && next.is_some_and(u8::is_ascii_alphabetic);
    let evidence = if is_prose { Evidence::LoneHeader } else { Evidence::Whole };
    Some(Candidate { format, start, evidence })
}

/// The start, evidence and end of the first RLE that has a header or a `$` in `line`, which is part
/// of `text`. Nothing before `taken` counts.
fn next_rle(
    text: &[u8],
    taken: usize,
    line: &[u8],
    has_more: bool,
) -> Option<(usize, Evidence, usize)> {
    let rest = &line[taken.saturating_sub(offset_in(text, line))..];
    let header = rle::Header::find(rest);
    let before_header =
        header.as_ref().map_or(rest, |header| &rest[..offset_in(rest, header.text)]);
    let has_rows = !is_comment(line) && before_header.contains(&b'$');
    let mut words = before_header.split(ends_word).filter(|word| has_rows && word.contains(&b'$'));
    if let Some(word) = words.find(|word| rle::is_body(sample(word)) || is_mostly_two_state(word)) {
        let start = offset_in(text, word);
        let (end, is_whole) = end_of_cells(text, start, has_more);
        let (start, follows_word) = start_of_cells(&text[taken..start], word);
        let is_long = word.len() >= WRAPPED_BYTES;
        // Ordinary words also consist of the letters of multi-state RLE, so more is asked of it.
        let has_clear_states = word.iter().filter(|&&byte| byte == b'$').count() > 1
            || word.as_ptr() == line.as_ptr()
                && word.iter().any(|byte| b".23456789".contains(byte));
        let evidence = match is_whole {
            true if !(is_mostly_two_state(word) || is_long || has_clear_states) => Evidence::None,
            true if follows_word => Evidence::BodyAfterWord,
            true => Evidence::Body,
            false if is_long || is_mostly_two_state(word) && word[0] != b'$' => Evidence::Fragment,
            false => Evidence::None,
        };
        return Some((taken + start, evidence, end.max(offset_in(text, word) + word.len())));
    }
    let header = header?;
    let start = offset_in(text, header.text);
    let body_start = start + header.text.len();
    let line_end = offset_in(text, line) + line.len();
    if header.is_prose() {
        return Some((start, Evidence::None, start + 1));
    } else if is_comment(line) {
        let evidence = if body_start < line_end { Evidence::InComment } else { Evidence::None };
        return Some((start, evidence, line_end));
    }
    let (end, is_whole) = end_of_cells(text, body_start, has_more);
    let (has_cells, starts_line) = (end > body_start, header.text.as_ptr() == line.as_ptr());
    let evidence = match (has_cells, is_whole) {
        (true, true) => Evidence::Whole,
        (true, false) => Evidence::Header,
        _ if !starts_line => Evidence::None,
        _ if header.names_rule() => Evidence::Header,
        _ => Evidence::LoneHeader,
    };
    Some((start, evidence, end))
}

/// Quotes, brackets and the like set RLE off from the prose or the program around it.
fn ends_word(byte: &u8) -> bool {
    byte.is_ascii_whitespace() || b"\"'()[]{}<>=:,".contains(byte)
}

/// Whether a word is two-state RLE, or was before it was damaged.
fn is_mostly_two_state(word: &[u8]) -> bool {
    let word = sample(word);
    word.iter().any(|byte| b"bo".contains(byte))
        && is_mostly(word, |character| matches!(character, '0'..='9' | 'b' | 'o' | '$'))
}

/// Where the lines of RLE that begin at `start` end, and whether that is at their `!`.
fn end_of_cells(text: &[u8], start: usize, has_more: bool) -> (usize, bool) {
    let mut end = start;
    for (_, line) in lines(&text[start..]) {
        let cells = &line[..memchr::memchr(b'!', line).unwrap_or(line.len())];
        let is_damaged = || cells.contains(&b'$') && is_mostly_two_state(cells);
        if line.is_empty() || line.starts_with(b"#") {
            continue;
        } else if !rle::is_cells(sample(cells)) && !is_damaged() {
            return (end, false);
        } else if cells.len() < line.len() {
            return (offset_in(text, line) + cells.len() + 1, true);
        }
        end = offset_in(text, line) + line.len();
    }
    (end, has_more)
}

/// Where RLE starts, given the text before `first`, its first word with a `$`. Its first row may be
/// spaced out or wrapped. Also says whether a word such as `bob` or `12`, which may be cells too,
/// comes before it.
fn start_of_cells(mut before: &[u8], first: &[u8]) -> (usize, bool) {
    let is_cell = |byte: &u8| matches!(byte, b'0'..=b'9' | b'b' | b'o' | b' ' | b'\t');
    let are_cells =
        |text: &[u8]| text.iter().all(is_cell) && text.iter().any(u8::is_ascii_lowercase);
    let are_states = |text: &[u8]| {
        let is_state = |byte: &u8| matches!(byte, b'0'..=b'9' | b'.' | b'A'..=b'X');
        !is_mostly_two_state(first)
            && text.iter().all(is_state)
            && text.iter().any(u8::is_ascii_uppercase)
            && !text.iter().all(u8::is_ascii_uppercase)
    };
    // RLE seldom starts with an empty row, so a word that starts with `$` continues the one before.
    let mut is_broken = first[0] == b'$';
    loop {
        let text = before.trim_ascii_end();
        let line_breaks = memchr::memchr_iter(b'\n', &before[text.len()..]).count();
        let word = text.rsplit(ends_word).next().unwrap_or(text);
        let near = &text[text.len().saturating_sub(LINE_BYTES)..];
        let line = near.rsplit(|&byte| byte == b'\n').next().unwrap_or(near).trim_ascii_start();
        let is_count = line_breaks == 0 && line.iter().all(is_cell);
        let is_wrapped = word.len() >= WRAPPED_BYTES && rle::is_mostly_cells(sample(word));
        let cells = match line {
            _ if line.is_empty() || is_comment(line) => return (before.len(), false),
            _ if is_wrapped => word,
            _ if is_count || are_cells(line) || are_states(line) => line,
            _ if are_cells(word) && std::mem::take(&mut is_broken) => word,
            _ if line_breaks == 0 => return (before.len(), are_cells(word)),
            _ => return (before.len(), line_breaks == 1 && line.iter().all(u8::is_ascii_digit)),
        };
        before = &before[..offset_in(before, cells)];
    }
}
