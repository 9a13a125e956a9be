//! Changes to the whole document: its rule, its edges, clearing it and filling it with a soup.

use super::Editor;
use super::log::Action;
use crate::budget::Budget;
use crate::rule::Suffix;
use crate::{Document, Edges, Int, Pattern, Reader, Rect, Result, Rule, Soup, Topology};

/// An open pattern that is given edges gets at least a grid of this side.
const SMALLEST_GRID: u64 = 48;
const LARGEST_SOUP_SIDE: u64 = 4096;

impl Editor {
    /// Removes every cell and note, and keeps the rule and the grid.
    ///
    /// # Errors
    /// If memory runs out. So for every change here.
    pub fn clear(&mut self) -> Result<()> {
        self.start_from(Action::Clear, self.document_of(Pattern::default())?)
    }

    /// Opens a soup that fills the grid, or a square of `side` on the plane.
    pub fn open_soup(&mut self, side: u64, seed: u64) -> Result<()> {
        let topology = self.universe.topology();
        let [width, height] = [topology.width(), topology.height()]
            .map(|length| length.map_or(side, |length| length.min(LARGEST_SOUP_SIDE)));
        let soup = Soup::new(width, height).seed(seed).pattern(&self.options)?;
        let corner = |side: u64| if topology.is_board() { 0 } else { -i128::from(side / 2) };
        let mut document = self.document_of(soup.translate(corner(width), corner(height))?)?;
        document.set_name(Some("Random soup".into()));
        self.open(document)
    }

    fn document_of(&self, pattern: Pattern) -> Result<Document> {
        Document::new(pattern, self.universe.rule().clone(), self.universe.topology().clone())
    }

    /// Changes the rule. One with no grid suffix keeps the grid. If cells have states that the rule
    /// lacks, they are converted if `converts`; otherwise nothing changes and the result is false.
    ///
    /// # Errors
    /// If `reader` finds no such rule, or the rule cannot run on the grid.
    pub fn set_rule(&mut self, text: &str, reader: &Reader, converts: bool) -> Result<bool> {
        let (name, suffix) = text.split_at(text.find(':').unwrap_or(text.len()));
        let (old_rule, old_grid) = (self.universe.rule(), self.universe.topology());
        let (rule, grid) = match old_rule.table_text() {
            // The name of a table that came with the pattern leads nowhere, or to another rule.
            Some(_) if old_rule.to_string() == name.trim() => (old_rule.clone(), suffix.parse()?),
            _ => reader.find_rule(text)?,
        };
        let is_new_grid = grid != Topology::PLANE && grid.to_string() != old_grid.to_string();
        if !is_new_grid && rule == *old_rule && rule.to_string() == old_rule.to_string() {
            return Ok(true);
        }
        self.change_rule(rule, is_new_grid.then_some(grid), converts)
    }

    /// As [`set_rule`](Self::set_rule), for a rule that has been found already.
    pub fn change_rule(
        &mut self,
        rule: Rule,
        grid: Option<Topology>,
        converts: bool,
    ) -> Result<bool> {
        let mut document = self.document_to_change()?;
        if u16::from(document.pattern().max_state()) >= rule.states() {
            if !converts {
                return Ok(false);
            }
            document.pattern = converted(document.pattern(), document.rule(), &rule)?;
        }
        // A pattern from the plane is centred on the new grid if it would not lie within it.
        let area = grid.as_ref().and_then(Topology::area);
        let mut shift = (Int::ZERO, Int::ZERO);
        if let (Some(area), Some(bounds)) = (area, document.pattern().bounds())
            && *document.topology() == Topology::PLANE
            && !area.contains(&bounds)
        {
            let (x, y) = bounds.middle();
            shift = (-x, -y);
        }
        if let Some(grid) = grid.as_ref().filter(|_| !document.topology().is_board()) {
            document.pattern = moved_to_grid(&document, shift, grid)?;
        }
        self.change_to(Action::Rule, document.with_rule(rule, grid)?)?;
        Ok(true)
    }

    /// A pattern on the plane gets a grid with room around it; a grid keeps its size.
    pub fn set_edges(&mut self, edges: Edges) -> Result<()> {
        let old = self.document_to_change()?;
        if edges == Edges::Open || old.topology().area().is_some() {
            return self.change_to(Action::Edges, old.with_edges(edges)?);
        }
        let bounds = old.pattern().bounds().unwrap_or(Rect::new(0, 0, 0, 0));
        let side =
            |used: &Int| u64::try_from(used).map(|used| used.saturating_mul(2).max(SMALLEST_GRID));
        let (width, height) = (side(bounds.width())?, side(bounds.height())?);
        let (x, y) = bounds.middle();
        let grid = if edges == Edges::Wrap { 'T' } else { 'P' };
        let topology: Topology = format!("{grid}{width},{height}").parse()?;
        let centred = moved_to_grid(&old, (-x, -y), &topology)?;
        let mut document = Document::new(centred, old.rule().clone(), topology)?;
        (document.generation, document.notes) = (old.generation, old.notes);
        self.change_to(Action::Edges, document)
    }

    fn document_to_change(&self) -> Result<Document> {
        Ok(Document { warnings: Vec::new(), ..self.universe.document()? })
    }

    fn change_to(&mut self, action: Action, document: Document) -> Result<()> {
        let warnings = document.warnings.clone();
        self.start_from(action, document)?;
        self.warnings.extend(warnings);
        Ok(())
    }
}

/// The cells moved by (`dx`, `dy`), and by one more if triangles would otherwise turn over on
/// `grid`.
fn moved_to_grid(document: &Document, (dx, dy): (Int, Int), grid: &Topology) -> Result<Pattern> {
    let corners_differ = document.topology().corner_is_odd() != grid.corner_is_odd();
    let is_flipped = document.rule().is_triangular() && (&dx + &dy).is_odd() != corners_differ;
    document.pattern().translate(dx + u8::from(is_flipped), dy)
}

/// Keeps the states that `to` has. Of the rest, those that count as alive under `from` become 1.
fn converted(cells: &Pattern, from: &Rule, to: &Rule) -> Result<Pattern> {
    // Super begins with History's states.
    let is_shared = |state: u8| to.has_marks() && u16::from(state) < Suffix::History.states();
    cells.map_states(
        |state| match state {
            _ if from.has_marks() && !is_shared(state) => state % 2,
            _ if u16::from(state) < to.states() => state,
            _ => (!from.has_dying_states()).into(),
        },
        &Budget::default(),
    )
}
