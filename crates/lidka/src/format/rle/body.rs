//! The body of RLE and of MCell. This is the careful path, which reads a byte at a time and
//! knows every spelling. It hands stretches of ordinary short runs to [`expand`].

use super::expand::{Letters, Window, expand, expand_thin};
use crate::document::missing_state;
use crate::format::bands::{BAND_WORDS, Bands};
use crate::format::canvas::Canvas;
use crate::format::draft::Draft;
use crate::format::input::{Input, first_character};
use crate::simd::InstructionSet;
use crate::{Error, Result, Rule};

/// The fast path is worth its start when it gets this far.
const WORTHWHILE_BYTES: usize = 24;
const MAX_BACK_OFF_RUNS: u32 = 256;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::format) enum Dialect {
    /// States above 24 have the prefixes `p` to `y`.
    Golly,
    /// The prefixes are `a` to `j`, and a state that the rule lacks is 1.
    MCell,
}

/// Whether a two-state body is written with `B` and `O`, which are otherwise states 2 and 15.
#[derive(Clone, Copy, PartialEq)]
enum Shouting {
    Possible,
    /// There has been a `B`, but no `O` yet.
    Begun,
    Yes,
    No,
}

enum Stop {
    /// All the bytes were used.
    More,
    Bang,
    Comment,
    /// A row has ended, and the rows so far make a band.
    Band,
}

pub(in crate::format) struct Body {
    canvas: Canvas,
    dialect: Dialect,
    /// `None` while the rule is unknown.
    rule: Option<Rule>,
    states: u32,
    simd: InstructionSet,
    count: Option<u64>,
    /// What a prefix letter adds to the state that follows, or 0.
    prefix: u32,
    /// Whether the last cell was written as `b` or `o`, which never mix with `...`.
    uses_lower_case: bool,
    shouting: Shouting,
    width: u64,
    /// The size at which rows are handed on as a band, and how many rows have been.
    band_words: usize,
    rows_above: u64,
    /// How many runs to read carefully before the fast path is tried again, and the last such wait.
    wait_runs: u32,
    back_off_runs: u32,
}

impl Body {
    pub(in crate::format) fn new(dialect: Dialect, rule: Option<Rule>, draft: &Draft) -> Self {
        let rule_has_two_states = rule.as_ref().is_some_and(|rule| rule.states() == 2);
        Self {
            canvas: Canvas::new(&draft.budget),
            dialect,
            states: rule.as_ref().map_or(256, |rule| rule.states().into()),
            rule,
            simd: draft.reader.options.simd(),
            count: None,
            prefix: 0,
            uses_lower_case: false,
            shouting: if rule_has_two_states && dialect == Dialect::Golly {
                Shouting::Possible
            } else {
                Shouting::No
            },
            width: 0,
            band_words: usize::MAX,
            rows_above: 0,
            wait_runs: 0,
            back_off_runs: 0,
        }
    }

    /// Reads to the `!` or the end of the input, and says whether it was the `!`. With `bands`,
    /// only the last rows stay here.
    pub(super) fn read(&mut self, input: &mut Input, bands: Option<&Bands>) -> Result<bool> {
        self.band_words = bands.map_or(usize::MAX, |_| BAND_WORDS);
        while !input.fill(1)?.is_empty() {
            let mut used = 0;
            let stop = self.feed(input.window(), &mut used);
            let stop = stop.map_err(|error| input.position(used).locate(error))?;
            input.advance(used);
            match stop {
                Stop::More => {}
                Stop::Bang => return Ok(true),
                Stop::Comment => input.skip_line()?,
                Stop::Band => {
                    let (canvas, top) = (self.canvas.take(), self.rows_above);
                    self.rows_above = top.saturating_add(canvas.y());
                    bands.map_or(Ok(()), |bands| bands.hand_on(canvas, top))?;
                }
            }
        }
        self.end().map_err(|error| input.position(0).locate(error))?;
        Ok(false)
    }

    /// Reads one piece of a body. An error comes with its offset in `text`.
    pub(in crate::format) fn read_piece(&mut self, text: &[u8]) -> Result<(), (usize, Error)> {
        let mut used = 0;
        self.feed(text, &mut used).map(drop).map_err(|error| (used, error))
    }

    /// Checks that the body does not end in the middle of a run.
    pub(in crate::format) fn end(&mut self) -> Result<()> {
        self.end_prefix()?;
        if self.shouting == Shouting::Begun {
            self.rule_out_shouting()?;
        }
        match self.count {
            Some(_) => Err(Error::invalid("the pattern is cut short: it ends in a count")),
            None => Ok(()),
        }
    }

    /// How many rows have been handed on in bands.
    pub(super) fn rows_above(&self) -> u64 {
        self.rows_above
    }

    /// The cells, and the width and height of the text, dead cells included.
    pub(in crate::format) fn finish(self) -> (Canvas, (u64, u64)) {
        let rows = self.canvas.y() + u64::from(self.canvas.x() > 0);
        let size = (self.width.max(self.canvas.x()), rows.saturating_add(self.rows_above));
        (self.canvas, size)
    }

    /// Leaves `used` at the byte where it stopped or failed.
    fn feed(&mut self, text: &[u8], used: &mut usize) -> Result<Stop> {
        while let Some(&byte) = text.get(*used) {
            if self.prefix > 0 && !matches!(byte, b'A'..=b'X' | b'\n') {
                self.end_prefix()?;
            }
            match (byte, self.dialect) {
                (b'0'..=b'9', _) => self.add_digit(byte - b'0')?,
                (b'a'..=b'j', Dialect::MCell) => self.prefix = 24 * u32::from(byte - b'a' + 1),
                (b'p'..=b'y', Dialect::Golly) => self.prefix = 24 * u32::from(byte - b'p' + 1),
                (b'B' | b'O', _) if self.shouting != Shouting::No && self.prefix == 0 => {
                    let is_sure = byte == b'O' || self.shouting == Shouting::Yes;
                    self.shouting = if is_sure { Shouting::Yes } else { Shouting::Begun };
                    self.run(u32::from(byte == b'O'))?;
                }
                (b'b' | b'o' | b'z', _) => {
                    self.rule_out_shouting()?;
                    self.uses_lower_case = true;
                    self.run(u32::from(byte != b'b'))?;
                    *used += self.hurry(text, *used + 1, byte == b'o')?;
                }
                (b'.' | b'A'..=b'X', _) => {
                    self.rule_out_shouting()?;
                    self.capital(byte, &text[*used..])?;
                    *used += self.hurry(text, *used + 1, byte == b'o')?;
                }
                (b'$', _) => {
                    self.width = self.width.max(self.canvas.x());
                    self.canvas.move_down(self.count.take().unwrap_or(1).max(1))?;
                    if self.canvas.words() >= self.band_words {
                        *used += 1;
                        return Ok(Stop::Band);
                    }
                }
                (b' ' | b'\t' | b'\n', _) => {}
                (b'!', _) => {
                    // A count here repeats nothing. Real files have one, and Golly reads them.
                    self.count = None;
                    self.end()?;
                    *used += 1;
                    return Ok(Stop::Bang);
                }
                (b'#', Dialect::Golly) if self.count.is_none() => return Ok(Stop::Comment),
                _ => return Err(unexpected(first_character(&text[*used..]))),
            }
            *used += 1;
        }
        Ok(Stop::More)
    }

    /// Any `B` or `O` so far was a state after all, and so an error.
    #[inline]
    fn rule_out_shouting(&mut self) -> Result<()> {
        match std::mem::replace(&mut self.shouting, Shouting::No) {
            Shouting::Begun => self.run(2),
            Shouting::Yes => self.run(15),
            Shouting::Possible | Shouting::No => Ok(()),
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

    /// Synthesis files mark live cells with letters that would otherwise be prefixes.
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
        self.canvas.run(self.count.take().unwrap_or(1).max(1), state as u8)
    }

    /// Tries the fast path at `start`, just after a run, and says how many bytes it read.
    #[inline]
    fn hurry(&mut self, text: &[u8], start: usize, is_live: bool) -> Result<usize> {
        let letters = match self.uses_lower_case {
            true if self.dialect == Dialect::MCell => return Ok(0),
            true => Letters::LowerCase,
            false => Letters::Capitals { count: (self.states - 1).min(24) as u8 },
        };
        if self.wait_runs > 0 {
            let is_thin = self.uses_lower_case && is_live && self.back_off_runs > 1;
            let bytes = if is_thin { expand_thin(&text[start..], &mut self.canvas)? } else { 0 };
            self.wait_runs = self.wait_runs.saturating_sub(1 + (bytes / 4) as u32);
            return Ok(bytes);
        } else if text.len() - start < size_of::<Window>() {
            return Ok(0);
        }
        let bytes = expand(&text[start - 1..], letters, &mut self.canvas, self.simd)?;
        self.back_off_runs = match bytes {
            WORTHWHILE_BYTES.. => 0,
            _ => (2 * self.back_off_runs + 1).min(MAX_BACK_OFF_RUNS),
        };
        self.wait_runs = self.back_off_runs;
        Ok(bytes)
    }
}

#[cold]
fn unexpected(character: char) -> Error {
    Error::invalid(match character {
        '…' => "the pattern is cut short by an ellipsis".into(),
        _ => format!("`{character}` cannot be part of a pattern in RLE"),
    })
}
