//! Undoing gzip, within the limit on how far it may expand.

use crate::format::limits::{GZIP_ALLOWANCE_BYTES, MAX_GZIP_RATIO};
use crate::text::ByteStream;
use crate::{Error, Result};
use flate2::bufread::GzDecoder;
use std::io::{self, BufRead, BufReader, Read};

/// How much gzip data is tried against the limit before any of it is parsed.
const TRIAL_BYTES: usize = 1 << 20;
/// Gzip data expands at most 1,032 times, so less than this cannot reach the limit.
const MAX_UNCHECKED_BYTES: u64 = GZIP_ALLOWANCE_BYTES / 1032;
const BUFFER_BYTES: usize = 32 << 10;

/// Refuses at once data whose start already expands too far. Parsing is many times slower than
/// expanding, and would take seconds to reach the limit.
pub(super) fn gunzip(bytes: ByteStream) -> Result<ByteStream> {
    let (start, bytes) = bytes.peek(TRIAL_BYTES)?;
    if start.len() as u64 > MAX_UNCHECKED_BYTES {
        let (mut trial, mut buffer) = (Gunzip::new(ByteStream::new(&start[..])), vec![0; 64 << 10]);
        // Ordinary data stays far below the ratio, so its trial ends early.
        let is_near_limit = |trial: &Gunzip| {
            trial.packed_bytes <= MAX_UNCHECKED_BYTES + trial.expanded_bytes / MAX_GZIP_RATIO
        };
        while is_near_limit(&trial) && trial.read(&mut buffer).is_ok_and(|count| count > 0) {}
        trial.check_limit()?;
    }
    Ok(ByteStream::new(Gunzip::new(bytes)))
}

struct CountingReader<'a> {
    bytes: ByteStream<'a>,
    count: u64,
    /// Tells an error of the file from an error in the compressed data.
    has_failed: bool,
}

impl Read for CountingReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let outcome = self.bytes.read(buffer);
        self.has_failed = outcome.is_err();
        outcome.inspect(|&count| self.count += count as u64)
    }
}

struct Gunzip<'a> {
    /// The member that is being read; `None` after the last.
    member: Option<GzDecoder<BufReader<CountingReader<'a>>>>,
    packed_bytes: u64,
    expanded_bytes: u64,
}

impl<'a> Gunzip<'a> {
    fn new(bytes: ByteStream<'a>) -> Self {
        let counted = CountingReader { bytes, count: 0, has_failed: false };
        let member = Some(GzDecoder::new(BufReader::with_capacity(BUFFER_BYTES, counted)));
        Self { member, packed_bytes: 0, expanded_bytes: 0 }
    }

    fn check_limit(&self) -> Result<()> {
        if self.expanded_bytes > GZIP_ALLOWANCE_BYTES + MAX_GZIP_RATIO * self.packed_bytes {
            return Err(Error::limit(format!(
                "the gzip data expands to more than {} MiB plus {MAX_GZIP_RATIO} times its size; \
                 if that is intended, decompress it first",
                GZIP_ALLOWANCE_BYTES >> 20
            )));
        }
        Ok(())
    }
}

/// Moves past the zeros that pad a file to whole blocks, as `gzip` does. Says whether more follows.
fn skip_padding(bytes: &mut impl BufRead) -> io::Result<bool> {
    let mut padding = bytes.take(GZIP_ALLOWANCE_BYTES);
    loop {
        match padding.fill_buf()?.iter().take_while(|&&byte| byte == 0).count() {
            0 => return Ok(!bytes.fill_buf()?.is_empty()),
            zeros => padding.consume(zeros),
        }
    }
}

impl Read for Gunzip<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = self.member.as_mut().filter(|_| !buffer.is_empty()) {
            let outcome = member.read(buffer);
            let file = member.get_ref().get_ref();
            let count = outcome.map_err(|error| match error.kind() {
                _ if file.has_failed => error,
                io::ErrorKind::UnexpectedEof => {
                    io::Error::other(Error::invalid("the gzip data is cut short"))
                }
                _ => io::Error::other(Error::invalid(format!("the gzip data is damaged: {error}"))),
            })?;
            self.packed_bytes = file.count;
            self.expanded_bytes += count as u64;
            if count > 0 {
                return self.check_limit().map(|()| count).map_err(io::Error::other);
            }
            let has_more = skip_padding(member.get_mut())?;
            let rest = self.member.take().filter(|_| has_more).map(GzDecoder::into_inner);
            self.member = rest.map(GzDecoder::new);
        }
        Ok(0)
    }
}
