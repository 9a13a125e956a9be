//! What Life players call the objects that they meet most.

use crate::Rule;

/// The name of a common object of Conway's Life. Under other rules nothing has a name.
pub(super) fn object_name(rule: &Rule, apgcode: &str) -> Option<&'static str> {
    let mut entries = include_str!("names.txt").lines().filter_map(|line| line.split_once(' '));
    let (_, name) = entries.find(|&(code, _)| code == apgcode)?;
    rule.is_life().then_some(name)
}
