//! The runs in the body of RLE and of MCell.
//!
//! This parser reads a byte at a time and knows every spelling. Text may come in pieces that end
//! anywhere. After each run it offers the text that follows to the [`FastPath`].

use super::expand::Alphabet;
use super::fast_path::FastPath;
use crate::document::missing_state;
use crate::format::builder::DocumentBuilder;
use crate::format::input::first_character;
use crate::format::row_buffer::RowBuffer;
use crate::{Error, Result, Rule};

#[derive(Clone, Copy, PartialEq)]
pub(in crate::format) enum Dialect {
    /// States above 24 have the prefixes `p` to `y`.
    Golly,
    /// The prefixes are `a` to `j`, and a state that the rule lacks is 1.
    MCell,
}

/// Whether a two-state body is written with `B` and `O`, which are otherwise states 2 and 15.
#[derive(Clone, Copy, PartialEq)]
enum UpperCase {
    Possible,
    /// There has been a `B`, but no `O` yet.
    Begun,
    Yes,
    No,
}

/// Why [`Body::feed`] has returned.
pub(in crate::format) enum BodyStop {
    TextEnd,
    RowEnd,
    PatternEnd,
    Comment,
}

pub(in crate::format) struct Body {
    pub(in crate::format) buffer: RowBuffer,
    /// The number of rows above the current one.
    pub(in crate::format) ended_rows: u64,
    /// [`feed`](Self::feed) returns at the end of a row once this many have ended.
    pub(super) wanted_rows: u64,
    dialect: Dialect,
    /// `None` while the rule is unknown.
    rule: Option<Rule>,
    states: u32,
    fast_path: FastPath,
    count: Option<u64>,
    /// What a prefix letter adds to the state that follows, or 0.
    prefix: u32,
    /// Whether the last cell was `b` or `o`. After those, `...` is an ellipsis and not dead cells.
    uses_lower_case: bool,
    upper_case: UpperCase,
    width: u64,
}

impl Body {
    pub(in crate::format) fn new(
        dialect: Dialect,
        rule: Option<Rule>,
        builder: &DocumentBuilder,
    ) -> Self {
        let states = rule.as_ref().map_or(256, |rule| rule.states().into());
        let allows_upper_case = states == 2 && dialect == Dialect::Golly;
        Self {
            buffer: RowBuffer::new(&builder.budget),
            dialect,
            states,
            rule,
            fast_path: FastPath::new(builder.reader.options.simd()),
            count: None,
            prefix: 0,
            uses_lower_case: false,
            upper_case: if allows_upper_case { UpperCase::Possible } else { UpperCase::No },
            width: 0,
            ended_rows: 0,
            wanted_rows: u64::MAX,
        }
    }

    /// Checks that the body does not end in the middle of a run.
    pub(in crate::format) fn end(&mut self) -> Result<()> {
        self.end_prefix()?;
        if self.upper_case == UpperCase::Begun {
            self.rule_out_upper_case()?;
        }
        match self.count {
            Some(_) => Err(Error::invalid("the pattern is cut short: it ends in a count")),
            None => Ok(()),
        }
    }

    /// The cells, and the width and height of the text, dead cells included.
    pub(in crate::format) fn finish(self) -> (RowBuffer, (u64, u64)) {
        let height = self.ended_rows.saturating_add((self.buffer.x() > 0).into());
        let size = (self.width.max(self.buffer.x()), height);
        (self.buffer, size)
    }

    /// Reads `text` from offset `used`, and leaves that at the byte where it stopped or failed.
    pub(in crate::format) fn feed(&mut self, text: &[u8], used: &mut usize) -> Result<BodyStop> {
        while let Some(&byte) = text.get(*used) {
            if self.prefix > 0 && !matches!(byte, b'A'..=b'X' | b'\n') {
                self.end_prefix()?;
            }
            match (byte, self.dialect) {
                (b'0'..=b'9', _) => self.add_digit(byte - b'0')?,
                (b'a'..=b'j', Dialect::MCell) => self.prefix = 24 * u32::from(byte - b'a' + 1),
                (b'p'..=b'y', Dialect::Golly) => self.prefix = 24 * u32::from(byte - b'p' + 1),
                (b'B' | b'O', _) if self.upper_case != UpperCase::No && self.prefix == 0 => {
                    let is_sure = byte == b'O' || self.upper_case == UpperCase::Yes;
                    self.upper_case = if is_sure { UpperCase::Yes } else { UpperCase::Begun };
                    self.run(u32::from(byte == b'O'))?;
                }
                (b'b' | b'o' | b'z', _) => {
                    self.rule_out_upper_case()?;
                    self.uses_lower_case = true;
                    self.run(u32::from(byte != b'b'))?;
                    if self.dialect == Dialect::Golly {
                        let text = &text[*used..];
                        *used +=
                            self.fast_path.read(text, Alphabet::LowerCase, &mut self.buffer)?;
                    }
                }
                (b'.' | b'A'..=b'X', _) => {
                    self.rule_out_upper_case()?;
                    self.capital(byte, &text[*used..])?;
                    let alphabet = Alphabet::Capitals { count: (self.states - 1).min(24) as u8 };
                    *used += self.fast_path.read(&text[*used..], alphabet, &mut self.buffer)?;
                }
                (b'$', _) => {
                    self.width = self.width.max(self.buffer.x());
                    let rows = self.count.take().unwrap_or(1).max(1);
                    self.buffer.move_down(rows)?;
                    self.ended_rows = self.ended_rows.saturating_add(rows);
                    if self.ended_rows >= self.wanted_rows {
                        *used += 1;
                        return Ok(BodyStop::RowEnd);
                    }
                }
                (b' ' | b'\t' | b'\n', _) => {}
                (b'!', _) => {
                    // A count here repeats nothing. Real files have one, and Golly reads them.
                    self.count = None;
                    self.end()?;
                    *used += 1;
                    return Ok(BodyStop::PatternEnd);
                }
                (b'#', Dialect::Golly) if self.count.is_none() => return Ok(BodyStop::Comment),
                _ => return Err(unexpected(first_character(&text[*used..]))),
            }
            *used += 1;
        }
        Ok(BodyStop::TextEnd)
    }

    /// Another letter has come, so an earlier `B` or `O` meant state 2 or 15, which is an error.
    #[inline]
    fn rule_out_upper_case(&mut self) -> Result<()> {
        match std::mem::replace(&mut self.upper_case, UpperCase::No) {
            UpperCase::Begun => self.run(2),
            UpperCase::Yes => self.run(15),
            UpperCase::Possible | UpperCase::No => Ok(()),
        }
    }

    #[inline]
    fn add_digit(&mut self, digit: u8) -> Result<()> {
        let count =
            self.count.unwrap_or(0).checked_mul(10).and_then(|tens| tens.checked_add(digit.into()));
        self.count =
            Some(count.ok_or_else(|| Error::invalid("this count does not fit in 64 bits"))?);
        Ok(())
    }

    /// Reads `.` or a capital, with which `text` starts.
    #[inline]
    fn capital(&mut self, byte: u8, text: &[u8]) -> Result<()> {
        let mut state = if byte == b'.' { 0 } else { u32::from(byte - b'A') + 1 };
        state += std::mem::take(&mut self.prefix);
        let follows_lower_case = std::mem::take(&mut self.uses_lower_case);
        if follows_lower_case && self.states == 2 && text.starts_with(b"...") {
            return Err(unexpected('…'));
        }
        if state >= self.states && self.dialect == Dialect::MCell {
            state = 1;
        }
        self.run(state)
    }

    /// A prefix with no state after it is a live cell: glider syntheses mark cells with `x` or `y`.
    fn end_prefix(&mut self) -> Result<()> {
        if std::mem::take(&mut self.prefix) > 0 { self.run(1) } else { Ok(()) }
    }

    #[inline]
    fn run(&mut self, state: u32) -> Result<()> {
        if state >= self.states {
            return Err(Error::invalid(match &self.rule {
                Some(rule) => missing_state(state.into(), rule),
                None => format!("there is no state {state}"),
            }));
        }
        self.buffer.run(self.count.take().unwrap_or(1).max(1), state as u8)
    }
}

#[cold]
fn unexpected(character: char) -> Error {
    Error::invalid(match character {
        '…' => "the pattern is cut short by an ellipsis".into(),
        _ => format!("`{character}` cannot be part of a pattern in RLE"),
    })
}
