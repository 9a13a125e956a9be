//! The neighbourhoods of Larger than Life, each as a weight for every cell.

use crate::Result;
use crate::rule::Tiling;
use crate::rule::cursor::Cursor;

/// Which cells within the range are neighbours, and how much each counts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Neighbourhood {
    Moore,
    VonNeumann,
    Circular,
    Euclidean,
    Checkerboard,
    AlignedCheckerboard,
    Cross,
    Saltire,
    Star,
    Hash,
    Hexagonal,
    Asterisk,
    Tripod,
    Triangular,
    Gaussian,
    /// A weight of 0 or 1 for each cell of the square, in reading order.
    Custom(Vec<i8>, Tiling),
    /// Any weight for each.
    Weighted(Vec<i8>, Tiling),
}

use Neighbourhood::*;

const LETTERS: [(&str, Neighbourhood); 15] = [
    ("M", Moore),
    ("N", VonNeumann),
    ("C", Circular),
    ("2", Euclidean),
    ("B", Checkerboard),
    ("D", AlignedCheckerboard),
    ("+", Cross),
    ("X", Saltire),
    ("*", Star),
    ("#", Hash),
    ("H", Hexagonal),
    ("A", Asterisk),
    ("3", Tripod),
    ("L", Triangular),
    ("G", Gaussian),
];

const TILING_SUFFIXES: [(&str, Tiling); 2] = [("H", Tiling::Hexagonal), ("L", Tiling::Triangular)];

impl Neighbourhood {
    /// The weight of the cell at (`x`, `y`) from the centre, both within the [reach](Self::reach).
    /// Among triangles, this is for a centre whose coordinates have an even sum. The other centres
    /// have it upside down.
    pub(super) fn weight(&self, range: i32, x: i32, y: i32) -> i32 {
        let (across, down) = (x.abs(), y.abs());
        let is_inside = match self {
            Moore => true,
            VonNeumann => across + down <= range,
            // x² + y² < (range + ½)², in integers.
            Circular => x * x + y * y <= range * (range + 1),
            Euclidean => x * x + y * y <= range * range,
            Checkerboard => (x + y) % 2 != 0 || (x, y) == (0, 0),
            AlignedCheckerboard => (x + y) % 2 == 0,
            Cross => x == 0 || y == 0,
            Saltire => across == down,
            Star => x == 0 || y == 0 || across == down,
            Hash => across == 1 || down == 1 || (x, y) == (0, 0),
            Hexagonal => (x - y).abs() <= range,
            Asterisk => x == 0 || y == 0 || x == y,
            Tripod => x == y && x >= 0 || x.max(y) == 0,
            Triangular => down <= range && across + down <= 2 * range + i32::from(y < 0),
            Gaussian => return (range + 1 - across) * (range + 1 - down),
            Custom(weights, _) | Weighted(weights, _) => {
                return weights[((y + range) * (2 * range + 1) + x + range) as usize].into();
            }
        };
        is_inside.into()
    }

    /// How many cells away a neighbour can be. A row holds two triangles for each step of range.
    pub(super) fn reach(&self, range: usize) -> usize {
        if *self == Triangular { 2 * range } else { range }
    }

    pub(super) fn tiling(&self) -> Tiling {
        match self {
            Hexagonal | Asterisk | Tripod => Tiling::Hexagonal,
            Triangular => Tiling::Triangular,
            Custom(_, tiling) | Weighted(_, tiling) => *tiling,
            _ => Tiling::Square,
        }
    }

    /// Reads what follows `N`. Also gives the weight of each state, if they are written.
    pub(super) fn parse(
        cursor: &mut Cursor,
        range: usize,
        states: u16,
    ) -> Result<(Self, Option<Vec<u8>>)> {
        let (start, cells) = (cursor.clone(), (2 * range + 1).pow(2));
        if cursor.eat("@") {
            let digits = hex_digits(cursor, &[cells / 4], "a custom neighbourhood of this range")?;
            let bits = digits.iter().flat_map(|digit| [3, 2, 1, 0].map(|bit| digit >> bit & 1));
            let mut weights: Vec<i8> = bits.map(u8::cast_signed).collect();
            weights.insert(cells / 2, 1);
            return Ok((Custom(weights, parse_tiling(cursor)), None));
        }
        if cursor.eat("W") {
            let digits =
                hex_digits(cursor, &[cells, 2 * cells], "a weighted neighbourhood of this range")?;
            let weights = digits.chunks(digits.len() / cells).map(signed_weight).collect();
            let state_weights = cursor
                .eat(",")
                .then(|| hex_digits(cursor, &[states.into()], "the list of state weights"));
            let state_weights = state_weights.transpose()?;
            return Ok((Weighted(weights, parse_tiling(cursor)), state_weights));
        }
        let Some((_, shape)) = LETTERS.into_iter().find(|(letter, _)| cursor.eat(letter)) else {
            let letters = LETTERS.map(|(letter, _)| letter).join(" ");
            return Err(start.error(format!("N is followed by one of {letters} @ W")));
        };
        let most = match shape {
            Triangular => 250,
            Gaussian => 50,
            _ => range,
        };
        if range > most {
            return Err(start.error(format!("this neighbourhood's range must be from 1 to {most}")));
        }
        Ok((shape, None))
    }

    /// What follows `N`.
    pub(super) fn spell(&self, state_weights: Option<&[u8]>) -> String {
        let mut text = match self {
            Custom(weights, _) => {
                let bits = [&weights[..weights.len() / 2], &weights[weights.len() / 2 + 1..]];
                let digit = |bits: &[i8]| bits.iter().fold(0, |digit, bit| 2 * digit + *bit as u8);
                format!("@{}", spell_hex(bits.concat().chunks(4).map(digit), 1))
            }
            Weighted(weights, _) => {
                let digits = if weights.iter().all(|weight| weight.abs() < 8) { 1 } else { 2 };
                let coded =
                    |&weight: &i8| u8::from(weight < 0) << (4 * digits - 1) | weight.unsigned_abs();
                format!("W{}", spell_hex(weights.iter().map(coded), digits))
            }
            _ => {
                let known = LETTERS.iter().find(|(_, shape)| shape == self);
                return known.expect("every fixed shape has a letter").0.to_owned();
            }
        };
        if let Some(weights) = state_weights {
            text += &format!(",{}", spell_hex(weights.iter().copied(), 1));
        }
        let suffix = TILING_SUFFIXES.into_iter().find(|&(_, tiling)| tiling == self.tiling());
        text + suffix.map_or("", |(letter, _)| letter)
    }
}

fn parse_tiling(cursor: &mut Cursor) -> Tiling {
    let suffix = TILING_SUFFIXES.into_iter().find(|(letter, _)| cursor.eat(letter));
    suffix.map_or(Tiling::Square, |(_, tiling)| tiling)
}

/// Reads hexadecimal digits, of which there must be one of `lengths`.
fn hex_digits(cursor: &mut Cursor, lengths: &[usize], what: &str) -> Result<Vec<u8>> {
    let mut digits = Vec::new();
    while let Some(digit) = cursor.peek().and_then(|digit| digit.to_digit(16)) {
        digits.push(digit as u8);
        cursor.skip(1);
    }
    if !lengths.contains(&digits.len()) {
        let lengths = lengths.iter().map(usize::to_string).collect::<Vec<_>>().join(" or ");
        let found = digits.len();
        return Err(cursor.error(format!("{what} has {lengths} hexadecimal digits, not {found}")));
    }
    Ok(digits)
}

/// One or two digits, whose highest bit is the sign.
fn signed_weight(digits: &[u8]) -> i8 {
    let size = digits[1..].iter().fold(digits[0] & 7, |size, digit| 16 * size + digit) as i8;
    if digits[0] >= 8 { -size } else { size }
}

fn spell_hex(values: impl Iterator<Item = u8>, digits: usize) -> String {
    values.map(|value| format!("{value:0digits$x}")).collect()
}
