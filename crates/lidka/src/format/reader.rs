//! Reading a document from a stream, a file or a name.

use super::bands::read::{BandSink, late_table_error};
use super::builder::{DocumentBuilder, ParsedCells};
use super::input::Input;
use super::limits::MAX_NOTE_BYTES;
use super::recognise::{Location, recognise};
use super::surroundings::{self, OuterText};
use super::{
    Document, Format, apgcode, builtin, bundle, embedded, life, macrocell, matrix, mcell,
    plaintext, rle,
};
use crate::rule::HeldRuleFiles;
use crate::text::ByteStream;
use crate::{Edges, Error, Options, Result, Rule, Topology};
use std::fs::File;
use std::io::BufRead;
use std::path::{Path, PathBuf};

/// Reads patterns in any [`Format`], which it recognises from the content.
///
/// Whatever it had to assume or leave out is in [`Document::warnings`].
///
/// ```
/// use lidka::{Edges, Reader};
///
/// let reader = Reader::new().rule("HighLife").edges(Edges::Wrap);
/// let document = reader.read("board = [[0, 1, 0], [1, 1, 1]]".as_bytes())?;
/// assert_eq!(document.topology().to_string(), ":T3,2");
/// # Ok::<(), lidka::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Reader {
    pub(super) rule: Option<String>,
    /// For a file that names none.
    pub(crate) default_rule: Option<Rule>,
    pub(super) edges: Option<Edges>,
    rule_dirs: Vec<PathBuf>,
    pub(crate) rule_files: HeldRuleFiles,
    /// Which file of a zip bundle to read.
    pub(crate) bundle_entry: Option<String>,
    pub(super) options: Options,
    pub(super) band_sink: Option<BandSink>,
}

impl Reader {
    /// A reader that takes rule and grid from the file.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads as if the file named this rule, whatever it does name. A grid suffix is part of the
    /// rule; a matrix stays a board of its own size if there is none.
    #[must_use]
    pub fn rule(mut self, rule: &str) -> Self {
        self.rule = Some(rule.to_owned());
        self
    }

    /// Applies [`Document::with_edges`] to what is read.
    #[must_use]
    pub fn edges(mut self, edges: Edges) -> Self {
        self.edges = Some(edges);
        self
    }

    /// Adds a folder to those in which `.rule` files are looked for.
    #[must_use]
    pub fn rule_dir(mut self, folder: impl AsRef<Path>) -> Self {
        self.rule_dirs.push(folder.as_ref().to_owned());
        self
    }

    /// Uses the memory limit and instruction set of `options`.
    #[must_use]
    pub fn options(mut self, options: &Options) -> Self {
        self.options = options.clone();
        self
    }

    /// Reads a stream.
    ///
    /// # Errors
    /// If it is not a pattern, is damaged or cut short, or exceeds a limit. The error has a line
    /// and a column where the fault has a place.
    pub fn read(&self, bytes: impl BufRead) -> Result<Document> {
        self.read_bytes(ByteStream::new(bytes))
    }

    /// Reads a file, and looks for its rule in its own folder first. One pattern of a zip bundle
    /// that has several is named as in `ships.zip/glider.rle`.
    ///
    /// # Errors
    /// As for [`read`](Self::read), or if the file cannot be opened.
    pub fn read_path(&self, path: impl AsRef<Path>) -> Result<Document> {
        let (reader, file) = self.for_path(path.as_ref());
        reader.read_bytes(ByteStream::new(File::open(file)?))
    }

    /// The file that `path` leads to or into, and a reader for its content.
    pub(crate) fn for_path<'a>(&self, path: &'a Path) -> (Self, &'a Path) {
        let (file, entry) = bundle::split_path(path).unzip();
        let file = file.unwrap_or(path);
        (Self { bundle_entry: entry, ..self.beside(file) }, file)
    }

    /// A reader that looks for rules in the folder of `path` first.
    pub(crate) fn beside(&self, path: &Path) -> Self {
        let mut reader = self.clone();
        reader.rule_dirs.splice(0..0, path.parent().map(Path::to_path_buf));
        reader
    }

    pub(crate) fn find_rule(&self, text: &str) -> Result<(Rule, Topology)> {
        Rule::find_with_grid(text, &self.rule_files, &self.rule_dirs)
    }

    /// The [built-in pattern](super::builtins) or the apgcode of that name, if it is either.
    ///
    /// # Errors
    /// If it starts like an apgcode and is not one, or the reader's rule is not valid.
    pub fn read_name(&self, name: &str) -> Result<Option<Document>> {
        let name = name.trim();
        if let Some(builtin) = builtin::find(name) {
            self.read(builtin.to_rle().as_bytes()).map(Some)
        } else if apgcode::is_code(name.as_bytes()) {
            self.read(name.as_bytes()).map(Some)
        } else {
            Ok(None)
        }
    }

    fn read_bytes(&self, bytes: ByteStream) -> Result<Document> {
        match bytes.peek(bundle::SIGNATURE.len())? {
            (start, bytes) if bundle::is_zip(&start) => bundle::read(self, bytes),
            _ if self.bundle_entry.is_some() => Err(Error::invalid("the file is no zip archive")),
            (_, bytes) => self.read_unbundled(bytes),
        }
    }

    /// Reads anything but a zip bundle.
    pub(super) fn read_unbundled(&self, bytes: ByteStream) -> Result<Document> {
        let mut input = Input::open(bytes)?;
        let mut builder = DocumentBuilder::new(self);
        if input.is_binary_pbm {
            let cells = matrix::read_pbm(&mut input, &mut builder);
            return builder.finish(input.finish(cells)?, Format::Pbm);
        }
        let location = recognise(&mut input)?;
        let cells = read_pattern(&mut input, &location, &mut builder);
        builder.finish(input.finish(cells)?, location.format)
    }
}

/// Reads the text of a file, a [built-in](crate::builtins) name or an apgcode.
impl std::str::FromStr for Document {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let reader = Reader::new();
        reader.read_name(text)?.map_or_else(|| reader.read(text.as_bytes()), Ok)
    }
}

/// Reads the pattern that has been found, and the text around it.
fn read_pattern(
    input: &mut Input,
    location: &Location,
    builder: &mut DocumentBuilder,
) -> Result<ParsedCells> {
    let &Location { format, ref segment, start, is_guess, .. } = location;
    if matches!(format, Format::Rle | Format::Macrocell) {
        // A table below the cells decides which states they may have.
        input.fill(MAX_NOTE_BYTES)?;
    }
    builder.add_tables(embedded::find(input, start)?);
    let before = OuterText::new(1, &input.window()[..start]);
    input.cut_off(segment.end);
    input.advance(segment.start);
    let cells = read_cells(format, input, start - segment.start, builder)?;

    input.reopen();
    input.fill(MAX_NOTE_BYTES)?;
    let late_table = builder.add_tables(embedded::find(input, 0)?);
    if let Some(table) = late_table.filter(|_| builder.reader.band_sink.is_some()) {
        return Err(late_table_error(table));
    }
    let after = OuterText::new(input.position(0).line, input.window());
    surroundings::report(&[before, after], format, is_guess, builder);
    Ok(cells)
}

/// Runs the format's parser. The preamble is the text above the pattern, which only some read.
fn read_cells(
    format: Format,
    input: &mut Input,
    preamble_bytes: usize,
    builder: &mut DocumentBuilder,
) -> Result<ParsedCells> {
    let read = match (format, &builder.reader.band_sink) {
        (Format::Rle, Some(sink)) => return sink.read_rle(input, preamble_bytes, builder),
        (Format::Rle, None) => return rle::read(input, preamble_bytes, builder),
        (Format::Plaintext, _) => return plaintext::read(input, preamble_bytes, builder),
        (Format::Csv | Format::Text, _) => {
            return matrix::read_table(input, preamble_bytes, builder);
        }
        (Format::Macrocell, _) => macrocell::read,
        (Format::Life105 | Format::Life106, _) => life::read,
        (Format::MCell, _) => mcell::read,
        (Format::Json, _) => matrix::read_nested,
        (Format::Pbm, _) => matrix::read_pbm,
        (Format::Apgcode, _) => apgcode::read,
    };
    input.advance(preamble_bytes);
    read(input, builder)
}
