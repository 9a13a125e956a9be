//! The rule families that Golly gained after 3.3, and the von Neumann machines.

use super::Suite;
use crate::bench::Bench;
use crate::peers::{bgolly, golly_case};
use crate::report::{Report, Target::AtLeast, speed_up, time};
use Start::{File, OnGrid, Soup, WithRule};
use anyhow::Result;

pub const SUITE: Suite = Suite {
    name: "golly5",
    title: "The rules of Golly 5",
    method: "Whole processes on one thread with default flags, against the best step size of the \
             Golly in --golly5. Soups are half full, 256x256, and lie on the unbounded plane.",
    run,
};

#[derive(Clone, Copy)]
enum Start {
    Soup(&'static str),
    /// A file in Golly's `Patterns`.
    File(&'static str),
    /// One on a bounded grid, where Golly takes no step size but 1.
    OnGrid(&'static str),
    /// One under another rule.
    WithRule(&'static str, &'static str),
}

/// Golly's algorithm and Lidka's least lead, with each start and its generations.
type Family = (&'static str, f64, &'static [(Start, u64)]);

const FAMILIES: [Family; 5] = [
    (
        "Super",
        3.0,
        &[
            (Soup("LifeHistory"), 1024),
            (Soup("B3/S2-i34qSuper"), 1024),
            (WithRule("Life/Guns/p690-PT-Cordership-gun.rle", "LifeHistory"), 1 << 16),
            (WithRule("Life/Signal-Circuitry/constructor-memory-tape.rle", "LifeHistory"), 1 << 14),
            (File("Non-Totalistic/MarBlocks/five-margolus-media.rle"), 1 << 18),
            (File("Non-Totalistic/Oscillators/rro-p420.rle"), 1 << 14),
            (File("Non-Totalistic/Replicators/fractal-envelope.rle"), 1 << 14),
            (OnGrid("Super/art-on-a-torus-LifeSuper.rle"), 1024),
            (File("Super/crystal-cathedral-09-novelty.rle"), 1 << 18),
            (File("Super/exploratorium.rle.gz"), 1024),
        ],
    ),
    ("Super", 1.0, &[(Soup("B36/S23Investigator"), 1024)]),
    ("QuickLife", 1.0, &[(Soup("B2o/S2m34H"), 16_384), (Soup("B2-p3o/S2m34-oH"), 1024)]),
    (
        "JvN",
        1.0,
        &[
            (File("Self-Rep/JvN/sphinx.mc.gz"), 1 << 18),
            (File("Self-Rep/JvN/NP-replicator.rle.gz"), 1 << 18),
            (File("Self-Rep/JvN/Hutton-replicator.rle"), 1 << 14),
        ],
    ),
    (
        "Larger than Life",
        1.0,
        &[
            (Soup("R5,C2,S22-38,B23-30,N2"), 128),
            (Soup("R5,C2,S16-28,B17-22,NB"), 128),
            (Soup("R5,C2,S16-28,B17-22,ND"), 128),
            (Soup("R5,C2,S6-10,B7-8,N+"), 128),
            (Soup("R5,C2,S6-10,B7-8,NX"), 128),
            (Soup("R5,C2,S11-19,B12-15,N*"), 128),
            (Soup("R5,C2,S11-19,B12-15,N#"), 128),
            (Soup("R5,C2,S25-43,B26-33,NH"), 128),
            (Soup("R5,C2,S8-14,B9-11,NA"), 128),
            (Soup("R5,C2,S4-7,B5-6,N3"), 128),
            (Soup("R5,C2,S50-86,B51-67,NL"), 128),
            (Soup("R5,C2,S360-620,B360-480,NG"), 128),
            (Soup("R2,C2,S3-6,8,B4-5,N@b1507e"), 128),
            (Soup("R2,C2,S9-17,B10-13,NW1202121312031302131212029"), 128),
            (Soup("R1,C3,S4,6,B2-3,5,NW321111232,012"), 128),
            (Soup("R2,C2,S6-16,B0-5,13"), 128),
            (File("Larger-than-Life/crystal-chaos.rle"), 1024),
            (File("Larger-than-Life/hexagonal-grid-orthogonal-solid-ship.rle"), 4096),
            (File("Larger-than-Life/triangular-grid-orthogonal-solid-ship.rle"), 4096),
        ],
    ),
];

fn run(bench: &Bench, report: &mut Report) -> Result<()> {
    let folder = bench.settings.golly5.as_deref();
    for (algorithm, target, workloads) in FAMILIES {
        for &(start, generations) in workloads {
            let file_name = |path: &'static str| path.rsplit('/').next().unwrap_or(path);
            let name = match start {
                Soup(rule) => format!("soup of {rule}"),
                File(path) | OnGrid(path) => file_name(path).to_owned(),
                WithRule(path, rule) => format!("{} in {rule}", file_name(path)),
            };
            let row = format!("{algorithm}: {name} at {generations}");
            if !report.starts(&row) {
                continue;
            }
            let file = match (start, folder) {
                (Soup(rule), _) => bench.soup(256, 256, rule)?,
                (File(path) | OnGrid(path), Some(folder)) => {
                    bench.unpacked(&folder.join("Patterns").join(path))?
                }
                (WithRule(path, rule), Some(folder)) => {
                    let file = bench.scratch(file_name(path));
                    let convert = bench.lidka(format!("run -g 0 --rule {rule} -o")).arg(&file);
                    convert.arg(folder.join("Patterns").join(path)).run()?;
                    file
                }
                (_, None) => {
                    report.ratio(format!("{row}: Lidka / Golly 5"), None, AtLeast(target));
                    continue;
                }
            };
            let steps =
                &[1, generations / 64, generations][..if let OnGrid(_) = start { 1 } else { 3 }];
            let program = folder.map(|it| bgolly(&it.join("bgolly"), &it.join("Rules"), algorithm));
            let golly = golly_case(program, steps, &file, generations);
            let [lidka, golly] =
                bench.time([bench.info(&file, generations, "--threads 1"), golly])?;
            report.measured(&row, [("Lidka", time(lidka)), ("Golly 5", time(golly))]);
            report.ratio(
                format!("{row}: Lidka / Golly 5"),
                speed_up(lidka, golly),
                AtLeast(target),
            );
        }
    }
    Ok(())
}
