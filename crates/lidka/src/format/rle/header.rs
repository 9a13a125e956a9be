//! The header of RLE, such as `x = 3, y = 3, rule = B3/S23`.

use super::is_body;
use crate::Result;
use crate::format::builder::DocumentBuilder;
use crate::format::input::{InputLine, after_prefix, left_out_keys, offset_in, parse, words};

/// No rule is this long, so the body has begun by then if it is on the header's line.
const MAX_FIELD_BYTES: usize = 64 << 10;

pub(in crate::format) struct Header<'a> {
    /// All of it. Chat programs join lines, so the body may follow on the same one.
    pub(in crate::format) text: &'a [u8],
    pub(super) size: (u64, u64),
    /// What follows the size.
    fields: &'a [u8],
}

fn is_separator(byte: &u8) -> bool {
    b", \t;".contains(byte)
}

fn trim_separators(text: &[u8]) -> &[u8] {
    let text = &text[text.iter().take_while(|byte| is_separator(byte)).count()..];
    &text[..text.len() - text.iter().rev().take_while(|byte| is_separator(byte)).count()]
}

/// What follows `key =`, after any commas and blanks.
pub(super) fn after_key<'a>(text: &'a [u8], key: &str) -> Option<&'a [u8]> {
    let gap = text.iter().take_while(|byte| is_separator(byte)).count();
    let rest = after_prefix(&text[gap..], key)?.trim_ascii_start();
    Some(rest.strip_prefix(b"=")?.trim_ascii_start())
}

/// The words that an `=` follows. A `MAP` rule may end in `==`, and is none of them.
pub(super) fn keys(fields: &[u8]) -> Vec<&[u8]> {
    let fields = &fields[..fields.len().min(MAX_FIELD_BYTES)];
    let key_before = |sign: usize| {
        let key = fields[..sign].trim_ascii_end().rsplit(is_separator).next()?;
        let is_word = key.first()?.is_ascii_alphabetic() && !key.contains(&b'=');
        (is_word && fields.get(sign + 1) != Some(&b'=')).then_some(key)
    };
    memchr::memchr_iter(b'=', fields).filter_map(key_before).collect()
}

impl<'a> Header<'a> {
    /// The header that `line` starts with.
    pub(in crate::format) fn parse(line: &'a [u8]) -> Option<Self> {
        fn number(text: &[u8]) -> Option<(u64, &[u8])> {
            let (digits, rest) =
                text.split_at(text.iter().take_while(|b| b.is_ascii_digit()).count());
            (!digits.is_empty()).then(|| (parse(digits).unwrap_or(u64::MAX), rest))
        }
        let (width, rest) = number(after_key(line, "x")?)?;
        let (height, rest) = number(after_key(rest, "y")?)?;
        let near = &rest[..rest.len().min(MAX_FIELD_BYTES)];
        let has_body = memchr::memchr2(b'$', b'!', near).is_some();
        let body = words(near).find(|word| has_body && is_body(word));
        let fields = &rest[..body.map_or(rest.len(), |body| offset_in(rest, body))];
        let text = &line[..offset_in(line, rest) + fields.len()];
        Some(Self { text, size: (width, height), fields })
    }

    /// The first header in a line.
    pub(in crate::format) fn find(line: &'a [u8]) -> Option<Self> {
        memchr::memchr2_iter(b'x', b'X', line)
            .filter(|&start| !line[..start].last().is_some_and(u8::is_ascii_alphanumeric))
            .find_map(|start| Self::parse(&line[start..]))
    }

    /// Whether a sentence goes on after the size.
    pub(in crate::format) fn is_prose(&self) -> bool {
        let fields = trim_separators(self.fields);
        fields.first().is_some_and(u8::is_ascii_lowercase)
            && words(fields).nth(1).is_some()
            && after_prefix(fields, "rule").is_none()
            && memchr::memchr2(b'=', b'/', fields).is_none()
    }

    pub(in crate::format) fn names_rule(&self) -> bool {
        keys(self.fields).iter().any(|key| key.eq_ignore_ascii_case(b"rule"))
    }

    /// Takes the rule, and reports any other key. The header is part of `line`.
    pub(super) fn read(&self, line: &InputLine, builder: &mut DocumentBuilder) -> Result<()> {
        let (fields, keys) = (self.fields, keys(self.fields));
        let mut ends = keys.iter().map(|key| offset_in(fields, key)).chain([fields.len()]);
        if fields[..ends.next().unwrap_or(0)].iter().any(u8::is_ascii_alphanumeric) {
            return Err(line.invalid(fields, "the header should go on with `, rule = ...`, or end"));
        }
        let (mut unknown, mut has_rule) = (Vec::new(), false);
        for (&key, end) in keys.iter().zip(ends) {
            match after_key(&fields[offset_in(fields, key)..end], "rule").filter(|_| !has_rule) {
                Some(rule) => {
                    builder.read_rule(line, trim_separators(rule));
                    has_rule = true;
                }
                None => unknown.push(key),
            }
        }
        builder.warnings.extend(left_out_keys(&unknown, "in the header"));
        Ok(())
    }
}
