//! Naming and counting the objects in ash.

use super::apgcode::apgcode;
use super::split::split;
use crate::ash::Ash;
use crate::ash::cells::LiveCell;
use crate::ash::object::Object;
use crate::ash::stepper::ListStepper;
use crate::{Control, Result};
use std::collections::BTreeMap;

impl Ash {
    pub(super) fn census(
        &self,
        stepper: &ListStepper,
        control: &mut Control,
    ) -> Result<BTreeMap<&str, u64>> {
        let mut counts = BTreeMap::new();
        for placed in &self.objects {
            for code in placed.object.parts(stepper, control)? {
                *counts.entry(code.as_str()).or_default() += 1;
            }
        }
        Ok(counts)
    }

    /// An apgcode for each object.
    pub(super) fn apgcodes(
        &self,
        stepper: &ListStepper,
        control: &mut Control,
    ) -> Result<Vec<String>> {
        let counts = self.census(stepper, control)?.into_iter();
        Ok(counts.flat_map(|(code, count)| (0..count).map(|_| code.to_owned())).collect())
    }
}

impl Object {
    /// The apgcodes under which a census counts this.
    pub(super) fn parts(&self, stepper: &ListStepper, control: &mut Control) -> Result<&[String]> {
        if let Some(parts) = self.apgcodes.get() {
            return Ok(parts);
        }
        let (pieces, mut parts) = (self.split(stepper, control)?, Vec::new());
        if pieces.is_empty() {
            parts.push(apgcode(stepper, &self.phases[0], self.motion, control)?);
        }
        for piece in pieces {
            parts.extend_from_slice(piece.parts(stepper, control)?);
        }
        Ok(self.apgcodes.get_or_init(|| parts))
    }

    /// Two or more independent objects that make this one, and may split further; or none.
    pub(super) fn split(&self, stepper: &ListStepper, control: &mut Control) -> Result<Vec<Self>> {
        let phases: Vec<Vec<LiveCell>> =
            (0..=self.motion.period as i64).map(|time| self.at(time).collect()).collect();
        let mut pieces = split(stepper, phases, control)?;
        if pieces.len() < 2 {
            pieces.clear();
        }
        let object = |cells| Self::find_repeating(stepper, cells, self.motion.period, control);
        pieces.into_iter().map(object).collect()
    }
}
