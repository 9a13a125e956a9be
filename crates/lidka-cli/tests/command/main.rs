//! `run`, `info`, `soup` and the command's manners, from the outside.

mod failures;
mod keeping;
mod known_faults;
#[cfg(unix)]
mod manual;
mod misreads;
mod results;
#[cfg(target_os = "linux")]
mod scarcity;
#[cfg(unix)]
mod signals;
mod soup;
#[path = "../support/mod.rs"]
mod support;
mod systems;

use std::collections::BTreeSet;

const GLIDER: &str = "bo$2bo$3o!";

/// The cells that `--to life106` lists.
fn cells(life106: &str) -> BTreeSet<(i64, i64)> {
    let cell = |line: &str| {
        let (x, y) = line.split_once(' ').unwrap();
        (x.parse().unwrap(), y.parse().unwrap())
    };
    life106.lines().filter(|line| !line.starts_with('#')).map(cell).collect()
}
