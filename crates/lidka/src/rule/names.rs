//! The rules that are known by name.

use super::cursor::Cursor;
use super::table::RuleFile;
use super::{Rule, TableSource};
use crate::Result;

/// Each name with a notation, or with the text of a `.rule` file.
const NAMES: &[(&str, &str)] = &[
    ("Life", "B3/S23"),
    ("Conway's Life", "B3/S23"),
    ("Conway", "B3/S23"),
    ("Game of Life", "B3/S23"),
    ("HighLife", "B36/S23"),
    ("Seeds", "B2/S"),
    ("Day & Night", "B3678/S34678"),
    ("2x2", "B36/S125"),
    ("34 Life", "B34/S34"),
    ("Amoeba", "B357/S1358"),
    ("Anneal", "B4678/S35678"),
    ("AntiLife", "B0123478/S01234678"),
    ("Assimilation", "B345/S4567"),
    ("Coagulations", "B378/S235678"),
    ("Coral", "B3/S45678"),
    ("Diamoeba", "B35678/S5678"),
    ("DotLife", "B3/S023"),
    ("DryLife", "B37/S23"),
    ("EightLife", "B3/S238"),
    ("Fredkin", "B1357/S02468"),
    ("HoneyLife", "B38/S238"),
    ("Life without Death", "B3/S012345678"),
    ("Live Free or Die", "B2/S0"),
    ("LongLife", "B345/S5"),
    ("Maze", "B3/S12345"),
    ("Mazectric", "B3/S1234"),
    ("Morley", "B368/S245"),
    ("Move", "B368/S245"),
    ("Pedestrian Life", "B38/S23"),
    ("Replicator", "B1357/S1357"),
    ("Serviettes", "B234/S"),
    ("Stains", "B3678/S235678"),
    ("Vote", "B5678/S45678"),
    ("Walled Cities", "B45678/S2345"),
    ("Just Friends", "B2-a/S12"),
    ("tlife", "B3/S2-i34q"),
    ("Brian's Brain", "/2/3"),
    ("Star Wars", "345/2/4"),
    ("Frogs", "12/34/3"),
    ("Lava", "12345/45678/8"),
    ("Bosco", "R5,C0,M1,S34..58,B34..45,NM"),
    ("Bosco's Rule", "R5,C0,M1,S34..58,B34..45,NM"),
    ("Bugs", "R5,C0,M1,S34..58,B34..45,NM"),
    ("Bugsmovie", "R10,C0,M1,S123..212,B123..170,NM"),
    ("Globe", "R8,C0,M0,S163..223,B74..252,NM"),
    ("Majority", "R4,C0,M1,S41..81,B41..81,NM"),
    ("Waffle", "R7,C0,M1,S100..200,B75..170,NM"),
    ("WireWorld", include_str!("builtin/WireWorld.rule")),
    ("LifeHistory", include_str!("builtin/LifeHistory.rule")),
];

/// A name without the case, blanks, hyphens and quotes in which its spellings differ. Other signs
/// count: `Conway++` and `Life-` are not Life.
pub(super) fn fold(name: &str) -> String {
    let name = name.to_lowercase().replace('&', "and");
    let mut folded = name.replace(|c: char| c.is_whitespace() || "-_'’\"“”.,;()".contains(c), "");
    folded.extend(name.ends_with('-').then_some('-'));
    folded
}

pub(super) fn all() -> impl Iterator<Item = &'static str> {
    NAMES.iter().map(|&(name, _)| name)
}

pub(super) fn find(name: &str) -> Option<Result<Rule>> {
    let name = fold(name);
    let &(_, text) = NAMES.iter().find(|(known, _)| fold(known) == name)?;
    Some(if text.starts_with('@') {
        RuleFile::parse(text).and_then(|file| Rule::from_file(file, text, TableSource::Name))
    } else {
        Rule::from_notation(Cursor::new(text, 0, text.len()))
    })
}
