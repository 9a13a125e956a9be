//! The pattern on the page: its universe, history and view, and the generation to go to.

use lidka::picture::{History, Viewport};
use lidka::{
    Control, Document, Edges, Error, ErrorKind, Int, Options, Pattern, Rect, Result, Rule, Soup,
    Topology, Universe,
};
use serde_json::{Value, json};

const HISTORY_BYTES: usize = 128 << 20;
const FITTED_CELL_PIXELS: u32 = 16;
/// An open pattern that is given edges gets at least a board of this side.
const SMALLEST_BOARD: u64 = 48;

pub(crate) struct Session {
    pub(crate) universe: Universe,
    history: History,
    /// Cells have been drawn since the last record in the history.
    is_edited: bool,
    pub(crate) goal: Int,
    pub(crate) viewport: Viewport,
    /// The last pixel of a stroke, and the state that it paints.
    stroke: (i32, i32, u8),
}

impl Session {
    pub(crate) fn new() -> Self {
        let empty = Document::new(Pattern::default(), Rule::default(), Topology::PLANE);
        Self {
            universe: empty
                .and_then(|empty| Universe::new(empty, &Options::new()))
                .expect("an empty pattern is within every limit"),
            history: History::new(HISTORY_BYTES),
            is_edited: true,
            goal: Int::ZERO,
            viewport: Viewport::new(1, 1),
            stroke: (0, 0, 1),
        }
    }

    /// Goes on from `document` with an empty history, and describes it.
    fn restart(&mut self, document: Document) -> Result<Value> {
        let (rule, topology) = (document.rule(), document.topology());
        let description = json!({
            "name": document.name(),
            "author": document.author(),
            "comments": document.comments(),
            "warnings": document.warnings(),
            "rule": rule.to_string_with_grid(topology),
            "edges": topology.edges().map(|edges| edges.to_string()),
        });
        self.universe = Universe::new(document, &Options::new())?;
        (self.history, self.is_edited) = (History::new(HISTORY_BYTES), true);
        self.stop();
        Ok(description)
    }

    pub(crate) fn open(&mut self, document: Document) -> Result<Value> {
        let description = self.restart(document)?;
        self.fit();
        Ok(description)
    }

    /// Fills the grid, or a square of `size` on the plane.
    pub(crate) fn open_soup(&mut self, size: u64, seed: u64) -> Result<Value> {
        let topology = self.universe.topology();
        let [width, height] = [topology.width(), topology.height()]
            .map(|side| side.map_or(size, |side| side.min(4096)));
        let soup = Soup::new(width, height).seed(seed).pattern(&Options::new())?;
        let corner = |side: u64| if topology.is_board() { 0 } else { -i128::from(side / 2) };
        let mut document = self.document_of(soup.translate(corner(width), corner(height))?)?;
        document.set_name(Some("Random soup".into()));
        self.open(document)
    }

    pub(crate) fn clear(&mut self) -> Result<Value> {
        self.open(self.document_of(Pattern::default())?)
    }

    fn document_of(&self, pattern: Pattern) -> Result<Document> {
        Document::new(pattern, self.universe.rule().clone(), self.universe.topology().clone())
    }

    /// A rule with no grid suffix keeps the grid.
    pub(crate) fn set_rule(&mut self, text: &str) -> Result<Value> {
        let (name, suffix) = text.split_at(text.find(':').unwrap_or(text.len()));
        let (rule, topology) = match self.universe.rule() {
            // The name of a table that came with the pattern leads nowhere, or to another rule.
            own if own.table_text().is_some() && own.to_string() == name.trim() => {
                (own.clone(), suffix.parse()?)
            }
            _ => Rule::parse_with_grid(text, &[])?,
        };
        let is_new_grid = topology != Topology::PLANE
            && topology.to_string() != self.universe.topology().to_string();
        self.restart(self.universe.document()?.with_rule(rule, is_new_grid.then_some(topology))?)
    }

    /// A pattern on the plane gets a board with room around it; a grid keeps its size.
    pub(crate) fn set_edges(&mut self, edges: Edges) -> Result<Value> {
        let old = self.universe.document()?;
        if edges == Edges::Open || old.topology().area().is_some() {
            return self.open(old.with_edges(edges)?);
        }
        let bounds = old.pattern().bounds().unwrap_or(Rect::new(0, 0, 0, 0));
        let side =
            |used: &Int| u64::try_from(used).map(|used| used.saturating_mul(2).max(SMALLEST_BOARD));
        let (width, height) = (side(bounds.width())?, side(bounds.height())?);
        let centred = old
            .pattern()
            .translate(-(bounds.width() >> 1) - bounds.x(), -(bounds.height() >> 1) - bounds.y())?;
        let grid = if edges == Edges::Wrap { 'T' } else { 'P' };
        let topology = format!("{grid}{width},{height}").parse()?;
        let mut document = Document::new(centred, old.rule().clone(), topology)?;
        document.set_generation(old.generation());
        document.set_name(old.name().map(String::from));
        document.set_author(old.author().map(String::from));
        document.set_comments(old.comments().to_vec());
        self.open(document)
    }

    pub(crate) fn fit(&mut self) {
        let region = self.universe.topology().area().or_else(|| self.universe.bounds());
        let region = region.unwrap_or(Rect::new(0, 0, 1, 1));
        self.viewport.fit_with_margin(&region, FITTED_CELL_PIXELS);
        // Zooming goes by powers of two, and is smooth only if it starts from one.
        self.viewport.fit_with_margin(&region, 1 << self.viewport.cell_pixels().ilog2());
    }

    pub(crate) fn go_to(&mut self, generation: Int) -> Result<()> {
        if std::mem::take(&mut self.is_edited) {
            self.history.record_edit(&self.universe)?;
        }
        if generation < self.universe.generation() {
            self.universe = self.history.rewind(&generation, &Options::new())?;
        }
        self.goal = generation;
        Ok(())
    }

    pub(crate) fn stop(&mut self) {
        self.goal = self.universe.generation();
    }

    pub(crate) fn work(&mut self, allowance: u64) -> Result<bool> {
        match self.universe.advance_to(&self.goal, &mut Control::new().allowance(allowance)) {
            Err(error) if error.kind() == ErrorKind::Paused => Ok(true),
            outcome => {
                self.stop();
                outcome.map(|()| false)
            }
        }
    }

    pub(crate) fn remember(&mut self) -> Result<()> {
        if self.is_edited { Ok(()) } else { self.history.record(&self.universe) }
    }

    /// The first cell decides: a stroke that starts on a live cell erases.
    pub(crate) fn start_stroke(&mut self, x: i32, y: i32) -> Result<()> {
        if self.viewport.scale() > 0 {
            let message = "zoom in to draw: a pixel now covers many cells";
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        self.stop();
        let (column, row) = self.viewport.cell_at(x, y);
        let is_dead = self.universe.copy(Some(&Rect::new(column, row, 1, 1)))?.is_empty();
        self.stroke = (x, y, is_dead.into());
        self.extend_stroke(x, y)
    }

    pub(crate) fn extend_stroke(&mut self, x: i32, y: i32) -> Result<()> {
        let (from_x, from_y, state) = self.stroke;
        if self.viewport.scale() > 0 {
            return Ok(());
        }
        (self.stroke, self.is_edited) = ((x, y, state), true);
        let steps = (x - from_x).abs().max((y - from_y).abs()).max(1);
        let between = |from: i32, to: i32, step: i32| from + (to - from) * step / steps;
        let mut cells: Vec<_> = (0..=steps)
            .map(|step| self.viewport.cell_at(between(from_x, x, step), between(from_y, y, step)))
            .collect();
        cells.dedup();
        let dot = Pattern::from_bytes(&[state], 1, 1)?;
        cells.iter().try_for_each(|(x, y)| {
            self.universe.paste(&Rect::new(x, y, 1, 1), &dot.translate(x, y)?)
        })
    }
}
