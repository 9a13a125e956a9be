//! A loop as machine code: registers are chosen, instructions encoded, and the bytes mapped.
//!
//! The code is a function of the four streams, its working memory and the number of iterations. It
//! uses no stack, calls nothing, and changes only registers that a callee need not keep.

#[cfg(target_arch = "aarch64")]
mod aarch64;
mod executable;
mod registers;
#[cfg(target_arch = "x86_64")]
mod x86;

use super::{Address, Move};
use crate::kernel::gate::Operator;
#[cfg(target_arch = "aarch64")]
use aarch64 as target;
pub(super) use executable::MachineCode;
#[cfg(target_arch = "x86_64")]
use x86 as target;

/// What the choice of registers needs to know of an instruction set.
#[derive(Clone, Copy)]
struct Machine {
    registers: usize,
    /// Whether the last operand of a gate may be in memory.
    has_memory_operands: bool,
    /// Whether a two-input gate overwrites its first operand.
    overwrites_operand: bool,
}

/// Numbered from 0, whichever those are on the machine.
type Register = u8;

#[derive(Clone, Copy, PartialEq)]
enum Memory {
    Stream(Address),
    /// A line of the working memory, which begins with the constants.
    Scratch(usize),
}

impl Memory {
    /// The argument that points to it, and its distance from there in bytes.
    fn place(self) -> (usize, usize) {
        match self {
            Self::Stream(Address { stream, lane }) => (stream, 8 * lane),
            Self::Scratch(line) => (super::STREAMS, 64 * line),
        }
    }
}

#[derive(Clone, Copy)]
enum Operand {
    Register(Register),
    Memory(Memory),
}

/// Each gives its target first.
#[derive(Clone, Copy)]
#[cfg_attr(target_arch = "aarch64", allow(dead_code, reason = "NEON needs only some"))]
enum Instruction {
    Copy(Register, Operand),
    Store(Memory, Register),
    /// [`Operator::AndNot`] inverts the first operand here.
    Operator(Operator, Register, Register, Operand),
    /// A gate with this table, whose first input is its target.
    Ternary(u8, Register, Register, Operand),
    /// The last register holds the constant of a permutation.
    Move(Move, Register, Register, Register),
}
