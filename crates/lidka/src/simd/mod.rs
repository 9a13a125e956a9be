//! Vector words, and the choice between them at run time.

#[derive(Clone, Copy, Debug)]
pub(crate) struct Level;

impl Level {
    pub(crate) fn best() -> Self {
        Self
    }

    pub(crate) fn named(_: &str) -> crate::Result<Self> {
        Ok(Self)
    }
}
