//! Encoding for x86-64: SSE2 for words of 2 lanes, AVX2 for 4 and AVX-512 for 8.
//!
//! The function follows the System V convention on every system.

use super::registers::Listing;
use super::{Instruction, Machine, Operand, Register};
use crate::kernel::gate::Operator;
use crate::kernel::program::{Move, STREAMS};

/// `rdi`, `rsi`, `rdx`, `rcx` and `r8`. The number of iterations is in `r9`.
const POINTERS: [u8; STREAMS + 1] = [7, 6, 2, 1, 8];

pub(super) fn machine(lanes: usize) -> Machine {
    // SSE2 takes only aligned operands from memory.
    let (registers, is_sse2) = (if lanes == 8 { 32 } else { 16 }, lanes == 2);
    Machine { registers, has_memory_operands: !is_sse2, overwrites_operand: is_sse2 }
}

/// Only the first `streams` are used. Distances in memory are below 2^31 bytes.
pub(super) fn encode(listing: &Listing, lanes: usize, stride: usize, streams: usize) -> Vec<u8> {
    let mut encoder = Encoder { bytes: Vec::new(), lanes };
    listing.prologue.iter().for_each(|&instruction| encoder.instruction(instruction));
    let start = encoder.bytes.len();
    listing.body.iter().for_each(|&instruction| encoder.instruction(instruction));
    let mut bytes = encoder.bytes;
    for pointer in &POINTERS[..streams] {
        bytes.extend([0x48, 0x81, 0xc0 | pointer]); // add
        bytes.extend((8 * stride as u32).to_le_bytes());
    }
    bytes.extend([0x49, 0xff, 0xc9, 0x0f, 0x85]); // dec r9; jnz
    bytes.extend((start as i32 - bytes.len() as i32 - 4).to_le_bytes());
    if lanes > 2 {
        bytes.extend([0xc5, 0xf8, 0x77]); // vzeroupper
    }
    bytes.push(0xc3); // ret
    bytes
}

/// An opcode that takes the prefix 66.
#[derive(Clone, Copy)]
struct Opcode {
    /// 1, 2 and 3 stand for the escapes 0F, 0F 38 and 0F 3A.
    map: u8,
    byte: u8,
}

const LOAD: Opcode = Opcode { map: 1, byte: 0x10 }; // movupd
const STORE: Opcode = Opcode { map: 1, byte: 0x11 };
const COPY: Opcode = Opcode { map: 1, byte: 0x6f }; // movdqa
const SHUFFLE: Opcode = Opcode { map: 1, byte: 0x70 }; // pshufd
const SHIFT: Opcode = Opcode { map: 1, byte: 0x73 }; // psllq and psrlq
const PERMUTE: Opcode = Opcode { map: 2, byte: 0x36 }; // vpermd
const TERNARY: Opcode = Opcode { map: 3, byte: 0x25 }; // vpternlog

struct Encoder {
    bytes: Vec<u8>,
    lanes: usize,
}

impl Encoder {
    fn instruction(&mut self, instruction: Instruction) {
        match instruction {
            Instruction::Copy(target, source @ Operand::Memory(_)) => {
                self.emit(LOAD, target, 0, source)
            }
            Instruction::Copy(target, source) => self.emit(COPY, target, 0, source),
            Instruction::Store(memory, source) => {
                self.emit(STORE, source, 0, Operand::Memory(memory))
            }
            Instruction::Operator(operator, target, first, second) => {
                let byte = match operator {
                    Operator::And => 0xdb,
                    Operator::Or => 0xeb,
                    Operator::Xor => 0xef,
                    Operator::AndNot => 0xdf,
                };
                self.copy_for_sse2(target, first);
                self.emit(Opcode { map: 1, byte }, target, first, second);
            }
            Instruction::Ternary(table, target, second, third) => {
                self.emit(TERNARY, target, second, third);
                self.bytes.push(table);
            }
            Instruction::Move(way, target, source, constant) => match way {
                Move::Left(bits) => self.shift(6, target, source, bits),
                Move::Right(bits) => self.shift(2, target, source, bits),
                Move::RotateDown => self.shuffle(target, source, 0b00_11_10_01),
                Move::RotateUp => self.shuffle(target, source, 0b10_01_00_11),
                Move::Permute(_) => self.emit(PERMUTE, target, constant, Operand::Register(source)),
            },
        }
    }

    fn copy_for_sse2(&mut self, target: Register, source: Register) {
        if self.lanes == 2 && target != source {
            self.emit(COPY, target, 0, Operand::Register(source));
        }
    }

    /// The direction stands where other instructions name their target.
    fn shift(&mut self, direction: u8, target: Register, source: Register, bits: u8) {
        self.copy_for_sse2(target, source);
        let source = if self.lanes == 2 { target } else { source };
        self.emit(SHIFT, direction, target, Operand::Register(source));
        self.bytes.push(bits);
    }

    fn shuffle(&mut self, target: Register, source: Register, lanes: u8) {
        self.emit(SHUFFLE, target, 0, Operand::Register(source));
        self.bytes.push(lanes);
    }

    /// The fields are those that the manuals call `reg`, `vvvv` and `r/m`.
    fn emit(&mut self, Opcode { map, byte }: Opcode, reg: u8, vvvv: u8, operand: Operand) {
        let (rm, distance) = match operand {
            Operand::Register(register) => (register, None),
            Operand::Memory(memory) => (POINTERS[memory.place().0], Some(memory.place().1)),
        };
        // The high bits of the register numbers, which the VEX and EVEX prefixes hold inverted.
        let high = (reg >> 3 & 1) << 2 | (rm >> 4) << 1 | rm >> 3 & 1;
        let sources = (!vvvv & 15) << 3 | 0b101;
        match self.lanes {
            2 => {
                assert_eq!(map, 1, "SSE2 has no such instruction");
                self.bytes.push(0x66);
                self.bytes.extend((high != 0).then_some(0x40 | high));
                self.bytes.push(0x0f);
            }
            4 if map == 1 && rm < 8 => self.bytes.extend([0xc5, !high >> 2 << 7 | sources]),
            4 => self.bytes.extend([0xc4, !high << 5 | map, sources]),
            _ => {
                let has_64_bit_lanes = ![SHUFFLE.byte, PERMUTE.byte].contains(&byte);
                self.bytes.extend([
                    0x62,
                    !high << 5 | !reg & 16 | map,
                    u8::from(has_64_bit_lanes) << 7 | sources,
                    0x40 | (!vvvv & 16) >> 1,
                ]);
            }
        }
        let fields = (reg & 7) << 3 | rm & 7;
        // AVX-512 counts a short distance in whole words.
        let unit = if self.lanes == 8 { 64 } else { 1 };
        match distance {
            None => self.bytes.extend([byte, 0xc0 | fields]),
            Some(distance) if distance % unit == 0 && distance / unit < 128 => {
                self.bytes.extend([byte, 0x40 | fields, (distance / unit) as u8]);
            }
            Some(distance) => {
                self.bytes.extend([byte, 0x80 | fields]);
                self.bytes.extend((distance as u32).to_le_bytes());
            }
        }
    }
}
