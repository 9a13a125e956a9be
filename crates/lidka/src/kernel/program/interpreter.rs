//! Running a loop without generating code.
//!
//! Each operation is done for a strip of eight iterations at once, to spread the cost of choosing
//! it. The last result stays in registers, as an *accumulator*, so most gates read one operand from
//! memory and many write nothing.

use super::reuse::{Loop, in_order};
use super::{Move, STREAMS, Value};
use crate::kernel::gate::{Node, Operator, ZERO};
use crate::simd::{InstructionSet, Job, Line, Strip, Word};
use std::cell::Cell;

const STRIP_WORDS: usize = 8;

/// A strip's place in the working memory.
type Slot = u32;

/// What is done to the accumulator.
#[derive(Clone, Copy)]
enum Action {
    Constant(u32),
    Load(u8, u32),
    Store(u8, u32),
    And(Slot),
    Or(Slot),
    Xor(Slot),
    AndNot(Slot),
    NotAnd(Slot),
    Left(u8),
    Right(u8),
    RotateDown,
    RotateUp,
    Permute(u32),
    /// Moves it on by one iteration. The word that leaves changes places with this carried one.
    Carry(u32),
    /// Gives a carried word its first value.
    Start(u32),
}

#[derive(Clone, Copy)]
struct Operation {
    fetch: Option<Slot>,
    action: Action,
    keep: Option<Slot>,
}

pub(super) struct Interpreter {
    prologue: Vec<Operation>,
    body: Vec<Operation>,
    constants: Vec<Line>,
    carried: usize,
    slots: usize,
    stride: usize,
    simd: InstructionSet,
}

impl Interpreter {
    /// The program has two-input gates only.
    pub(super) fn new(program: &Loop, simd: InstructionSet) -> Self {
        let starts =
            program.carried.iter().zip(0..).map(|(it, index)| (Action::Start(index), it[0]));
        let stores = program.stores.iter().map(|store| {
            (Action::Store(store.address.stream as u8, store.address.lane as u32), store.node)
        });
        let (prologue, first_slots) = operations(program, &program.prologue, starts.collect());
        let (body, slots) = operations(program, &program.body, stores.collect());
        Self {
            prologue,
            body,
            constants: program.constants.clone(),
            carried: program.carried.len(),
            slots: slots.max(first_slots),
            stride: program.stride,
            simd,
        }
    }

    pub(super) fn scratch(&self) -> Vec<Line> {
        let lanes = (self.carried + self.slots * STRIP_WORDS) * self.simd.lanes();
        vec![Line::default(); lanes.div_ceil(8)]
    }

    pub(super) fn run(&self, streams: &Streams, iterations: usize, scratch: &mut [Line]) {
        self.simd.dispatch(Run { interpreter: self, streams, iterations, scratch });
    }
}

/// Computes the nodes of `ends`, and then does the action of each. Gives the number of slots too.
fn operations(
    program: &Loop,
    values: &[Value],
    ends: Vec<(Action, Node)>,
) -> (Vec<Operation>, usize) {
    let order = in_order(values, ends.iter().map(|&(_, node)| node), true);
    // Each step takes one node in the accumulator and one from a slot, and may give a node.
    let mut steps: Vec<(Action, [Option<Node>; 3])> = Vec::new();
    let mut last = ZERO;
    for node in order {
        let (action, first, second) = match values[node as usize] {
            Value::Constant(index) => (Action::Constant(index as u32), None, None),
            Value::Load(at) => (Action::Load(at.stream as u8, at.lane as u32), None, None),
            Value::Gate(gate) => {
                let (operator, [a, b]) = gate.as_operator().expect("gates have two inputs");
                let action = match operator {
                    Operator::And => Action::And(0),
                    Operator::Or => Action::Or(0),
                    Operator::Xor => Action::Xor(0),
                    Operator::AndNot if b == last => Action::NotAnd(0),
                    Operator::AndNot => Action::AndNot(0),
                };
                if b == last { (action, Some(b), Some(a)) } else { (action, Some(a), Some(b)) }
            }
            Value::Moved(way, input) => (moving(way, values), Some(input), None),
            Value::Previous(source) => {
                let index = program.carried.iter().take_while(|it| it[0] != node).count();
                (Action::Carry(index as u32), Some(source), None)
            }
        };
        steps.push((action, [first, second, Some(node)]));
        last = node;
    }
    steps.extend(ends.into_iter().map(|(action, node)| (action, [Some(node), None, None])));

    // Going backward, a slot is taken where a node is last read, and given back where it is made.
    let (mut slot_of, mut free, mut slots) = (vec![None; values.len()], Vec::new(), 0);
    let mut operations = Vec::with_capacity(steps.len());
    for (index, &(mut action, [first, second, result])) in steps.iter().enumerate().rev() {
        let keep = result.and_then(|node| slot_of[node as usize].take());
        free.extend(keep);
        let mut read = |node: Node| {
            *slot_of[node as usize].get_or_insert_with(|| {
                free.pop().unwrap_or_else(|| {
                    slots += 1;
                    slots - 1
                })
            })
        };
        let held = index.checked_sub(1).and_then(|before| steps[before].1[2]);
        let fetch = first.filter(|_| first != held).map(&mut read);
        use Action::{And, AndNot, NotAnd, Or, Xor};
        if let (And(slot) | Or(slot) | Xor(slot) | AndNot(slot) | NotAnd(slot), Some(node)) =
            (&mut action, second)
        {
            *slot = read(node);
        }
        operations.push(Operation { fetch, action, keep });
    }
    operations.reverse();
    (operations, slots as usize)
}

fn moving(way: Move, values: &[Value]) -> Action {
    match way {
        Move::Left(bits) => Action::Left(bits),
        Move::Right(bits) => Action::Right(bits),
        Move::RotateDown => Action::RotateDown,
        Move::RotateUp => Action::RotateUp,
        Move::Permute(sources) => match values[sources as usize] {
            Value::Constant(index) => Action::Permute(index as u32),
            _ => unreachable!("a permutation is a constant"),
        },
    }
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

    fn run<W: Word>(mut self) {
        let Interpreter { prologue, body, .. } = self.interpreter;
        if self.iterations > 0 && !prologue.is_empty() {
            self.strip::<W, 2>(prologue, 0);
        }
        for first in (0..self.iterations).step_by(STRIP_WORDS) {
            match self.iterations - first {
                ..=2 => self.strip::<W, 2>(body, first),
                _ => self.strip::<W, STRIP_WORDS>(body, first),
            }
        }
    }
}

impl Run<'_> {
    /// Runs up to `N` iterations from `first` on.
    fn strip<W: Word, const N: usize>(&mut self, operations: &[Operation], first: usize) {
        let Interpreter { constants, carried, slots, stride, .. } = self.interpreter;
        let words: &mut [W] = bytemuck::cast_slice_mut(self.scratch);
        let (carried, words) = words.split_at_mut(*carried);
        let slots: &mut [Strip<W, N>] = bytemuck::cast_slice_mut(&mut words[..slots * N]);
        let (streams, count) = (self.streams, (self.iterations - first).min(N));
        // A short strip repeats its last iteration.
        let starts: [usize; N] = std::array::from_fn(|word| (first + word.min(count - 1)) * stride);
        macro_rules! each {
            (|$word:ident| $value:expr) => {
                Strip::from_fn(
                    #[inline(always)]
                    |$word| $value,
                )
            };
        }
        W::enabled(
            #[inline(always)]
            move || {
                let mut held = Strip([W::zero(); N]);
                for &Operation { fetch, action, keep } in operations {
                    if let Some(slot) = fetch {
                        held = slots[slot as usize];
                    }
                    held = match action {
                        Action::Constant(index) => {
                            Strip([W::load(&constants[index as usize].0); N])
                        }
                        Action::Load(stream, lane) => {
                            let stream = &streams[usize::from(stream)][lane as usize..];
                            each!(|word| W::load_shared(stream, starts[word]))
                        }
                        Action::Store(stream, lane) => {
                            let stream = &streams[usize::from(stream)][lane as usize..];
                            each!(|word| {
                                if word < count {
                                    held.0[word].store_shared(stream, starts[word]);
                                }
                                held.0[word]
                            })
                        }
                        Action::And(slot) => held & slots[slot as usize],
                        Action::Or(slot) => held | slots[slot as usize],
                        Action::Xor(slot) => held ^ slots[slot as usize],
                        Action::AndNot(slot) => held & !slots[slot as usize],
                        Action::NotAnd(slot) => !held & slots[slot as usize],
                        Action::Left(bits) => each!(|word| held.0[word].shl(bits.into())),
                        Action::Right(bits) => each!(|word| held.0[word].shr(bits.into())),
                        Action::RotateDown => each!(|word| rotated::<W, 1>(held.0[word])),
                        Action::RotateUp => each!(|word| rotated::<W, 3>(held.0[word])),
                        Action::Permute(index) => {
                            each!(|word| permuted(held.0[word], &constants[index as usize]))
                        }
                        Action::Carry(index) => {
                            let last =
                                std::mem::replace(&mut carried[index as usize], held.0[N - 1]);
                            each!(|word| if word == 0 { last } else { held.0[word - 1] })
                        }
                        Action::Start(index) => {
                            carried[index as usize] = held.0[0];
                            held
                        }
                    };
                    if let Some(slot) = keep {
                        slots[slot as usize] = held;
                    }
                }
            },
        );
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
fn permuted<W: Word>(word: W, sources: &Line) -> W {
    let [lanes, sources]: [[u32; 16]; 2] = bytemuck::cast([word.lanes(), sources.0]);
    W::load(&bytemuck::cast::<_, [u64; 8]>(sources.map(|lane| lanes[lane as usize % 16])))
}
