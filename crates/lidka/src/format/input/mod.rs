//! A sliding window on the input, which knows the line and column of every byte in it.
//!
//! Whatever the file's compression, encoding and line ends, the window holds UTF-8 with `\n`.
//! Lines are counted only when a position is asked for or bytes leave the window.

mod clean;
mod source;

use super::limits::MAX_LINE_BYTES;
use crate::{Error, Result};
use clean::Cleaner;
use source::Source;
use std::cell::Cell;
use std::io::{ErrorKind, Read};

/// Small enough to stay in the cache between the system's copy and the parser.
const WINDOW_BYTES: usize = 64 << 10;

/// A line and a column, counted from 1.
#[derive(Clone, Copy, Debug)]
pub(super) struct Position {
    pub(super) line: u64,
    pub(super) column: u64,
}

impl Position {
    pub(super) fn locate(self, error: Error) -> Error {
        error.at_line(self.line).at_column(self.column)
    }

    pub(super) fn invalid(self, message: impl Into<String>) -> Error {
        self.locate(Error::invalid(message))
    }

    fn after(self, bytes: &[u8]) -> Self {
        let characters = |bytes: &[u8]| match bytes.is_ascii() {
            true => bytes.len() as u64,
            false => bytes.iter().filter(|&&byte| byte & 0xC0 != 0x80).count() as u64,
        };
        match memchr::memrchr(b'\n', bytes) {
            None => Self { line: self.line, column: self.column + characters(bytes) },
            Some(last) => Self {
                line: self.line + memchr::memchr_iter(b'\n', bytes).count() as u64,
                column: 1 + characters(&bytes[last + 1..]),
            },
        }
    }
}

pub(super) struct Input<'a> {
    source: Source<'a>,
    /// `None` for binary PBM.
    cleaner: Option<Cleaner>,
    buffer: Vec<u8>,
    /// The unread bytes are `buffer[start..end]`.
    start: usize,
    end: usize,
    ended: bool,
    buffer_position: Position,
    /// The last offset asked about, from which the next answer is counted.
    known: Cell<(usize, Position)>,
}

impl<'a> Input<'a> {
    pub(super) fn open(bytes: impl Read + 'a) -> Result<Self> {
        let source = Source::open(bytes)?;
        let first = Position { line: 1, column: 1 };
        Ok(Self {
            cleaner: (!source.is_binary_pbm).then(Cleaner::new),
            source,
            buffer: vec![0; WINDOW_BYTES],
            start: 0,
            end: 0,
            ended: false,
            buffer_position: first,
            known: Cell::new((0, first)),
        })
    }

    pub(super) fn is_binary_pbm(&self) -> bool {
        self.source.is_binary_pbm
    }

    #[cfg(feature = "internal")]
    pub(super) fn is_compressed(&self) -> bool {
        self.source.is_compressed
    }

    /// The unread bytes that have arrived.
    #[inline]
    pub(super) fn window(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    /// Whether nothing follows the window.
    pub(super) fn is_ended(&self) -> bool {
        self.ended
    }

    #[inline]
    pub(super) fn advance(&mut self, bytes: usize) {
        self.start += bytes;
    }

    /// Gives back the end of the line that has just been read.
    pub(super) fn unread(&mut self, bytes: usize) {
        self.start -= bytes;
    }

    /// Visits the lines in the window's first `bytes` bytes.
    pub(super) fn read_preamble(
        &mut self,
        mut bytes: usize,
        mut visit: impl FnMut(&Line) -> Result<()>,
    ) -> Result<()> {
        while bytes > 0
            && let Some(line) = self.next_line()?
        {
            bytes = bytes.saturating_sub(line.whole.len() + 1);
            visit(&line)?;
        }
        Ok(())
    }

    /// Makes the input end after this many bytes of the window.
    pub(super) fn cut_off(&mut self, bytes: usize) {
        self.end = self.start + bytes;
        self.ended = true;
    }

    /// Widens the window to `bytes`, or to the end of the input.
    #[inline]
    pub(super) fn fill(&mut self, bytes: usize) -> Result<&[u8]> {
        while self.end - self.start < bytes && !self.ended {
            self.read_more()?;
        }
        Ok(self.window())
    }

    #[inline]
    pub(super) fn peek(&mut self) -> Result<Option<u8>> {
        Ok(self.fill(1)?.first().copied())
    }

    #[cold]
    fn read_more(&mut self) -> Result<()> {
        if self.start > 0 {
            self.buffer_position = self.position(0);
            self.known.set((0, self.buffer_position));
            self.buffer.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
        }
        if self.end == self.buffer.len() {
            self.buffer.resize(2 * self.end, 0);
        }
        let count = match self.source.read(&mut self.buffer[self.end..]) {
            Err(error) if error.kind() == ErrorKind::Interrupted => return Ok(()),
            outcome => outcome?,
        };
        self.ended = count == 0;
        let fresh = &self.buffer[self.end..self.end + count];
        let Some(clean) = self.cleaner.as_mut().and_then(|cleaner| cleaner.clean(fresh)) else {
            self.end += count;
            return Ok(());
        };
        let end = self.end + clean.len();
        self.buffer.resize(self.buffer.len().max(end), 0);
        self.buffer[self.end..end].copy_from_slice(clean);
        self.end = end;
        Ok(())
    }

    /// Where the window's byte `offset` is.
    pub(super) fn position(&self, offset: usize) -> Position {
        self.buffer_offset_position(self.start + offset)
    }

    fn buffer_offset_position(&self, offset: usize) -> Position {
        let (from, position) = match self.known.get() {
            known if known.0 <= offset => known,
            _ => (0, self.buffer_position),
        };
        let position = position.after(&self.buffer[from..offset]);
        self.known.set((offset, position));
        position
    }

    /// An error at the next byte.
    pub(super) fn invalid(&self, message: impl Into<String>) -> Error {
        self.position(0).invalid(message)
    }

    /// The rest of the current line.
    pub(super) fn next_line(&mut self) -> Result<Option<Line<'_>>> {
        let mut searched = 0;
        let (length, is_complete) = loop {
            if let Some(found) = memchr::memchr(b'\n', &self.window()[searched..]) {
                break (searched + found, true);
            }
            searched = self.window().len();
            if searched > MAX_LINE_BYTES {
                let message = format!("a line may be at most {} MiB long", MAX_LINE_BYTES >> 20);
                return Err(self.position(0).locate(Error::limit(message)));
            }
            match (self.ended, searched) {
                (true, 0) => return Ok(None),
                (true, _) => break (searched, false),
                (false, _) => self.read_more()?,
            }
        };
        let start = self.start;
        self.advance(length + usize::from(is_complete));
        let text = self.buffer[start..start + length].trim_ascii();
        Ok(Some(Line {
            text,
            whole: &self.buffer[start..start + length],
            is_complete,
            input: self,
        }))
    }

    pub(super) fn skip_line(&mut self) -> Result<()> {
        self.next_line().map(|_| ())
    }

    /// Reads a compressed input to its end, where the checksum is.
    pub(super) fn finish(mut self) -> Result<()> {
        if self.source.is_compressed {
            std::io::copy(&mut self.source, &mut std::io::sink())?;
        }
        Ok(())
    }
}

pub(super) struct Line<'a> {
    /// The line without the blanks at its ends.
    pub(super) text: &'a [u8],
    pub(super) whole: &'a [u8],
    /// Whether a line end follows.
    pub(super) is_complete: bool,
    input: &'a Input<'a>,
}

impl Line<'_> {
    /// Where `part`, a slice of this line, starts.
    pub(super) fn position(&self, part: &[u8]) -> Position {
        let offset = part.as_ptr().addr().wrapping_sub(self.input.buffer.as_ptr().addr());
        self.input.buffer_offset_position(offset.min(self.input.end))
    }

    pub(super) fn invalid(&self, part: &[u8], message: impl Into<String>) -> Error {
        self.position(part).invalid(message)
    }
}

/// Prose may follow a pattern that has no end mark, but more of the pattern may not follow that.
#[derive(Default)]
pub(super) struct Trailer(Option<Error>);

impl Trailer {
    pub(super) fn note_prose(&mut self, line: &Line) {
        self.0.get_or_insert_with(|| {
            line.invalid(line.text, format!("{} is in the middle of the pattern", quote(line.text)))
        });
    }

    /// Call this for each line of the pattern.
    pub(super) fn check(&mut self) -> Result<()> {
        self.0.take().map_or(Ok(()), Err)
    }
}

/// Whether more than half of the characters, blanks aside, pass `test`.
pub(super) fn is_mostly(text: &[u8], test: impl Fn(char) -> bool) -> bool {
    let text = String::from_utf8_lossy(text);
    let votes = text.chars().filter(|c| !c.is_whitespace()).map(|c| if test(c) { 1 } else { -1 });
    votes.sum::<i64>() > 0
}

/// The start of `bytes`, for a message.
pub(super) fn quote(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(160)]);
    format!("`{}`", text.chars().take(40).collect::<String>())
}

/// The first character of `bytes`.
pub(super) fn first_character(bytes: &[u8]) -> char {
    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(4)]);
    text.chars().next().unwrap_or(char::REPLACEMENT_CHARACTER)
}

/// What follows `prefix`, in any letter case.
pub(super) fn after_prefix<'a>(bytes: &'a [u8], prefix: &str) -> Option<&'a [u8]> {
    let (start, rest) = bytes.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix.as_bytes()).then_some(rest)
}

pub(super) fn words(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

pub(super) fn parse<T: std::str::FromStr>(bytes: &[u8]) -> Option<T> {
    str::from_utf8(bytes).ok()?.parse().ok()
}
