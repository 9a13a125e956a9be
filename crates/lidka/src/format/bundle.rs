//! Zip bundles: a pattern with the rule files that it needs. Everything is read in memory, and no
//! name in the archive is ever used as a path.

use super::input::GZIP_SIGNATURE;
use super::limits::{GZIP_ALLOWANCE_BYTES, MAX_GZIP_RATIO};
use super::{Document, Format, Reader};
use crate::budget::Lease;
use crate::error::counted;
use crate::text::ByteStream;
use crate::{Error, ErrorKind, Result};
use flate2::bufread::DeflateDecoder;
use rawzip::{CompressionMethod, ZipArchive, ZipFileHeaderRecord, ZipSliceArchive};
use std::io::Read;
use std::path::Path;

pub(super) const SIGNATURE: &[u8] = b"PK\x03\x04";
const EMPTY_SIGNATURE: &[u8] = b"PK\x05\x06";
const SCRIPT_EXTENSIONS: [&str; 3] = ["lua", "py", "pl"];
const MOST_LISTED_NAMES: usize = 50;
const READ_BYTES: usize = 1 << 20;

pub(super) fn is_zip(bytes: &[u8]) -> bool {
    bytes.starts_with(SIGNATURE) || bytes.starts_with(EMPTY_SIGNATURE)
}

/// Splits a path such as `ships.zip/small/glider.rle` into the archive and the name within it.
pub(crate) fn split_path(path: &Path) -> Option<(&Path, String)> {
    let is_archive = |file: &&Path| {
        file.extension().is_some_and(|it| it.eq_ignore_ascii_case("zip")) && file.is_file()
    };
    let archive = path.ancestors().skip(1).find(is_archive)?;
    Some((archive, path.strip_prefix(archive).ok()?.to_string_lossy().replace('\\', "/")))
}

/// The names of the patterns in a bundle. Anything else has none.
#[cfg(feature = "internal")]
pub(crate) fn pattern_names(bytes: &[u8]) -> Vec<String> {
    let archive = is_zip(bytes).then(|| ZipArchive::from_slice(bytes).ok()).flatten();
    let entries = archive.as_ref().and_then(|it| entries(it).ok()).unwrap_or_default();
    patterns(&entries).into_iter().map(|entry| entry.name.clone()).collect()
}

pub(super) fn read(reader: &Reader, stream: ByteStream) -> Result<Document> {
    let mut lease = reader.options.budget().lease();
    let bytes = read_all(stream, &mut lease)?;
    let archive = ZipArchive::from_slice(&bytes[..]).map_err(damaged)?;
    let entries = entries(&archive)?;
    let pattern = choose(&entries, reader.bundle_entry.as_deref())?;
    let bytes_left = GZIP_ALLOWANCE_BYTES + MAX_GZIP_RATIO * bytes.len() as u64;
    let mut expander = Expander { archive: &archive, bytes_left, lease };

    // Of rule files with one name, that nearest to the pattern is added last, and so comes first.
    let mut rule_files: Vec<_> = entries.iter().filter(|it| it.extension() == "rule").collect();
    rule_files.sort_by_key(|it| pattern.name.starts_with(it.folder()).then(|| it.folder().len()));
    let mut reader = reader.clone();
    for file in rule_files {
        reader.rule_files.add_bundled(file.file_name(), expander.expand(file)?);
    }
    let text = expander.expand(pattern)?;
    let mut document = reader
        .read_unbundled(ByteStream::new(&text[..]))
        .map_err(|it| it.in_file(&pattern.name))?;
    if let Some(script) = entries.iter().find(|entry| entry.is_script()) {
        document.warnings.push(format!("did not run the script {}", script.name));
    }
    Ok(document)
}

struct Entry<'a> {
    /// With its folders, and with `/` between them.
    name: String,
    record: ZipFileHeaderRecord<'a>,
}

impl Entry<'_> {
    fn file_name(&self) -> &str {
        self.name.rsplit('/').next().unwrap_or_default()
    }

    fn folder(&self) -> &str {
        &self.name[..self.name.len() - self.file_name().len()]
    }

    fn extension(&self) -> String {
        self.file_name().rsplit_once('.').map_or("", |(_, last)| last).to_ascii_lowercase()
    }

    fn is_script(&self) -> bool {
        SCRIPT_EXTENSIONS.contains(&self.extension().as_str())
    }
}

/// The files, without hidden ones and those in hidden folders, such as macOS and git add.
fn entries<'a>(archive: &'a ZipSliceArchive<&[u8]>) -> Result<Vec<Entry<'a>>> {
    let mut entries = Vec::new();
    for record in archive.entries() {
        let record = record.map_err(damaged)?;
        let name = String::from_utf8_lossy(record.file_path().as_bytes()).replace('\\', "/");
        let name = name.replace(char::is_control, "\u{fffd}");
        let is_hidden = |part: &str| part.starts_with('.') && !matches!(part, "." | "..");
        if !name.ends_with('/') && !name.split('/').any(is_hidden) {
            entries.push(Entry { name, record });
        }
    }
    Ok(entries)
}

/// The files that are named most like patterns. Beside one with a pattern's extension, other files
/// usually describe it.
fn patterns<'e, 'a>(entries: &'e [Entry<'a>]) -> Vec<&'e Entry<'a>> {
    let rank = |entry: &Entry| {
        let name = entry.file_name().to_ascii_lowercase();
        let is_notes = ["readme", "licen", "copying"].iter().any(|start| name.starts_with(start));
        match Format::from_path(&name) {
            Some(Format::Text | Format::Csv | Format::Json) => (!is_notes).then_some(2),
            Some(_) => Some(0),
            None => (!is_notes && !name.contains('.')).then_some(1),
        }
    };
    let best = entries.iter().filter_map(rank).min();
    entries.iter().filter(|entry| best.is_some() && rank(entry) == best).collect()
}

/// The only pattern, or the file that is `wanted`, whose folders may be left out.
fn choose<'e, 'a>(entries: &'e [Entry<'a>], wanted: Option<&str>) -> Result<&'e Entry<'a>> {
    let patterns = patterns(entries);
    let found = match wanted {
        None => patterns.clone(),
        Some(name) => match entries.iter().find(|entry| entry.name == name) {
            Some(entry) => vec![entry],
            None => entries.iter().filter(|it| it.name.ends_with(&format!("/{name}"))).collect(),
        },
    };
    Err(Error::invalid(match (&found[..], wanted) {
        (&[entry], _) => return Ok(entry),
        ([first, ..], _) => format!(
            "the zip archive has {}; pick one by adding its name to the archive's path, as in \
             ARCHIVE.zip/{}{}",
            counted(found.len(), "pattern"),
            first.name,
            list(&found)
        ),
        ([], Some(name)) if !patterns.is_empty() => {
            format!("the zip archive has no file {name}; its patterns are{}", list(&patterns))
        }
        ([], _) => format!("the zip archive has no pattern{}", what_instead(entries)),
    }))
}

/// What an archive with no pattern is, as the end of a sentence.
fn what_instead(entries: &[Entry]) -> String {
    let is_data = |entry: &Entry| {
        entry.extension() == "npy" || entry.folder() == "xl/" || entry.name == "content.xml"
    };
    match entries.iter().find(|entry| entry.is_script()) {
        Some(script) => format!(", only the script {}, which is for Golly to run", script.name),
        None if entries.iter().any(is_data) => "; save a spreadsheet or NumPy array as CSV".into(),
        None if entries.is_empty() => ": it is empty".into(),
        None => format!("; its files are{}", list(&Vec::from_iter(entries))),
    }
}

/// One name a line.
fn list(entries: &[&Entry]) -> String {
    let names = entries.iter().take(MOST_LISTED_NAMES).map(|entry| format!("\n  {}", entry.name));
    let more = entries.len().saturating_sub(MOST_LISTED_NAMES);
    names.chain((more > 0).then(|| format!("\n  and {more} more"))).collect()
}

/// Expands files, which together stay within the limit for gzip data of the archive's size.
struct Expander<'a> {
    archive: &'a ZipSliceArchive<&'a [u8]>,
    bytes_left: u64,
    lease: Lease,
}

impl Expander<'_> {
    fn expand(&mut self, Entry { name, record }: &Entry) -> Result<Vec<u8>> {
        let size = record.uncompressed_size_hint();
        self.spend(size)?;
        let entry = self.archive.get_entry(record.wayfinder()).map_err(damaged)?;
        let bytes = match record.compression_method() {
            _ if record.flags().is_encrypted() => Err("is encrypted"),
            CompressionMethod::STORE => Ok(ByteStream::new(entry.data())),
            CompressionMethod::DEFLATE => Ok(ByteStream::new(DeflateDecoder::new(entry.data()))),
            _ => Err("is compressed by another method than deflate"),
        };
        let bytes =
            bytes.map_err(|cause| Error::invalid(format!("{name} {cause}; unpack it first")))?;
        // One byte more than the archive claims is enough to show that the claim is false.
        let checked = entry.verifying_reader(bytes.take(size + 1));
        let bytes = read_all(checked, &mut self.lease).map_err(|error| match error.kind() {
            ErrorKind::Io => damaged(error.in_file(name)),
            _ => error,
        })?;
        if bytes.starts_with(GZIP_SIGNATURE) {
            // It may expand that much again when it is read.
            self.spend(size.saturating_mul(MAX_GZIP_RATIO))?;
        }
        Ok(bytes)
    }

    fn spend(&mut self, bytes: u64) -> Result<()> {
        self.bytes_left = self.bytes_left.checked_sub(bytes).ok_or_else(|| {
            Error::limit(format!(
                "the zip archive expands to more than {} MiB plus {MAX_GZIP_RATIO} times its size; \
                 if that is intended, unpack it first",
                GZIP_ALLOWANCE_BYTES >> 20
            ))
        })?;
        Ok(())
    }
}

/// Reads to the end, within the memory limit.
fn read_all(mut stream: impl Read, lease: &mut Lease) -> Result<Vec<u8>> {
    let (mut bytes, mut part) = (Vec::new(), Vec::new());
    while stream.by_ref().take(READ_BYTES as u64).read_to_end(&mut part)? > 0 {
        lease.reserve(&mut bytes, part.len())?;
        bytes.append(&mut part);
    }
    Ok(bytes)
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("the zip archive is damaged or cut short: {cause}"))
}
