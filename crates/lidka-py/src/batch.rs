//! Stepping arrays of bytes.

use crate::convert::{Big, OrRaise};
use crate::interrupt;
use crate::rule::Rule;
use lidka::internal::{self, rule_of_table};
use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1, PyReadwriteArray1};
use pyo3::prelude::*;
use pyo3::types::PyString;

/// Contiguous cells. Another thread that writes to them meanwhile can spoil the result, as it can
/// that of any of NumPy's own calls.
type Cells<'py> = Bound<'py, PyArray1<u8>>;

#[pyclass(frozen, module = "lidka._native")]
pub(crate) struct BoardRules(internal::BoardRules);

#[pymethods]
impl BoardRules {
    /// `parse` makes a `Rule` of each text or path that needs it.
    #[staticmethod]
    fn from_texts(texts: &Bound<PyAny>, parse: &Bound<PyAny>) -> PyResult<Self> {
        let mut rules = internal::BoardRules::default();
        for text in texts.try_iter()? {
            let text = text?;
            let parsed = || parse.call1((&text,))?.cast::<Rule>()?.get().without_grid().cloned();
            match text.cast::<PyString>() {
                Ok(name) => rules.push_text(name.to_str()?, parsed)?,
                Err(_) => rules.push(&parsed()?),
            }
        }
        Ok(Self(rules))
    }

    /// Each has a bit for each of B0 to B8, and then of S0 to S8.
    #[staticmethod]
    fn from_conditions(conditions: PyReadonlyArray1<u32>) -> PyResult<Self> {
        let mut rules = internal::BoardRules::default();
        conditions.as_slice()?.iter().for_each(|&bits| rules.push_conditions(bits));
        Ok(Self(rules))
    }

    /// From 512 outcomes for each rule, one after another.
    #[staticmethod]
    fn from_tables(tables: PyReadonlyArray1<u8>) -> PyResult<Self> {
        let mut rules = internal::BoardRules::default();
        for table in tables.as_slice()?.as_chunks::<512>().0 {
            rules.push(&rule_of_table(|window| table[window] != 0));
        }
        Ok(Self(rules))
    }

    #[getter]
    fn states(&self) -> u16 {
        self.0.states()
    }
}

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

    fn with_rules(&self, rules: &BoardRules) -> Self {
        Self(rules.0.given_to(self.0.clone()))
    }

    fn with_noise(&self, probability: f64, seed: u64) -> PyResult<Self> {
        self.0.clone().noise(probability, seed).map(Self).or_raise()
    }

    /// `counts` gets population, births and deaths, for each generation of each board.
    fn series(
        &self,
        py: Python,
        boards: &Cells,
        mut counts: PyReadwriteArray1<u64>,
    ) -> PyResult<()> {
        let boards = boards.try_readonly()?;
        let (boards, counts) = (boards.as_slice()?, counts.as_slice_mut()?.as_chunks_mut().0);
        interrupt::run(py, |watch| self.0.series(boards, counts, &mut watch.control()))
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
