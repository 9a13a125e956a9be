//! Golly's `.rule` files.

/// A rule from a `.rule` file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum TableRule {}
