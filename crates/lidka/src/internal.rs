//! What `lidka` and `lidka-mpi` need and no other program should use.
//!
//! Nothing here is public interface. It may change in any release, so those two depend on an exact
//! version of the library.

pub use crate::analysis::{census_from_text, census_to_text};
pub use crate::error::printable;
pub use crate::format::{PbmHeader, read_in_bands, write_pbm_header, write_rle_in_bands};
pub use crate::format::{copy_notes, is_gzip_path, with_gzip};

/// Whether, under Golly's convention for B0, stored cells are the inverse of true ones.
pub fn background_is_live(rule: &crate::Rule, generation_is_odd: bool) -> bool {
    rule.background_is_live(generation_is_odd)
}
