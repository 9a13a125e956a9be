//! Bytes as text, for pattern files and rule files alike.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::io::{self, Cursor, Read};

/// How much of a stream is looked at to tell what it is.
pub(crate) const HEAD_BYTES: usize = 32 << 10;

type ReadFn<'a> = dyn FnMut(&mut [u8]) -> io::Result<usize> + 'a;

/// Any reader. As a `dyn Read`, each kind would have all the methods of `Read` compiled for it.
pub(crate) struct ByteStream<'a>(Box<ReadFn<'a>>);

impl<'a> ByteStream<'a> {
    pub(crate) fn new(mut bytes: impl Read + 'a) -> Self {
        Self(Box::new(move |buffer| bytes.read(buffer)))
    }

    /// Up to `count` first bytes, and the whole stream with those still to come.
    pub(crate) fn peek(mut self, count: usize) -> io::Result<(Vec<u8>, Self)> {
        let mut head = Vec::new();
        self.by_ref().take(count as u64).read_to_end(&mut head)?;
        // A terminal reports the end only once, so it is not asked again.
        let rest = self.take(if head.len() < count { 0 } else { u64::MAX });
        Ok((head.clone(), Self::new(Cursor::new(head).chain(rest))))
    }

    /// The stream that starts with `head`, as UTF-8. A read into four bytes or more gives whole
    /// characters.
    pub(crate) fn text(self, head: &[u8]) -> io::Result<Self> {
        // The head fills the buffer or is the whole stream, and the decoder needs 4 bytes.
        DecodeReaderBytesBuilder::new()
            .encoding(Some(unmarked_encoding(head)))
            .bom_override(true)
            .build_with_buffer(self, vec![0; head.len().max(4)])
            .map(Self::new)
    }
}

impl Read for ByteStream<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0(buffer)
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
