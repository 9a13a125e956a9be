//! Tells a rule file from a pattern file, which may carry a rule's table too.

use super::{Evidence, FIRST_LOOK_BYTES, candidates, search, without_partial_line};
use crate::format::embedded;
use crate::format::input::{Input, after_prefix, lines};
use crate::format::limits::MAX_NOTE_BYTES;
use crate::text::ByteStream;

/// Whether the text has a `@RULE` heading, and no pattern as far as a reader would look for one.
pub(crate) fn is_rule_file(bytes: &[u8]) -> bool {
    let input = Input::open(ByteStream::new(bytes)).ok();
    let Some(mut input) = input.filter(|input| !input.is_compressed && !input.is_binary_pbm) else {
        return false;
    };
    let mut wanted_bytes = FIRST_LOOK_BYTES;
    while input.fill(wanted_bytes).is_ok() {
        let is_last_look = input.is_ended() || input.window().len() >= MAX_NOTE_BYTES;
        let head = without_partial_line(input.window(), input.is_ended());
        let table = embedded::spans(head).into_iter().next();
        let span = table.clone().unwrap_or(head.len()..head.len());
        let [above, below] = [&head[..span.start], &head[span.end..]];
        if search(above, table.is_some()).is_some() {
            return false;
        }
        // A further table is no pattern, though its rows may look like a matrix.
        let next_table = embedded::spans(below).first().map_or(below.len(), |next| next.start);
        if search(&below[..next_table], input.is_ended()).is_some()
            || has_pattern_in_sections(&head[span.start..], is_last_look)
        {
            return false;
        } else if is_last_look {
            return table.is_some();
        }
        wanted_bytes = (8 * input.window().len()).min(MAX_NOTE_BYTES);
    }
    false
}

/// Whether a pattern follows the description below `@RULE`, which may quote one. It needs a header,
/// since transitions and icons look like cells.
fn has_pattern_in_sections(text: &[u8], is_last_look: bool) -> bool {
    let section = |titles: &[&str]| {
        let is_wanted = |line| titles.iter().any(|title| after_prefix(line, title).is_some());
        lines(text).find(|&(_, line)| is_wanted(line)).map(|(start, _)| start)
    };
    let without_rule = || is_last_look.then(|| section(&["@COLORS", "@ICONS"]).unwrap_or(0));
    section(&["@TABLE", "@TREE"]).or_else(without_rule).is_some_and(|start| {
        candidates(&text[start..], !is_last_look).iter().any(|it| it.evidence >= Evidence::Header)
    })
}
