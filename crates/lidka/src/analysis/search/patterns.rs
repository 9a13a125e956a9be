//! A user's own patterns, in place of random soups.

use super::soup::MAX_SOUP_CELLS;
use crate::analysis::listing::fits_in_list;
use crate::ash::cells::{LiveCell, cells_of};
use crate::{Error, Pattern, Result, Rule};
use sha2::{Digest, Sha256};
use std::{fmt, sync::Arc};

/// Numbered patterns, each with its corner at the origin.
#[derive(Clone)]
pub(super) struct PatternList {
    /// It tells lists apart. A census file holds nothing else of them.
    pub(super) digest: String,
    /// `None` for the list of a census that has been read.
    pub(super) patterns: Option<Arc<[Box<[LiveCell]>]>>,
}

impl PatternList {
    pub(super) fn new(patterns: Vec<Box<[LiveCell]>>) -> Self {
        let mut digest = Sha256::new();
        for cells in &patterns {
            digest.update((cells.len() as u64).to_le_bytes());
            for &LiveCell { x, y, state } in cells {
                [x, y, state.into()].iter().for_each(|number| digest.update(number.to_le_bytes()));
            }
        }
        Self { digest: format!("{:x}", digest.finalize()), patterns: Some(patterns.into()) }
    }

    pub(super) fn get(&self, number: u64) -> Result<&[LiveCell]> {
        let patterns = self.patterns.as_ref().ok_or_else(|| {
            Error::invalid("the census is of a list of patterns, and cannot go on without that")
        })?;
        let pattern = usize::try_from(number).ok().and_then(|index| patterns.get(index));
        pattern.map(|cells| &cells[..]).ok_or_else(|| {
            Error::invalid(format!("there is no pattern {number}: the list has {}", patterns.len()))
        })
    }
}

/// The cells with which a search runs a pattern. Of a History rule's, those are the live ones.
pub(super) fn cells_to_run(pattern: &Pattern, rule: &Rule) -> Result<Box<[LiveCell]>> {
    let Some(bounds) = pattern.bounds() else { return Ok(Box::default()) };
    if pattern.population() > MAX_SOUP_CELLS.into()
        || !fits_in_list(&bounds.moved(&-bounds.x(), &-bounds.y()))
    {
        return Err(Error::limit("the pattern is too large for a census"));
    } else if u16::from(pattern.max_state()) >= rule.states() {
        return Err(Error::invalid(format!("the pattern has a state that {rule} lacks")));
    }
    let mut cells = cells_of(pattern, &[bounds.x().clone(), bounds.y().clone()])?;
    if let Some(history) = rule.history_rule() {
        if cells.iter().any(|cell| history.acts_on_others(cell.state)) {
            return Err(Error::unsupported("the pattern has marks that act on other cells"));
        }
        cells.retain(|cell| history.is_live(cell.state));
        cells.iter_mut().for_each(|cell| cell.state = 1);
    }
    Ok(cells.into())
}

impl PartialEq for PatternList {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

impl Eq for PatternList {}

impl fmt::Debug for PatternList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("PatternList").field(&self.digest).finish()
    }
}
