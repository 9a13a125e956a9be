//! A rule, compiled once into the kernels that suit it.

use super::compiler::Compiler;
use super::logic::{self, Generations, RuleLogic, SmallTable, TwoClassTable};
use super::{ByteKernel, Encoding, Kernel, Layout};
use crate::rule::{TableRule, WindowTable};
use crate::simd::InstructionSet;
use crate::{Rule, Topology};
use std::sync::Arc;

#[derive(Clone)]
pub(crate) enum Plan {
    /// A 3×3 rule whose circuit is small, on bit planes.
    Bits(BitPlan),
    /// Any other rule, on one byte a cell.
    Bytes(ByteKernel),
}

impl Plan {
    /// The topology decides whether cells are relative to the background of a B0 rule.
    pub(crate) fn new(rule: &Rule, topology: &Topology, simd: InstructionSet) -> Self {
        let backgrounds = [false, true].map(|odd| rule.background_is_live_on(topology, odd));
        match rule.remembered((backgrounds, simd), || BitPlan::new(rule, backgrounds, simd)) {
            Some(plan) => Self::Bits(plan),
            None => Self::Bytes(ByteKernel::new(rule, topology, simd).expect("the rest have one")),
        }
    }

    /// See [`Rule::is_triangular`].
    pub(crate) fn is_triangular(&self) -> bool {
        matches!(self, Self::Bytes(kernel) if kernel.is_triangular())
    }

    /// How far one generation carries an effect.
    pub(crate) fn reach(&self) -> usize {
        match self {
            Self::Bits(_) => 1,
            Self::Bytes(kernel) => kernel.reach(),
        }
    }
}

#[derive(Clone)]
pub(crate) struct BitPlan {
    /// None for B3/S23. Two if the generation's parity is part of the state, for even and for odd.
    compilers: Vec<Arc<Compiler>>,
    pub(crate) encoding: Encoding,
    /// The kernel that HashLife takes instead, under a [`SmallTable`]. With so large a circuit, it
    /// gains more from remembering the small squares of a byte kernel than from stepping faster.
    pub(crate) byte_kernel: Option<ByteKernel>,
}

impl BitPlan {
    /// `backgrounds` says whether empty space stands for live cells, at even and at odd
    /// generations.
    fn new(rule: &Rule, backgrounds: [bool; 2], simd: InstructionSet) -> Option<Self> {
        let (states, mut encoding) = (rule.states(), Encoding::digits(rule.states()));
        let mut byte_kernel = None;
        let mut logics: Vec<Box<dyn RuleLogic>> = Vec::new();
        if let Some(table) = rule.window_table() {
            let background = |odd: bool| backgrounds[usize::from(odd)];
            let mut tables = Vec::from([false, true].map(|odd| {
                let inversion = if background(odd) { 511 } else { 0 };
                let next_background = background(!odd);
                WindowTable::from_fn(|window| table.get(window ^ inversion) != next_background)
            }));
            tables.dedup();
            encoding = Encoding::ages(states);
            if states > 2 || tables != [WindowTable::life()] {
                tables
                    .iter()
                    .for_each(|&table| logics.push(Box::new(Generations { table, states })));
            }
        } else if let Some(rule) = rule.history_rule() {
            logics.push(logic::for_history_rule(rule));
        } else if let Some(TableRule::Graph(graph)) = rule.table_rule() {
            if let Some(table) = TwoClassTable::new(graph) {
                logics.push(Box::new(table));
            } else {
                logics.push(Box::new(SmallTable::new(graph)?));
                byte_kernel = ByteKernel::new(rule, &Topology::PLANE, simd);
            }
        } else {
            return None;
        }
        let compiler = |logic| Arc::new(Compiler::new(logic, encoding.planes(), simd));
        let compilers = logics.into_iter().map(compiler).collect();
        Some(Self { compilers, encoding, byte_kernel })
    }

    /// `None` for B3/S23, which engines step with [`life`](super::life).
    pub(crate) fn kernel<L: Layout>(&self, layout: L) -> Option<Kernel<L>> {
        (!self.compilers.is_empty()).then(|| Kernel::new(&self.compilers, layout))
    }

    /// Whether the generation's parity is part of the state.
    pub(crate) fn alternates(&self) -> bool {
        self.compilers.len() > 1
    }

    /// Whether it is a two-state rule or Generations, in which only cells in state 1 count.
    pub(crate) fn has_window_table(&self) -> bool {
        self.encoding.visible_planes() == 1
    }

    /// Roughly what a word of cells costs, on a scale where B3/S23 costs 12 on every CPU.
    pub(crate) fn operations(&self) -> u64 {
        let Some(compiler) = self.compilers.first() else { return 12 };
        let memory = 3 * self.encoding.planes() as u64;
        match (compiler.simd.generates_code(), compiler.simd.has_ternary()) {
            (true, true) => memory + compiler.size,
            (true, false) => memory + compiler.size / 2,
            (false, _) => 3 * (memory + compiler.size),
        }
    }
}
