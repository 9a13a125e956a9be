//! Soups in, ash out. The rest of a search knows only the [`Settler`].
//!
//! A soup runs on a [`bounded`] square with steppers of its own, and its objects are looked up in a
//! [`catalogue`] by their [`shape`]. A soup that leaves that square or is not decided there, and
//! every soup of a rule with a long range, takes the [`general`] way that `identify` takes. Both
//! count [`linear_growth`] under apgsearch's code.

mod bounded;
mod catalogue;
mod codes;
mod general;
mod linear_growth;
mod shape;

use crate::analysis::Limits;
use crate::ash::cells::LiveCell;
use crate::ash::stepper::ListStepper;
use crate::{Control, Options, Result, Rule};
use bounded::BoundedRun;
use catalogue::Catalogue;
pub(super) use codes::Code;
use general::GeneralRun;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Outcome {
    /// It is only its objects from this generation on, and perhaps from long before if that bound
    /// `is_loose`.
    Settled { by: u64, is_loose: bool },
    /// It grows linearly for ever.
    Grows,
    /// It has passed a limit.
    Unsettled,
}

/// Runs soups to their end. An answer depends on the soup, the rule and the limits alone. After an
/// error it must not be used again.
pub(super) struct Settler {
    bounded: Option<BoundedRun>,
    general: GeneralRun,
    catalogue: Catalogue,
}

impl Settler {
    pub(super) fn new(rule: &Rule, limits: Limits, options: &Options) -> Result<Self> {
        let bounded = BoundedRun::new(rule, limits, options)?;
        let catalogue = Catalogue::new(ListStepper::new(rule, options.simd()));
        Ok(Self { bounded, general: GeneralRun::new(rule, limits, options), catalogue })
    }

    /// Adds to `ash` what the soup leaves, unless it is unsettled. Its cells may be in any order.
    pub(super) fn run(
        &mut self,
        soup: &[LiveCell],
        ash: &mut Vec<Code>,
        control: &mut Control,
    ) -> Result<Outcome> {
        self.catalogue.limit_size();
        if let Some(bounded) = &mut self.bounded
            && let Some(outcome) = bounded.run(soup, &mut self.catalogue, ash, control)?
        {
            return Ok(outcome);
        }
        let (outcome, apgcodes) = self.general.run(soup, control)?;
        ash.extend(apgcodes.iter().map(|apgcode| self.catalogue.codes.number(apgcode)));
        Ok(outcome)
    }

    /// The exact lifespan of a soup that settles, or perhaps `None` if it is less than `least`.
    pub(super) fn lifespan(
        &mut self,
        soup: &[LiveCell],
        least: u64,
        control: &mut Control,
    ) -> Result<Option<u64>> {
        self.catalogue.limit_size();
        if let Some(bounded) = &mut self.bounded
            && let Some(lifespan) = bounded.lifespan(soup, least, &mut self.catalogue, control)?
        {
            return Ok(lifespan.exact());
        }
        self.general.lifespan(soup, control)
    }

    pub(super) fn apgcode(&self, code: Code) -> &str {
        self.catalogue.codes.apgcode(code)
    }
}
