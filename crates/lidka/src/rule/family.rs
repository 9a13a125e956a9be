//! What a rule is, apart from how it is spelled.

/// The next state of a two-state cell for each of the 512 windows of 3×3 cells.
///
/// A window's index has these bits, from high to low: NW N NE W C E SW S SE.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct WindowTable([u64; 8]);

impl WindowTable {
    /// The index bit of the cell itself.
    pub(crate) const CENTRE: usize = 1 << 4;

    pub(crate) fn from_fn(mut lives: impl FnMut(usize) -> bool) -> Self {
        let mut words = [0; 8];
        for window in 0..512 {
            words[window / 64] |= u64::from(lives(window)) << (window % 64);
        }
        Self(words)
    }

    pub(crate) fn get(&self, window: usize) -> bool {
        self.0[window / 64] >> (window % 64) & 1 == 1
    }
}
