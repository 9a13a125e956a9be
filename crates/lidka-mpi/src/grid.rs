//! The whole grid, which every rank knows and none holds, and its division into bands of rows.
//!
//! Positions in this package count from the grid's top-left cell. Cells keep the grid's own
//! meaning under B0: true states on a board, and relative to the background on a Golly grid.

use crate::world::{Collective, World};
use lidka::internal::{background_is_live, copy_notes, is_triangular};
use lidka::{Document, Edges, Int, Pattern, Rect, Rule, Topology};
use lidka_cli_shared::{Failure, Outcome};

/// Cells move between files, engines and ranks in pieces of about this many words.
const PIECE_WORDS: u64 = 1 << 16;
/// A wide grid's pieces may grow to this many words, to be 64 rows tall.
const MAX_PIECE_WORDS: u64 = 1 << 24;

/// A rectangle of the grid. Ghost rows lie above row 0 or below the last.
#[derive(Clone, Copy, PartialEq)]
pub struct GridRect {
    pub x: i64,
    pub y: i64,
    pub width: u64,
    pub height: u64,
}

impl GridRect {
    pub fn row_words(self) -> u64 {
        self.width.div_ceil(64)
    }

    pub fn zeroed_words(self) -> Vec<u64> {
        vec![0; (self.row_words() * self.height) as usize]
    }

    pub fn bottom(self) -> i64 {
        self.y + self.height as i64
    }

    /// The part in the same rows as `other`, which may have none.
    pub fn within_rows_of(self, other: Self) -> Self {
        let y = self.y.max(other.y);
        Self { y, height: (self.bottom().min(other.bottom()) - y).max(0) as u64, ..self }
    }

    pub fn pieces(self) -> impl Iterator<Item = Self> {
        let row_words = self.row_words().max(1);
        let rows = (PIECE_WORDS / row_words).max((MAX_PIECE_WORDS / row_words).clamp(1, 64));
        let tops = (self.y..self.bottom()).step_by(rows as usize);
        tops.map(move |y| Self { y, height: rows, ..self }.within_rows_of(self))
    }

    pub fn to_words(self) -> [u64; 4] {
        [self.x as u64, self.y as u64, self.width, self.height]
    }

    pub fn from_words([x, y, width, height]: [u64; 4]) -> Self {
        Self { x: x as i64, y: y as i64, width, height }
    }

    /// This rectangle, where (0, 0) is the top-left cell of `frame`.
    pub fn to_absolute(self, frame: &Rect) -> Rect {
        Rect::new(frame.x() + self.x, frame.y() + self.y, self.width, self.height)
    }

    /// The reverse of [`to_absolute`](Self::to_absolute).
    pub fn from_absolute(region: &Rect, frame: &Rect) -> lidka::Result<Self> {
        Ok(Self {
            x: (&(region.x() - frame.x())).try_into()?,
            y: (&(region.y() - frame.y())).try_into()?,
            width: region.width().try_into()?,
            height: region.height().try_into()?,
        })
    }

    /// The pattern of these rows of words, with its corner at (0, 0).
    pub fn pattern(self, words: &[u64]) -> lidka::Result<Pattern> {
        Pattern::from_bits(words, self.width as usize, self.height as usize)
    }
}

pub struct Grid {
    /// It has no cells. Only the root's has the name and comments.
    pub description: Document,
    /// All the cells, in the description's coordinates.
    pub area: Rect,
    pub whole: GridRect,
    pub wraps: bool,
    /// The ranks below this number have a band. No band is thinner than the rule's reach.
    pub band_count: usize,
}

impl Grid {
    /// Gives every rank the grid of the root's document.
    pub fn broadcast(world: &World, document: Option<&Document>) -> Collective<Self> {
        let json = world.broadcast_text(world.agree(document.map(to_json).transpose())?);
        let mut grid = world.agree(Self::from_json(&json, world.size))?;
        document.inspect(|document| grid.take_notes(document));
        Ok(grid)
    }

    fn from_json(json: &str, rank_count: usize) -> Outcome<Self> {
        let damaged = || Failure::input("the ranks run different versions of lidka-mpi");
        let GridMessage { is_board, width, height, wraps, generation, rule, table } =
            serde_json::from_str(json).map_err(|_| damaged())?;
        let rule = table.map_or_else(|| rule.parse(), |table| Rule::from_table(&table))?;
        let band_count = (height / rule.reach() as u64).clamp(1, rank_count as u64) as usize;
        let topology = topology(is_board, width, height, wraps)?;
        let area = topology.area().ok_or_else(damaged)?;
        let mut description = Document::new(Pattern::default(), rule, topology)?;
        description.set_generation(generation.parse::<Int>()?);
        Ok(Self {
            description,
            area,
            whole: GridRect { x: 0, y: 0, width, height },
            wraps,
            band_count,
        })
    }

    pub fn take_notes(&mut self, document: &Document) {
        copy_notes(document, &mut self.description);
    }

    /// The cells of a rank, which are none if it has no band.
    pub fn band(&self, rank: usize) -> GridRect {
        let count = self.band_count as u128;
        let top =
            |rank: usize| (u128::from(self.whole.height) * count.min(rank as u128) / count) as u64;
        GridRect { y: top(rank) as i64, height: top(rank + 1) - top(rank), ..self.whole }
    }

    /// The ranks that have some of `rect`, each with its part.
    pub fn owners(&self, rect: GridRect) -> impl Iterator<Item = (usize, GridRect)> {
        let first = rect.y as u128 * self.band_count as u128 / u128::from(self.whole.height);
        (first as usize..self.band_count)
            .map(move |rank| (rank, rect.within_rows_of(self.band(rank))))
            .take_while(move |(_, part)| part.y < rect.bottom())
            .filter(|(_, part)| part.height > 0)
    }

    /// Where a picture or a soup goes: in the middle, as `lidka` puts it.
    pub fn centred(&self, (width, height): (u64, u64)) -> Outcome<GridRect> {
        if width > self.whole.width || height > self.whole.height {
            return Err(Failure::input(format_args!(
                "{width} by {height} cells do not fit on the grid {}",
                self.description.topology()
            )));
        }
        let (x, y) = (self.whole.width / 2 - width / 2, self.whole.height / 2 - height / 2);
        Ok(GridRect { x: x as i64, y: y as i64, width, height })
    }

    /// A grid of the same kind and width, with another height.
    pub fn with_height(&self, height: u64) -> lidka::Result<Topology> {
        topology(self.description.topology().is_board(), self.whole.width, height, self.wraps)
    }

    /// Whether the cells are now the opposite of their true states.
    pub fn is_inverted(&self) -> bool {
        let generation = self.description.generation();
        let is_odd = (generation >> 1) << 1 != *generation;
        !self.description.topology().is_board()
            && background_is_live(self.description.rule(), is_odd)
    }
}

fn topology(is_board: bool, width: u64, height: u64, wraps: bool) -> lidka::Result<Topology> {
    let board = Topology::board(width, height, if wraps { Edges::Wrap } else { Edges::Dead });
    if is_board { Ok(board) } else { board.to_string().parse() }
}

/// What the root tells the other ranks. A table goes as text, so that only the root needs its file.
#[derive(serde::Serialize, serde::Deserialize)]
struct GridMessage {
    is_board: bool,
    width: u64,
    height: u64,
    wraps: bool,
    generation: String,
    rule: String,
    table: Option<String>,
}

fn to_json(document: &Document) -> Outcome<String> {
    let (rule, topology) = (document.rule(), document.topology());
    if rule.states() > 2 {
        return Err(Failure::input(format_args!(
            "lidka-mpi runs two-state rules, and {rule} has {} states",
            rule.states()
        )));
    }
    if is_triangular(rule) {
        return Err(Failure::input(format_args!(
            "lidka-mpi does not run triangular rules such as {rule}; lidka does"
        )));
    }
    let (Some(width @ 1..), Some(height @ 1..), Some(edges)) =
        (topology.width(), topology.height(), topology.edges())
    else {
        return Err(Failure::input(format_args!(
            "lidka-mpi needs a finite plane or unshifted torus, and the pattern is on {}; \
             give one like --rule {rule}:T4096,4096",
            if *topology == Topology::PLANE {
                "the unbounded plane".into()
            } else {
                topology.to_string()
            }
        )));
    };
    let message = GridMessage {
        is_board: topology.is_board(),
        width,
        height,
        wraps: edges == Edges::Wrap,
        generation: document.generation().to_string(),
        rule: rule.to_string(),
        table: rule.table_text().map(str::to_owned),
    };
    Ok(serde_json::to_string(&message).expect("numbers and strings are valid JSON"))
}
