//! The classic task on bytes.

use super::Suite;
use crate::bench::Bench;
use crate::peers::source;
use crate::race::{Contender, Reading};
use crate::report::{Report, Target, speed_up, time};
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

    let numpy = bench.peers.python().map(|python| {
        // Otherwise most of its time goes to page faults.
        let python = python.env("MALLOC_TRIM_THRESHOLD_", "1000000000");
        python.env("MALLOC_MMAP_THRESHOLD_", "30000000").arg(source("numpy_step.py"))
    });
    let [lidka, numpy] = bench.race([Some(bench.worker("in-place")), numpy].map(|program| {
        let way = program.map(|program| program.arg(&file).args(format!("{SIDE} {STEPS}")));
        Contender::new(way, Reading::self_timed)
    }))?;
    report.measured(&row, [("Lidka", time(lidka)), ("NumPy", time(numpy))]);
    report.ratio("Lidka / NumPy", speed_up(lidka, numpy), Target::AtLeast(10.0));
    Ok(())
}
