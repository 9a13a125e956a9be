//! Bytes as text, for pattern files and rule files alike.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::io::{self, Cursor, Read};

/// How much of a stream is looked at to tell what it is.
const HEAD_BYTES: usize = 32 << 10;

/// A stream whose first bytes have been read, and are still to come.
pub(crate) struct Peeked<'a> {
    pub(crate) head: Vec<u8>,
    rest: Box<dyn Read + 'a>,
}

impl<'a> Peeked<'a> {
    pub(crate) fn new(mut bytes: impl Read + 'a) -> io::Result<Self> {
        let mut head = Vec::new();
        bytes.by_ref().take(HEAD_BYTES as u64).read_to_end(&mut head)?;
        // A terminal reports the end only once, so it is not asked again.
        let rest_bytes = if head.len() < HEAD_BYTES { 0 } else { u64::MAX };
        Ok(Self { head, rest: Box::new(bytes.take(rest_bytes)) })
    }

    pub(crate) fn bytes(self) -> impl Read + 'a {
        Cursor::new(self.head).chain(self.rest)
    }

    /// The stream as UTF-8. A read into four bytes or more gives whole characters.
    pub(crate) fn text(self) -> io::Result<impl Read + 'a> {
        DecodeReaderBytesBuilder::new()
            .encoding(Some(unmarked_encoding(&self.head)))
            .bom_override(true)
            .build_with_buffer(self.bytes(), vec![0; HEAD_BYTES])
    }
}

/// The encoding if there is no byte-order mark. Cells depend on it: UTF-16 has a zero beside each
/// of them, and Latin-1 has bytes of its own for a no-break space and for the dead cell `·`.
fn unmarked_encoding(head: &[u8]) -> &'static Encoding {
    let start = &head[..head.len().min(64)];
    let zeros = |first| start.iter().skip(first).step_by(2).filter(|&&byte| byte == 0).count();
    let is_invalid = str::from_utf8(head).is_err_and(|error| error.error_len().is_some());
    match [0, 1].map(|first| 4 * zeros(first) > start.len()) {
        [false, true] => UTF_16LE,
        [true, false] => UTF_16BE,
        _ if is_invalid && head.utf8_chunks().all(|chunk| chunk.valid().is_ascii()) => WINDOWS_1252,
        _ => UTF_8,
    }
}
