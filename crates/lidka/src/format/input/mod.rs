//! A sliding window on the input, which knows the line and column of every byte in it.
//!
//! Whatever the file's compression, encoding and line ends, the window holds UTF-8 with `\n`.
//! Lines are counted only when a position is asked for or bytes leave the window.

mod binary;
mod clean;
mod gunzip;

pub(super) use binary::is_binary;

use super::limits::{MAX_LINE_BYTES, MAX_NOTE_BYTES};
use crate::text::{ByteStream, HEAD_BYTES};
use crate::{Error, Result};
use clean::Cleaner;
use std::cell::Cell;
use std::io::{ErrorKind, Read};

pub(super) const GZIP_SIGNATURE: &[u8] = &[0x1F, 0x8B];

/// Small enough to stay in the cache between the system's copy and the parser.
const WINDOW_BYTES: usize = 64 << 10;
/// The most bytes of UTF-8 for one byte in another encoding.
const MAX_UTF8_GROWTH: usize = 3;
/// How much of a line is looked at to tell what it is.
const SAMPLE_BYTES: usize = 1024;

/// A line and a column, counted from 1.
#[derive(Clone, Copy, Debug)]
pub(super) struct Position {
    pub(super) line: u64,
    pub(super) column: u64,
}

impl Position {
    const FIRST: Self = Self { line: 1, column: 1 };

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
    /// The file's bytes, with gzip and any text encoding undone.
    source: ByteStream<'a>,
    pub(super) is_compressed: bool,
    pub(super) is_binary_pbm: bool,
    /// `None` for binary PBM.
    cleaner: Option<Cleaner>,
    buffer: Vec<u8>,
    /// The most that one read adds to the buffer.
    read_bytes: usize,
    /// The unread bytes are `buffer[start..end]`.
    start: usize,
    end: usize,
    line_start: usize,
    ended: bool,
    /// `end` and `ended` as they were before the input was cut off.
    before_cut: Option<(usize, bool)>,
    buffer_position: Position,
    /// The last offset asked about, from which the next answer is counted.
    last_position: Cell<(usize, Position)>,
}

impl<'a> Input<'a> {
    pub(super) fn open(bytes: ByteStream<'a>) -> Result<Self> {
        let (mut head, mut bytes) = bytes.peek(HEAD_BYTES)?;
        let is_compressed = head.starts_with(GZIP_SIGNATURE);
        if is_compressed {
            (head, bytes) = gunzip::gunzip(bytes)?.peek(HEAD_BYTES)?;
        }
        if let Some(what) = binary::known_format(&head) {
            return Err(Position::FIRST.invalid(format!("this is not a pattern: it is {what}")));
        }
        let is_binary_pbm = binary::is_raw_pbm(&head);
        // A short run notices the page faults for room that a small file does not need.
        let read_bytes = match head.len() {
            HEAD_BYTES => WINDOW_BYTES,
            file_bytes => (MAX_UTF8_GROWTH * file_bytes).clamp(SAMPLE_BYTES, WINDOW_BYTES),
        };
        Ok(Self {
            source: if is_binary_pbm { bytes } else { bytes.text(&head)? },
            is_compressed,
            is_binary_pbm,
            cleaner: (!is_binary_pbm).then(Cleaner::default),
            buffer: Vec::new(),
            read_bytes,
            start: 0,
            end: 0,
            line_start: 0,
            ended: false,
            before_cut: None,
            buffer_position: Position::FIRST,
            last_position: Cell::new((0, Position::FIRST)),
        })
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

    /// Gives back the line that has just been read.
    pub(super) fn unread_line(&mut self) {
        self.start = self.line_start;
    }

    /// Visits the lines in the window's first `bytes` bytes, the last of which may be part of one.
    pub(super) fn read_preamble(
        &mut self,
        mut bytes: usize,
        mut visit: impl FnMut(&InputLine) -> Result<()>,
    ) -> Result<()> {
        while bytes > 0 {
            let line_end = memchr::memchr(b'\n', &self.window()[..bytes]);
            let line = self.take_line(line_end.unwrap_or(bytes), line_end.is_some());
            bytes -= line_end.map_or(bytes, |end| end + 1);
            visit(&line)?;
        }
        Ok(())
    }

    /// Makes the input end after this many bytes of the window, if it has more.
    pub(super) fn cut_off(&mut self, bytes: usize) {
        if bytes < self.window().len() {
            self.before_cut = Some((self.end, self.ended));
            (self.end, self.ended) = (self.start + bytes, true);
        }
    }

    /// Undoes [`cut_off`](Self::cut_off).
    pub(super) fn reopen(&mut self) {
        (self.end, self.ended) = self.before_cut.take().unwrap_or((self.end, self.ended));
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
            self.last_position.set((0, self.buffer_position));
            self.buffer.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
        }
        let limit = self.end + self.read_bytes;
        if self.buffer.len() < limit {
            self.buffer.resize(limit, 0);
        }
        let count = match self.source.read(&mut self.buffer[self.end..limit]) {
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
        let (from, position) = match self.last_position.get() {
            last if last.0 <= offset => last,
            _ => (0, self.buffer_position),
        };
        let position = position.after(&self.buffer[from..offset]);
        self.last_position.set((offset, position));
        position
    }

    /// An error at the next byte.
    pub(super) fn invalid(&self, message: impl Into<String>) -> Error {
        self.position(0).invalid(message)
    }

    /// The rest of the current line.
    pub(super) fn next_line(&mut self) -> Result<Option<InputLine<'_>>> {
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
        Ok(Some(self.take_line(length, is_complete)))
    }

    fn take_line(&mut self, length: usize, is_complete: bool) -> InputLine<'_> {
        self.line_start = self.start;
        self.advance(length + usize::from(is_complete));
        let whole = &self.buffer[self.line_start..][..length];
        InputLine { text: whole.trim_ascii(), whole, is_complete, input: self }
    }

    /// Ends a pattern that has no end mark, by giving back the line of prose that has just been
    /// read. Prose may follow a pattern, but more of the pattern may not follow that.
    pub(super) fn stop_at_prose(&mut self, is_row: &dyn Fn(&[u8]) -> bool) -> Result<()> {
        self.unread_line();
        self.fill(MAX_NOTE_BYTES)?;
        let mut rest = lines(self.window()).map(|(_, line)| line).peekable();
        let prose = rest.peek().map(|line| quote(line)).unwrap_or_default();
        let mut later = rest.take_while(|line| !line.starts_with(b"@RULE")).skip(1);
        if later.any(|line| !line.is_empty() && is_row(sample(line))) {
            let message = format!("{prose} is in the middle of the pattern");
            return Err(self.position(indent(self.window())).invalid(message));
        }
        Ok(())
    }

    pub(super) fn skip_line(&mut self) -> Result<()> {
        self.next_line().map(|_| ())
    }

    /// Reads gzip data to its checksum before `parsed` counts, since damage to it may look like a
    /// fault at some line of the pattern.
    pub(super) fn finish<T>(&mut self, parsed: Result<T>) -> Result<T> {
        if self.is_compressed && parsed.as_ref().err().is_none_or(|error| error.line().is_some()) {
            std::io::copy(&mut self.source, &mut std::io::sink())?;
        }
        parsed
    }
}

pub(super) struct InputLine<'a> {
    /// The line without the blanks at its ends.
    pub(super) text: &'a [u8],
    pub(super) whole: &'a [u8],
    /// Whether a line end follows.
    pub(super) is_complete: bool,
    input: &'a Input<'a>,
}

impl InputLine<'_> {
    /// Where `part`, a slice of this line, starts.
    pub(super) fn position(&self, part: &[u8]) -> Position {
        let offset = part.as_ptr().addr().wrapping_sub(self.input.buffer.as_ptr().addr());
        self.input.buffer_offset_position(offset.min(self.input.end))
    }

    pub(super) fn number(&self) -> u64 {
        self.position(self.text).line
    }

    /// Puts an error at `part`, a slice of this line.
    pub(super) fn locate(&self, part: &[u8], error: Error) -> Error {
        self.position(part).locate(error)
    }

    pub(super) fn invalid(&self, part: &[u8], message: impl Into<String>) -> Error {
        self.locate(part, Error::invalid(message))
    }
}

/// Each line's offset, and its text without the blanks at its ends.
pub(super) fn lines(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let mut next = 0;
    memchr::memchr_iter(b'\n', text).chain([text.len()]).map(move |end| {
        let start = std::mem::replace(&mut next, end + 1);
        (start, text[start..end].trim_ascii())
    })
}

/// How many blanks `text` starts with.
pub(super) fn indent(text: &[u8]) -> usize {
    text.len() - text.trim_ascii_start().len()
}

/// As much of a line as tells what it is.
pub(super) fn sample(line: &[u8]) -> &[u8] {
    &line[..line.len().min(SAMPLE_BYTES)]
}

/// Where `part`, a slice of `text`, starts.
pub(super) fn offset_in(text: &[u8], part: &[u8]) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

/// Whether more than half of the characters, blanks aside, pass `test`.
pub(super) fn is_mostly(text: &[u8], test: impl Fn(char) -> bool) -> bool {
    let text = String::from_utf8_lossy(text);
    let votes = text.chars().filter(|c| !c.is_whitespace()).map(|c| if test(c) { 1 } else { -1 });
    votes.sum::<i64>() > 0
}

/// How many items at the start pass `test`.
#[inline]
pub(super) fn count_leading<T>(items: &[T], test: impl Fn(&T) -> bool) -> usize {
    // Without an early exit, the test of a batch is a few vector instructions.
    let all_pass = |batch: &&[T; 32]| batch.iter().fold(true, |all, item| all & test(item));
    let whole = 32 * items.as_chunks().0.iter().take_while(all_pass).count();
    whole + items[whole..].iter().take_while(|item| test(item)).count()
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

/// The two integers that make up `text`.
pub(super) fn coordinate_pair(text: &[u8]) -> Option<[&[u8]; 2]> {
    let is_integer = |word: &&[u8]| match word {
        [b'-' | b'+', digits @ ..] | &digits => {
            !digits.is_empty() && digits.iter().all(u8::is_ascii_digit)
        }
    };
    let mut words = text.split(|byte| b" \t,".contains(byte)).filter(|word| !word.is_empty());
    let pair = [words.next().filter(is_integer)?, words.next().filter(is_integer)?];
    words.next().is_none().then_some(pair)
}

/// The warning about keys that were not read, if there are any.
pub(super) fn left_out_keys(keys: &[&[u8]], place: &str) -> Option<String> {
    const MOST_NAMED: usize = 5;
    let names: Vec<_> = keys.iter().take(MOST_NAMED).map(|key| quote(key)).collect();
    let plural = if keys.len() > 1 { "s" } else { "" };
    let more = if keys.len() > MOST_NAMED { " and more" } else { "" };
    (!keys.is_empty())
        .then(|| format!("did not read the key{plural} {}{more} {place}", names.join(", ")))
}
