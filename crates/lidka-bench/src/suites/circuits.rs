//! Other rules beside B3/S23, on a board where only the circuit differs.

use super::Suite;
use crate::bench::Bench;
use crate::process::Program;
use crate::report::Target::{self, AtLeast, Unset};
use crate::report::{Report, figure, speed_up};
use crate::timing::{Case, Sample};
use anyhow::Result;

pub const SUITE: Suite = Suite {
    name: "circuits",
    title: "Circuits",
    method: "Billions of cell updates a second, in 4,000 generations of soup on a torus of 2048x2048 \
             with one thread. The time includes making the code and improving the circuit.",
    run,
};

const SIDE: u64 = 2048;
const GENERATIONS: u64 = 4000;

/// Each with its target, as a share of the rate of B3/S23.
const RULES: [(&str, Target); 15] = [
    ("B36/S23", AtLeast(0.6)),
    ("B3678/S34678", AtLeast(0.6)),
    ("B1357/S02468", AtLeast(0.6)),
    ("B0247/S1368", AtLeast(0.6)),
    ("B2/S34H", AtLeast(0.4)),
    ("B2o3-m/S2p46H", AtLeast(0.4)),
    ("B13/S012V", AtLeast(0.4)),
    ("B3/S2-i34q", AtLeast(0.25)),
    ("B2-a/S12", AtLeast(0.25)),
    ("B2ci3ai4c8/S02ae3eijkq4iz5ar6i7e", AtLeast(0.07)),
    ("B2ik3aijn4ant5r6i/S2-ci3-ak4einrtyz5cr6ik7c", AtLeast(0.07)),
    ("LifeHistory", AtLeast(0.25)),
    ("LifeSuper", Unset),
    ("345/2/4", Unset),
    ("WireWorld", AtLeast(0.15)),
];

fn run(bench: &Bench, report: &mut Report) -> Result<()> {
    let program = |rule: &str| -> Program {
        bench.worker(format!("step {SIDE} {SIDE} {GENERATIONS} 1 --edges wrap --rule {rule}"))
    };
    let has_avx2 = lidka::instruction_sets().contains(&"avx2");
    let best = |rule| Case::self_timed([program(rule)]);
    let avx2 = |rule| Case::self_timed(has_avx2.then(|| program(rule).env("LIDKA_SIMD", "avx2")));
    let rate = |sample: Option<Sample>| {
        sample.map(|it| figure((SIDE * SIDE * GENERATIONS) as f64 / it.seconds / 1e9))
    };
    for (rule, target) in RULES {
        if report.starts(rule) {
            let [life, life_on_avx2] = [best("B3/S23"), avx2("B3/S23")].map(Case::on_another_job);
            let [ours, on_avx2, life, life_on_avx2] =
                bench.time([best(rule), avx2(rule), life, life_on_avx2])?;
            report.measured(rule, [("Lidka", rate(ours)), ("on AVX2", rate(on_avx2))]);
            report.ratio(format!("{rule} / B3/S23"), speed_up(ours, life), target);
            let share = speed_up(on_avx2, life_on_avx2);
            report.ratio(format!("{rule} / B3/S23, on AVX2"), share, target);
        }
    }
    Ok(())
}
