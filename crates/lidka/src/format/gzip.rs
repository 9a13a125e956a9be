//! Compressing output, so that a stream which was cut short never looks whole.

use crate::Result;
use flate2::{Compression, write::GzEncoder};
use std::io::Write;
use std::path::Path;

/// Whether the name ends in `.gz`.
pub fn is_gzip_path(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

/// Compresses what `write` writes. If that fails, the stream is left without its end.
pub fn with_gzip<T>(
    output: &mut dyn Write,
    write: impl FnOnce(&mut dyn Write) -> Result<T>,
) -> Result<T> {
    let mut encoder = GzEncoder::new(DetachableWriter(Some(output)), Compression::default());
    // Dropping the encoder would finish the stream.
    let value = write(&mut encoder).inspect_err(|_| encoder.get_mut().0 = None)?;
    encoder.finish()?.flush()?;
    Ok(value)
}

/// Discards what is written once its output is `None`.
struct DetachableWriter<'a>(Option<&'a mut dyn Write>);

impl Write for DetachableWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.as_mut().map_or(Ok(bytes.len()), |output| output.write(bytes))
    }

    fn flush(&mut self) -> std::io::Result<()> {
        self.0.as_mut().map_or(Ok(()), |output| output.flush())
    }
}

#[test]
fn a_failed_write_leaves_a_stream_that_does_not_unpack() {
    for fails in [false, true] {
        let mut bytes = Vec::new();
        let outcome = with_gzip(&mut bytes, |output| {
            output.write_all(b"2o$")?;
            output.flush()?;
            if fails { Err(crate::Error::limit("stop")) } else { Ok(()) }
        });
        let text = std::io::read_to_string(flate2::read::GzDecoder::new(&bytes[..]));
        assert_eq!((outcome.is_err(), text.is_err()), (fails, fails));
    }
}
