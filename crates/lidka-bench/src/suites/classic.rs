//! The classic task on bytes.

use super::Suite;
use crate::bench::Bench;
use crate::peers::source;
use crate::report::{Report, Target::AtLeast, speed_up, time};
use crate::timing::Case;
use anyhow::Result;
use lidka::{Options, Rect, Soup};

pub const SUITE: Suite = Suite {
    name: "classic",
    title: "The classic task",
    method: "One step of a board of bytes in place, checks included. NumPy adds shifted slices of \
             `uint8`, with its allocator told to keep the temporary arrays' memory.",
    run,
};

const SIDE: u64 = 1024;
const STEPS: u64 = 300;

fn run(bench: &Bench, report: &mut Report) -> Result<()> {
    let row = format!("{SIDE}x{SIDE}");
    if !report.starts(&row) {
        return Ok(());
    }
    let mut cells = vec![0; (SIDE * SIDE) as usize];
    let soup = Soup::new(SIDE, SIDE).seed(1).pattern(&Options::new())?;
    soup.to_bytes(&Rect::new(0, 0, SIDE, SIDE), &mut cells)?;
    let file = bench.scratch("board.bytes");
    std::fs::write(&file, cells)?;

    let numpy = bench.python().map(|python| python.arg(source("numpy_step.py")));
    let [lidka, numpy] = bench.time([Some(bench.worker("in-place")), numpy].map(|program| {
        Case::self_timed(program.map(|program| program.arg(&file).args(format!("{SIDE} {STEPS}"))))
    }))?;
    report.measured(&row, [("Lidka", time(lidka)), ("NumPy", time(numpy))]);
    report.ratio("Lidka / NumPy", speed_up(lidka, numpy), AtLeast(15.0));
    Ok(())
}
