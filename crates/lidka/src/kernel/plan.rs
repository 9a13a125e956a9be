//! A rule, compiled once into the kernels that suit it.

use super::gates::Gates;
use super::hexagonal::Hexagonal;
use super::letters::Letters;
use super::totalistic::{LivingCounts, Totalistic};
use super::{Ageing, ByteKernel, Circuit, Life};
use crate::rule::WindowTable;
use crate::simd::{InstructionSet, Job, Word};
use crate::{Rule, Topology};

#[derive(Clone)]
pub(crate) enum Plan {
    /// A 3×3 rule, on bit planes.
    Bits(BitPlan),
    /// Any other rule, on one byte a cell.
    Bytes(ByteKernel),
}

impl Plan {
    /// The topology decides whether cells are relative to the background of a B0 rule.
    pub(crate) fn new(rule: &Rule, topology: &Topology, simd: InstructionSet) -> Self {
        let Some(table) = rule.window_table() else {
            let kernel = ByteKernel::new(rule, topology, simd);
            return Self::Bytes(kernel.expect("every other family has one"));
        };
        let background = |odd| rule.background_is_live_on(topology, odd);
        let tables = [false, true].map(|odd| {
            let inversion = if background(odd) { 511 } else { 0 };
            let next_background = background(!odd);
            WindowTable::from_fn(|window| table.get(window ^ inversion) != next_background)
        });
        Self::Bits(BitPlan::new(tables, rule.states()))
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

/// The circuits that step from an even and from an odd generation.
#[derive(Clone)]
pub(super) enum Circuits {
    Life,
    Totalistic(Box<[Totalistic; 2]>),
    Letters(Box<[Letters<u64>; 2]>),
    Hexagonal(Box<[Hexagonal; 2]>),
    Gates([Gates; 2]),
}

#[derive(Clone)]
pub(crate) struct BitPlan {
    pub(super) circuits: Circuits,
    pub(crate) ageing: Ageing,
    /// Whether the two circuits differ, so that the generation's parity is part of the state.
    pub(crate) alternates: bool,
}

/// Something that needs a word type and a circuit type.
pub(crate) trait CircuitJob {
    type Output;

    /// `circuits[parity]` steps from a generation of that parity. Wrap hot loops in
    /// [`Word::enabled`].
    fn run<W: Word, C: Circuit>(self, circuits: [C; 2]) -> Self::Output;
}

impl BitPlan {
    pub(super) fn new(tables: [WindowTable; 2], states: u16) -> Self {
        let alternates = tables[0] != tables[1];
        let circuits = if tables == [WindowTable::life(); 2] {
            Circuits::Life
        } else if let [Some(even), Some(odd)] = tables.each_ref().map(LivingCounts::new) {
            Circuits::Totalistic(Box::new([even, odd].map(Totalistic::new)))
        } else if let [Some(even), Some(odd)] = tables.each_ref().map(Hexagonal::new) {
            Circuits::Hexagonal(Box::new([even, odd]))
        } else {
            let even = Gates::new(&tables[0]);
            let odd = if alternates { Gates::new(&tables[1]) } else { even.clone() };
            match tables.each_ref().map(Letters::new) {
                [Some(first), Some(second)] if first.operations() < even.operations() * 2 => {
                    Circuits::Letters(Box::new([first, second]))
                }
                _ => Circuits::Gates([even, odd]),
            }
        };
        Self { circuits, ageing: Ageing::new(states), alternates }
    }

    pub(crate) fn dispatch<J: CircuitJob>(&self, simd: InstructionSet, job: J) -> J::Output {
        match &self.circuits {
            Circuits::Life => simd.dispatch(WithCircuits(job, [Life; 2])),
            Circuits::Totalistic(circuits) => simd.dispatch(WithCircuits(job, **circuits)),
            Circuits::Letters(circuits) => simd.dispatch(WithLetters(job, circuits)),
            Circuits::Hexagonal(circuits) => simd.dispatch(WithCircuits(job, **circuits)),
            Circuits::Gates(circuits) => simd.dispatch(WithCircuits(job, circuits.clone())),
        }
    }

    /// Like [`dispatch`](Self::dispatch), with a faster but far larger circuit for Life-like
    /// rules. It suits a job that calls [`Circuit::pair`] in one place, on strips.
    pub(crate) fn dispatch_with_jumps<J: CircuitJob>(
        &self,
        simd: InstructionSet,
        job: J,
    ) -> J::Output {
        match &self.circuits {
            Circuits::Life => simd.dispatch(WithCircuits(job, [Life; 2])),
            Circuits::Totalistic(circuits) => {
                simd.dispatch(WithCircuits(job, circuits.each_ref().map(Totalistic::with_jumps)))
            }
            Circuits::Letters(circuits) => simd.dispatch(WithLetters(job, circuits)),
            Circuits::Hexagonal(circuits) => simd.dispatch(WithCircuits(job, **circuits)),
            Circuits::Gates(circuits) => simd.dispatch(WithCircuits(job, circuits.clone())),
        }
    }
}

struct WithCircuits<J, C>(J, [C; 2]);

impl<J: CircuitJob, C: Circuit> Job for WithCircuits<J, C> {
    type Output = J::Output;

    fn run<W: Word>(self) -> J::Output {
        self.0.run::<W, C>(self.1)
    }
}

struct WithLetters<'a, J>(J, &'a [Letters<u64>; 2]);

impl<J: CircuitJob> Job for WithLetters<'_, J> {
    type Output = J::Output;

    fn run<W: Word>(self) -> J::Output {
        self.0.run::<W, Letters<W>>(self.1.each_ref().map(Letters::for_word))
    }
}
