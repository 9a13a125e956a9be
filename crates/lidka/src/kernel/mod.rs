//! From a rule to the code that steps it. Kernels know nothing of edges: they step blocks of cells
//! that already carry a border.

mod ageing;
mod bytes;
mod circuit;
mod gates;
mod hexagonal;
mod letters;
mod plan;
#[cfg(test)]
mod tests;
mod totalistic;

pub(crate) use ageing::{Ageing, MAX_PLANES};
pub(crate) use bytes::*;
pub(crate) use circuit::{Circuit, Life, Row};
pub(crate) use plan::{BitPlan, CircuitJob, Plan};
