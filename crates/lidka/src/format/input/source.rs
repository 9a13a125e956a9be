//! The bytes of a file after gzip and UTF-16 are undone. Both are recognised by their first bytes.

use crate::format::limits::{GZIP_ALLOWANCE_BYTES, MAX_GZIP_RATIO};
use crate::{Error, Result};
use flate2::read::MultiGzDecoder;
use std::io::{self, Cursor, Read};

const SNIFFED_BYTES: u64 = 64;
/// How much gzip data is tried against the limit before any of it is parsed.
const SCOUTED_BYTES: u64 = 1 << 20;
/// Gzip data expands at most 1,032 times, so less than this cannot reach the limit.
const HARMLESS_BYTES: u64 = GZIP_ALLOWANCE_BYTES / 1032;

type Bytes<'a> = Box<dyn Read + 'a>;

pub(super) struct Source<'a> {
    bytes: Bytes<'a>,
    pub(super) is_compressed: bool,
    pub(super) is_binary_pbm: bool,
}

impl<'a> Source<'a> {
    pub(super) fn open(bytes: impl Read + 'a) -> Result<Self> {
        let (mut start, mut bytes) = sniff(Box::new(bytes))?;
        let is_compressed = start.starts_with(&[0x1F, 0x8B]);
        if is_compressed {
            (start, bytes) = sniff(Box::new(Gunzip::new(scout(bytes)?)))?;
        }
        let is_binary_pbm = is_binary_pbm(&start);
        if !is_binary_pbm && let Some(decode_unit) = utf16_byte_order(&start) {
            bytes = Box::new(Utf16 {
                bytes,
                decode_unit,
                pending: Vec::new(),
                ready: Cursor::default(),
            });
        }
        Ok(Self { bytes, is_compressed, is_binary_pbm })
    }
}

impl Read for Source<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.bytes.read(buffer)
    }
}

/// The first bytes, and a reader that still begins with them.
fn sniff(mut bytes: Bytes<'_>) -> Result<(Vec<u8>, Bytes<'_>)> {
    let mut start = Vec::with_capacity(SNIFFED_BYTES as usize);
    bytes.by_ref().take(SNIFFED_BYTES).read_to_end(&mut start)?;
    // A terminal reports the end only once, so it is not asked again.
    let rest_bytes = if start.len() < SNIFFED_BYTES as usize { 0 } else { u64::MAX };
    Ok((start.clone(), Box::new(Cursor::new(start).chain(bytes.take(rest_bytes)))))
}

/// Refuses gzip data whose start already expands too far. Parsing is many times slower than
/// expanding, and would take seconds to reach the limit.
fn scout(mut bytes: Bytes<'_>) -> Result<Bytes<'_>> {
    let mut start = Vec::new();
    bytes.by_ref().take(SCOUTED_BYTES).read_to_end(&mut start)?;
    if start.len() as u64 > HARMLESS_BYTES {
        let (mut trial, mut buffer) = (Gunzip::new(Box::new(&start[..])), vec![0; 64 << 10]);
        // Ordinary data falls behind the ratio at once, and so is not expanded twice.
        let keeps_up = |trial: &Gunzip| {
            trial.decoder.get_ref().count <= HARMLESS_BYTES + trial.expanded_bytes / MAX_GZIP_RATIO
        };
        while keeps_up(&trial) && trial.read(&mut buffer).is_ok_and(|count| count > 0) {}
        trial.check_limit()?;
    }
    Ok(Box::new(Cursor::new(start).chain(bytes)))
}

/// A size or a comment must follow the magic number, since a post may begin "P4 oscillator".
fn is_binary_pbm(start: &[u8]) -> bool {
    start.strip_prefix(b"P4").is_some_and(|rest| {
        matches!(rest.first(), Some(b' ' | b'\t' | b'\r' | b'\n' | b'#'))
            && matches!(rest.trim_ascii_start().first(), Some(b'0'..=b'9' | b'#'))
    })
}

/// Without a byte-order mark, UTF-16 shows as a zero beside nearly every character.
fn utf16_byte_order(start: &[u8]) -> Option<fn([u8; 2]) -> u16> {
    let units = start.as_chunks::<2>().0;
    [u16::from_le_bytes, u16::from_be_bytes].into_iter().find(|decode| {
        let is_ascii = |unit: &&[u8; 2]| matches!(decode(**unit), 9..=126);
        units.first().is_some_and(|&unit| decode(unit) == 0xFEFF)
            || 2 * units.iter().filter(is_ascii).count() > units.len()
    })
}

struct Counted<'a> {
    bytes: Bytes<'a>,
    count: u64,
    /// Tells an error of the file from an error in the compressed data.
    has_failed: bool,
}

impl Read for Counted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let outcome = self.bytes.read(buffer);
        self.has_failed = outcome.is_err();
        outcome.inspect(|&count| self.count += count as u64)
    }
}

struct Gunzip<'a> {
    decoder: MultiGzDecoder<Counted<'a>>,
    expanded_bytes: u64,
}

impl<'a> Gunzip<'a> {
    fn new(bytes: Bytes<'a>) -> Self {
        let decoder = MultiGzDecoder::new(Counted { bytes, count: 0, has_failed: false });
        Self { decoder, expanded_bytes: 0 }
    }

    fn check_limit(&self) -> Result<()> {
        if self.expanded_bytes
            > GZIP_ALLOWANCE_BYTES + MAX_GZIP_RATIO * self.decoder.get_ref().count
        {
            return Err(Error::limit(format!(
                "the gzip data expands to more than {} MiB plus {MAX_GZIP_RATIO} times its size; \
                 if that is intended, decompress it first",
                GZIP_ALLOWANCE_BYTES >> 20
            )));
        }
        Ok(())
    }
}

impl Read for Gunzip<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.decoder.read(buffer).map_err(|error| match error.kind() {
            _ if self.decoder.get_ref().has_failed => error,
            io::ErrorKind::UnexpectedEof => {
                io::Error::other(Error::invalid("the gzip data is cut short"))
            }
            _ => io::Error::other(Error::invalid(format!("the gzip data is damaged: {error}"))),
        })?;
        self.expanded_bytes += count as u64;
        self.check_limit().map_err(io::Error::other)?;
        Ok(count)
    }
}

struct Utf16<'a> {
    bytes: Bytes<'a>,
    decode_unit: fn([u8; 2]) -> u16,
    /// Half of a unit, or of a surrogate pair.
    pending: Vec<u8>,
    ready: Cursor<Vec<u8>>,
}

impl Read for Utf16<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.ready.position() == self.ready.get_ref().len() as u64 {
            let count = self.bytes.read(buffer)?;
            if count == 0 {
                return Ok(0);
            }
            self.pending.extend_from_slice(&buffer[..count]);
            let mut units: Vec<u16> =
                self.pending.as_chunks().0.iter().copied().map(self.decode_unit).collect();
            units.pop_if(|unit| (0xD800..0xDC00).contains(unit));
            self.pending.drain(..2 * units.len());
            self.ready = Cursor::new(String::from_utf16_lossy(&units).into_bytes());
        }
        self.ready.read(buffer)
    }
}
