//! Reading an RLE file: the comments and the header, the body row by row, and what follows it.

use super::Header;
use super::body::{Body, BodyStop, Dialect};
use super::header::{after_key, keys};
use crate::format::builder::{DocumentBuilder, ParsedCells, integer};
use crate::format::input::{
    Input, InputLine, after_prefix, coordinate_pair, left_out_keys, lines, quote, words,
};
use crate::format::limits::MAX_NOTE_BYTES;
use crate::format::recognise::candidates;
use crate::{Error, Format, Int, Result};

pub(in crate::format) fn read(
    input: &mut Input,
    preamble_bytes: usize,
    builder: &mut DocumentBuilder,
) -> Result<ParsedCells> {
    let mut parser = RleParser::new(input, preamble_bytes, builder)?;
    while parser.read_rows(input, u64::MAX)? {}
    parser.finish(input, builder)
}

pub(in crate::format) struct RleParser {
    pub(in crate::format) body: Body,
    /// The position of the body's buffer, if the file gives one.
    pub(in crate::format) corner: Option<(Int, Int)>,
    pub(in crate::format) header_size: Option<(u64, u64)>,
    /// An unknown rule may be defined after a long body, so it is reported only if the body fails.
    rule_error: Option<Error>,
    has_end_mark: bool,
}

impl RleParser {
    /// Reads up to the body.
    pub(in crate::format) fn new(
        input: &mut Input,
        preamble_bytes: usize,
        builder: &mut DocumentBuilder,
    ) -> Result<Self> {
        let corner = read_preamble(input, preamble_bytes, builder)?;
        let header_size = read_header(input, builder)?;
        // In Life 1.05, `#R` gives the rule.
        if let Some(rule) = builder.notes.comments.iter().find(|comment| comment.starts_with("R "))
            && !builder.has_rule()
            && rule[2..].parse::<crate::Rule>().is_ok()
        {
            let line = quote(format!("#{rule}").as_bytes());
            let warning = format!("took {line} for a comment; RLE has its rule in the header");
            builder.warnings.push(warning);
        }
        let rule = builder.rule();
        let body = Body::new(Dialect::Golly, rule.as_ref().ok().cloned(), builder);
        Ok(Self { body, corner, header_size, rule_error: rule.err(), has_end_mark: false })
    }

    /// Reads this many rows, or all that are left, and says whether the body goes on.
    pub(in crate::format) fn read_rows(&mut self, input: &mut Input, rows: u64) -> Result<bool> {
        self.body.wanted_rows = self.body.ended_rows.saturating_add(rows);
        let mut read = || {
            while !input.fill(1)?.is_empty() {
                let mut used = 0;
                let stop = self.body.feed(input.window(), &mut used);
                let stop = stop.map_err(|error| input.position(used).locate(error))?;
                input.advance(used);
                match stop {
                    BodyStop::TextEnd => {}
                    BodyStop::Comment => input.skip_line()?,
                    BodyStop::RowEnd => return Ok(true),
                    BodyStop::PatternEnd => {
                        self.has_end_mark = true;
                        return Ok(false);
                    }
                }
            }
            self.body.end().map(|()| false).map_err(|error| input.position(0).locate(error))
        };
        read().map_err(|error| self.rule_error.take().unwrap_or(error))
    }

    /// Reads what follows the last row.
    pub(in crate::format) fn finish(
        self,
        input: &mut Input,
        builder: &mut DocumentBuilder,
    ) -> Result<ParsedCells> {
        let (buffer, size) = self.body.finish();
        if self.has_end_mark {
            read_trailer(input, builder)?;
        } else if let Some((_, height)) = self.header_size.filter(|header| size.1 < header.1) {
            return Err(input.invalid(format!(
                "the pattern is cut short: it has {} of its {height} rows and no final `!`",
                size.1
            )));
        } else {
            builder.warnings.push("the pattern has no final `!`, so it may be cut short".into());
        }
        let size = self.header_size.unwrap_or(size);
        Ok(ParsedCells::Rows { buffer, size, corner: self.corner })
    }
}

/// Reads the `#` lines above the header, and gives the position if they have one.
fn read_preamble(
    input: &mut Input,
    bytes: usize,
    builder: &mut DocumentBuilder,
) -> Result<Option<(Int, Int)>> {
    let (mut corner, mut is_at_top) = (None, true);
    input.read_preamble(bytes, |line| {
        if let Some(fields) = after_prefix(line.text, "#CXRLE") {
            if is_at_top {
                return read_cxrle(line, fields, &mut corner, builder);
            }
            let warning = "ignored a #CXRLE line that is below other comments, as Golly does";
            if builder.warnings.is_empty() {
                builder.warnings.push(warning.into());
            }
            return Ok(());
        }
        is_at_top &= !line.text.starts_with(b"#");
        match line.text {
            [b'#', b'r', b' ' | b'\t', rule @ ..] => builder.read_rule(line, rule),
            // XLife's positions, which Golly ignores.
            [b'#', b'P' | b'R', rest @ ..] if coordinate_pair(rest).is_some() => {}
            [b'#', ..] => builder.read_note(line)?,
            _ => {}
        }
        Ok(())
    })?;
    Ok(corner)
}

/// Reads the position and generation from Golly's `#CXRLE` line.
fn read_cxrle(
    line: &InputLine,
    fields: &[u8],
    corner: &mut Option<(Int, Int)>,
    builder: &mut DocumentBuilder,
) -> Result<()> {
    let value = |key| {
        (0..fields.len()).find_map(|index| {
            fields[index].is_ascii_alphabetic().then(|| after_key(&fields[index..], key)).flatten()
        })
    };
    let mut unknown = keys(fields);
    unknown.retain(|key| !key.eq_ignore_ascii_case(b"Pos") && !key.eq_ignore_ascii_case(b"Gen"));
    if builder.warnings.is_empty() {
        builder.warnings.extend(left_out_keys(&unknown, "in the #CXRLE line"));
    }
    let first_word = |text| words(text).next().unwrap_or(text);
    if let Some(position) = value("Pos") {
        let comma = memchr::memchr(b',', position)
            .ok_or_else(|| line.invalid(position, "a position is written like Pos=-3,5"))?;
        let (x, y) = (&position[..comma], first_word(&position[comma + 1..]));
        *corner = Some((integer(line, x)?, integer(line, y)?));
    }
    value("Gen").map_or(Ok(()), |generation| builder.read_generation(line, first_word(generation)))
}

/// Reads the header, if there is one, and gives its size.
fn read_header(input: &mut Input, builder: &mut DocumentBuilder) -> Result<Option<(u64, u64)>> {
    let window = input.window();
    if after_key(window, "x").is_none() {
        return Ok(None);
    }
    // A whole pattern on one line may be far longer than a line may be.
    let line_bytes = memchr::memchr(b'\n', window).unwrap_or(window.len());
    let Some((size, bytes)) = Header::parse(&window[..line_bytes]).map(|h| (h.size, h.text.len()))
    else {
        return Ok(None);
    };
    input.read_preamble(bytes, |line| {
        Header::parse(line.text).map_or(Ok(()), |header| header.read(line, builder))
    })?;
    Ok(Some(size))
}

/// Keeps the comments that directly follow the `!`.
fn read_trailer(input: &mut Input, builder: &mut DocumentBuilder) -> Result<()> {
    let text = input.fill(MAX_NOTE_BYTES)?;
    let is_other = |(_, line): &(usize, &[u8])| !line.is_empty() && !line.starts_with(b"#");
    let (bytes, other) = lines(text).find(is_other).unwrap_or((text.len(), b""));
    let comments = &text[..bytes];
    // Comments that lead to a second pattern belong to that.
    if candidates(comments, false).iter().any(|candidate| candidate.format != Format::Rle) {
        return Ok(());
    } else if Header::parse(other).is_none() {
        return input.read_preamble(bytes, |line| builder.read_note(line));
    }
    // A second pattern that a paragraph introduces with a colon only illustrates that paragraph,
    // so it gets no warning. One of Golly's own files has such a pattern.
    let is_paragraph = lines(comments.trim_ascii()).count() > 2
        && lines(comments).all(|(_, line)| line.is_empty() || line.starts_with(b"#C "));
    if is_paragraph && comments.trim_ascii_end().ends_with(b":") {
        let illustration = memchr::memchr(b'!', &text[bytes..]).map_or(0, |end| end + 1);
        input.advance(bytes + illustration);
    }
    Ok(())
}
