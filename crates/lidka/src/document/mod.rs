//! A pattern with its rule, grid, generation and notes: what a file holds and a universe runs.
//!
//! [`grid`] moves one between grids and boards, and [`edits`] changes its cells. Reading and
//! writing one are in `format`.

mod edits;
mod grid;

use crate::budget::Budget;
use crate::{Edges, Error, Int, Pattern, Rect, Result, Rule, Topology};

/// The longest side of a board, and of a pattern in any format but macrocell. Sums of two fit in an
/// `i64`.
pub(crate) const MAX_EXTENT: u64 = 1 << 61;

/// A way of writing a pattern down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Run-length encoding, with Golly's `#CXRLE` line for position and generation.
    Rle,
    /// Golly's quadtree format, which holds patterns of any size.
    Macrocell,
    /// A picture of `.` and `O`.
    Plaintext,
    /// Blocks of `.` and `*` at given positions. Read only.
    Life105,
    /// One pair of coordinates for each live cell.
    Life106,
    /// Mirek's Cellebration. Read only.
    MCell,
    /// A matrix of nested lists, such as `[[0,1],[1,1]]`.
    Json,
    /// A matrix of comma-separated values.
    Csv,
    /// A matrix of rows of digits.
    Text,
    /// A matrix as a Netpbm bitmap, in which black is live.
    Pbm,
    /// Catagolue's name for an object, such as `xq4_153`. Read only.
    Apgcode,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Notes {
    pub(crate) name: Option<String>,
    pub(crate) author: Option<String>,
    pub(crate) comments: Vec<String>,
}

/// A pattern with its rule, grid, generation and notes.
///
/// Every cell is inside the grid and has a state of the rule.
///
/// ```
/// use lidka::{Document, Format};
///
/// let document: Document = "x = 3, y = 3\nbo$2bo$3o!".parse()?;
/// let mut json = Vec::new();
/// document.write(&mut json, Format::Json)?;
/// assert_eq!(json, b"[[0,1,0],[0,0,1],[1,1,1]]\n");
/// # Ok::<(), lidka::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Document {
    pub(crate) pattern: Pattern,
    pub(crate) rule: Rule,
    pub(crate) topology: Topology,
    pub(crate) generation: Int,
    pub(crate) notes: Notes,
    pub(crate) format: Option<Format>,
    pub(crate) warnings: Vec<String>,
    /// The rectangle that the file's header or picture gave, dead margins included.
    pub(crate) frame: Option<Rect>,
    /// Whether the frame is that of a picture with no comments, which may be meant as a board.
    pub(crate) is_bare_picture: bool,
}

impl Document {
    /// A document at generation 0. Cells outside the grid are dropped, with a
    /// [warning](Self::warnings).
    ///
    /// # Errors
    /// If a cell has a state that the rule lacks, or the rule cannot run on such a grid.
    pub fn new(pattern: Pattern, rule: Rule, topology: Topology) -> Result<Self> {
        Self::clipped(pattern, rule, topology)?.checked()
    }

    /// Fails if the rule cannot run on the grid.
    pub(crate) fn checked(self) -> Result<Self> {
        self.rule.check_grid(&self.topology)?;
        Ok(self)
    }

    /// Like [`new`](Self::new), for a caller that may change the grid before it is checked.
    pub(crate) fn clipped(pattern: Pattern, rule: Rule, topology: Topology) -> Result<Self> {
        let mut document = Self {
            pattern,
            rule,
            topology,
            generation: Int::ZERO,
            notes: Notes::default(),
            format: None,
            warnings: Vec::new(),
            frame: None,
            is_bare_picture: false,
        };
        document.check_states()?;
        document.clip()?;
        Ok(document)
    }

    /// The cells.
    pub fn pattern(&self) -> &Pattern {
        &self.pattern
    }

    /// The rule, which is B3/S23 if the file named none.
    pub fn rule(&self) -> &Rule {
        &self.rule
    }

    /// The plane, grid or board that the cells are on.
    pub fn topology(&self) -> &Topology {
        &self.topology
    }

    /// The generation that the cells are at.
    pub fn generation(&self) -> &Int {
        &self.generation
    }

    /// The pattern's name.
    pub fn name(&self) -> Option<&str> {
        self.notes.name.as_deref()
    }

    /// Who found the pattern, or made the file.
    pub fn author(&self) -> Option<&str> {
        self.notes.author.as_deref()
    }

    /// The comments, one for each line of the file.
    pub fn comments(&self) -> &[String] {
        &self.notes.comments
    }

    /// The format that the document was read from.
    pub fn format(&self) -> Option<Format> {
        self.format
    }

    /// What a user should be told about how the document came to be, such as dropped cells.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Says which generation the cells are at, without changing them.
    pub fn set_generation(&mut self, generation: impl Into<Int>) {
        self.generation = generation.into();
    }

    /// Names the pattern.
    pub fn set_name(&mut self, name: Option<String>) {
        self.notes.name = name;
    }

    /// Names the author.
    pub fn set_author(&mut self, author: Option<String>) {
        self.notes.author = author;
    }

    /// Replaces the comments.
    pub fn set_comments(&mut self, comments: Vec<String>) {
        self.notes.comments = comments;
    }

    /// The rectangle of a picture that lies on the plane, though it may have been meant as a board.
    #[cfg(feature = "internal")]
    pub(crate) fn bare_picture(&self) -> Option<&Rect> {
        self.frame.as_ref().filter(|_| self.is_bare_picture && self.topology == Topology::PLANE)
    }

    /// Swaps in cells that the caller knows to fit the rule and the grid.
    pub(crate) fn replace_cells(&mut self, pattern: Pattern, generation: Int) -> Pattern {
        self.generation = generation;
        std::mem::replace(&mut self.pattern, pattern)
    }

    /// The same cells under another rule and, if one is given, on another grid. A board is centred
    /// on a bounded grid, and stays a board if that is a plain `:P` or `:T`.
    ///
    /// # Errors
    /// If a cell has a state that the rule lacks, or memory runs out.
    pub fn with_rule(mut self, rule: Rule, topology: Option<Topology>) -> Result<Self> {
        self.rule = rule;
        self.check_states()?;
        if let Some(topology) = topology {
            self.move_to_grid(topology, &Budget::default())?;
        }
        self.checked()
    }

    /// The same cells on the unbounded plane, or on a board of their own size. That is the size of
    /// the grid, else of the file's header or picture if it holds the cells, else of the cells.
    ///
    /// # Errors
    /// If the board would be too large.
    pub fn with_edges(mut self, edges: Edges) -> Result<Self> {
        self.set_edges(edges, &Budget::default())?;
        self.checked()
    }

    fn check_states(&self) -> Result<()> {
        self.pattern.check_states(&self.rule)
    }
}

impl Pattern {
    /// Fails if a cell has a state that the rule lacks.
    pub(crate) fn check_states(&self, rule: &Rule) -> Result<()> {
        match self.max_state() {
            state if u16::from(state) < rule.states() => Ok(()),
            state => Err(Error::invalid(missing_state(state.into(), rule))),
        }
    }
}

/// The message for a state that the rule lacks.
pub(crate) fn missing_state(state: u64, rule: &Rule) -> String {
    match rule.states() {
        2 => format!("there is no state {state}: the rule {rule} has only 0 and 1"),
        states => format!("there is no state {state}: the rule {rule} has 0 to {}", states - 1),
    }
}
