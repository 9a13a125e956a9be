//! Cutting text at the marks around code: Markdown fences, `[code]`, `<code>` and `<pre>`.

use super::is_comment;
use crate::format::input::{after_prefix, lines, offset_in, sample};
use std::ops::Range;

fn has_closing_tag(line: &[u8]) -> bool {
    let has = |tag: &&str| memchr::memmem::find(line, tag.as_bytes()).is_some();
    ["[/code]", "</code>", "</pre>"].iter().any(has)
}

/// Whether a line has a mark that can end many lines of code.
pub(in crate::format) fn closes_block(line: &[u8]) -> bool {
    line.starts_with(b"```") || line == b"~~~" || has_closing_tag(line)
}

/// The text between the marks.
pub(in crate::format) fn segments(head: &[u8]) -> Vec<Range<usize>> {
    let mut segments = Vec::new();
    let mut start = 0;
    let could_be_marked =
        |line: &[u8]| memchr::memchr3(b'`', b'[', b'<', line).is_some() || line.starts_with(b"~~~");
    for (_, line) in lines(head).filter(|(_, line)| could_be_marked(line)) {
        // A comment may speak of marks, but it may also be the last line inside them.
        if is_comment(line) && !(segments.len() % 2 == 1 && has_closing_tag(line)) {
            continue;
        }
        let line_start = offset_in(head, line);
        let mut index = 0;
        while index < line.len() {
            let length = mark_length(&line[index..]);
            if length > 0 {
                // Marks that touch, as in `<pre><code>`, count as one.
                if line_start + index > start || segments.is_empty() {
                    segments.push(start..line_start + index);
                }
                start = line_start + index + length;
            }
            index += length.max(1);
        }
    }
    segments.push(start..head.len());
    segments
}

/// The length of the fence or tag that `text` starts with, or 0.
fn mark_length(text: &[u8]) -> usize {
    match text {
        [fence @ b'`', ..] | [fence @ b'~', b'~', b'~', ..] => {
            let length = text.iter().take_while(|byte| *byte == fence).count();
            let names_language =
                length >= 3 && text[length..].iter().all(u8::is_ascii_alphanumeric);
            if names_language { text.len() } else { length }
        }
        [open @ (b'[' | b'<'), rest @ ..] => {
            let close = if *open == b'[' { b']' } else { b'>' };
            let name = rest.strip_prefix(b"/").unwrap_or(rest);
            let is_tag = ["code", "pre"].iter().any(|tag| {
                after_prefix(name, tag)
                    .and_then(<[u8]>::first)
                    .is_some_and(|c| !c.is_ascii_alphabetic())
            });
            let end = || memchr::memchr(close, sample(text)).map(|end| end + 1);
            is_tag.then(end).flatten().unwrap_or(0)
        }
        _ => 0,
    }
}
