//! What a format cannot record of a document: warnings for the writers, and the test of whether
//! a run could go on from the file.

use crate::budget::Budget;
use crate::{Document, Edges, Format, Result, Rule, Topology};

impl Document {
    /// This document as a pattern file holds it: a board becomes the matching Golly grid.
    pub(super) fn on_golly_grid(
        &self,
        warnings: &mut Vec<String>,
        budget: &Budget,
    ) -> Result<Self> {
        let mut document = self.clone();
        let Some(board) = self.topology.board_area() else {
            return Ok(document);
        };
        if board.is_empty() {
            warnings.push("a grid cannot have a side of 0, so the board's size is lost".into());
            document.topology = Topology::PLANE;
            return Ok(document);
        }
        warnings.extend(self.lost_edges()?);
        document.centre_board(&board, budget)?;
        document.topology = self.topology.as_golly_grid();
        Ok(document)
    }

    /// What a board loses by becoming a Golly grid. Fails if that would be cells.
    pub(super) fn lost_edges(&self) -> Result<Vec<String>> {
        let mut warnings = Vec::from_iter(self.lost_grid_size()?);
        if self.rule.background_is_live(true) && self.topology.edges() == Some(Edges::Dead) {
            warnings.push(format!(
                "under {}, a pattern file has the background beyond its edges where this board \
                 has dead cells, so it will run differently; a matrix format keeps the board",
                self.rule
            ));
        }
        Ok(warnings)
    }

    /// Says so if a finite grid would be read back larger from a suffix. Fails if smaller.
    pub(super) fn lost_grid_size(&self) -> Result<Option<String>> {
        self.topology.check_suffix()?;
        Ok(self.rule.enlarges(&self.topology).then(|| {
            format!(
                "the grid {} will be read back larger: under {}, a side in a file is at least \
                 twice the range",
                self.topology, self.rule
            )
        }))
    }

    pub(super) fn lost_table(&self, format: Format) -> Option<String> {
        (self.rule.embedded_table().is_some() && format != Format::Rle).then(|| {
            format!(
                "the {format} format does not hold the table of the rule {}; rle does",
                self.rule
            )
        })
    }

    /// Warns if a B0 pattern would run differently when it is read back.
    pub(super) fn lost_background(&self, format: Format) -> Option<String> {
        let is_lost = match format {
            Format::Rle | Format::Macrocell => false,
            Format::Plaintext | Format::Life106 => true,
            _ => !self.topology.is_board() && self.topology.edges() != Some(Edges::Wrap),
        };
        let has_background = self.rule.background_is_live_on(&self.topology.as_golly_grid(), true);
        (is_lost && has_background).then(|| {
            format!(
                "the {format} format does not record the background that {} brings to life, so \
                 the pattern will run differently from this file",
                self.rule
            )
        })
    }

    /// Warns if a format that has no positions would turn triangles over.
    pub(super) fn lost_directions(&self, format: Format) -> Option<String> {
        let drawn = match format {
            _ if !self.rule.is_triangular() || self.topology.is_board() => return None,
            Format::Plaintext => self.pattern.bounds()?,
            _ => format.is_matrix().then(|| self.extent())?,
        };
        (drawn.corner_is_odd() != self.topology.corner_is_odd()).then(|| {
            format!(
                "the {format} format does not record positions, so the triangles will point the \
                 other way when this file is read; rle does"
            )
        })
    }

    /// Warns if reading the output back would give another rule or grid.
    pub(super) fn lost_rule(&self, format: Format) -> Option<String> {
        let holds_rule = |format| matches!(format, Format::Rle | Format::Macrocell | Format::Pbm);
        // A matrix that came without a rule loses nothing by leaving without one.
        let came_without =
            self.format.is_some_and(|source| source.is_matrix() && !holds_rule(source));
        let keeps_grid = self.topology == Topology::PLANE
            || (format.is_matrix() && self.topology.edges() == Some(Edges::Dead));
        let is_lost = !(holds_rule(format)
            || (came_without && format.is_matrix())
            || (keeps_grid && self.rule == Rule::default()));
        is_lost.then(|| {
            format!("the {format} format does not record the rule {}{}", self.rule, self.topology)
        })
    }
}

/// What `format` would lose of this document or a later generation of it, if anything. A board may
/// become a Golly grid or the reverse, since that can be undone. The caller checks a rule's table.
#[cfg(feature = "internal")]
pub fn lost_in_checkpoint(document: &Document, format: Format) -> Option<String> {
    let Document { rule, topology, .. } = document;
    let area = topology.area();
    match format {
        Format::Rle | Format::Macrocell if !topology.is_board() => None,
        Format::Rle | Format::Macrocell => {
            let is_kept = document.lost_edges().is_ok_and(|lost| lost.is_empty());
            (!is_kept || area?.is_empty()).then(|| format!("the edges of this board under {rule}"))
        }
        Format::Pbm => match area {
            _ if rule.states() > 2 => Some(format!("the {} states of {rule}", rule.states())),
            None => Some("a position on an unbounded grid".into()),
            Some(area) if area.area() > super::limits::MAX_PBM_CELLS.into() => {
                Some("so large a grid".into())
            }
            Some(_) if document.lost_background(format).is_some() => {
                Some(format!("the live background that {rule} has beyond the grid {topology}"))
            }
            Some(_) => {
                let has_suffix = topology.edges() != Some(Edges::Dead);
                let is_kept = document.lost_grid_size().is_ok_and(|lost| lost.is_none());
                (has_suffix && !is_kept).then(|| format!("the size of the grid {topology}"))
            }
        },
        _ => Some("the rule or the generation".into()),
    }
}

/// Turns a board into the Golly grid that a pattern file would make of it.
///
/// # Errors
/// If the board is too large for a grid, or memory runs out.
#[cfg(feature = "internal")]
pub fn board_as_grid(document: &Document) -> Result<Document> {
    document.on_golly_grid(&mut Vec::new(), &Budget::default())
}
