//! Chaotic and sparse patterns on the plane.

use super::machine::{compare_gains, register_work};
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
    /// One of Golly's.
    Methuselah(&'static str),
    Soup {
        side: u64,
    },
}

const WORKLOADS: [(&str, Input, u64); 8] = [
    ("acorn at 5,206", Input::Builtin("acorn"), 5206),
    ("rabbits at 17,332", Input::Builtin("rabbits"), 17_332),
    ("Blom at 23,314", Input::Methuselah("blom.rle"), 23_314),
    ("Justyna at 26,458", Input::Methuselah("justyna.rle"), 26_458),
    ("Iwona at 28,786", Input::Methuselah("iwona.rle"), 28_786),
    ("Lidka at 29,056", Input::Builtin("lidka"), 29_056),
    ("1024x1024 soup at 10,000", Input::Soup { side: 1024 }, 10_000),
    ("4096x4096 soup at 100", Input::Soup { side: 4096 }, 100),
];

fn run(bench: &Bench, report: &mut Report) -> Result<()> {
    let (mut over_lifelib, mut over_golly, mut methuselahs) = (Vec::new(), Vec::new(), Vec::new());
    for (row, start, generations) in WORKLOADS {
        if !report.starts(row) {
            continue;
        }
        let file = match start {
            Input::Builtin(name) => bench.builtin(name)?,
            Input::Methuselah(name) => bench.golly_pattern(&format!("Life/Methuselahs/{name}"))?,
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
        if !matches!(start, Input::Soup { .. }) {
            methuselahs.push(speed_up(auto, lifelib));
        }
    }
    let comparison = "geometric mean of the methuselahs: Lidka / lifelib";
    report.ratio(comparison, geometric_mean(methuselahs), AtLeast(3.0));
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
        let [one, two] = [1, 2].map(|threads| {
            let flags = format!("--engine tiles --threads {threads}");
            if is_whole {
                return bench.info(&file, 100, &flags);
            }
            let program = bench.worker(format!("step 4096 4096 100 3 --edges open {flags}"));
            Case::self_timed([program])
        });
        let [registers_one, registers_two] = register_work(bench, lidka::instruction_sets()[0]);
        let [one, two, registers @ ..] = bench.time([one, two, registers_one, registers_two])?;
        report.measured(row, [("Lidka", time(one)), ("two threads", time(two))]);
        report.ratio(format!("{row}: two threads / one"), speed_up(two, one), AtLeast(1.0));
        // The whole process also reads the file, on one thread.
        if !is_whole {
            compare_gains(report, row, [one, two], registers);
        }
    }
    Ok(())
}
