//! Encoding for 64-bit Arm with NEON. The arguments are in `x0` to `x5`.

use super::registers::Listing;
use super::{Instruction, Machine, Memory, Operand, Register};
use crate::kernel::gate::Operator;
use crate::kernel::program::{Move, STREAMS};

const ITERATIONS: u32 = STREAMS as u32 + 1;
/// Free registers, for the stride and for a distance that an instruction cannot hold.
const STRIDE: u32 = 9;
const DISTANCE: u32 = 10;

pub(super) fn machine(_lanes: usize) -> Machine {
    Machine { registers: 24, has_memory_operands: false, overwrites_operand: false }
}

/// Leaves out `v8` to `v15`, which a callee must keep.
fn vector(register: Register) -> u32 {
    u32::from(if register < 8 { register } else { register + 8 })
}

/// Only the first `streams` are used. Distances in memory are below 2^31 bytes.
pub(super) fn encode(listing: &Listing, _lanes: usize, stride: usize, streams: usize) -> Vec<u8> {
    let mut code = Vec::new();
    set(&mut code, STRIDE, 8 * stride as u32);
    listing.prologue.iter().for_each(|&it| instruction(&mut code, it));
    let start = code.len();
    listing.body.iter().for_each(|&it| instruction(&mut code, it));
    for pointer in 0..streams as u32 {
        code.push(0x8b00_0000 | STRIDE << 16 | pointer << 5 | pointer); // add
    }
    code.push(0xf100_0400 | ITERATIONS << 5 | ITERATIONS); // subs 1
    code.push(0x5400_0040); // b.eq past the next
    code.push(0x1400_0000 | start.wrapping_sub(code.len()) as u32 & 0x03ff_ffff); // b
    code.push(0xd65f_03c0); // ret
    code.into_iter().flat_map(u32::to_le_bytes).collect()
}

fn set(code: &mut Vec<u32>, register: u32, value: u32) {
    code.push(0xd280_0000 | (value & 0xffff) << 5 | register); // movz
    if value > 0xffff {
        code.push(0xf2a0_0000 | (value >> 16) << 5 | register); // movk
    }
}

fn instruction(code: &mut Vec<u32>, instruction: Instruction) {
    const OR: u32 = 0x4ea0_1c00;
    const EXTRACT: u32 = 0x6e00_0000;
    let three = |opcode: u32, [target, first, second]: [Register; 3]| {
        opcode | vector(second) << 16 | vector(first) << 5 | vector(target)
    };
    let word = match instruction {
        Instruction::Copy(target, Operand::Memory(memory)) => {
            access(code, memory, target) | 1 << 22
        }
        Instruction::Store(memory, source) => access(code, memory, source),
        Instruction::Copy(target, Operand::Register(source)) => three(OR, [target, source, source]),
        Instruction::Operator(operator, target, first, Operand::Register(second)) => {
            let opcode = match operator {
                Operator::And => 0x4e20_1c00,
                Operator::Or => OR,
                Operator::Xor => 0x6e20_1c00,
                Operator::AndNot => 0x4e60_1c00,
            };
            three(opcode, [target, second, first])
        }
        Instruction::Move(way, target, source, _) => {
            let shift = |opcode: u32, field: u8| {
                three(opcode, [target, source, 0]) | u32::from(field) << 16
            };
            match way {
                Move::Left(bits) => shift(0x4f00_5400, 64 + bits),
                Move::Right(bits) => shift(0x6f00_0400, 128 - bits),
                Move::RotateDown => three(EXTRACT | 4 << 11, [target, source, source]),
                Move::RotateUp => three(EXTRACT | 12 << 11, [target, source, source]),
                Move::Permute(_) => unreachable!("only wider words are permuted"),
            }
        }
        Instruction::Operator(..) | Instruction::Ternary(..) => unreachable!("NEON lacks those"),
    };
    code.push(word);
}

/// The instruction that stores a register. With bit 22 set, it loads it.
fn access(code: &mut Vec<u32>, memory: Memory, register: Register) -> u32 {
    let (pointer, distance) = memory.place();
    let (operands, distance) = ((pointer as u32) << 5 | vector(register), distance as u32);
    if distance % 16 == 0 && distance / 16 < 4096 {
        0x3d80_0000 | (distance / 16) << 10 | operands
    } else {
        set(code, DISTANCE, distance);
        0x3ca0_6800 | DISTANCE << 16 | operands
    }
}
