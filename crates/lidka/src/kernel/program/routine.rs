//! A program that is ready to run, as machine code if that can be had.

use super::interpreter::Interpreter;
#[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", unix)))]
use super::native::MachineCode;
use super::{Loop, STREAMS};
use crate::simd::{InstructionSet, Line};
use std::cell::Cell;

pub(in crate::kernel) struct Routine {
    code: Code,
    /// The gates and moves of an iteration.
    pub(in crate::kernel) operations: u64,
}

enum Code {
    #[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", unix)))]
    Native(MachineCode),
    Interpreted(Interpreter),
}

impl Routine {
    pub(in crate::kernel) fn new(program: &Loop, simd: InstructionSet) -> Self {
        let operations = program.operations;
        #[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", unix)))]
        if let Some(code) = simd.generates_code().then(|| MachineCode::new(program, simd)).flatten()
        {
            return Self { code: Code::Native(code), operations };
        }
        Self { code: Code::Interpreted(Interpreter::new(program, simd)), operations }
    }

    pub(in crate::kernel) fn is_interpreted(&self) -> bool {
        matches!(self.code, Code::Interpreted(_))
    }

    /// Working memory for [`run`](Self::run).
    pub(in crate::kernel) fn scratch(&self) -> Vec<Line> {
        match &self.code {
            #[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", unix)))]
            Code::Native(code) => code.scratch(),
            Code::Interpreted(interpreter) => interpreter.scratch(),
        }
    }

    /// Panics if a stream is too short.
    #[inline(always)]
    pub(in crate::kernel) fn run(
        &self,
        streams: [&[Cell<u64>]; STREAMS],
        iterations: usize,
        scratch: &mut [Line],
    ) {
        match &self.code {
            #[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", unix)))]
            Code::Native(code) => code.run(streams, iterations, scratch),
            Code::Interpreted(interpreter) => interpreter.run(&streams, iterations, scratch),
        }
    }
}
