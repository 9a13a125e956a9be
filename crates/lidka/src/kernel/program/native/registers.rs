//! Choosing registers for straight-line code. When none is free, the value that is needed last
//! leaves, as in Belady's method.

use super::{Instruction, Machine, Memory, Operand, Register};
use crate::kernel::gate::{Gate, Node, Operator, ZERO};
use crate::kernel::program::Value;
use crate::kernel::program::reuse::{Loop, Store, in_order};

pub(super) struct Listing {
    pub(super) prologue: Vec<Instruction>,
    pub(super) body: Vec<Instruction>,
}

pub(super) fn listing(program: &Loop, machine: Machine) -> Listing {
    // Each carried value has a *home*, where an iteration leaves it for the next.
    let first_line = program.constants.len();
    let home = |index: usize| match index.checked_sub(machine.registers / 2) {
        None => Operand::Register(index as Register),
        Some(line) => Operand::Memory(Memory::Scratch(first_line + line)),
    };
    let homes = |side: usize| -> Vec<(Node, Operand)> {
        program.carried.iter().enumerate().map(|(index, it)| (it[side], home(index))).collect()
    };
    let block = |values, stores, before: &[_], after: &[_]| {
        let lines = first_line + program.carried.len();
        Allocator::new(values, machine, lines, before).run(stores, after)
    };
    Listing {
        prologue: block(&program.prologue, &[], &[], &homes(0)),
        body: block(&program.body, &program.stores, &homes(0), &homes(1)),
    }
}

#[derive(Clone, Copy)]
enum Step {
    Compute(Node),
    Store(Store),
}

/// Where a node's value is, and what is still wanted of it.
#[derive(Clone, Copy, Default)]
struct Place {
    register: Option<Register>,
    memory: Option<Memory>,
    /// How many steps have yet to read it, and where the first of those is in the list of uses.
    uses: u32,
    next_use: u32,
    /// The register that it must be in at the end.
    home: Option<Register>,
}

struct Allocator<'a> {
    values: &'a [Value],
    machine: Machine,
    places: Vec<Place>,
    /// Each step that reads a node, with the place in this list of that node's next use.
    uses: Vec<(usize, u32)>,
    /// By register.
    holders: Vec<Option<Node>>,
    /// Lines of working memory from this one on hold values that left their registers.
    first_spill: usize,
    spills: usize,
    free_spills: Vec<usize>,
    instructions: Vec<Instruction>,
}

impl<'a> Allocator<'a> {
    fn new(
        values: &'a [Value],
        machine: Machine,
        first_spill: usize,
        homes: &[(Node, Operand)],
    ) -> Self {
        let place = |value: &Value| Place {
            memory: match *value {
                Value::Constant(line) => Some(Memory::Scratch(line)),
                Value::Load(address) => Some(Memory::Stream(address)),
                _ => None,
            },
            ..Place::default()
        };
        let mut allocator = Self {
            values,
            machine,
            places: values.iter().map(place).collect(),
            uses: Vec::new(),
            holders: vec![None; machine.registers],
            first_spill,
            spills: 0,
            free_spills: Vec::new(),
            instructions: Vec::new(),
        };
        for &(node, home) in homes {
            match home {
                Operand::Register(register) => allocator.assign(register, node),
                Operand::Memory(memory) => allocator.place(node).memory = Some(memory),
            }
        }
        allocator
    }

    fn place(&mut self, node: Node) -> &mut Place {
        &mut self.places[node as usize]
    }

    /// Uses are added from the last to the first.
    fn add_use(&mut self, node: Node, step: usize) {
        let place = &mut self.places[node as usize];
        place.uses += 1;
        self.uses.push((step, std::mem::replace(&mut place.next_use, self.uses.len() as u32)));
    }

    fn run(mut self, stores: &[Store], homes: &[(Node, Operand)]) -> Vec<Instruction> {
        let roots = stores.iter().map(|it| it.node).chain(homes.iter().map(|it| it.0));
        let order = in_order(self.values, roots, false);
        let (mut steps, mut stores) = (Vec::new(), stores.iter().peekable());
        let mut is_ready = vec![false; self.values.len()];
        for node in order {
            if self.values[node as usize].is_computed() {
                steps.push(Step::Compute(node));
            }
            is_ready[node as usize] = true;
            while let Some(&store) = stores.next_if(|store| is_ready[store.node as usize]) {
                steps.push(Step::Store(store));
            }
        }
        for &(node, home) in homes {
            self.add_use(node, steps.len());
            if let Operand::Register(register) = home {
                self.place(node).home = Some(register);
            }
        }
        for (index, &step) in steps.iter().enumerate().rev() {
            self.inputs(step).for_each(|input| self.add_use(input, index));
        }
        for step in steps {
            match step {
                Step::Compute(node) => self.compute(node),
                Step::Store(store) => self.store(store),
            }
        }
        self.go_home(homes);
        self.instructions
    }

    fn inputs(&self, step: Step) -> impl Iterator<Item = Node> + use<> {
        let (inputs, least) = match step {
            Step::Compute(node) => (self.values[node as usize].inputs(), 0),
            Step::Store(store) => ([store.node, ZERO, ZERO], 1),
        };
        inputs.into_iter().take(inputs.iter().filter(|&&it| it != ZERO).count().max(least))
    }

    fn assign(&mut self, register: Register, node: Node) {
        if let Some(old) = self.holders[usize::from(register)].replace(node) {
            self.place(old).register = None;
        }
        if let Some(old) = self.place(node).register.replace(register) {
            self.holders[usize::from(old)] = None;
        }
    }

    /// Empties a register. Its value goes to memory, unless it is there already.
    fn evict(&mut self, register: Register) {
        let Some(node) = self.holders[usize::from(register)].take() else { return };
        self.place(node).register = None;
        if self.place(node).memory.is_none() {
            let line = self.free_spills.pop().unwrap_or(self.first_spill + self.spills);
            self.spills = self.spills.max(line + 1 - self.first_spill);
            self.place(node).memory = Some(Memory::Scratch(line));
            self.instructions.push(Instruction::Store(Memory::Scratch(line), register));
        }
    }

    /// An empty register for `node`, which is not taken from one of the `pinned` nodes.
    fn vacant(&mut self, node: Node, pinned: &[Node]) -> Register {
        let is_empty = |register: &Register| self.holders[usize::from(*register)].is_none();
        // The homes are the lowest registers, so those are filled last.
        let registers = (0..self.holders.len() as Register).rev();
        let home = self.places[node as usize].home;
        if let Some(register) = home.into_iter().chain(registers.clone()).find(is_empty) {
            return register;
        }
        let needed_at = |&register: &Register| {
            let node = self.holders[usize::from(register)].filter(|node| !pinned.contains(node))?;
            Some(self.uses[self.places[node as usize].next_use as usize].0)
        };
        let register = registers.max_by_key(needed_at).expect("there are registers");
        self.evict(register);
        register
    }

    fn operand(&self, node: Node) -> Operand {
        let Place { register, memory, .. } = self.places[node as usize];
        let operand = register.map(Operand::Register).or(memory.map(Operand::Memory));
        operand.expect("a node is computed before it is used")
    }

    fn in_register(&mut self, node: Node, pinned: &[Node]) -> Register {
        self.place(node).register.unwrap_or_else(|| {
            let register = self.vacant(node, pinned);
            self.instructions.push(Instruction::Copy(register, self.operand(node)));
            self.assign(register, node);
            register
        })
    }

    /// It stays in memory if the instruction allows that, and a register would not be of use.
    fn last_operand(&mut self, node: Node, pinned: &[Node]) -> Operand {
        let has_room = self.holders.iter().filter(|holder| holder.is_none()).count() > 1;
        if !self.machine.has_memory_operands || has_room && self.place(node).uses > 1 {
            self.in_register(node, pinned);
        }
        self.operand(node)
    }

    /// Whether this step is the last to need the register that the node is in.
    fn is_dying(&self, node: Node) -> bool {
        let place = &self.places[node as usize];
        place.register.is_some() && place.uses == 1
    }

    /// Counts one use of the node, and frees its places after the last.
    fn release(&mut self, node: Node) {
        let place = &mut self.places[node as usize];
        (place.uses, place.next_use) = (place.uses - 1, self.uses[place.next_use as usize].1);
        if place.uses == 0 {
            if let Some(register) = place.register.take() {
                self.holders[usize::from(register)] = None;
            }
            if let Some(Memory::Scratch(line)) = place.memory.take() {
                self.free_spills.extend((line >= self.first_spill).then_some(line));
            }
        }
    }

    fn compute(&mut self, node: Node) {
        let target = match self.values[node as usize] {
            Value::Gate(gate) => match gate.as_operator() {
                Some((operator, operands)) => self.operator(node, operator, operands),
                None => self.ternary(node, gate),
            },
            value @ Value::Moved(way, input) => {
                let pinned = value.inputs();
                let source = self.in_register(input, &pinned);
                let constant =
                    if pinned[1] == ZERO { 0 } else { self.in_register(pinned[1], &pinned) };
                self.inputs(Step::Compute(node)).for_each(|input| self.release(input));
                let target = self.vacant(node, &pinned);
                self.instructions.push(Instruction::Move(way, target, source, constant));
                target
            }
            _ => unreachable!("other values are in memory or in their homes"),
        };
        self.assign(target, node);
    }

    fn operator(&mut self, node: Node, operator: Operator, [a, b]: [Node; 2]) -> Register {
        let rank =
            |node: Node| (self.is_dying(node), self.places[node as usize].register.is_some());
        let [a, b] =
            if operator == Operator::AndNot || rank(b) > rank(a) { [b, a] } else { [a, b] };
        let first = self.in_register(a, &[b]);
        let second = self.last_operand(b, &[a]);
        // Where the first operand is copied to the target, that must not hold the second.
        let target = if self.machine.overwrites_operand {
            let target = if self.is_dying(a) { first } else { self.vacant(node, &[a, b]) };
            [a, b].into_iter().for_each(|input| self.release(input));
            target
        } else {
            // The second operand's line of memory is not given to a value that leaves now.
            self.release(a);
            let in_memory = matches!(second, Operand::Memory(_));
            let early = in_memory.then(|| self.vacant(node, &[a]));
            self.release(b);
            early.unwrap_or_else(|| self.vacant(node, &[a, b]))
        };
        self.instructions.push(Instruction::Operator(operator, target, first, second));
        target
    }

    fn ternary(&mut self, node: Node, gate: Gate) -> Register {
        // The first input is overwritten, so it had best be dying, or else still to be loaded.
        let mut inputs = gate.inputs;
        let is_in_memory = |node: Node| self.places[node as usize].register.is_none();
        inputs.sort_by_key(|&input| (!self.is_dying(input), !is_in_memory(input)));
        inputs[1..].sort_by_key(|&input| is_in_memory(input));
        let second = self.in_register(inputs[1], &inputs);
        let third = self.last_operand(inputs[2], &inputs);
        let target = match self.operand(inputs[0]) {
            Operand::Register(register) if self.is_dying(inputs[0]) => register,
            first => {
                let target = self.vacant(node, &inputs);
                self.instructions.push(Instruction::Copy(target, first));
                target
            }
        };
        let table = gate.with_inputs(inputs).table;
        self.instructions.push(Instruction::Ternary(table, target, second, third));
        inputs.into_iter().for_each(|input| self.release(input));
        target
    }

    fn store(&mut self, Store { address, node, overwritten }: Store) {
        let memory = Memory::Stream(address);
        if let Some(old) = overwritten.filter(|&old| self.place(old).uses > 0) {
            self.in_register(old, &[node]);
            self.place(old).memory = None;
        }
        let register = self.in_register(node, &[]);
        self.instructions.push(Instruction::Store(memory, register));
        self.release(node);
    }

    fn go_home(&mut self, homes: &[(Node, Operand)]) {
        let mut waiting = Vec::new();
        for &(node, home) in homes {
            match home {
                Operand::Register(register) => waiting.push((node, register)),
                Operand::Memory(memory) => {
                    let register = self.in_register(node, &[]);
                    self.instructions.push(Instruction::Store(memory, register));
                    self.release(node);
                }
            }
        }
        waiting.retain(|&(node, home)| self.places[node as usize].register != Some(home));
        while !waiting.is_empty() {
            let is_empty =
                |&(_, home): &(Node, Register)| self.holders[usize::from(home)].is_none();
            // If all are in each other's way, one goes by way of memory.
            let (node, home) = waiting.swap_remove(waiting.iter().position(is_empty).unwrap_or(0));
            self.evict(home);
            self.instructions.push(Instruction::Copy(home, self.operand(node)));
            self.assign(home, node);
        }
    }
}
