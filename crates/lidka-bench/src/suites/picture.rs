//! Drawing a huge pattern.

use super::Suite;
use crate::bench::Bench;
use crate::report::{Report, Target::AtMost, speed_up, time};
use crate::timing::Case;
use anyhow::Result;

pub const SUITE: Suite = Suite {
    name: "picture",
    title: "Pictures",
    method: "The first 1920x1080 frame of the whole pattern, fitting included, beside the process \
             that reaches its generation on one thread.",
    run,
};

fn run(bench: &Bench, report: &mut Report) -> Result<()> {
    let (row, generations) = ("gotts-dots at 2^36", 1 << 36);
    if report.starts(row) {
        let file = bench.golly_pattern("HashLife/gotts-dots.mc")?;
        let frame = bench.worker(format!("frame {generations}")).arg(&file);
        let reaching = bench.info(&file, generations, "--threads 1");
        let [reaching, frame] = bench.time([reaching, Case::self_timed([frame])])?;
        report.measured(row, [("reaching it", time(reaching)), ("frame", time(frame))]);
        report.ratio("time of a frame / of reaching it", speed_up(reaching, frame), AtMost(0.1));
    }
    Ok(())
}
