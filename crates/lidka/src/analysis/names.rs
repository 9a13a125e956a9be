//! What Life players call the objects that they meet most.

use crate::Rule;

/// Each apgcode with its name.
fn entries() -> impl Iterator<Item = (&'static str, &'static str)> {
    include_str!("names.txt").lines().filter_map(|line| line.split_once(' '))
}

/// The puffers that soups make, which have no shape in their codes.
const PUFFERS: [(&str, &str); 2] = [
    ("yl144_1_16_afb5f3db909e60548f086e22ee3353ac", "block-laying switch engine"),
    ("yl384_1_59_7aeb1999980c43b4945fb7fcdb023326", "glider-producing switch engine"),
];

/// The name of a common object of Conway's Life. Under other rules nothing has a name.
pub(super) fn object_name(rule: &Rule, apgcode: &str) -> Option<&'static str> {
    let (_, name) = entries().chain(PUFFERS).find(|&(code, _)| code == apgcode)?;
    rule.is_life().then_some(name)
}

/// The apgcode of the object that reports call by this name.
#[cfg(feature = "internal")]
pub fn apgcode_of_name(name: &str) -> Option<&'static str> {
    entries().find(|(_, known)| known.eq_ignore_ascii_case(name)).map(|(code, _)| code)
}
