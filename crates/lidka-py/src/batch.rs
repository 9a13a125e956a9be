//! Stepping arrays of bytes.

use crate::convert::{Big, OrRaise};
use crate::interrupt;
use crate::rule::Rule;
use numpy::{PyArray1, PyArrayMethods};
use pyo3::prelude::*;

/// Contiguous cells. Another thread that writes to them meanwhile can spoil the result, as it can
/// that of any of NumPy's own calls.
type Cells<'py> = Bound<'py, PyArray1<u8>>;

#[pyclass(frozen, module = "lidka._native")]
pub(crate) struct Batch(lidka::board::Batch);

#[pymethods]
impl Batch {
    #[new]
    fn new(
        width: usize,
        height: usize,
        rule: &Rule,
        edges: &str,
        threads: usize,
    ) -> PyResult<Self> {
        let (edges, options) = (edges.parse().or_raise()?, lidka::Options::new().threads(threads));
        let batch = lidka::board::Batch::new(width, height, rule.without_grid()?, edges, &options);
        batch.map(Self).or_raise()
    }

    fn step(&self, py: Python, boards: &Cells, next: &Cells, generations: Big) -> PyResult<()> {
        let (boards, mut next) = (boards.try_readonly()?, next.try_readwrite()?);
        let (boards, next) = (boards.as_slice()?, next.as_slice_mut()?);
        interrupt::run(py, |watch| self.0.step(boards, next, generations.0, &mut watch.control()))
    }

    fn step_in_place(&self, py: Python, boards: &Cells, generations: Big) -> PyResult<()> {
        let mut boards = boards.try_readwrite()?;
        let boards = boards.as_slice_mut()?;
        interrupt::run(py, |watch| {
            self.0.step_in_place(boards, generations.0, &mut watch.control())
        })
    }

    fn trajectory(&self, py: Python, boards: &Cells, frames: &Cells, step: Big) -> PyResult<()> {
        let (boards, mut frames) = (boards.try_readonly()?, frames.try_readwrite()?);
        let (boards, frames) = (boards.as_slice()?, frames.as_slice_mut()?);
        interrupt::run(py, |watch| self.0.trajectory(boards, frames, step.0, &mut watch.control()))
    }
}
