//! Mapping generated code, and calling it. Its pages are first writable and then executable, and
//! never both.

#![allow(unsafe_code)]

use super::registers::listing;
use super::{Instruction, Operand, target};
use crate::kernel::program::STREAMS;
use crate::kernel::program::reuse::Loop;
use crate::simd::{InstructionSet, Line};
use memmap2::{Mmap, MmapMut};
use std::cell::Cell;

type Stream = *const Cell<u64>;

#[cfg(target_arch = "x86_64")]
type Function = unsafe extern "sysv64" fn(Stream, Stream, Stream, Stream, *mut Line, usize);
#[cfg(target_arch = "aarch64")]
type Function = unsafe extern "C" fn(Stream, Stream, Stream, Stream, *mut Line, usize);

pub(in crate::kernel::program) struct MachineCode {
    pages: Mmap,
    constants: Vec<Line>,
    /// The bytes that an iteration may touch, of each stream and of the working memory.
    extents: [usize; STREAMS + 1],
    stride: usize,
}

impl MachineCode {
    /// `None` if the system refuses executable memory, or an instruction cannot reach a word.
    pub(in crate::kernel::program) fn new(program: &Loop, simd: InstructionSet) -> Option<Self> {
        let listing = listing(program, target::machine(simd.lanes()));
        let mut extents = [0; STREAMS + 1];
        for instruction in listing.prologue.iter().chain(&listing.body) {
            if let Instruction::Store(memory, _)
            | Instruction::Copy(_, Operand::Memory(memory))
            | Instruction::Operator(.., Operand::Memory(memory))
            | Instruction::Ternary(.., Operand::Memory(memory)) = instruction
            {
                let (pointer, distance) = memory.place();
                extents[pointer] = extents[pointer].max(distance + 8 * simd.lanes());
            }
        }
        if extents.iter().chain([&(8 * program.stride)]).any(|&bytes| bytes >= 1 << 31) {
            return None;
        }
        let streams = extents[..STREAMS].iter().rposition(|&it| it > 0).map_or(0, |last| last + 1);
        let bytes = target::encode(&listing, simd.lanes(), program.stride, streams);
        let mut pages = MmapMut::map_anon(bytes.len()).ok()?;
        pages.copy_from_slice(&bytes);
        let pages = pages.make_exec().ok()?;
        #[cfg(target_arch = "aarch64")]
        clear_instruction_cache(&pages);
        Some(Self { pages, constants: program.constants.clone(), extents, stride: program.stride })
    }

    pub(in crate::kernel::program) fn scratch(&self) -> Vec<Line> {
        let mut scratch = self.constants.clone();
        scratch.resize(self.extents[STREAMS].div_ceil(size_of::<Line>()), Line::default());
        scratch
    }

    #[inline(always)]
    pub(in crate::kernel::program) fn run(
        &self,
        streams: [&[Cell<u64>]; STREAMS],
        iterations: usize,
        scratch: &mut [Line],
    ) {
        let Some(last) = iterations.checked_sub(1) else { return };
        let last_start = last.saturating_mul(8 * self.stride);
        let mut fits = self.extents[STREAMS] <= size_of_val(scratch);
        for (stream, &extent) in streams.iter().zip(&self.extents) {
            fits &= (extent == 0) | (last_start.saturating_add(extent) <= size_of_val(*stream));
        }
        assert!(fits, "a stream is too short");
        let [a, b, c, d] = streams;
        // SAFETY: the pages hold a function of this type, in the instructions of an
        // `InstructionSet`, which the CPU has. It touches only the memory that its listing names,
        // and that was found to lie within the streams, which are cells, and within `scratch`.
        unsafe {
            let function = std::mem::transmute::<*const u8, Function>(self.pages.as_ptr());
            function(
                a.as_ptr(),
                b.as_ptr(),
                c.as_ptr(),
                d.as_ptr(),
                scratch.as_mut_ptr(),
                iterations,
            );
        }
    }
}

/// Arm does not keep its instruction cache in step with memory by itself.
#[cfg(target_arch = "aarch64")]
fn clear_instruction_cache(code: &[u8]) {
    unsafe extern "C" {
        #[cfg(target_vendor = "apple")]
        fn sys_icache_invalidate(start: *const u8, length: usize);
        #[cfg(not(target_vendor = "apple"))]
        fn __clear_cache(start: *const u8, end: *const u8);
    }
    // SAFETY: the range is mapped, and neither call changes it.
    unsafe {
        #[cfg(target_vendor = "apple")]
        sys_icache_invalidate(code.as_ptr(), code.len());
        #[cfg(not(target_vendor = "apple"))]
        __clear_cache(code.as_ptr(), code.as_ptr_range().end);
    }
}
