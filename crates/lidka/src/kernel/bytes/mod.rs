//! Kernels for one byte a cell.

#[derive(Clone)]
pub(crate) struct ByteKernel;

impl ByteKernel {
    pub(crate) fn new(_: &crate::Rule, _: crate::simd::Level) -> Option<Self> {
        None
    }

    pub(crate) fn reach(&self) -> usize {
        1
    }
}
