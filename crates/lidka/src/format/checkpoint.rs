//! What a format must hold for a run to go on from it.

use super::limits::MAX_PBM_CELLS;
use super::{Document, Format};
use crate::budget::Budget;
use crate::{Edges, Result};

/// What `format` would lose of this document or a later generation of it, if anything. A board may
/// become a Golly grid or the reverse, since that can be undone. The caller checks a rule's table.
pub fn lost_in_checkpoint(document: &Document, format: Format) -> Option<String> {
    let Document { rule, topology, .. } = document;
    let area = topology.area();
    match format {
        Format::Rle | Format::Macrocell if !topology.is_board() => None,
        Format::Rle | Format::Macrocell => {
            let is_kept = document.warnings_about_edges().is_ok_and(|lost| lost.is_empty());
            (!is_kept || area?.is_empty()).then(|| format!("the edges of this board under {rule}"))
        }
        Format::Pbm => match area {
            _ if rule.states() > 2 => Some(format!("the {} states of {rule}", rule.states())),
            None => Some("a position on an unbounded grid".into()),
            Some(area) if area.area() > MAX_PBM_CELLS.into() => Some("so large a grid".into()),
            Some(_) if document.lost_background(format).is_some() => {
                Some(format!("the live background that {rule} has beyond the grid {topology}"))
            }
            Some(_) => {
                let has_suffix = topology.edges() != Some(Edges::Dead);
                let is_kept = document.warning_about_suffix().is_ok_and(|lost| lost.is_none());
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
pub fn board_as_grid(document: &Document) -> Result<Document> {
    document.in_golly_terms(&mut Vec::new(), &Budget::default())
}
