//! The rules that are known by name.

use super::cursor::Cursor;
use super::table::RuleFile;
use super::{Rule, Suffix, TableSource, von_neumann};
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
    ("LifeHistory", "B3/S23History"),
    ("LifeSuper", "B3/S23Super"),
    ("LifeInvestigator", "B3/S23Investigator"),
];

/// MCell's names. Many are common words, which a user's own rule file may have too.
const MCELL_NAMES: &[(&str, &str)] = &[
    ("Flakes", "B3/S012345678"),
    ("Inverse Life", "B0123478/S34678"),
    ("Pseudo Life", "B357/S238"),
    ("Seeds (2)", "B2/S"),
    ("HistoricalLife", "B3/S23History"),
    ("Banners", "2367/3457/5"),
    ("BelZhab", "23/23/8"),
    ("BelZhab Sediment", "145678/23/8"),
    ("Bloomerang", "234/34678/24"),
    ("Bombers", "345/24/25"),
    ("Brain 6", "6/246/3"),
    ("Burst", "0235678/3468/9"),
    ("Burst II", "235678/3468/9"),
    ("Caterpillars", "124567/378/4"),
    ("Chenille", "05678/24567/6"),
    ("Circuit Genesis", "2345/1234/8"),
    ("Cooties", "23/2/8"),
    ("Ebb & Flow", "012478/36/18"),
    ("Ebb & Flow II", "012468/37/18"),
    ("Faders", "2/2/25"),
    ("Fireworks", "2/13/21"),
    ("Flaming Starbows", "347/23/8"),
    ("Frozen Spirals", "356/23/6"),
    ("Glisserati", "035678/245678/7"),
    ("Glissergy", "035678/245678/5"),
    ("Lines", "012345/458/3"),
    ("Living on the Edge", "345/3/6"),
    ("Meteor Guns", "01245678/3/8"),
    ("Nova", "45678/2478/25"),
    ("OrthoGo", "3/2/4"),
    ("Prairie on Fire", "345/34/6"),
    ("RainZha", "2/23/8"),
    ("Rake", "3467/2678/6"),
    ("SediMental", "45678/25678/4"),
    ("Snake", "03467/25/6"),
    ("SoftFreeze", "13458/38/6"),
    ("Spirals", "2/234/5"),
    ("Sticks", "3456/2/6"),
    ("Swirl", "23/34/8"),
    ("ThrillGrill", "1234/34/48"),
    ("Transers", "345/26/5"),
    ("Transers II", "0345/26/6"),
    ("Wanderers", "345/34678/5"),
    ("Worms", "3467/25/6"),
    ("Xtasy", "1456/2356/16"),
    ("Majorly", "R7,C0,M1,S113..225,B113..225,NM"),
    ("ModernArt", "R10,C255,M1,S2..3,B3..3,NM"),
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
    let machines = von_neumann::MACHINES.map(|(name, _)| name);
    NAMES.iter().chain(MCELL_NAMES).map(|&(name, _)| name).chain(machines)
}

fn look_up<T: Copy>(name: &str, list: &[(&str, T)]) -> Option<T> {
    let folded = Some(fold(name)).filter(|_| !name.contains(['/', '\\']))?;
    list.iter().find(|(known, _)| fold(known) == folded).map(|&(_, value)| value)
}

fn from_notation(text: &str) -> Result<Rule> {
    Rule::from_notation(Cursor::new(text, 0, text.len()))
}

/// A rule whose name comes before the rule files of an installed Golly.
pub(super) fn find(name: &str) -> Option<Result<Rule>> {
    if let Some(machine) = look_up(name, &von_neumann::MACHINES) {
        return Some(Ok(von_neumann::rule(machine)));
    }
    let text = look_up(name, NAMES)?;
    Some(if text.starts_with('@') {
        RuleFile::parse(text).and_then(|file| Rule::from_file(file, text, TableSource::Name))
    } else {
        from_notation(text)
    })
}

/// A rule whose name counts only if no rule file has it: one of MCell's, or a name with a suffix
/// such as `History`.
pub(super) fn find_last(name: &str) -> Option<Result<Rule>> {
    let mut base = Cursor::new(name, 0, name.len());
    Suffix::strip(&mut base);
    let (base, suffix) = name.split_at(base.rest().len());
    let text = look_up(base, NAMES).or_else(|| look_up(base, MCELL_NAMES))?;
    (!text.starts_with('@')).then(|| from_notation(&format!("{text}{suffix}")))
}
