//! Files that are too large for one process, a band of rows at a time. Only `lidka-mpi` needs them.
//!
//! RLE passes through one process, which holds one band. Raw PBM has its rows at known offsets, so
//! only its header is handled here.

#[cfg(feature = "internal")]
pub(crate) mod pbm;
pub(crate) mod read;
#[cfg(feature = "internal")]
pub(crate) mod write;

/// The size of a band, in words of 64 cells. A band has at least one row.
const BAND_WORDS: usize = 1 << 15;
