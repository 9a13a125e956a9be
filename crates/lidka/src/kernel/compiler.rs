//! A rule's circuits and the code made from them, which every engine and thread shares.
//!
//! A rule starts on the first circuits that are found. Each time its kernels have run four times as
//! long, it spends a twentieth of that time on smaller ones, and the kernels change to those.

use super::circuit::{Circuit, CircuitSearch};
use super::logic::{Circuits, Orientations, RuleLogic};
use super::program::{Loop, Program, Routine, STREAMS, takes_ternary_gates};
use super::{Column, Emitter, Layout};
use crate::parallel::lock;
use crate::simd::{InstructionSet, Line};
use std::any::Any;
use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

/// A unit of work is roughly a nanosecond. An interpreted operation takes several times as long,
/// and so gains more from a smaller circuit than is counted here.
const OPERATIONS_PER_WORK: u64 = 8;

/// Tests are short, and must meet a change of circuit too.
const FIRST_SEARCH_AT_WORK: u64 = if cfg!(test) { 50_000 } else { 1_000_000 };

/// A search cannot be cancelled.
const MAX_SEARCH_WORK: u64 = 20_000_000;

const OPERATIONS_PER_REPORT: u64 = FIRST_SEARCH_AT_WORK / 8 * OPERATIONS_PER_WORK;

/// A window that grows has a new layout each time, and the old ones are of no more use.
const MAX_ROUTINES: usize = 16;

pub(super) struct Compiler {
    logic: Box<dyn RuleLogic>,
    planes: usize,
    pub(super) simd: InstructionSet,
    /// What its kernels have run so far.
    operations: AtomicU64,
    state: Mutex<State>,
    /// The gates for a word of cells, by the first circuits.
    pub(super) size: u64,
}

struct State {
    searches: Vec<CircuitSearch>,
    circuits: Vec<(Circuit, Orientations)>,
    next_search_at_work: u64,
    /// Each with its layout.
    routines: Vec<(Box<dyn Any + Send>, Arc<Routine>)>,
}

impl Compiler {
    pub(super) fn new(logic: Box<dyn RuleLogic>, planes: usize, simd: InstructionSet) -> Self {
        // The system may refuse machine code, and the interpreter wants other circuits.
        let is_interpreted = Routine::new(&Program::new(simd).finish(0), simd).is_interpreted();
        let simd = if is_interpreted { simd.interpreted() } else { simd };
        let is_ternary = takes_ternary_gates(simd);
        let (mut searches, mut circuits) = (Vec::new(), Vec::new());
        for functions in logic.functions() {
            let orientations = functions.orientations();
            let search =
                CircuitSearch::new(functions.outputs, functions.is_window, is_ternary, simd);
            circuits.push((search.circuit(), orientations));
            searches.push(search);
        }
        let size = program(&Column, &*logic, &circuits, planes, simd).operations.div_ceil(2);
        let (next_search_at_work, routines) = (FIRST_SEARCH_AT_WORK, Vec::new());
        let state = Mutex::new(State { searches, circuits, next_search_at_work, routines });
        Self { logic, planes, simd, operations: 0.into(), state, size }
    }

    /// The best code for now.
    fn routine<L: Layout>(&self, layout: &L) -> Arc<Routine> {
        let state = &mut *lock(&self.state);
        let work = self.operations.load(Relaxed) / OPERATIONS_PER_WORK;
        if work >= state.next_search_at_work {
            state.next_search_at_work = work.saturating_mul(4);
            state.search((work / 20).min(MAX_SEARCH_WORK));
        }
        let known = state.routines.iter().find(|it| it.0.downcast_ref() == Some(layout));
        if let Some((_, routine)) = known {
            return routine.clone();
        }
        let program = program(layout, &*self.logic, &state.circuits, self.planes, self.simd);
        let routine = Arc::new(Routine::new(&program, self.simd));
        if state.routines.len() == MAX_ROUTINES {
            state.routines.remove(0);
        }
        state.routines.push((Box::new(layout.clone()), routine.clone()));
        routine
    }
}

fn program(
    layout: &impl Layout,
    logic: &dyn RuleLogic,
    circuits: &Circuits,
    planes: usize,
    simd: InstructionSet,
) -> Loop {
    let (mut program, lanes) = (Program::new(simd), simd.lanes());
    let stride =
        layout.emit(&mut Emitter { program: &mut program, logic, circuits, lanes, planes });
    program.finish(stride)
}

impl State {
    fn search(&mut self, work: u64) {
        let total: u64 = self.searches.iter().map(CircuitSearch::size).sum();
        for (search, (circuit, _)) in self.searches.iter_mut().zip(&mut self.circuits) {
            if search.improve(work * search.size() / total.max(1)) {
                *circuit = search.circuit();
                self.routines.clear();
            }
        }
    }
}

/// A rule's code for one layout, with its working memory.
pub(crate) struct Kernel<L> {
    layout: L,
    /// From an even and from an odd generation, if those differ.
    parities: Vec<RoutineInUse>,
}

struct RoutineInUse {
    compiler: Arc<Compiler>,
    routine: Arc<Routine>,
    scratch: Vec<Line>,
    /// What the compiler has not been told of yet.
    operations: u64,
}

impl<L: Layout> Kernel<L> {
    pub(super) fn new(compilers: &[Arc<Compiler>], layout: L) -> Self {
        let code = |compiler: &Arc<Compiler>| {
            let routine = compiler.routine(&layout);
            RoutineInUse {
                compiler: compiler.clone(),
                scratch: routine.scratch(),
                routine,
                operations: 0,
            }
        };
        Self { parities: compilers.iter().map(code).collect(), layout }
    }

    /// Steps from a generation of this parity. Panics if a stream is too short.
    #[inline(always)]
    pub(crate) fn run<const N: usize>(
        &mut self,
        parity: usize,
        streams: [&[Cell<u64>]; N],
        iterations: usize,
    ) {
        let mut all: [&[Cell<u64>]; STREAMS] = [&[]; STREAMS];
        all[..N].copy_from_slice(&streams);
        let parity = parity & (self.parities.len() - 1);
        let code = &mut self.parities[parity];
        code.routine.run(all, iterations, &mut code.scratch);
        code.operations += code.routine.operations * iterations as u64;
        if code.operations >= OPERATIONS_PER_REPORT {
            code.renew(&self.layout);
        }
    }

    #[cfg(test)]
    pub(super) fn routine(&self) -> &Routine {
        &self.parities[0].routine
    }
}

impl RoutineInUse {
    /// A search holds up every thread, so kernels that run side by side count as one.
    fn report(&mut self) {
        let kernels = (Arc::strong_count(&self.routine) as u64 - 1).max(1);
        self.compiler.operations.fetch_add(std::mem::take(&mut self.operations) / kernels, Relaxed);
    }

    #[cold]
    #[inline(never)]
    fn renew<L: Layout>(&mut self, layout: &L) {
        self.report();
        let routine = self.compiler.routine(layout);
        if !Arc::ptr_eq(&routine, &self.routine) {
            (self.scratch, self.routine) = (routine.scratch(), routine);
        }
    }
}

impl Drop for RoutineInUse {
    fn drop(&mut self) {
        self.report();
    }
}
