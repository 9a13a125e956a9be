//! A rule with its grid.

use crate::convert::OrRaise;
use lidka::Topology;
use lidka::internal::rule_of_table;
use numpy::PyReadonlyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use std::path::PathBuf;

#[pyclass(frozen, module = "lidka._native")]
pub(crate) struct Rule {
    pub(crate) rule: lidka::Rule,
    pub(crate) topology: Topology,
}

impl Rule {
    pub(crate) fn without_grid(&self) -> PyResult<&lidka::Rule> {
        if self.topology == Topology::PLANE {
            return Ok(&self.rule);
        }
        Err(PyValueError::new_err(format!("the rule cannot have a grid ({}) here", self.topology)))
    }
}

#[pymethods]
impl Rule {
    #[new]
    fn new(name: &str, folders: Vec<PathBuf>) -> PyResult<Self> {
        let (rule, topology) = lidka::Rule::parse_with_grid(name, &folders).or_raise()?;
        Ok(Self { rule, topology })
    }

    /// From [`parts`](Self::parts), with no need of the rule's file.
    #[staticmethod]
    fn from_parts(name: &str, table: Option<&str>, grid: &str) -> PyResult<Self> {
        let rule = match (name.parse::<lidka::Rule>(), table) {
            (Ok(built_in), _) if built_in.table_text() == table => Ok(built_in),
            (_, Some(table)) => lidka::Rule::from_table(table),
            (parsed, None) => parsed,
        };
        Ok(Self { rule: rule.or_raise()?, topology: grid.parse().or_raise()? })
    }

    /// From a 0 or 1 for each window of 3×3 cells.
    #[staticmethod]
    fn from_table(table: PyReadonlyArray1<u8>) -> PyResult<Self> {
        let table = table.as_slice()?;
        Ok(Self { rule: rule_of_table(|window| table[window] != 0), topology: Topology::PLANE })
    }

    /// Whether cells evolve alike under both, whatever their grids.
    fn is_same_rule(&self, other: &Self) -> bool {
        self.rule == other.rule
    }

    /// The name, the text of the `.rule` file if there is one, and the grid's suffix.
    fn parts(&self) -> (String, Option<&str>, String) {
        (self.rule.to_string(), self.rule.table_text(), self.topology.to_string())
    }

    /// The same rule on a board.
    fn on_board(&self, width: u64, height: u64, edges: &str) -> PyResult<Self> {
        let topology = Topology::board(width, height, edges.parse().or_raise()?);
        Ok(Self { rule: self.rule.clone(), topology })
    }

    /// The width, height and edges, if the grid is a board.
    #[getter]
    fn board(&self) -> Option<(u64, u64, String)> {
        let board = Some(&self.topology).filter(|topology| topology.is_board())?;
        Some((board.width()?, board.height()?, board.edges()?.to_string()))
    }

    #[getter]
    fn edges(&self) -> Option<String> {
        self.topology.edges().map(|edges| edges.to_string())
    }

    fn __str__(&self) -> String {
        self.rule.to_string_with_grid(&self.topology)
    }

    #[getter]
    fn states(&self) -> u16 {
        self.rule.states()
    }
}
