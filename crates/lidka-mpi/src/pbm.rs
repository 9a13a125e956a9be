//! Raw PBM files, in which every rank reads and writes its own rows at their offset.
//!
//! The root does the header. A piece of rows goes through the library as a small picture of its
//! own. A file is written as `NAME.partial`, and gets its name once every rank's rows are on disk.

use crate::band::Band;
use crate::grid::{Grid, GridRect};
use crate::world::{Collective, World};
use lidka::internal::{PbmHeader, copy_access, write_pbm_header};
use lidka::{Document, Edges, Format, Reader, Rule, Topology};
use lidka_cli_shared::{Failure, Outcome, warn};
use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

/// The header of the file, if it is one whose rows the ranks can read for themselves.
pub fn header(path: &Path, reader: &Reader) -> Outcome<Option<PbmHeader>> {
    let Some(file) = fs::metadata(path).ok().filter(fs::Metadata::is_file) else { return Ok(None) };
    // A faulty header is left to the ordinary reader, which reports it.
    let Ok(Some(header)) = PbmHeader::read(reader, path) else { return Ok(None) };
    let (width, height) = header.size;
    match file.len().saturating_sub(header.length_bytes).checked_div(width.div_ceil(8)) {
        Some(rows) if rows < height => Err(Failure::input(format_args!(
            "{}: the picture is cut short: it has {rows} of its {height} rows",
            path.display()
        ))),
        _ => Ok(Some(header)),
    }
}

/// Reads the band's part of a picture that lies at `picture` on the grid.
pub fn read_rows(
    path: &Path,
    header_bytes: u64,
    picture: GridRect,
    band: &mut Band,
) -> lidka::Result<()> {
    let (own, row_bytes) = (picture.within_rows_of(band.own), picture.width.div_ceil(8));
    let mut file = File::open(path)?;
    for piece in own.pieces() {
        file.seek(SeekFrom::Start(header_bytes + (piece.y - picture.y) as u64 * row_bytes))?;
        let header = format!("P4\n{} {}\n", piece.width, piece.height);
        let bytes = header.as_bytes().chain((&mut file).take(piece.height * row_bytes));
        band.write(piece, Reader::new().read(BufReader::new(bytes))?.pattern())?;
    }
    Ok(())
}

/// A file that the ranks write together.
pub struct SharedFile<'a> {
    path: &'a Path,
    /// `path` with its links resolved, and the unfinished file beside that.
    target: PathBuf,
    partial: PathBuf,
}

impl<'a> SharedFile<'a> {
    /// Finds out before a long run, rather than after it, whether every rank can write there.
    pub fn new(world: &World, path: &'a Path) -> Collective<Self> {
        let target = path.canonicalize().unwrap_or_else(|_| path.into());
        let mut partial = target.clone().into_os_string();
        partial.push(".partial");
        let file = Self { path, target, partial: partial.into() };
        world.on_root(|| file.with_path(file.create().map(drop)))?;
        let opened = world.agree(file.with_path(file.open().map(drop)));
        file.discard(world);
        opened.map(|()| file)
    }

    /// Replaces the file by the whole grid, or leaves it as it was.
    pub fn save(&self, world: &World, grid: &Grid, band: &Band) -> Collective {
        let start = || {
            let mut file = self.create()?;
            write_pbm_header(&grid.description, &mut file)?.into_iter().for_each(warn);
            file.sync_all()?;
            Ok(file.stream_position()?)
        };
        let saved = world.on_root(|| self.with_path(start())).and_then(|header_bytes| {
            let header_bytes = world.broadcast(header_bytes.unwrap_or(0));
            world.agree(self.with_path(self.write_rows(header_bytes, grid, band)))?;
            world.on_root(|| self.with_path(self.rename_to_target()))
        });
        saved.map(drop).inspect_err(|_| self.discard(world))
    }

    fn create(&self) -> lidka::Result<File> {
        if fs::metadata(&self.target).is_ok_and(|old| !old.is_file()) {
            return Err(io::Error::other("the ranks write PBM only to an ordinary file").into());
        } else if self.target.exists() {
            // A rename would replace a file that the user may not write.
            File::options().write(true).open(&self.target)?;
        }
        // A killed job may have left one, and may even have a rank still writing to it.
        let _ = fs::remove_file(&self.partial);
        Ok(File::create_new(&self.partial)?)
    }

    fn open(&self) -> lidka::Result<File> {
        Ok(File::options().write(true).open(&self.partial).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => io::Error::other("its folder must be shared by all ranks"),
            _ => error,
        })?)
    }

    fn write_rows(&self, header_bytes: u64, grid: &Grid, band: &Band) -> lidka::Result<()> {
        let (mut file, row_bytes) = (self.open()?, grid.whole.width.div_ceil(8));
        file.seek(SeekFrom::Start(header_bytes + band.own.y as u64 * row_bytes))?;
        let mut picture = Vec::new();
        for piece in band.own.pieces() {
            let mut words = band.read(piece)?;
            if grid.is_inverted() {
                words.iter_mut().for_each(|word| *word = !*word);
            }
            let board = Topology::board(piece.width, piece.height, Edges::Dead);
            picture.clear();
            Document::new(piece.pattern(&words)?, Rule::default(), board)?
                .write(&mut picture, Format::Pbm)?;
            file.write_all(&picture[picture.len() - (piece.height * row_bytes) as usize..])?;
        }
        Ok(file.sync_all()?)
    }

    fn rename_to_target(&self) -> lidka::Result<()> {
        if let Ok(old) = fs::metadata(&self.target) {
            copy_access(&old, &self.open()?)?;
        }
        Ok(fs::rename(&self.partial, &self.target)?)
    }

    fn discard(&self, world: &World) {
        if world.is_root() {
            let _ = fs::remove_file(&self.partial);
        }
    }

    /// Names the file in an error.
    fn with_path<T>(&self, result: lidka::Result<T>) -> Outcome<T> {
        result.map_err(|error| {
            Failure::from(error).about(format_args!("cannot write {}", self.path.display()))
        })
    }
}
