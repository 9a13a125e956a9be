//! Runs a pattern file, a built-in pattern or an apgcode, and prints its population on the way.
//!
//! `cargo run --release --example run_pattern -- acorn`

use lidka::{Options, Reader, Universe};

fn main() -> lidka::Result<()> {
    let source = std::env::args().nth(1).unwrap_or_else(|| "gosper-gun".into());
    let reader = Reader::new();
    let document = match reader.read_name(&source)? {
        Some(document) => document,
        None => reader.read_path(&source)?,
    };
    let mut universe = Universe::new(document, &Options::new())?;
    for generations in [0, 100, 10_000, 1_000_000] {
        universe.advance(generations)?;
        println!("generation {}: {} cells", universe.generation(), universe.population());
    }
    Ok(())
}
