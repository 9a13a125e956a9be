//! Runs a thousand random soups, lists what they leave, and identifies the longest-lived one.
//!
//! `cargo run --release --example soup_census`

use lidka::analysis::{Census, Limits, Search, Symmetry, identify, search};
use lidka::{Control, Document, Options, Rule, Topology};

fn main() -> lidka::Result<()> {
    let (life, options) = (Rule::default(), Options::new());
    let soups = Search::new(life.clone(), "example", Symmetry::default())?;
    let mut census = Census::new(&soups);
    search(&mut census, 0..1000, &options, &mut Control::new())?;
    for (apgcode, count) in census.iter().take(10) {
        println!("{count:>6}  {}", census.name(apgcode).unwrap_or(apgcode));
    }
    if let Some(longest) = census.longest_lived().next() {
        let soup = Document::new(soups.soup(longest.soup)?, life, Topology::PLANE)?;
        let report = identify(&soup, &Limits::new(), &options, &mut Control::new())?;
        println!("\nSoup {}: {report}", longest.soup);
    }
    Ok(())
}
