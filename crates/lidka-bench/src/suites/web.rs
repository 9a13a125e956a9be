//! The dense engine in a browser.

use super::Suite;
use crate::bench::{Bench, workspace};
use crate::process::Program;
use crate::report::Target::{AtLeast, Unset};
use crate::report::{Report, figure, speed_up};
use crate::timing::{Case, Sample};
use anyhow::Result;

pub const SUITE: Suite = Suite {
    name: "web",
    title: "The web page",
    method: "Billions of cell updates a second on half-full soup on a torus, stepping alone on one \
             thread. The page's engine runs in headless Chromium, on vectors of 128 bits.",
    run,
};

const SIDE: u64 = 2048;
const GENERATIONS: u64 = 1000;

fn run(bench: &Bench, report: &mut Report) -> Result<()> {
    let row = format!("{SIDE}x{SIDE}");
    if !report.starts(&row) {
        return Ok(());
    }
    let is_built = workspace().join("web/dist/lidka.wasm").exists();
    if !is_built {
        eprintln!("left out: the page is not built; run web/build");
    }
    let file = bench.soup(SIDE, SIDE, &format!("B3/S23:T{SIDE},{SIDE}"))?;
    let script = Program::new("node").arg(workspace().join("web/test/rate.js"));
    let page = is_built.then(|| script.arg(file).arg(GENERATIONS.to_string()));
    let native = bench.worker(format!("step {SIDE} {SIDE} {GENERATIONS} 5 --edges wrap"));
    let has_avx2 = lidka::instruction_sets().contains(&"avx2");
    let on_avx2 = has_avx2.then(|| native.clone().env("LIDKA_SIMD", "avx2"));
    let [native, avx2, page] = bench.time([Some(native), on_avx2, page].map(Case::self_timed))?;
    let rate = |sample: Option<Sample>| {
        sample.map(|sample| figure((SIDE * SIDE * GENERATIONS) as f64 / sample.seconds / 1e9))
    };
    let columns = [("browser", page), ("native", native), ("on AVX2", avx2)];
    report.measured(&row, columns.map(|(heading, sample)| (heading, rate(sample))));
    report.ratio("browser / native", speed_up(page, native), AtLeast(0.25));
    report.ratio("browser / native on AVX2", speed_up(page, avx2), Unset);
    Ok(())
}
