//! Reading and writing pattern files, through the public API.

mod bundles;
mod collections;
mod extremes;
mod files;
mod grids;
mod guesses;
mod limits;
mod losses;
mod round_trips;
mod samples;
mod spellings;
mod tables;

use lidka::{Document, Error, Format, Pattern, Reader};

type Cells = Vec<(i64, i64, u8)>;

const GLIDER: [(i64, i64, u8); 5] = [(1, 0, 1), (2, 1, 1), (0, 2, 1), (1, 2, 1), (2, 2, 1)];

#[track_caller]
fn read(bytes: impl AsRef<[u8]>) -> Document {
    read_with(&Reader::new(), bytes)
}

#[track_caller]
fn read_with(reader: &Reader, bytes: impl AsRef<[u8]>) -> Document {
    match reader.read(bytes.as_ref()) {
        Ok(document) => document,
        Err(error) => panic!("{error} in {:?}", start_of(bytes.as_ref())),
    }
}

#[track_caller]
fn refusal(bytes: impl AsRef<[u8]>) -> Error {
    match Reader::new().read(bytes.as_ref()) {
        Ok(document) => panic!("read {:?} from {:?}", cells(&document), start_of(bytes.as_ref())),
        Err(error) => error,
    }
}

fn start_of(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).chars().take(300).collect()
}

fn cells(document: &Document) -> Cells {
    document.pattern().cells().unwrap()
}

/// The pattern with the corner of its bounds at (0, 0).
fn at_origin(pattern: &Pattern) -> Pattern {
    pattern.bounds().map_or_else(Pattern::default, |bounds| {
        pattern.translate(-bounds.x(), -bounds.y()).unwrap()
    })
}

fn written(document: &Document, format: Format) -> Vec<u8> {
    let mut bytes = Vec::new();
    document.write(&mut bytes, format).unwrap();
    bytes
}

fn text(document: &Document, format: Format) -> String {
    String::from_utf8(written(document, format)).unwrap()
}

/// Hands out at most this many bytes a call, as a slow pipe does.
struct SlowPipe<'a>(&'a [u8], usize);

impl std::io::Read for SlowPipe<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let length = buffer.len().min(self.1);
        self.0.read(&mut buffer[..length])
    }
}

fn read_in_pieces(bytes: &[u8], piece_bytes: usize) -> lidka::Result<Document> {
    Reader::new().read(std::io::BufReader::new(SlowPipe(bytes, piece_bytes)))
}
