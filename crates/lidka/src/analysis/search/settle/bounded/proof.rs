//! Proving what a soup has become, by running it for a period and looking up its clusters.
//!
//! A cluster has run as if alone for that time. If it is an object whose period is no longer, it
//! has been through all its phases, and so never touches another.

use super::super::catalogue::{Catalogue, Found};
use super::super::codes::Code;
use super::super::linear_growth::Source;
use super::BoundedRun;
use super::plane::Stepped;
use super::puffers::{Activity, Part};
use super::regions::LAG;
use crate::ash::Ash;
use crate::{Control, Result};

pub(super) enum Proof {
    /// It was the objects in [`BoundedRun::found`] when the proof began.
    Settled,
    /// With the codes of the puffers and of the ash.
    Grows(Vec<Code>),
    Failed,
    OutOfArea,
}

impl BoundedRun {
    /// Runs the soup for `period`, which is even. Puffers are tried only if `may_grow`.
    pub(super) fn prove(
        &mut self,
        period: u64,
        may_grow: bool,
        catalogue: &mut Catalogue,
        control: &mut Control,
    ) -> Result<Proof> {
        let mut activity = may_grow.then(|| Activity::new(&self.plane));
        self.clusters.start(&mut self.plane);
        let (start, end) = (self.plane.time, self.plane.time + period);
        while self.plane.time < end {
            // The first step computes every cell, and a puffer is proved by all of its changes.
            let is_short = may_grow || self.plane.time == start;
            let most = if is_short { LAG as u64 } else { end - self.plane.time };
            match self.clusters.step(&mut self.plane, most, control)? {
                Stepped::Plainly => {}
                Stepped::CatchingShip => return Ok(Proof::Failed),
                Stepped::OutOfArea => return Ok(Proof::OutOfArea),
            }
            activity.iter_mut().for_each(|activity| activity.add(&self.plane.changes));
        }
        self.found.clear();
        self.found.extend(self.plane.escaped.ships.iter().map(|escaped| escaped.found));
        if let Some(activity) = activity {
            let Some(parts) = activity.parts(&self.clusters.first, &self.plane, period) else {
                return Ok(Proof::Failed);
            };
            let codes = self.count_puffers(&parts, period, catalogue, control)?;
            return Ok(codes.map_or(Proof::Failed, Proof::Grows));
        }
        while let Some(bounds) = self.clusters.take() {
            match self.clusters.look_up(bounds, period, catalogue, control)? {
                Some(found) => self.found.push(found),
                None => return Ok(Proof::Failed),
            }
        }
        Ok(Proof::Settled)
    }

    pub(super) fn ash(found: &[Found], time: u64, catalogue: &Catalogue) -> Ash {
        let objects = found.iter().flat_map(|&found| catalogue.objects_of(found)).collect();
        Ash { objects, time: time as i64 }
    }

    /// `None` unless each part that moves is a puffer, and all the other clusters are objects.
    fn count_puffers(
        &mut self,
        parts: &[Part],
        period: u64,
        catalogue: &mut Catalogue,
        control: &mut Control,
    ) -> Result<Option<Vec<Code>>> {
        let mut sources = vec![Vec::new(); parts.len()];
        while let Some(bounds) = self.clusters.take() {
            let near =
                Vec::from_iter((0..parts.len()).filter(|&index| parts[index].area.meets(bounds)));
            match near[..] {
                [index] if parts[index].moves() => {
                    sources[index].extend(self.clusters.cells(bounds))
                }
                _ if near.iter().any(|&index| parts[index].moves()) => return Ok(None),
                _ => match self.clusters.look_up(bounds, period, catalogue, control)? {
                    Some(found) => self.found.push(found),
                    None => return Ok(None),
                },
            }
        }
        let time = self.plane.time - period;
        let (mut ash, mut apgcodes) = (Self::ash(&self.found, time, catalogue), Vec::new());
        for (part, cells) in parts.iter().zip(&sources).filter(|(part, _)| part.moves()) {
            let setting = (&catalogue.stepper.rule, &self.options);
            let Some(source) = Source::new(cells, period, setting, control)? else {
                return Ok(None);
            };
            apgcodes.push(source.apgcode.clone());
            let later = source.later(time, control)?;
            ash.objects.retain(|placed| !later.has_in_trail(placed, time as i64, part.shift));
        }
        apgcodes.extend(ash.apgcodes(&catalogue.stepper, control)?);
        Ok(Some(apgcodes.iter().map(|apgcode| catalogue.codes.number(apgcode)).collect()))
    }
}
