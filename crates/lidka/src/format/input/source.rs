//! What a file holds once gzip is undone: text, or the bytes of raw PBM.

use super::gunzip::gunzip;
use super::{Position, binary};
use crate::Result;
use crate::text::Peeked;
use std::io::{self, Read};

pub(super) struct Source<'a> {
    bytes: Box<dyn Read + 'a>,
    pub(super) is_compressed: bool,
    pub(super) is_binary_pbm: bool,
}

impl<'a> Source<'a> {
    pub(super) fn open(bytes: impl Read + 'a) -> Result<Self> {
        let mut file = Peeked::new(bytes)?;
        let is_compressed = file.head.starts_with(&[0x1F, 0x8B]);
        if is_compressed {
            file = Peeked::new(gunzip(file.bytes())?)?;
        }
        if let Some(what) = binary::known_format(&file.head) {
            return Err(Position::FIRST.invalid(format!("this is not a pattern: it is {what}")));
        }
        let is_binary_pbm = is_binary_pbm(&file.head);
        let bytes: Box<dyn Read> =
            if is_binary_pbm { Box::new(file.bytes()) } else { Box::new(file.text()?) };
        Ok(Self { bytes, is_compressed, is_binary_pbm })
    }
}

impl Read for Source<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.bytes.read(buffer)
    }
}

/// A size or a comment must follow the magic number, since a post may begin "P4 oscillator".
fn is_binary_pbm(start: &[u8]) -> bool {
    start.strip_prefix(b"P4").is_some_and(|rest| {
        matches!(rest.first(), Some(b' ' | b'\t' | b'\r' | b'\n' | b'#'))
            && matches!(rest.trim_ascii_start().first(), Some(b'0'..=b'9' | b'#'))
    })
}
