//! The birth and survival notation of Life-like, isotropic and Generations rules: `B3/S23`, `23/3`,
//! `b3s23`, `B2-a/S12`, `B2/S34H`, `B2o/S2m34H`, `345/2/4`, `B2/S345/C4` and `g4b2s345`.

use super::WindowTable;
use super::cursor::Cursor;
use super::hensel::Conditions;
use crate::Result;

const NEIGHBOURHOODS: [(&str, usize); 3] =
    [("V", WindowTable::VON_NEUMANN), ("H", WindowTable::HEXAGONAL), ("", WindowTable::MOORE)];

/// Gives the table, the number of states and the window bits of the neighbours.
pub(super) fn parse(mut cursor: Cursor) -> Result<(WindowTable, u16, usize)> {
    // The neighbourhood comes late, but decides which counts are valid.
    let mentions = |letter: &str| cursor.rest().to_ascii_uppercase().contains(letter);
    let (suffix, neighbours) = NEIGHBOURHOODS
        .into_iter()
        .find(|(letter, _)| mentions(letter))
        .unwrap_or(NEIGHBOURHOODS[2]);
    let mut states = None;
    if cursor.eat("g") {
        states = Some(parse_states(&mut cursor)?);
        cursor.eat("/");
    }

    let first_is_birth = parse_label(&mut cursor);
    let first = Conditions::parse(&mut cursor, neighbours)?;
    let has_separator = cursor.eat("/") || cursor.eat("_");
    let second_start = cursor.clone();
    let second_is_birth = parse_label(&mut cursor);
    if first_is_birth.is_some() && first_is_birth == second_is_birth {
        return Err(second_start.error("birth and survival may each be given once"));
    }
    if first_is_birth.or(second_is_birth).is_none() && !has_separator {
        return Err(second_start.error("expected '/', as in B3/S23 or 23/3"));
    }
    let second = Conditions::parse(&mut cursor, neighbours)?;

    let has_suffix = cursor.eat(suffix);
    if states.is_none() && (cursor.eat("/") || cursor.eat("_")) {
        let _ = cursor.eat("c") || cursor.eat("g");
        states = Some(parse_states(&mut cursor)?);
    }
    if !has_suffix {
        cursor.eat(suffix);
    }
    cursor.expect_end()?;
    let first_is_birth = first_is_birth.unwrap_or(second_is_birth == Some(false));
    let halves = if first_is_birth { [first, second] } else { [second, first] };
    Ok((Conditions::table(halves, neighbours), states.unwrap_or(2), neighbours))
}

/// `Some(true)` after a B, and `Some(false)` after an S.
fn parse_label(cursor: &mut Cursor) -> Option<bool> {
    if cursor.eat("b") { Some(true) } else { cursor.eat("s").then_some(false) }
}

pub(super) fn parse_states(cursor: &mut Cursor) -> Result<u16> {
    Ok(cursor.number("the number of states", 2..=256)? as u16)
}

/// The canonical spelling, if this notation has one.
pub(super) fn spell(table: &WindowTable, states: u16) -> Option<String> {
    NEIGHBOURHOODS.into_iter().find_map(|(suffix, neighbours)| {
        // A rule that ignores all its neighbours needs no suffix.
        if !suffix.is_empty() && (!table.depends_only_on(neighbours) || table.depends_only_on(0)) {
            return None;
        }
        spell_on(table, states, neighbours)
    })
}

/// The spelling as a rule with these neighbours, if there is one.
pub(super) fn spell_on(table: &WindowTable, states: u16, neighbours: usize) -> Option<String> {
    let (suffix, _) = NEIGHBOURHOODS.into_iter().find(|&(_, known)| known == neighbours)?;
    let halves =
        [0, WindowTable::CENTRE].map(|centre| Conditions::of_table(table, centre, neighbours));
    (Conditions::table(halves, neighbours) == *table).then(|| {
        let [birth, survival] = halves.map(|conditions| conditions.spell(neighbours));
        match states {
            2 => format!("B{birth}/S{survival}{suffix}"),
            _ => format!("{survival}/{birth}/{states}{suffix}"),
        }
    })
}

/// The least and the greatest isotropic table that agree with `table` on the `used` windows. `None`
/// unless it is isotropic itself, on squares or on hexagons.
pub(super) fn isotropic_range(table: &WindowTable, used: &WindowTable) -> Option<[WindowTable; 2]> {
    let is_isotropic = |&neighbours: &usize| spell_on(table, 2, neighbours).is_some();
    let neighbours = [WindowTable::MOORE, WindowTable::HEXAGONAL].into_iter().find(is_isotropic)?;
    let ignored = WindowTable::MOORE & !neighbours;
    let variants = || (0..=ignored).filter(|bits| bits & !ignored == 0);
    let seen =
        WindowTable::from_fn(|window| variants().any(|bits| used.get(window & !ignored | bits)));
    let halves =
        [0, WindowTable::CENTRE].map(|centre| Conditions::of_table(&seen, centre, neighbours));
    let fixed = Conditions::table(halves, neighbours);
    let with_rest =
        |rest| WindowTable::from_fn(|at| if fixed.get(at) { table.get(at) } else { rest });
    Some([false, true].map(with_rest))
}

/// Whether it is an isotropic hexagonal rule and not totalistic. Golly has no notation for those.
pub(super) fn has_hexagonal_letters(table: &WindowTable) -> bool {
    // Every rule that is read is asked this, and most need not be spelled for it.
    table.depends_only_on(WindowTable::HEXAGONAL)
        && spell_on(table, 2, WindowTable::HEXAGONAL)
            .is_some_and(|text| text.contains(['o', 'm', 'p']))
}
