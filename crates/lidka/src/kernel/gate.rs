//! Gates of up to three inputs, and how two-input gates make each of them.

/// A constant, an input or a gate, by its position in a list.
pub(crate) type Node = u32;

/// Every list of nodes begins with the constant 0.
pub(crate) const ZERO: Node = 0;

/// The tables of the first, second and third input themselves.
pub(super) const INPUT_TABLES: [u8; 3] = [0xf0, 0xcc, 0xaa];

/// Bit `4a + 2b + c` of the table is the result for the inputs `a`, `b` and `c`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Gate {
    pub(super) inputs: [Node; 3],
    pub(super) table: u8,
}

/// The gates that every instruction set has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    And,
    Or,
    Xor,
    /// The first operand, where the second is 0.
    AndNot,
}

const OPERATORS: [Operator; 4] = [Operator::And, Operator::Or, Operator::Xor, Operator::AndNot];

impl Operator {
    const fn apply(self, a: u8, b: u8) -> u8 {
        match self {
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::AndNot => a & !b,
        }
    }
}

/// A shortest formula for a table: an operator, and the tables of its operands.
#[derive(Clone, Copy)]
struct Formula {
    length: u8,
    operator: Operator,
    operands: [u8; 2],
}

/// By half the table. Without an inverter, only even tables can be made: those that map 0 to 0.
static FORMULAS: [Formula; 128] = {
    let mut formulas = [Formula { length: 9, operator: Operator::And, operands: [0; 2] }; 128];
    formulas[0].length = 0;
    let mut input = 0;
    while input < 3 {
        formulas[INPUT_TABLES[input] as usize / 2].length = 0;
        input += 1;
    }
    let mut attempt = 0;
    while attempt < 4 << 14 {
        let (length, a, b) = (1 + (attempt >> 14) as u8, attempt >> 7 & 127, attempt & 127);
        let mut choice = 0;
        while choice < 4 && formulas[a].length + formulas[b].length + 1 == length {
            let (operator, operands) = (OPERATORS[choice], [2 * a as u8, 2 * b as u8]);
            let formula = &mut formulas[operator.apply(operands[0], operands[1]) as usize / 2];
            if formula.length > length {
                *formula = Formula { length, operator, operands };
            }
            choice += 1;
        }
        attempt += 1;
    }
    formulas
};

/// A table or, if it is odd, its complement.
#[inline(always)]
pub(super) fn made_even(table: u8) -> u8 {
    table ^ (table & 1).wrapping_neg()
}

/// How many two-input gates make a table or, if it is odd, its complement.
#[inline(always)]
pub(super) fn formula_length(table: u8) -> u8 {
    FORMULAS[usize::from(made_even(table)) / 2].length
}

/// Whether a table depends on the input at this position.
#[inline(always)]
pub(super) fn depends_on(table: u8, input: usize) -> bool {
    (table ^ table << (4 >> input)) & INPUT_TABLES[input] != 0
}

impl Gate {
    /// Equal functions of equal nodes give equal gates: the inputs that matter come first, once
    /// each and in falling order, and the rest are [`ZERO`].
    pub(super) fn new(inputs: [Node; 3], table: u8) -> Self {
        let mut gate = Self { inputs, table };
        loop {
            let needed = |input: usize| depends_on(gate.table, input);
            let mut sorted = [0, 1, 2].map(|it| if needed(it) { gate.inputs[it] } else { ZERO });
            sorted.sort_unstable_by(|a, b| b.cmp(a));
            let [a, b, c] = sorted;
            let distinct = if a == b {
                [a, if b == c { ZERO } else { c }, ZERO]
            } else {
                [a, b, if b == c { ZERO } else { c }]
            };
            gate = gate.with_inputs(distinct);
            // Equal or constant inputs can make another one idle.
            if (0..3).all(|input| gate.inputs[input] == ZERO || depends_on(gate.table, input)) {
                return gate;
            }
        }
    }

    /// The same function, of a list that has all of its inputs that matter.
    pub(super) fn with_inputs(self, inputs: [Node; 3]) -> Self {
        let [a, b, c] = self.inputs.map(|node| {
            let position = inputs.iter().position(|&it| it == node).filter(|_| node != ZERO);
            position.map_or(0, |position| INPUT_TABLES[position].into())
        });
        Self { inputs, table: self.apply([a, b, c]) as u8 }
    }

    /// The result for each bit of these values of the inputs.
    #[inline(always)]
    pub(super) fn apply(self, [a, b, c]: [u64; 3]) -> u64 {
        let bit = |index: u8| u64::from(self.table >> index & 1).wrapping_neg();
        let select = |by: u64, set: u64, clear: u64| clear ^ by & (set ^ clear);
        let half = |first: u8| {
            select(
                b,
                select(c, bit(first + 3), bit(first + 2)),
                select(c, bit(first + 1), bit(first)),
            )
        };
        select(a, half(4), half(0))
    }

    /// The node that it only copies, if it does.
    pub(super) fn copied(self) -> Option<Node> {
        let input = INPUT_TABLES.iter().position(|&table| table == self.table);
        input.map(|input| self.inputs[input]).or((self.table == 0).then_some(ZERO))
    }

    /// Its operator and operands, if it is one two-input gate.
    #[allow(dead_code, reason = "only machine code needs it, and some targets have none")]
    pub(super) fn as_operator(self) -> Option<(Operator, [Node; 2])> {
        let Formula { operator, operands, .. } = FORMULAS[usize::from(self.table) / 2];
        let [a, b] = operands.map(|table| Self { table, ..self }.copied());
        let is_one_gate = self.table & 1 == 0 && formula_length(self.table) == 1;
        Some((operator, [a?, b?])).filter(|_| is_one_gate)
    }

    /// Makes a gate with an even table from two-input gates, which `add` gives their nodes. It
    /// comes from [`new`](Self::new).
    pub(super) fn split(self, add: &mut impl FnMut(Gate) -> Node) -> Node {
        if formula_length(self.table) == 1 { add(self) } else { self.add_formula(add) }
    }

    fn add_formula(self, add: &mut impl FnMut(Gate) -> Node) -> Node {
        self.copied().unwrap_or_else(|| {
            let Formula { operator, operands, .. } = FORMULAS[usize::from(self.table) / 2];
            let [a, b] = operands.map(|table| Self { table, ..self }.add_formula(add));
            let table = operator.apply(INPUT_TABLES[0], INPUT_TABLES[1]);
            let gate = Self::new([a, b, ZERO], table);
            gate.copied().unwrap_or_else(|| add(gate))
        })
    }
}

/// The table of a function that is written with bit operators.
pub(super) fn table_of(function: impl FnOnce(u8, u8, u8) -> u8) -> u8 {
    function(INPUT_TABLES[0], INPUT_TABLES[1], INPUT_TABLES[2])
}
