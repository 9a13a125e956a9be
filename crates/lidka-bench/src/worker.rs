//! Jobs that time one part of the library. Each runs in a process of its own, like a peer, and
//! prints `SECONDS POPULATION`.

use anyhow::Result;
use lidka::picture::{Palette, Theme, Viewport};
use lidka::{Document, Edges, EngineKind, Options, Reader, Rule, Soup, Topology, Universe};
use std::path::PathBuf;
use std::time::Instant;

#[derive(clap::Subcommand)]
pub enum WorkerCommand {
    /// Steps the soup of seed 1, afresh for each repeat, and gives the best time.
    #[command(hide = true)]
    Step {
        width: u64,
        height: u64,
        generations: u64,
        repeats: u64,
        #[arg(long, default_value = "B3/S23")]
        rule: Rule,
        #[arg(long, default_value = "dead")]
        edges: Edges,
        #[arg(long, default_value = "dense")]
        engine: EngineKind,
        #[arg(long, default_value_t = 1)]
        threads: usize,
    },
    /// Steps a square of bytes in place, and gives the time of the best step.
    #[command(hide = true)]
    InPlace { file: PathBuf, side: usize, steps: u64 },
    /// Runs a pattern, and gives the time of one frame of it.
    #[command(hide = true)]
    Frame { generations: u64, file: PathBuf },
}

impl WorkerCommand {
    pub fn run(self) -> Result<()> {
        let mut best = f64::INFINITY;
        let population = match self {
            Self::Step { width, height, generations, repeats, rule, edges, engine, threads } => {
                let options = Options::new().engine(engine).threads(threads);
                let soup = Soup::new(width, height).seed(1).pattern(&options)?;
                let document = Document::new(soup, rule, Topology::board(width, height, edges))?;
                let mut population = 0.into();
                for _ in 0..repeats {
                    let mut universe = Universe::new(document.clone(), &options)?;
                    keep_best(&mut best, || universe.advance(generations))?;
                    population = universe.population();
                }
                population
            }
            Self::InPlace { file, side, steps } => {
                let mut cells = std::fs::read(file)?;
                for _ in 0..steps {
                    keep_best(&mut best, || lidka::board::step_in_place(&mut cells, side, side))?;
                }
                cells.iter().filter(|&&cell| cell == 1).count().into()
            }
            Self::Frame { generations, file } => {
                let options = Options::new().threads(1);
                let mut universe = Universe::new(Reader::new().read_path(&file)?, &options)?;
                universe.advance(generations)?;
                let mut viewport = Viewport::new(1920, 1080);
                let palette = Palette::new(universe.rule(), Theme::default());
                let mut pixels = vec![0xff; 1920 * 1080 * 4];
                keep_best(&mut best, || {
                    if let Some(bounds) = universe.bounds() {
                        viewport.fit(&bounds, 1);
                    }
                    viewport.draw(&universe, &palette, &mut pixels)
                })?;
                universe.population()
            }
        };
        println!("{best} {population}");
        Ok(())
    }
}

fn keep_best(best_seconds: &mut f64, job: impl FnOnce() -> lidka::Result<()>) -> Result<()> {
    let started = Instant::now();
    job()?;
    *best_seconds = best_seconds.min(started.elapsed().as_secs_f64());
    Ok(())
}
