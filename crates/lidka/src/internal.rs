//! What `lidka`, `lidka-mpi` and the Python package need and no other program should use.
//!
//! Nothing here is public interface. It may change in any release, so those depend on an exact
//! version of the library.

pub use crate::analysis::{decode_census, encode_census};
pub use crate::error::printable;
pub use crate::format::bands::pbm::{PbmHeader, write_pbm_header};
pub use crate::format::bands::{read::read_in_bands, write::write_rle_in_bands};
#[cfg(not(target_family = "wasm"))]
pub use crate::format::copy_access;
pub use crate::format::{board_as_grid, is_gzip_path, lost_in_checkpoint, with_gzip};
pub use crate::json::{json_integer, json_line, json_object, json_value};

use crate::{Document, Options, Reader, Result, Rule, Topology, Universe};

/// Gives `target` the name, author and comments of `source`. Both have the same rule, and `target`
/// takes that too, since it knows whether its table came with the file.
pub fn copy_notes(source: &Document, target: &mut Document) {
    (target.notes, target.rule) = (source.notes.clone(), source.rule.clone());
}

/// A reader that looks for rules in the folder of `path` first.
pub fn reader_beside(reader: &Reader, path: &std::path::Path) -> Reader {
    reader.beside(path)
}

/// The rule and grid that `reader` would find if a file named `text`.
///
/// # Errors
/// If that is no rule.
pub fn find_rule(reader: &Reader, text: &str) -> Result<(Rule, Topology)> {
    reader.find_rule(text)
}

/// Whether, under Golly's convention for B0, stored cells are the inverse of true ones.
pub fn background_is_live(rule: &Rule, generation_is_odd: bool) -> bool {
    rule.background_is_live(generation_is_odd)
}

/// Whether the pattern came as a picture that may have been meant as a board, and has left it.
pub fn has_outgrown_picture(universe: &Universe) -> bool {
    let picture = universe.description().bare_picture();
    picture.is_some_and(|picture| universe.bounds().is_some_and(|now| !picture.contains(&now)))
}

/// The present generation. If the engine has left no room for the copy, it may exceed the memory
/// limit, since the work would otherwise be lost. No cancel stops it.
///
/// # Errors
/// If even that is not enough.
pub fn document_to_save(universe: &Universe) -> Result<Document> {
    universe.document_to_save()
}

/// Options for writing such a copy, which may exceed the memory limit too.
pub fn options_to_save(options: &Options) -> Options {
    let budget = options.budget();
    options.clone().memory(budget.limit_bytes().max(budget.spare_bytes()) as u64)
}

/// Whether RLE under this rule carries the rule's table.
pub fn has_embedded_table(rule: &Rule) -> bool {
    rule.embedded_table().is_some()
}

/// Options under which moving a pattern into an engine or out of it stops once `is_cancelled` says
/// so. That work sends no progress reports, which are otherwise a caller's chance to raise a flag.
pub fn cancelled_by(
    options: &Options,
    is_cancelled: impl Fn() -> bool + Send + Sync + 'static,
) -> Options {
    options.cancelled_by(Some(crate::control::CancelCheck(std::sync::Arc::new(is_cancelled))))
}
