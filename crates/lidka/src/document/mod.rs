//! What a pattern file holds.

mod grid;

use crate::budget::Budget;
use crate::format::{Format, Reader, notes::Notes};
use crate::{Edges, Error, Int, Pattern, Rect, Result, Rule, Topology};
use std::str::FromStr;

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
    /// Whether the frame is that of a picture with no comments, whose author may have meant a board.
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
        match self.pattern.max_state() {
            state if u16::from(state) < self.rule.states() => Ok(()),
            state => Err(Error::invalid(missing_state(state.into(), &self.rule))),
        }
    }
}

pub(crate) fn missing_state(state: u64, rule: &Rule) -> String {
    match rule.states() {
        2 => format!("there is no state {state}: the rule {rule} has only 0 and 1"),
        states => format!("there is no state {state}: the rule {rule} has 0 to {}", states - 1),
    }
}

/// Reads the text of a file, a [built-in](crate::builtins) name or an apgcode.
impl FromStr for Document {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let reader = Reader::new();
        reader.read_name(text)?.map_or_else(|| reader.read(text.as_bytes()), Ok)
    }
}
