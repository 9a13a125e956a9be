//! The other rule families, each on a soup and on a built pattern.

use super::Suite;
use crate::bench::Bench;
use crate::report::{Report, Target::AtLeast, speed_up, time};
use Start::{Golly, Soup};
use anyhow::Result;

pub const SUITE: Suite = Suite {
    name: "rules",
    title: "Other rules",
    method: "Whole processes on one thread with default flags, against Golly's best algorithm and \
             step size for the job. Soups are half full and lie on the unbounded plane.",
    run,
};

#[derive(Clone, Copy)]
enum Start {
    /// A rule and the length of a side.
    Soup(&'static str, u64),
    /// A file in Golly's `Patterns`.
    Golly(&'static str),
}

struct Family {
    name: &'static str,
    algorithms: &'static [&'static str],
    /// Each with its generations, and the step sizes that Golly tries besides its own.
    workloads: &'static [(Start, u64, &'static [u64])],
    soup_target: f64,
    built_target: f64,
}

const FAMILIES: [Family; 6] = [
    Family {
        name: "Life-like",
        algorithms: &["QuickLife", "HashLife"],
        workloads: &[
            (Soup("B36/S23", 1024), 2000, &[2000]),
            (Soup("B3678/S34678", 1024), 1000, &[1000]),
            (Golly("Life-Like/spiral-growth.rle"), 20_000, &[20_000, 32]),
        ],
        soup_target: 4.0,
        built_target: 4.0,
    },
    Family {
        name: "isotropic",
        algorithms: &["QuickLife", "HashLife"],
        workloads: &[
            (Soup("B3/S2-i34q", 1024), 2000, &[2000]),
            (Golly("Non-Totalistic/Sierpinski-builder.rle"), 20_000, &[20_000, 32]),
        ],
        soup_target: 4.0,
        built_target: 4.0,
    },
    Family {
        name: "isotropic, far from Life-like",
        algorithms: &["QuickLife", "HashLife"],
        workloads: &[(Soup("B2ci3ai4c8/S02ae3eijkq4iz5ar6i7e", 512), 8000, &[8000])],
        soup_target: 2.0,
        built_target: 2.0,
    },
    Family {
        name: "Generations",
        algorithms: &["Generations"],
        workloads: &[
            (Soup("345/2/4", 256), 256, &[16, 1]),
            (Golly("Generations/Lava.mcl"), 4096, &[1]),
        ],
        soup_target: 10.0,
        built_target: 1.0,
    },
    Family {
        name: "Larger than Life",
        algorithms: &["Larger than Life"],
        workloads: &[
            (Soup("R5,C0,M1,S34..58,B34..45,NM", 512), 500, &[1]),
            (Golly("Larger-than-Life/GunCollection.rle"), 2000, &[1]),
        ],
        soup_target: 4.0,
        built_target: 4.0,
    },
    Family {
        name: ".rule",
        algorithms: &["RuleLoader"],
        workloads: &[
            (Soup("LifeOnTheEdge", 256), 1024, &[32, 1]),
            (Golly("WireWorld/primes.mc"), 1 << 22, &[1 << 16]),
        ],
        soup_target: 2.0,
        built_target: 2.0,
    },
];

fn run(bench: &Bench, report: &mut Report) -> Result<()> {
    for family in FAMILIES {
        for &(start, generations, steps) in family.workloads {
            let (name, target) = match start {
                Soup(rule, side) => (format!("{side}x{side} soup of {rule}"), family.soup_target),
                Golly(path) => (path.rsplit('/').take(1).collect(), family.built_target),
            };
            let row = format!("{}: {name} at {generations}", family.name);
            if !report.starts(&row) {
                continue;
            }
            let mut algorithms = family.algorithms.to_vec();
            let file = match start {
                Soup(rule, side) => bench.soup(side, side, rule)?,
                Golly(path) => {
                    // The algorithm that is likely faster goes first, to limit the other's time.
                    algorithms.reverse();
                    bench.golly_pattern(path)?
                }
            };
            let golly = bench.golly(&algorithms, steps, &file, generations);
            let [lidka, golly] =
                bench.time([bench.info(&file, generations, "--threads 1"), golly])?;
            report.measured(&row, [("Lidka", time(lidka)), ("Golly", time(golly))]);
            report.ratio(format!("{row}: Lidka / Golly"), speed_up(lidka, golly), AtLeast(target));
        }
    }
    Ok(())
}
