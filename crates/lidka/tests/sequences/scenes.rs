//! Starting patterns made of ash, ships, guns and soups.

use arbitrary::{Result, Unstructured};
use lidka::{Document, Options, Pattern, Rect, Rule, Soup, Transform};

const RULES: [&str; 6] =
    ["B38/S23", "B3/S2-i34q", "345/2/4", "B026/S1", "LifeHistory", "R2,C0,M1,S5..9,B7..8,NM"];
const GRIDS: [&str; 8] = [
    ":T300,200",
    ":P260,300",
    ":K200*,240",
    ":T3000,2000",
    ":P2500,3000",
    ":T0,400",
    ":P500,0",
    ":T2000+7,1500",
];

/// Engines treat each short period differently, so these have 1, 2, 4 and 8.
const ASH: [&str; 4] = ["block", "blinker", "xp4_37bkic", "xp8_gk2gb3z11"];
/// With whether each flies down to the right. The others fly straight to the left.
const SHIPS: [(&str, bool); 6] = [
    ("glider", true),
    ("glider", true),
    ("glider", true),
    ("lwss", false),
    ("hwss", false),
    ("loafer", false),
];
const OTHERS: [&str; 5] = ["gosper-gun", "simkin-gun", "r-pentomino", "pulsar", "pentadecathlon"];

const TRANSFORMS: [Transform; 6] = [
    Transform::Identity,
    Transform::FlipX,
    Transform::FlipY,
    Transform::Rotate180,
    Transform::RotateClockwise,
    Transform::Transpose,
];

/// Ash, a reaction that ends, ships and perhaps more. A plain scene is Life on the plane.
pub fn scene(is_plain: bool, choices: &mut Unstructured) -> Result<Document> {
    let rule = if !is_plain && choices.ratio(1, 3)? { choices.choose(&RULES)? } else { "B3/S23" };
    let has_grid = !is_plain && choices.ratio(1, 3)? && !rule.starts_with('R');
    let grid = if has_grid { choices.choose(&GRIDS)? } else { "" };
    let (rule, topology) = Rule::parse_with_grid(&format!("{rule}{grid}"), &[]).unwrap();

    let mut cells = copies("diehard", choices.int_in_range(0..=10)?, choices)?;
    for _ in 0..2 {
        cells = beside(&cells, &ash(choices)?, choices)?;
    }
    if choices.ratio(1, if is_plain { 6 } else { 2 })? {
        cells = beside(&cells, &part(choices)?, choices)?;
    }
    for _ in 0..*choices.choose(&[0, 1, 1, 1, 1, 2, 4])? {
        cells = turned(with_ship(&cells, choices)?, choices)?;
    }
    let mut document = Document::new(cells, rule, topology).unwrap();
    document.set_generation(choices.int_in_range(0..=3)?);
    Ok(document)
}

/// Anything, in state 1 and near the origin.
pub fn part(choices: &mut Unstructured) -> Result<Pattern> {
    let cells = match choices.int_in_range(0..=4)? {
        0 => ash(choices)?,
        1 => copies(choices.choose(&SHIPS)?.0, choices.int_in_range(1..=4)?, choices)?,
        2 => {
            let side = choices.int_in_range(3..=40)?;
            let soup = Soup::new(side, side).seed(choices.arbitrary::<u8>()?.into());
            soup.pattern(&Options::new()).unwrap()
        }
        _ => named(choices.choose(&OTHERS)?),
    };
    turned(cells, choices)
}

fn ash(choices: &mut Unstructured) -> Result<Pattern> {
    copies(choices.choose(&ASH)?, *choices.choose(&[1, 1, 1, 4])?, choices)
}

/// Adds `part` to the left of `cells`, where the two may or may not come to touch.
fn beside(cells: &Pattern, part: &Pattern, choices: &mut Unstructured) -> Result<Pattern> {
    let x = bounds(cells).x() - bounds(part).right() - choices.int_in_range(10..=100)?;
    Ok(cells.union(&part.translate(x, choices.int_in_range(-100..=100)?).unwrap()).unwrap())
}

/// Adds a ship. Most are leaving `cells`, and some are heading for them.
fn with_ship(cells: &Pattern, choices: &mut Unstructured) -> Result<Pattern> {
    let (&(name, flies_right), bounds) = (choices.choose(&SHIPS)?, bounds(cells));
    let (gap, is_leaving) = (choices.int_in_range(10..=250)?, choices.ratio(5, 6)?);
    let x = if flies_right == is_leaving { bounds.right() + gap } else { bounds.x() - gap };
    let y = if flies_right { x.clone() } else { 0.into() } + choices.int_in_range(-100..=100)?;
    Ok(cells.union(&named(name).translate(x, y).unwrap()).unwrap())
}

fn turned(cells: Pattern, choices: &mut Unstructured) -> Result<Pattern> {
    Ok(cells.transform(*choices.choose(&TRANSFORMS)?).unwrap())
}

/// `side` by `side` copies of an object, around the origin.
fn copies(name: &str, side: i64, choices: &mut Unstructured) -> Result<Pattern> {
    let (object, spacing) = (named(name).cells().unwrap(), choices.int_in_range(40..=60)?);
    let corners = (0..side * side).map(|index| [index % side, index / side].map(|n| n - side / 2));
    let cells = corners.flat_map(|[column, row]| {
        object.iter().map(move |&(x, y, state)| (column * spacing + x, row * spacing + y, state))
    });
    Ok(Pattern::from_cells(cells).unwrap())
}

fn named(name: &str) -> Pattern {
    name.parse::<Document>().unwrap().pattern().clone()
}

pub fn bounds(cells: &Pattern) -> Rect {
    cells.bounds().unwrap_or(Rect::new(0, 0, 0, 0))
}
