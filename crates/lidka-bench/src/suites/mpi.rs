//! Ranks against threads, on one machine.

use super::Suite;
use crate::bench::{Bench, build_release, read_population};
use crate::process::Program;
use crate::report::Target::{AtLeast, AtMost};
use crate::report::{MEGABYTE, Report, figure};
use crate::timing::{Case, Sample};
use anyhow::Result;
use std::path::{Path, PathBuf};

pub const SUITE: Suite = Suite {
    name: "mpi",
    title: "MPI on one machine",
    method: "Half-full soup on a torus, with one thread a rank and shared memory. A rate is in 10^9 \
             cells a second, from the difference between a long run and one of no generations, so \
             it leaves out starting and loading. Memory is the largest rank's peak, less that of a \
             job with a tiny board.",
    run,
};

const SIDE: u64 = 32_768;
const GENERATIONS: u64 = 2000;

const LOOPBACK: &str = "--allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 \
                        --mca btl self,vader --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1";

fn run(bench: &Bench, report: &mut Report) -> Result<()> {
    let row = "32768x32768, rate";
    if report.starts(row) {
        let program = build(bench)?;
        let file = bench.scratch("mpi.pbm");
        let soup = format!("soup {SIDE}x{SIDE} --seed 1 --rule B3/S23:T{SIDE},{SIDE} -o");
        bench.lidka(soup).arg(&file).run()?;
        let threads = |generations| bench.info(&file, generations, "--threads 2");
        let ranks = |generations| {
            info(program.as_deref(), 2, |job| job.args(format!("-g {generations}")).arg(&file))
        };
        let [threads, ranks, threads_start, ranks_start] = bench.time([
            threads(GENERATIONS),
            ranks(GENERATIONS),
            threads(0).on_another_job(),
            ranks(0).on_another_job(),
        ])?;
        let (threads, ranks) = (rate(threads, threads_start), rate(ranks, ranks_start));
        report.measured(row, [("2 threads", threads.map(figure)), ("2 ranks", ranks.map(figure))]);
        report.ratio("2 ranks / 2 threads", ranks.zip(threads).map(|(a, b)| a / b), AtLeast(0.9));
    }
    let row = "32768x32768, memory of a rank";
    if report.starts(row) {
        let program = build(bench)?;
        let [tiny, samples @ ..] =
            bench.time([(2, 64), (1, SIDE), (2, SIDE), (4, SIDE)].map(|(ranks, side)| {
                let soup = format!("--soup {side} --seed 1 --edges wrap -g 100");
                let job = info(program.as_deref(), ranks, |job| job.args(soup));
                if side == SIDE { job } else { job.on_another_job() }
            }))?;
        let [one, two, four] = samples.map(|sample| Some(sample?.peak_bytes - tiny?.peak_bytes));
        let cell = |bytes: Option<f64>| bytes.map(|bytes| format!("{:.0} MB", bytes / MEGABYTE));
        let columns = [("1 rank", one), ("2 ranks", two), ("4 ranks", four)];
        report.measured(row, columns.map(|(heading, bytes)| (heading, cell(bytes))));
        let share = four.zip(one).map(|(four, one)| four / one);
        report.ratio("memory of a rank, with 4 ranks / with 1", share, AtMost(0.3));
    }
    Ok(())
}

fn rate(long: Option<Sample>, start: Option<Sample>) -> Option<f64> {
    Some((SIDE * SIDE * GENERATIONS) as f64 / 1e9 / (long?.seconds - start?.seconds))
}

fn info(program: Option<&Path>, ranks: u32, finish: impl FnOnce(Program) -> Program) -> Case {
    let job = program.map(|program| {
        let launcher = Program::new("mpirun").args(LOOPBACK).args(format!("-np {ranks}"));
        finish(launcher.arg(program).args("info --json --threads 1"))
    });
    Case::new(job, read_population)
}

/// `lidka-mpi`, from beside `--lidka` or else built, or `None` without Open MPI.
fn build(bench: &Bench) -> Result<Option<PathBuf>> {
    if Program::new("mpicc").arg("--showme").run().is_err() {
        eprintln!("left out: lidka-mpi needs libopenmpi-dev, openmpi-bin and libclang-dev");
        return Ok(None);
    }
    let beside = bench.settings.lidka.as_ref().map(|lidka| lidka.with_file_name("lidka-mpi"));
    match beside.filter(|program| program.exists()) {
        None => build_release("lidka-mpi", "lidka-mpi").map(Some),
        program => Ok(program),
    }
}
