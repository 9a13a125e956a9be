//! A loop of straight-line vector code, and the two ways to run it.
//!
//! Each *iteration* loads words from up to four *streams* of memory, and stores words to them. Then
//! every stream moves on by the same stride. Loads give what the streams held before the loop, so
//! an iteration may overwrite the words that it, or the next one, loads. A stream that is stored to
//! must not overlap another.

mod interpreter;
#[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", unix)))]
mod native;
mod reuse;
mod routine;
#[cfg(test)]
mod tests;

use super::gate::{Gate, INPUT_TABLES, Node, ZERO, made_even, table_of};
use crate::simd::{InstructionSet, Line};
use hashbrown::HashMap;
pub(super) use reuse::Loop;
pub(super) use routine::Routine;

pub(super) const STREAMS: usize = 4;

/// The node whose bits are all 1.
pub(super) const ONES: Node = 1;

/// A word of a stream, so many 64-bit lanes from where the iteration starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Address {
    pub(crate) stream: usize,
    pub(crate) lane: usize,
}

/// A way to move the bits of a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Move {
    /// Shifts each 64-bit lane toward its most significant bit, by less than 64.
    Left(u8),
    Right(u8),
    /// Within each 128 bits, 32-bit lane `i` takes lane `(i + 1) % 4`.
    RotateDown,
    RotateUp,
    /// Each 32-bit lane takes the one that this constant names. For words of 256 bits or more.
    Permute(Node),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Value {
    /// By its place among the constants.
    Constant(usize),
    Load(Address),
    /// Its table is even.
    Gate(Gate),
    Moved(Move, Node),
    /// What a node was in the iteration before.
    Previous(Node),
}

impl Value {
    fn is_computed(self) -> bool {
        matches!(self, Self::Gate(_) | Self::Moved(..))
    }

    /// The nodes that the same iteration must have first. The rest are [`ZERO`].
    fn inputs(self) -> [Node; 3] {
        match self {
            Self::Gate(gate) => gate.inputs,
            Self::Moved(Move::Permute(sources), node) => [node, sources, ZERO],
            Self::Moved(_, node) => [node, ZERO, ZERO],
            _ => [ZERO; 3],
        }
    }
}

/// Whether a gate of three inputs is one operation. In the interpreter it is.
pub(super) fn takes_ternary_gates(simd: InstructionSet) -> bool {
    simd.has_ternary() || !simd.generates_code()
}

/// An iteration, as it is being written. Equal values are one node, and unused ones cost nothing.
pub(super) struct Program {
    is_ternary: bool,
    values: Vec<Value>,
    nodes: HashMap<Value, Node>,
    constants: Vec<Line>,
    stores: Vec<(Address, Node)>,
}

impl Program {
    pub(super) fn new(simd: InstructionSet) -> Self {
        let (nodes, (values, constants, stores)) =
            (HashMap::with_capacity(400), Default::default());
        let is_ternary = takes_ternary_gates(simd);
        let mut program = Self { is_ternary, values, nodes, constants, stores };
        assert_eq!([program.splat(0), program.splat(!0)], [ZERO, ONES]);
        program
    }

    fn add(&mut self, value: Value) -> Node {
        *self.nodes.entry(value).or_insert_with(|| {
            self.values.push(value);
            self.values.len() as Node - 1
        })
    }

    /// A word is the first lanes of `line`.
    pub(super) fn constant(&mut self, line: Line) -> Node {
        let index = self.constants.iter().position(|&known| known == line).unwrap_or_else(|| {
            self.constants.push(line);
            self.constants.len() - 1
        });
        self.add(Value::Constant(index))
    }

    fn splat(&mut self, lane: u64) -> Node {
        self.constant(Line([lane; 8]))
    }

    pub(super) fn load(&mut self, address: Address) -> Node {
        self.add(Value::Load(address))
    }

    pub(super) fn store(&mut self, address: Address, node: Node) {
        self.stores.push((address, node));
    }

    pub(super) fn moved(&mut self, way: Move, node: Node) -> Node {
        match way {
            Move::Left(0) | Move::Right(0) => node,
            _ if node == ZERO => ZERO,
            _ => self.add(Value::Moved(way, node)),
        }
    }

    /// A function of three nodes that is written with bit operators.
    pub(super) fn logic(&mut self, inputs: [Node; 3], function: fn(u8, u8, u8) -> u8) -> Node {
        self.gate(Gate { inputs, table: table_of(function) })
    }

    /// `set` where `by` is 1, and `clear` elsewhere.
    pub(super) fn select(&mut self, by: Node, set: Node, clear: Node) -> Node {
        self.logic([by, set, clear], |by, set, clear| by & set | !by & clear)
    }

    /// An inverted value is its exclusive or with [`ONES`], which the gates that use it absorb.
    pub(super) fn gate(&mut self, mut gate: Gate) -> Node {
        let mut tables = INPUT_TABLES.map(u64::from);
        for (input, table) in gate.inputs.iter_mut().zip(&mut tables) {
            if *input == ONES {
                (*input, *table) = (ZERO, !0);
            } else if let Value::Gate(inverter) = self.values[*input as usize]
                && inverter.inputs[1] == ONES
            {
                (*input, *table) = (inverter.inputs[0], !*table);
            }
        }
        let table = gate.apply(tables) as u8;
        let gate = Gate::new(gate.inputs, made_even(table));
        let node = match gate.copied() {
            Some(node) => node,
            None if self.is_ternary => self.add(Value::Gate(gate)),
            None => gate.split(&mut |gate| self.add(Value::Gate(gate))),
        };
        match node {
            _ if table & 1 == 0 => node,
            ZERO => ONES,
            _ => self.add(Value::Gate(Gate::new([node, ONES, ZERO], table_of(|a, b, _| a ^ b)))),
        }
    }
}
