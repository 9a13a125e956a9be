//! Conditions on a cell's neighbours: counts (`23`), which Hensel's letters may narrow (`2-a3ij`),
//! or among hexagons Callahan's (`2o3-m`).
//!
//! A set of conditions holds, for each count, a mask with one bit a letter. A count that has no
//! letters has one bit.

use super::WindowTable;
use super::cursor::Cursor;
use crate::Result;

const NW: usize = 256;
const N: usize = 128;
const NE: usize = 64;
const W: usize = 32;
const E: usize = 8;
const SW: usize = 4;
const S: usize = 2;
const SE: usize = 1;

/// One arrangement for each letter of the counts 0 to 4. Counts 5 to 8 are their complements.
#[rustfmt::skip]
const ARRANGEMENTS: [&[(char, usize)]; 5] = [
    &[(' ', 0)],
    &[('c', NE), ('e', N)],
    &[('a', N | NE), ('c', NE | SE), ('e', N | E), ('i', N | S), ('k', N | SE), ('n', NE | SW)],
    &[
        ('a', N | NE | E), ('c', NE | SE | SW), ('e', N | E | S), ('i', NE | E | SE),
        ('j', N | E | SE), ('k', N | E | SW), ('n', N | NE | SE), ('q', N | NE | SW),
        ('r', N | NE | S), ('y', N | SE | SW),
    ],
    &[
        ('a', N | NE | E | SE), ('c', NE | SE | SW | NW), ('e', N | E | S | W),
        ('i', N | NE | SE | S), ('j', N | E | S | SW), ('k', N | E | SE | SW),
        ('n', NE | E | SE | SW), ('q', N | NE | E | SW), ('r', N | NE | E | S),
        ('t', N | SE | S | SW), ('w', NE | E | S | SW), ('y', N | NE | SE | SW),
        ('z', N | NE | S | SW),
    ],
];

/// For each window, the index of its letter among those of its count.
const LETTER_INDEX: [u8; 512] = {
    let mut indexes = [0; 512];
    let mut count = 0;
    while count <= 4 {
        let mut index = 0;
        while index < ARRANGEMENTS[count].len() {
            let (mut window, mut image) = (ARRANGEMENTS[count][index].1, 0);
            // Flipping and transposing in turn visits all eight orientations.
            while image < 8 {
                indexes[window] = index as u8;
                if count < 4 {
                    indexes[window ^ WindowTable::MOORE] = index as u8;
                }
                window = if image % 2 == 0 { flip(window) } else { transpose(window) };
                image += 1;
            }
            index += 1;
        }
        count += 1;
    }
    indexes
};

const fn flip(window: usize) -> usize {
    (window & 0o700) >> 6 | window & 0o070 | (window & 0o007) << 6
}

const fn transpose(window: usize) -> usize {
    window & (NW | SE)
        | (window & (N | E)) >> 2
        | (window & (W | S)) << 2
        | (window & NE) >> 4
        | (window & SW) << 4
}

/// The neighbours of a hexagon, going round it.
const HEXAGONAL_RING: [usize; 6] = [N, E, SE, S, W, NW];

/// The letters of a count. A blank stands for a count that has none.
fn letters(count: usize, neighbours: usize) -> Vec<char> {
    match (neighbours, count) {
        (WindowTable::MOORE, _) => {
            ARRANGEMENTS[count.min(8 - count)].iter().map(|&(letter, _)| letter).collect()
        }
        (WindowTable::HEXAGONAL, 2..=4) => vec!['o', 'm', 'p'],
        _ => vec![' '],
    }
}

fn all_letters(count: usize, neighbours: usize) -> u16 {
    (1 << letters(count, neighbours).len()) - 1
}

/// The index of the letter of `live`, which is a part of `neighbours`.
fn letter_index(live: usize, neighbours: usize) -> u32 {
    match (neighbours, live.count_ones()) {
        (WindowTable::MOORE, _) => LETTER_INDEX[live].into(),
        (WindowTable::HEXAGONAL, count @ 2..=4) => {
            // The letters are ortho, meta and para, as for the atoms around a benzene ring.
            let is_live = |place: usize| live & HEXAGONAL_RING[place % 6] != 0;
            let runs = (0..6).filter(|&place| is_live(place) && !is_live(place + 1)).count() as u32;
            let is_opposite =
                count != 3 && (0..3).all(|place| is_live(place) == is_live(place + 3));
            runs - 1 + u32::from(is_opposite)
        }
        _ => 0,
    }
}

/// The arrangements of neighbours under which a cell is born, or survives.
#[derive(Clone, Copy, Default)]
pub(super) struct Conditions([u16; 9]);

impl Conditions {
    /// Reads as many conditions as there are, for a cell with the given neighbours.
    pub(super) fn parse(cursor: &mut Cursor, neighbours: usize) -> Result<Self> {
        let (mut conditions, most) = (Self::default(), neighbours.count_ones() as usize);
        while let Some(count) = cursor.peek().and_then(|digit| digit.to_digit(10)) {
            let count = count as usize;
            if count > most {
                return Err(cursor.error(format!("a cell has only {most} neighbours, not {count}")));
            }
            cursor.skip(1);
            let is_negated = neighbours != WindowTable::VON_NEUMANN && cursor.eat("-");
            let (known, mut mask) = (letters(count, neighbours), 0);
            while let Some(letter) = cursor.peek().filter(|&next| "aceijkmnopqrtwyz".contains(next))
            {
                if neighbours == WindowTable::VON_NEUMANN {
                    return Err(cursor.error("a V rule takes no letters"));
                }
                let Some(index) = known.iter().position(|&known| known == letter) else {
                    let known = String::from_iter(known).replace(' ', "none");
                    return Err(
                        cursor.error(format!("{count} has no letter '{letter}' (it has {known})"))
                    );
                };
                mask |= 1 << index;
                cursor.skip(1);
            }
            let all = all_letters(count, neighbours);
            conditions.0[count] |= if is_negated || mask == 0 { all & !mask } else { mask };
        }
        Ok(conditions)
    }

    /// The conditions that come nearest to `table` for a dead (0) or live (`CENTRE`) `centre`.
    pub(super) fn of_table(table: &WindowTable, centre: usize, neighbours: usize) -> Self {
        let mut conditions = Self::default();
        for window in
            (0..512).filter(|&window| window & !neighbours == 0 && table.get(window | centre))
        {
            conditions.0[window.count_ones() as usize] |= 1 << letter_index(window, neighbours);
        }
        conditions
    }

    /// The table of a rule with these conditions for birth and for survival.
    pub(super) fn table([birth, survival]: [Self; 2], neighbours: usize) -> WindowTable {
        WindowTable::from_fn(|window| {
            let conditions = if window & WindowTable::CENTRE == 0 { &birth } else { &survival };
            let live = window & neighbours;
            conditions.0[live.count_ones() as usize] >> letter_index(live, neighbours) & 1 == 1
        })
    }

    /// The shortest spelling. Of two that are as short, only hexagons take the one with a minus
    /// sign, as lifelib requires.
    pub(super) fn spell(&self, neighbours: usize) -> String {
        let mut text = String::new();
        for (count, &mask) in self.0.iter().enumerate().filter(|&(_, &mask)| mask != 0) {
            text.push(char::from(b'0' + count as u8));
            let missing = all_letters(count, neighbours) & !mask;
            if missing != 0 {
                let sign = u32::from(neighbours == WindowTable::MOORE);
                let is_negated = missing.count_ones() + sign < mask.count_ones();
                let shown = if is_negated { missing } else { mask };
                text.extend(is_negated.then_some('-'));
                let letters = letters(count, neighbours).into_iter().zip(0..);
                text.extend(letters.filter(|(_, bit)| shown >> bit & 1 == 1).map(|it| it.0));
            }
        }
        text
    }
}
