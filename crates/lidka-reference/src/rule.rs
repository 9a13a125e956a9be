//! Rules as functions from a cell's surroundings to its next state.

use std::sync::Arc;

use crate::{history, range, von_neumann};

/// Gives the state at an offset (dx, dy) from the cell being stepped.
pub type Neighbours<'a> = &'a dyn Fn(i64, i64) -> u8;

/// A rule, as a function.
#[derive(Clone)]
pub struct Rule {
    pub(crate) states: u16,
    pub(crate) reach: usize,
    pub(crate) background: Background,
    pub(crate) is_triangular: bool,
    pub(crate) next: Arc<dyn Fn(Neighbours) -> u8 + Send + Sync>,
}

/// Where B0 follows Golly's convention of cells relative to a background.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Background {
    Never,
    OnThePlane,
    OnEveryGrid,
}

/// N, NE, E, SE, S, SW, W, NW.
const RING: [(i64, i64); 8] =
    [(0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)];

/// Callahan's letters for two to four neighbours of a hexagon, each with the live ones going round.
const HEXAGONAL_LETTERS: &str =
    "o110000 m101000 p100100 o111000 m110100 m101100 p101010 o111100 m111010 p110110";

/// Hensel's letters for one to four neighbours, each with its places in `RING`.
const LETTERS: &str = "c1 e0 a01 c13 e02 i04 k03 n15 a012 c135 e024 i123 j023 k025 n013 q015 r014 \
    y035 a0123 c1357 e0246 i0134 j0245 k0235 n1235 q0125 r0124 t0345 w1245 y0135 z0145";

impl Rule {
    /// A rule that looks up to `reach` cells away. Its cells always hold true states.
    pub fn from_fn(
        states: u16,
        reach: usize,
        next: impl Fn(Neighbours) -> u8 + Send + Sync + 'static,
    ) -> Self {
        Self {
            states,
            reach,
            background: Background::Never,
            is_triangular: false,
            next: Arc::new(next),
        }
    }

    /// Reads `B3/S23` (with letters, `V` or `H`), `23/3`, `345/2/4`, `B2/S345/C4`, `MAP…`,
    /// `W30`, `R5,C0,M1,S34..58,B34..45,NM` or `R5,C2,S33-57,B34-45`; a 3×3 rule or `Life` followed
    /// by `History`, `Super` or `Investigator`; or the name of a von Neumann machine.
    pub fn parse(text: &str) -> Self {
        let mut suffixes = ["History", "Super", "Investigator"].into_iter();
        if let Some((base, suffix)) = suffixes.find_map(|it| Some((text.strip_suffix(it)?, it))) {
            let base = if base == "Life" { "B3/S23" } else { base };
            let ignored = ignored_places(base);
            let offsets = (0..8).filter(|place| !ignored.contains(place)).map(|place| RING[place]);
            // Golly reads the map of such a rule as that of one with `/states`.
            let states = if base.starts_with("MAP") { "/2" } else { "" };
            history::rule(Self::parse(&format!("{base}{states}")), offsets.collect(), suffix)
        } else if let Some(machine) = von_neumann::rule(text) {
            machine
        } else if let Some(map) = text.strip_prefix("MAP") {
            Self::parse_map(map)
        } else if let Some(number) = text.strip_prefix('W') {
            let number: u8 = number.parse().unwrap();
            Self::ageing(2, 1, move |at| {
                at(0, 0) == 1 || number >> (4 * at(-1, -1) + 2 * at(0, -1) + at(1, -1)) & 1 == 1
            })
        } else if text.contains(',') {
            range::rule(text)
        } else {
            Self::parse_birth_survival(&text.to_lowercase())
        }
    }

    /// The number of states.
    pub fn states(&self) -> u16 {
        self.states
    }

    /// How far a cell looks.
    pub fn reach(&self) -> usize {
        self.reach
    }

    /// The next true state of a cell.
    pub fn next(&self, at: Neighbours) -> u8 {
        (self.next)(at)
    }

    /// The same for a cell that lies `distance` along and down from the grid's corner, or from the
    /// plane's origin. Every other triangle is upside down.
    pub fn next_at(&self, distance: i64, at: Neighbours) -> u8 {
        let flip = if self.is_triangular && distance % 2 != 0 { -1 } else { 1 };
        self.next(&|dx, dy| at(dx, flip * dy))
    }

    pub(crate) fn background(&self, generation: u64, is_plane: bool) -> u8 {
        let has_background = self.background == Background::OnEveryGrid
            || self.background == Background::OnThePlane && is_plane;
        let is_b0 = has_background && self.next(&|_, _| 0) == 1;
        u8::from(is_b0 && (generation % 2 == 1 || self.next(&|_, _| 1) == 1))
    }

    /// A rule in which a live cell that fails `lives` counts up through the other states to 0.
    pub(crate) fn ageing(
        states: u16,
        reach: usize,
        lives: impl Fn(Neighbours) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self::from_fn(states, reach, move |at| match at(0, 0) {
            0 => u8::from(lives(at)),
            1 if lives(at) => 1,
            state => ((u16::from(state) + 1) % states) as u8,
        })
    }

    fn with_background(self) -> Self {
        let background = if self.states == 2 { Background::OnEveryGrid } else { Background::Never };
        Self { background, ..self }
    }

    fn parse_birth_survival(text: &str) -> Self {
        let ignored = ignored_places(text);
        let letter_of = if text.ends_with('h') { hexagonal_letter_of } else { letter_of };
        let parts: Vec<&str> = text.trim_end_matches(['v', 'h']).split('/').collect();
        let (birth, survival) =
            if parts[0].starts_with('b') { (parts[0], parts[1]) } else { (parts[1], parts[0]) };
        let states = parts.get(2).map_or(2, |part| part.trim_start_matches('c').parse().unwrap());
        let outcomes =
            [birth.trim_start_matches('b'), survival.trim_start_matches('s')].map(|conditions| {
                (0..=255).map(|ring| holds(conditions, ring, letter_of)).collect::<Vec<_>>()
            });
        let rule = Self::ageing(states, 1, move |at| {
            let live =
                |&place: &usize| !ignored.contains(&place) && at(RING[place].0, RING[place].1) == 1;
            outcomes[usize::from(at(0, 0))]
                [(0..8).filter(live).map(|place| 1 << place).sum::<usize>()]
        });
        rule.with_background()
    }

    fn parse_map(text: &str) -> Self {
        const BASE64: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
        let text = text.replace('=', "");
        let length = [86, 22, 6].into_iter().find(|&length| text.len() >= length).unwrap();
        let states: Option<u16> =
            text[length..].strip_prefix('/').map(|part| part.parse().unwrap());
        let bits: Vec<bool> = text[..length]
            .chars()
            .flat_map(|digit| {
                (0..6).rev().map(move |bit| BASE64.find(digit).unwrap() >> bit & 1 == 1)
            })
            .collect();
        // Cells of the 3×3 window in reading order. Golly's two hexagonal orders really differ.
        let order: &[i64] = match (length, states) {
            (86, _) => &[0, 1, 2, 3, 4, 5, 6, 7, 8],
            (22, Some(_)) => &[0, 1, 3, 4, 5, 7, 8],
            (22, None) => &[7, 8, 3, 4, 5, 0, 1],
            _ => &[1, 3, 4, 5, 7],
        };
        let states = states.unwrap_or(2);
        let rule = Self::ageing(states, 1, move |at| {
            let live = order.iter().map(|cell| at(cell % 3 - 1, cell / 3 - 1) == 1);
            bits[live.fold(0, |index, live| index * 2 + usize::from(live))]
        });
        rule.with_background()
    }
}

/// The places in `RING` that are no neighbours under a rule.
fn ignored_places(text: &str) -> &'static [usize] {
    let map_digits = text.strip_prefix("MAP").map(|map| map.trim_end_matches('=').len());
    match (map_digits, text.to_lowercase().chars().last()) {
        (Some(6), _) | (None, Some('v')) => &[1, 3, 5, 7],
        (Some(22), _) | (None, Some('h')) => &[1, 5],
        _ => &[],
    }
}

/// Whether `conditions`, such as `2-a34ik`, hold for the live neighbours in `ring`.
fn holds(conditions: &str, ring: u8, letter_of: fn(u8) -> char) -> bool {
    let digit = char::from(b'0' + ring.count_ones() as u8);
    conditions.split(digit).skip(1).any(|rest| {
        let letters = rest.split(|character: char| character.is_ascii_digit()).next().unwrap();
        letters.is_empty() || letters.contains(letter_of(ring)) != letters.starts_with('-')
    })
}

fn hexagonal_letter_of(ring: u8) -> char {
    let round = [0, 2, 3, 4, 6, 7].map(|place| (ring >> place & 1).to_string()).concat().repeat(2);
    let entry = HEXAGONAL_LETTERS.split(' ').find(|entry| round.contains(&entry[1..]));
    entry.and_then(|entry| entry.chars().next()).unwrap_or(' ')
}

fn letter_of(ring: u8) -> char {
    let ring = if ring.count_ones() > 4 { !ring } else { ring };
    let mirrored = ring.reverse_bits().rotate_left(1);
    let matches = |entry: &&str| {
        let places: u8 = entry[1..].bytes().map(|place| 1 << (place - b'0')).sum();
        (0..4).any(|turns| [ring, mirrored].contains(&places.rotate_left(2 * turns)))
    };
    LETTERS.split(' ').find(matches).and_then(|entry| entry.chars().next()).unwrap()
}
