//! Running a soup of any rule and size to its fate, as `identify` does.

use super::{Outcome, linear_growth};
use crate::analysis::apgcode::oversized;
use crate::analysis::fate::{Fate, find_fate};
use crate::analysis::growth::GrowthVerdict;
use crate::analysis::identify::ash_of_cycle;
use crate::analysis::run::RunSnapshot;
use crate::analysis::{Limits, identify};
use crate::ash::cells::LiveCell;
use crate::ash::object::ObjectCache;
use crate::ash::stepper::ListStepper;
use crate::{Control, EngineKind, Options, Result, Rule};

pub(super) struct GeneralRun {
    cache: ObjectCache,
    limits: Limits,
    options: Options,
}

impl GeneralRun {
    pub(super) fn new(rule: &Rule, limits: Limits, options: &Options) -> Self {
        let cache = ObjectCache::new(ListStepper::new(rule, options.simd()));
        // A soup's run is short and chaotic, so trying other engines would only cost time.
        Self { cache, limits, options: options.clone().engine(EngineKind::Tiles) }
    }

    /// The outcome, and an apgcode for each object.
    pub(super) fn run(
        &mut self,
        soup: &[LiveCell],
        control: &mut Control,
    ) -> Result<(Outcome, Vec<String>)> {
        let first = RunSnapshot::of_cells(soup, &self.cache.stepper.rule, &self.options)?;
        let (mut run, cache) = (first.resume()?, &mut self.cache);
        let fate = find_fate(&mut run, &first.document, cache, &self.limits, control)?;
        let settled = Outcome::Settled { by: run.time(), is_loose: true };
        let ash = match fate {
            Fate::Dies { .. } => return Ok((settled, Vec::new())),
            Fate::Settles(ash, _) => ash,
            Fate::Cycles(motion) => {
                run.align(cache.stepper.background_period(), control)?;
                match ash_of_cycle(&run, motion, cache, &self.limits, control)? {
                    Some(ash) => ash,
                    None => return Ok((settled, vec![oversized(motion, run.population())])),
                }
            }
            Fate::Grows(GrowthVerdict::Linear { law, .. }) => {
                let apgcodes = linear_growth::census(&mut run, &law, &self.limits, control)?;
                return Ok(
                    apgcodes.map_or((Outcome::Unsettled, Vec::new()), |it| (Outcome::Grows, it))
                );
            }
            Fate::Grows(GrowthVerdict::Quadratic) | Fate::Unknown(_) => {
                return Ok((Outcome::Unsettled, Vec::new()));
            }
        };
        Ok((settled, ash.apgcodes(&cache.stepper, control)?))
    }

    /// `None` if the soup does not settle.
    pub(super) fn lifespan(&self, soup: &[LiveCell], control: &mut Control) -> Result<Option<u64>> {
        let first = RunSnapshot::of_cells(soup, &self.cache.stepper.rule, &self.options)?;
        let report = identify(&first.document, &self.limits, &self.options, control)?;
        Ok(report.lifespan().or(report.period().map(|_| 0)))
    }
}
