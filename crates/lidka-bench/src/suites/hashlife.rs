//! Regular patterns, run very far.

use super::{Suite, compare_engines, each_engine};
use crate::bench::Bench;
use crate::report::Target::{AtLeast, AtMost, Unset};
use crate::report::{Report, fastest, geometric_mean, speed_up, time, time_and_memory};
use crate::timing::Sample;
use anyhow::Result;

pub const SUITE: Suite = Suite {
    name: "hashlife",
    title: "HashLife",
    method: "Whole processes on one thread with default flags, on patterns that come with Golly: \
             time and peak memory. Golly has 4,000 MB and the best of five step sizes. The net time \
             of gol_engines leaves out the clearing of its table and the writing of its result.",
    run,
};

/// Files in Golly's `HashLife` folder, and the base-2 logarithm of the generations to run.
const WORKLOADS: [(&str, u32); 7] = [
    ("metacatacryst.mc", 31),
    ("gotts-dots.mc", 36),
    ("hashlife-oddity2.mc", 21),
    ("linear-propagator-p237228340.mc.gz", 23),
    ("demonoid-c512-hashlife-friendly.mc.gz", 19),
    ("metapixel-parity64.mc.gz", 21),
    ("unlimited-novelty.mc", 17),
];

fn run(bench: &Bench, report: &mut Report) -> Result<()> {
    let mut speed_ups = Vec::new();
    for (name, exponent) in WORKLOADS {
        let short_name = name.split(['-', '.']).take(2).filter(|word| *word != "mc");
        let row = format!("{} at 2^{exponent}", short_name.collect::<Vec<_>>().join("-"));
        if !report.starts(&row) {
            continue;
        }
        let file = bench.golly_pattern(&format!("HashLife/{name}"))?;
        let generations = 1 << exponent;
        let steps = [2, 4, 7, 10].map(|shift| generations >> shift);
        let [auto, dense, tiles, hashlife] = each_engine(bench, &file, generations);
        let [auto, net, lifelib, golly, forced @ ..] = bench.time([
            auto,
            bench.gol_engines(&["hashlife-st"], &file, exponent),
            bench.lifelib(&["hashlife"], &file, generations),
            bench.golly(&["HashLife"], &steps, &file, generations),
            dense,
            tiles,
            hashlife,
        ])?;
        let whole = net.map(|net| Sample { seconds: net.process_seconds, ..net });
        let best_peer = fastest([net, lifelib, golly]);
        report.ratio(format!("{row}: Lidka / best peer"), speed_up(auto, best_peer), AtLeast(1.0));
        let memory = auto.zip(golly).map(|(ours, theirs)| ours.peak_bytes / theirs.peak_bytes);
        report.ratio(format!("{row}: memory / Golly's"), memory, AtMost(1.0));
        let best_engine = compare_engines(report, &row, auto, forced);
        let cells = [
            ("Lidka", time_and_memory(auto)),
            ("gol_engines", time_and_memory(whole)),
            ("net", time(net)),
            ("lifelib", time_and_memory(lifelib)),
            ("Golly", time_and_memory(golly)),
            best_engine,
        ];
        report.measured(&row, cells);
        speed_ups.push([whole, net, lifelib, golly].map(|peer| speed_up(auto, peer)));
    }
    let peers = [
        ("gol_engines", AtLeast(2.0)),
        ("gol_engines net", AtLeast(2.0)),
        ("lifelib", Unset),
        ("Golly", Unset),
    ];
    for (index, (peer, target)) in peers.into_iter().enumerate() {
        let mean = geometric_mean(speed_ups.iter().map(|row| row[index]));
        report.ratio(format!("geometric mean: Lidka / {peer}"), mean, target);
    }
    Ok(())
}
