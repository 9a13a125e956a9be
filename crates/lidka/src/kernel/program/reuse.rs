//! Sharing work between neighbouring cells.
//!
//! A program is written as if each cell were alone. But a function of moved words is that function,
//! moved; and a function of words that the last iteration had is a result of that iteration. So
//! sums of a row, say, end up being computed once, whichever way an engine lays out its cells.

use super::{Address, Program, Value};
use crate::kernel::gate::{Gate, Node, ZERO};
use crate::simd::Line;

#[derive(Clone, Copy)]
pub(super) struct Store {
    pub(super) address: Address,
    pub(super) node: Node,
    /// The node that loads the same word, if there is one.
    #[allow(dead_code, reason = "only machine code needs it, and some targets have none")]
    pub(super) overwritten: Option<Node>,
}

/// A finished [`Program`].
pub(in crate::kernel) struct Loop {
    /// What each node is in an iteration.
    pub(super) body: Vec<Value>,
    /// The same with no [`Value::Previous`], to give those their values before the first iteration.
    pub(super) prologue: Vec<Value>,
    /// Each [`Value::Previous`] that is needed, with the node that it takes its value from.
    pub(super) carried: Vec<[Node; 2]>,
    pub(super) stores: Vec<Store>,
    pub(super) constants: Vec<Line>,
    /// In 64-bit lanes.
    pub(super) stride: usize,
    /// The gates and moves of an iteration.
    pub(in crate::kernel) operations: u64,
}

impl Program {
    pub(in crate::kernel) fn finish(mut self, stride: usize) -> Loop {
        // What an iteration overwrites, the next cannot load, so it is carried there.
        let mut overwritten = Vec::new();
        for (address, _) in self.stores.clone() {
            // In the next iteration, the same word is one stride nearer to the start.
            let next = address.lane.checked_sub(stride).map(|lane| Address { lane, ..address });
            if let Some(&node) = next.and_then(|next| self.nodes.get(&Value::Load(next))) {
                overwritten.push(node);
                self.load(address);
            }
        }
        let prologue = self.with_gates_moved();
        let mut body = prologue.clone();
        let earlier = self.in_last_iteration(stride);
        for (node, value) in body.iter_mut().enumerate() {
            match earlier[node] {
                Some(source) if overwritten.contains(&(node as Node)) => {
                    assert!(!overwritten.contains(&source), "a value is carried only once");
                    *value = Value::Previous(source);
                }
                Some(source) if value.is_computed() && earlier[source as usize].is_none() => {
                    *value = Value::Previous(source);
                }
                _ => {}
            }
        }
        let roots = self.stores.iter().map(|&(_, node)| node);
        let needed = in_order(&body, roots, true);
        let operations =
            needed.iter().filter(|&&it| body[it as usize].is_computed()).count() as u64;
        let carried = needed.into_iter().filter_map(|node| {
            let Value::Previous(source) = body[node as usize] else { return None };
            Some([node, source])
        });
        let stores = self.stores.iter().map(|&(address, node)| Store {
            address,
            node,
            overwritten: self.nodes.get(&Value::Load(address)).copied(),
        });
        let (stores, constants) = (stores.collect(), self.constants);
        Loop { carried: carried.collect(), body, prologue, stores, constants, stride, operations }
    }

    /// The gate on other inputs, if each has a counterpart and the program has that gate.
    fn counterpart(&self, gate: Gate, input: impl Fn(Node) -> Option<Node>) -> Option<Node> {
        let [a, b, c] = gate.inputs.map(|node| if node == ZERO { Some(ZERO) } else { input(node) });
        self.nodes.get(&Value::Gate(Gate::new([a?, b?, c?], gate.table))).copied()
    }

    /// The values, with each gate whose inputs are all moved alike replaced by one move.
    fn with_gates_moved(&self) -> Vec<Value> {
        let mut values = self.values.clone();
        for node in 0..values.len() {
            if let Value::Gate(gate) = values[node]
                && let Value::Moved(way, _) = values[gate.inputs[0] as usize]
                && let Some(unmoved) =
                    self.counterpart(gate, |input| match values[input as usize] {
                        Value::Moved(other, unmoved) if other == way => Some(unmoved),
                        _ => None,
                    })
            {
                values[node] = Value::Moved(way, unmoved);
            }
        }
        values
    }

    /// For each node, the one that had the same value in the last iteration, if there is one.
    fn in_last_iteration(&self, stride: usize) -> Vec<Option<Node>> {
        let mut earlier: Vec<Option<Node>> = Vec::with_capacity(self.values.len());
        let find = |value: Value| self.nodes.get(&value).copied();
        for &value in &self.values {
            earlier.push(match value {
                Value::Load(at) => find(Value::Load(Address { lane: at.lane + stride, ..at })),
                Value::Gate(gate) => self.counterpart(gate, |input| earlier[input as usize]),
                Value::Moved(way, node) => {
                    earlier[node as usize].and_then(|node| find(Value::Moved(way, node)))
                }
                Value::Constant(_) | Value::Previous(_) => find(value),
            });
        }
        earlier
    }
}

/// The nodes that `roots` need, each after its inputs and the deepest of those first, so that few
/// are held at once. With `follows_previous`, the source of a carried value counts as its input.
pub(super) fn in_order(
    values: &[Value],
    roots: impl Iterator<Item = Node>,
    follows_previous: bool,
) -> Vec<Node> {
    let mut walk = Walk {
        values,
        follows_previous,
        depths: vec![0; values.len()],
        is_listed: vec![false; values.len()],
        order: Vec::new(),
    };
    roots.for_each(|root| walk.list(root));
    walk.order
}

struct Walk<'a> {
    values: &'a [Value],
    follows_previous: bool,
    /// 0 where it is not known yet.
    depths: Vec<u32>,
    is_listed: Vec<bool>,
    order: Vec<Node>,
}

impl Walk<'_> {
    fn inputs(&self, node: Node) -> [Node; 3] {
        match self.values[node as usize] {
            Value::Previous(source) if self.follows_previous => [source, ZERO, ZERO],
            value => value.inputs(),
        }
    }

    fn depth(&mut self, node: Node) -> u32 {
        if node != ZERO && self.depths[node as usize] == 0 {
            let [a, b, c] = self.inputs(node).map(|input| self.depth(input));
            self.depths[node as usize] = 1 + a.max(b).max(c);
        }
        self.depths[node as usize]
    }

    fn list(&mut self, node: Node) {
        if !std::mem::replace(&mut self.is_listed[node as usize], true) {
            let mut inputs = self.inputs(node).map(|input| (self.depth(input), input));
            inputs.sort_unstable_by(|a, b| b.cmp(a));
            inputs.into_iter().filter(|&(_, it)| it != ZERO).for_each(|(_, it)| self.list(it));
            self.order.push(node);
        }
    }
}
