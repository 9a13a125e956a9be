//! Reading and writing RLE, and the memory that a large board takes on the way.

use super::Suite;
use crate::bench::Bench;
use crate::peers::read_bgolly;
use crate::report::{MEGABYTE, Report, Target, speed_up, time_and_memory};
use crate::timing::{Case, Reading};
use anyhow::Result;

pub const SUITE: Suite = Suite {
    name: "files",
    title: "Files",
    method: "Whole processes on one thread, with half-full soup as RLE: time and peak memory.",
    run,
};

fn run(bench: &Bench, report: &mut Report) -> Result<()> {
    let output = bench.scratch("output.rle");
    let lidka_run = |flags: &str, file| {
        let program = bench.lidka(format!("run --threads 1 {flags} -o")).arg(&output).arg(file);
        Case::new([program], |_| Some(Reading::default()))
    };
    for (row, writes) in [("read 4096x4096", false), ("read and write 4096x4096", true)] {
        if !report.starts(row) {
            continue;
        }
        let file = bench.soup(4096, 4096, "B3/S23")?;
        let golly = bench.bgolly("QuickLife").map(|golly| {
            let golly = if writes { golly.arg("-o").arg(&output) } else { golly };
            golly.args("-m 0").arg(&file)
        });
        let lidka =
            if writes { lidka_run("-g 0", file) } else { bench.info(&file, 0, "--threads 1") };
        let [lidka, golly] = bench.time([lidka, Case::new(golly, read_bgolly)])?;
        report
            .measured(row, [("Lidka", time_and_memory(lidka)), ("Golly", time_and_memory(golly))]);
        report.ratio(format!("{row}: Lidka / Golly"), speed_up(lidka, golly), Target::AtLeast(5.0));
    }

    let row = "read, step and write 16384x16384";
    if report.starts(row) {
        let file = bench.soup(16384, 16384, "B3/S23:T16384,16384")?;
        let [lidka] = bench.time([lidka_run("-g 100", file)])?;
        report.measured(row, [("Lidka", time_and_memory(lidka))]);
        let allowed_bytes = 16384.0 * 16384.0 * 3.0 / 8.0 + 32.0 * MEGABYTE;
        let share = lidka.map(|sample| sample.peak_bytes / allowed_bytes);
        report.ratio("16384x16384: memory / (3 bits a cell + 32 MB)", share, Target::AtMost(1.0));
    }
    Ok(())
}
