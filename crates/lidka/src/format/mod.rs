//! Pattern files: recognising, reading and writing them.
//!
//! Reading is a pipeline. [`input`] undoes gzip and text encodings and gives clean lines.
//! [`recognise`] decides what the text is and where it starts. That format's strict parser puts
//! rule and notes into a [`builder`], and most put their cells into a [`row_buffer`].
//! [`surroundings`] warns about the text that is left, and the builder places the cells on their
//! grid to make a [`Document`]. Memory grows with what has been read, never with what a header
//! claims. A zip [`bundle`] gives the pipeline one of its files, and holds the rule files for it.
//!
//! Writing checks sizes and states first, so a refusal leaves the output untouched.

mod apgcode;
#[cfg(not(target_family = "wasm"))]
pub(crate) mod atomic;
pub(crate) mod bands;
mod builder;
mod builtin;
pub(crate) mod bundle;
mod embedded;
mod gzip;
mod input;
mod life;
mod limits;
mod losses;
mod macrocell;
mod matrix;
mod mcell;
mod notes;
mod plaintext;
mod reader;
mod recognise;
mod rle;
#[cfg(feature = "internal")]
mod rle_list;
mod row_buffer;
mod runs;
mod surroundings;
mod writer;

#[cfg(not(target_family = "wasm"))]
pub use atomic::write_atomically;
pub use builtin::{Builtin, builtins};
pub use reader::Reader;
#[cfg(feature = "internal")]
pub(crate) use recognise::is_rule_file;
#[cfg(feature = "internal")]
pub(crate) use rle_list::read_each_rle;
pub use writer::Writer;
#[cfg(feature = "internal")]
pub use {
    gzip::{is_gzip_path, with_gzip},
    losses::{board_as_grid, lost_in_checkpoint},
};

use crate::{Document, Error, Format, Result};
use std::{fmt, path::Path, str::FromStr};

/// Each format's name, then its other names and extensions.
const NAMES: [(Format, &[&str]); 11] = [
    (Format::Rle, &["rle"]),
    (Format::Macrocell, &["mc", "macrocell"]),
    (Format::Plaintext, &["cells", "plaintext"]),
    (Format::Life105, &["life105"]),
    (Format::Life106, &["life106", "lif", "life"]),
    (Format::MCell, &["mcell", "mcl"]),
    (Format::Json, &["json"]),
    (Format::Csv, &["csv"]),
    (Format::Text, &["text", "txt"]),
    (Format::Pbm, &["pbm"]),
    (Format::Apgcode, &["apgcode"]),
];

impl Format {
    /// The format that a file name suggests, with or without a final `.gz`. This is for choosing
    /// what to write: reading goes by the content.
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        let path = path.as_ref();
        let path = if gzip::is_gzip_path(path) { Path::new(path.file_stem()?) } else { path };
        path.extension()?.to_str()?.parse().ok()
    }

    /// Whether a [`Writer`] takes this format.
    pub fn is_writable(self) -> bool {
        !matches!(self, Self::Life105 | Self::MCell | Self::Apgcode)
    }

    /// Whether this format holds a whole board of true states, dead cells included.
    pub fn is_matrix(self) -> bool {
        matches!(self, Self::Json | Self::Csv | Self::Text | Self::Pbm)
    }
}

const WRITABLE_NAMES: &str = "rle, mc, cells, life106, json, csv, text or pbm";

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(NAMES[*self as usize].1[0])
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        NAMES
            .into_iter()
            .find(|(_, names)| names.iter().any(|name| name.eq_ignore_ascii_case(text)))
            .map(|(format, _)| format)
            .ok_or_else(|| {
                Error::invalid(format!("`{text}` is not a format: choose {WRITABLE_NAMES}"))
            })
    }
}
