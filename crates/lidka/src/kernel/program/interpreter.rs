//! Running a loop without generating code.
//!
//! Each operation is done for a *strip* of many iterations at once, to spread the cost of choosing
//! it. A strip of words lies in a *slot* of the working memory. Every gate of three inputs is
//! compiled in, so a circuit of those takes half as many trips through memory.

use super::reuse::{Loop, in_order};
use super::{Address, Move, STREAMS, Value};
use crate::kernel::gate::{Node, ZERO};
use crate::simd::{InstructionSet, Job, Line, Word};
use std::cell::Cell;

/// The slots of a large circuit must fit the first-level cache.
const STRIP_LANES: usize = 64;

/// A strip is rounded up to a multiple of this many words.
const UNROLLED_WORDS: usize = 4;

#[derive(Clone, Copy)]
enum Action {
    Constant(usize),
    Load(Address),
    Store(Address),
    Gate(u8),
    Move(Move),
    /// Puts this carried word before a strip, and carries the strip's last word instead.
    Carry(usize),
    /// Gives a carried word its first value.
    Start(usize),
}

/// Its strips are given by their first words.
#[derive(Clone, Copy)]
struct Operation {
    action: Action,
    inputs: [u32; 3],
    target: u32,
}

pub(super) struct Interpreter {
    prologue: Vec<Operation>,
    body: Vec<Operation>,
    constants: Vec<Line>,
    /// The working memory has the carried words, and then the slots.
    scratch_words: usize,
    stride: usize,
    simd: InstructionSet,
}

impl Interpreter {
    pub(super) fn new(program: &Loop, simd: InstructionSet) -> Self {
        let starts =
            program.carried.iter().enumerate().map(|(index, it)| (Action::Start(index), it[0]));
        let stores = program.stores.iter().map(|store| (Action::Store(store.address), store.node));
        let (prologue, first_words) =
            operations(program, &program.prologue, starts.collect(), simd);
        let (body, words) = operations(program, &program.body, stores.collect(), simd);
        let (constants, stride) = (program.constants.clone(), program.stride);
        Self { prologue, body, constants, scratch_words: words.max(first_words), stride, simd }
    }

    pub(super) fn scratch(&self) -> Vec<Line> {
        vec![Line::default(); (self.scratch_words * self.simd.lanes()).div_ceil(8)]
    }

    pub(super) fn run(&self, streams: &Streams, iterations: usize, scratch: &mut [Line]) {
        self.simd.dispatch(Run { interpreter: self, streams, iterations, scratch });
    }
}

/// Computes the nodes of `ends`, and then does the action of each. Gives the words of working
/// memory too.
fn operations(
    program: &Loop,
    values: &[Value],
    ends: Vec<(Action, Node)>,
    simd: InstructionSet,
) -> (Vec<Operation>, usize) {
    let order = in_order(values, ends.iter().map(|&(_, node)| node), true);
    let steps = order.into_iter().map(|node| {
        let value = values[node as usize];
        let inputs = value.inputs().map(|input| (input != ZERO).then_some(input));
        match value {
            Value::Constant(index) => (Action::Constant(index), inputs, Some(node)),
            Value::Load(address) => (Action::Load(address), inputs, Some(node)),
            Value::Gate(gate) => (Action::Gate(gate.table), inputs, Some(node)),
            Value::Moved(way, _) => (Action::Move(way), inputs, Some(node)),
            Value::Previous(source) => {
                let index = program.carried.iter().take_while(|it| it[0] != node).count();
                (Action::Carry(index), [Some(source), None, None], None)
            }
        }
    });
    let ends = ends.into_iter().map(|(action, node)| (action, [Some(node), None, None], None));

    // Going backward, a slot is taken where a node is last read, and given back where it is made.
    let (mut starts, mut free, mut words) =
        (vec![None; values.len()], vec![], program.carried.len());
    let mut operations = Vec::new();
    for (action, inputs, result) in steps.chain(ends).rev() {
        let mut start_of = |node: Node| {
            // A carried value is the slot of its source, read from one word sooner.
            let (node, lead) = match values[node as usize] {
                Value::Previous(source) => (source, 1),
                _ => (node, 0),
            };
            let new_slot = || {
                free.pop().unwrap_or_else(|| {
                    let start = words + 1;
                    words = start + STRIP_LANES / simd.lanes();
                    start as u32
                })
            };
            *starts[node as usize].get_or_insert_with(new_slot) - lead
        };
        let [a, b, c] = inputs.map(|input| input.map_or(0, &mut start_of));
        let target = result.map(start_of);
        free.extend(target);
        operations.push(Operation { action, inputs: [a, b, c], target: target.unwrap_or(0) });
    }
    operations.reverse();
    (operations, words)
}

type Streams<'a> = [&'a [Cell<u64>]; STREAMS];

struct Run<'a> {
    interpreter: &'a Interpreter,
    streams: &'a Streams<'a>,
    iterations: usize,
    scratch: &'a mut [Line],
}

impl Job for Run<'_> {
    type Output = ();

    fn run<W: Word>(self) {
        let Self { interpreter, streams, iterations, scratch } = self;
        let words = Cell::from_mut(bytemuck::cast_slice_mut(scratch)).as_slice_of_cells();
        for first in (0..iterations).step_by(STRIP_LANES / W::LANES) {
            if first == 0 {
                interpreter.strip::<W>(&interpreter.prologue, streams, words, 0..1);
            }
            let strip = first..iterations.min(first + STRIP_LANES / W::LANES);
            interpreter.strip::<W>(&interpreter.body, streams, words, strip);
        }
    }
}

impl Interpreter {
    fn strip<W: Word>(
        &self,
        operations: &[Operation],
        streams: &Streams,
        words: &[Cell<W>],
        iterations: std::ops::Range<usize>,
    ) {
        let (count, stride) = (iterations.len(), self.stride);
        let padded = count.next_multiple_of(UNROLLED_WORDS);
        let lanes = |at: Address| &streams[at.stream][at.lane + iterations.start * stride..];
        W::enabled(
            #[inline(always)]
            || {
                for &Operation { action, inputs: [a, b, c], target } in operations {
                    let strip = |start: u32| &words[start as usize..start as usize + padded];
                    let strips = [strip(target), strip(a), strip(b), strip(c)];
                    let [target, first, ..] = strips;
                    match action {
                        Action::Gate(table) => gate(table, strips),
                        Action::Move(way) => moved(way, strips),
                        Action::Constant(index) => {
                            let word = W::load(&self.constants[index].0);
                            each(
                                strips,
                                #[inline(always)]
                                |_, _, _| word,
                            );
                        }
                        Action::Load(at) => W::load_each(lanes(at), stride, &target[..count]),
                        Action::Store(at) => W::store_each(&first[..count], lanes(at), stride),
                        Action::Carry(index) => {
                            words[a as usize - 1].set(words[index].replace(first[count - 1].get()));
                        }
                        Action::Start(index) => words[index].set(first[0].get()),
                    }
                }
            },
        );
    }
}

/// Fills the first strip from the other three.
#[inline(always)]
fn each<W: Word>([target, a, b, c]: [&[Cell<W>]; 4], function: impl Fn(W, W, W) -> W) {
    let (target, _) = target.as_chunks::<UNROLLED_WORDS>();
    let (a, b, c) = (
        a.as_chunks::<UNROLLED_WORDS>().0,
        b.as_chunks::<UNROLLED_WORDS>().0,
        c.as_chunks::<UNROLLED_WORDS>().0,
    );
    for chunk in 0..target.len() {
        for word in 0..UNROLLED_WORDS {
            let result = function(a[chunk][word].get(), b[chunk][word].get(), c[chunk][word].get());
            target[chunk][word].set(result);
        }
    }
}

#[inline(always)]
fn gate<W: Word>(table: u8, strips: [&[Cell<W>]; 4]) {
    macro_rules! by_table {
        ($($high:literal)*) => {
            match table >> 4 {
                $($high => by_table!(@low $high: 0 2 4 6 8 10 12 14),)*
                _ => unreachable!("a table has eight bits"),
            }
        };
        (@low $high:literal: $($low:literal)*) => {
            match table & 14 {
                $($low => each(strips, W::ternary::<{ 16 * $high + $low }>),)*
                _ => unreachable!("it is even"),
            }
        };
    }
    by_table!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
}

#[inline(always)]
fn moved<W: Word>(way: Move, strips: [&[Cell<W>]; 4]) {
    match way {
        Move::Left(bits) => each(
            strips,
            #[inline(always)]
            |word, _, _| word.shl(bits.into()),
        ),
        Move::Right(bits) => each(
            strips,
            #[inline(always)]
            |word, _, _| word.shr(bits.into()),
        ),
        Move::RotateDown => each(
            strips,
            #[inline(always)]
            |word, _, _| rotated::<W, 1>(word),
        ),
        Move::RotateUp => each(
            strips,
            #[inline(always)]
            |word, _, _| rotated::<W, 3>(word),
        ),
        Move::Permute(_) => each(
            strips,
            #[inline(always)]
            |word, sources, _| permuted(word, sources),
        ),
    }
}

#[inline(always)]
fn rotated<W: Word, const LANES: usize>(mut word: W) -> W {
    for lanes in bytemuck::cast_slice_mut::<W, [u32; 4]>(std::slice::from_mut(&mut word)) {
        let from = |lane: usize| lanes[(lane + LANES) % 4];
        *lanes = [from(0), from(1), from(2), from(3)];
    }
    word
}

#[inline(always)]
fn permuted<W: Word>(word: W, mut sources: W) -> W {
    let lanes: &[u32] = bytemuck::cast_slice(std::slice::from_ref(&word));
    for lane in bytemuck::cast_slice_mut::<W, u32>(std::slice::from_mut(&mut sources)) {
        *lane = lanes[*lane as usize % lanes.len()];
    }
    sources
}
