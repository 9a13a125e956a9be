//! Chaotic and sparse patterns on the plane.

use super::{Suite, compare_engines, each_engine};
use crate::bench::Bench;
use crate::report::Target::{AtLeast, Unset};
use crate::report::{Report, fastest, geometric_mean, speed_up, time};
use crate::timing::Case;
use anyhow::Result;

pub const SUITE: Suite = Suite {
    name: "sparse",
    title: "Sparse patterns",
    method: "Whole processes on one thread with default flags, unless the row says otherwise. \
             lifelib runs `upattern` with the better of its tile sizes.",
    run,
};

enum Input {
    Builtin(&'static str),
    Soup { side: u64 },
}

const WORKLOADS: [(&str, Input, u64); 4] = [
    ("acorn at 5,206", Input::Builtin("acorn"), 5206),
    ("Lidka at 29,056", Input::Builtin("lidka"), 29_056),
    ("1024x1024 soup at 10,000", Input::Soup { side: 1024 }, 10_000),
    ("4096x4096 soup at 100", Input::Soup { side: 4096 }, 100),
];

fn run(bench: &Bench, report: &mut Report) -> Result<()> {
    let (mut over_lifelib, mut over_golly) = (Vec::new(), Vec::new());
    for (row, start, generations) in WORKLOADS {
        if !report.starts(row) {
            continue;
        }
        let file = match start {
            Input::Builtin(name) => bench.builtin(name)?,
            Input::Soup { side } => bench.soup(side, side, "B3/S23")?,
        };
        let [auto, dense, tiles, hashlife] = each_engine(bench, &file, generations);
        let lifelib = bench.lifelib(&["tall-tiles", "tiles"], &file, generations);
        let golly = bench.golly(&["QuickLife"], &[generations], &file, generations);
        let [auto, lifelib, golly, forced @ ..] =
            bench.time([auto, lifelib, golly, dense, tiles, hashlife])?;
        let best_peer = fastest([lifelib, golly]);
        report.ratio(format!("{row}: Lidka / best peer"), speed_up(auto, best_peer), AtLeast(1.0));
        let best_engine = compare_engines(report, row, auto, forced);
        let columns = [("Lidka", auto), ("lifelib", lifelib), ("QuickLife", golly)];
        let [ours, first, second] = columns.map(|(heading, sample)| (heading, time(sample)));
        report.measured(row, [ours, first, second, best_engine]);
        over_lifelib.push(speed_up(auto, lifelib));
        over_golly.push(speed_up(auto, golly));
    }
    report.ratio("geometric mean: Lidka / lifelib", geometric_mean(over_lifelib), AtLeast(3.0));
    report.ratio("geometric mean: Lidka / QuickLife", geometric_mean(over_golly), Unset);

    let row = "R-pentomino at 10^12";
    if report.starts(row) {
        let [auto, forced @ ..] =
            bench.time(each_engine(bench, &bench.builtin("r-pentomino")?, 10u64.pow(12)))?;
        let best_engine = compare_engines(report, row, auto, forced);
        report.measured(row, [("Lidka", time(auto)), best_engine]);
    }
    two_threads(bench, report)
}

fn two_threads(bench: &Bench, report: &mut Report) -> Result<()> {
    for (row, is_whole) in
        [("tiles, 4096x4096 soup at 100", true), ("tiles, the same, stepping alone", false)]
    {
        if !report.starts(row) {
            continue;
        }
        let file = bench.soup(4096, 4096, "B3/S23")?;
        let [one, two] = bench.time([1, 2].map(|threads| {
            let flags = format!("--engine tiles --threads {threads}");
            if is_whole {
                return bench.info(&file, 100, &flags);
            }
            let program = bench.worker(format!("step 4096 4096 100 3 --edges open {flags}"));
            Case::self_timed([program])
        }))?;
        report.measured(row, [("Lidka", time(one)), ("two threads", time(two))]);
        report.ratio(format!("{row}: two threads / one"), speed_up(two, one), AtLeast(1.7));
    }
    Ok(())
}
