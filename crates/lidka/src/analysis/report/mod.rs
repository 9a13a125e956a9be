//! The answer of [`identify`](super::identify), for programs and for people.

mod text;
mod verdicts;

pub(super) use text::speed_text;
pub use verdicts::{Class, Growth, Kind, Limit};

use super::cycle::CycleFigures;
use super::fate::Undecided;
use super::growth::Source;
use super::names::object_name;
use crate::ash::cells::Motion;
use crate::error::counted;
use crate::json::{json_integer, json_line, json_object, json_value};
use crate::{Document, Int, Rule, Topology};
use std::cmp::Reverse;

/// Where a pattern of [unknown](Kind::Unknown) fate was left.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Seen {
    /// The limit that it reached.
    pub limit: Limit,
    /// The generation at which it did.
    pub generation: u64,
    /// Its population then.
    pub population: Int,
    /// All that, and any trend that was noticed, in words.
    pub text: String,
}

/// What [`identify`](super::identify) found. It prints as a few lines for people, in which
/// generations are numbered as the document's are.
#[derive(Clone, Debug)]
pub struct Identification {
    rule: Rule,
    /// The rule that the identified cells follow, which has no History in it.
    plain_rule: Rule,
    topology: Topology,
    population: Int,
    /// The document's generation, from which the text counts.
    start: Int,
    pub(super) kind: Kind,
    /// How the whole pattern repeats, from the start or from its end.
    pub(super) motion: Option<Motion>,
    pub(super) figures: Option<CycleFigures>,
    pub(super) growth_period: Option<u64>,
    pub(super) source: Option<Source>,
    pub(super) apgcode: Option<String>,
    /// The lifespan, and the population then.
    pub(super) end: Option<(u64, Int)>,
    pub(super) census: Option<Vec<(String, u64)>>,
    /// The generation at which a limit was reached, and the population then.
    pub(super) last_seen: Option<(u64, Int, Undecided)>,
}

impl Identification {
    pub(super) fn unknown(document: &Document, given_rule: &Rule) -> Self {
        Self {
            rule: given_rule.clone(),
            plain_rule: document.rule().clone(),
            figures: None,
            source: None,
            topology: document.topology().clone(),
            population: document.pattern().population(),
            start: document.generation().clone(),
            kind: Kind::Unknown,
            motion: None,
            growth_period: None,
            apgcode: None,
            end: None,
            census: None,
            last_seen: None,
        }
    }

    /// The counts come in the order of their codes.
    pub(super) fn set_census<'a>(&mut self, counts: impl IntoIterator<Item = (&'a str, u64)>) {
        let mut census: Vec<_> =
            counts.into_iter().map(|(code, count)| (code.to_owned(), count)).collect();
        census.sort_by_key(|&(_, count)| Reverse(count));
        self.census = Some(census);
    }

    /// The verdict.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The period of a still life (1), oscillator or spaceship, of linear growth, or of the cycle
    /// that a pattern on a bounded grid enters.
    pub fn period(&self) -> Option<u64> {
        let has_period = self.kind != Kind::Settles || self.topology != Topology::PLANE;
        self.motion.filter(|_| has_period).map(|motion| motion.period).or(self.growth_period)
    }

    /// How a pattern that [grows](Kind::Grows) does so.
    pub fn growth(&self) -> Option<Growth> {
        let growth = if self.growth_period.is_some() { Growth::Linear } else { Growth::Quadratic };
        (self.kind == Kind::Grows).then_some(growth)
    }

    /// How far a still life, oscillator or spaceship moves in a period, to the right and down.
    pub fn displacement(&self) -> Option<(i64, i64)> {
        self.motion.filter(|_| self.kind != Kind::Settles).map(|motion| motion.shift.into())
    }

    /// The speed of a spaceship, or of a source of linear growth that moves, such as `c/4
    /// diagonal`, `2c/5 orthogonal` or `(2,1)c/6`.
    pub fn speed(&self) -> Option<String> {
        let source = self.source.as_ref().map(|source| source.motion);
        let motion = self.motion.filter(|_| self.kind == Kind::Spaceship).or(source);
        motion.filter(|motion| motion.moves()).map(speed_text)
    }

    /// The apgcode of a still life, oscillator or spaceship on the unbounded plane.
    pub fn apgcode(&self) -> Option<&str> {
        self.apgcode.as_deref()
    }

    /// The name of a common object.
    pub fn name(&self) -> Option<&'static str> {
        object_name(&self.plain_rule, self.apgcode()?)
    }

    /// The first generation from which the pattern is dead or settled. On a bounded grid, that is
    /// when it enters its cycle.
    pub fn lifespan(&self) -> Option<u64> {
        self.end.as_ref().map(|end| end.0)
    }

    /// On a bounded grid, the generation at which the pattern enters its cycle, which may be 0.
    pub fn cycle_start(&self) -> Option<u64> {
        let is_cycle = self.motion.is_some() && self.topology != Topology::PLANE;
        is_cycle.then(|| self.lifespan().unwrap_or(0))
    }

    /// The population at the [`lifespan`](Self::lifespan).
    pub fn final_population(&self) -> Option<&Int> {
        self.end.as_ref().map(|end| &end.1)
    }

    /// The apgcodes and counts of what a settled pattern leaves, commonest first. A cycle on a
    /// bounded grid has none if the edges take part in it.
    pub fn census(&self) -> Option<impl Iterator<Item = (&str, u64)>> {
        Some(self.census.as_ref()?.iter().map(|(code, count)| (code.as_str(), *count)))
    }

    /// What makes a pattern grow linearly. Of several sources, it is the one with the longest
    /// period.
    pub fn class(&self) -> Option<Class> {
        Some(self.source.as_ref()?.class)
    }

    /// The apgcodes and counts of what that source emits in one [`period`](Self::period), commonest
    /// first. Other sources count too if they have its class, speed and period.
    pub fn emits(&self) -> Option<impl Iterator<Item = (&str, u64)>> {
        let counts =
            self.source.as_ref()?.emits.iter().map(|(code, count)| (code.as_str(), *count));
        let mut counts: Vec<_> = counts.collect();
        counts.sort_by_key(|&(_, count)| Reverse(count));
        Some(counts.into_iter())
    }

    /// The figures of an oscillator or spaceship.
    fn changing(&self) -> Option<&CycleFigures> {
        self.figures.as_ref().filter(|_| self.kind != Kind::StillLife)
    }

    fn oscillating(&self) -> Option<&CycleFigures> {
        self.figures.as_ref().filter(|_| self.kind == Kind::Oscillator)
    }

    /// The mean number of an oscillator's or spaceship's cells that change in a generation.
    ///
    /// This and the other figures of a cycle are left out if its phases together have more than
    /// about 2^26 cells.
    pub fn heat(&self) -> Option<f64> {
        Some(self.changing()?.heat)
    }

    /// The least population of any phase of an oscillator or spaceship.
    pub fn min_population(&self) -> Option<u64> {
        Some(self.changing()?.min_population)
    }

    /// The greatest population of any phase of an oscillator or spaceship.
    pub fn max_population(&self) -> Option<u64> {
        Some(self.changing()?.max_population)
    }

    /// The *mod* of an oscillator or spaceship: the generations until it is itself again, perhaps
    /// turned or mirrored.
    #[doc(alias = "mod")]
    pub fn modulus(&self) -> Option<u64> {
        self.changing()?.modulus
    }

    /// How many cells of an oscillator ever change.
    pub fn rotor(&self) -> Option<u64> {
        Some(self.oscillating()?.rotor)
    }

    /// How many live cells of an oscillator never change.
    pub fn stator(&self) -> Option<u64> {
        Some(self.oscillating()?.stator)
    }

    /// The rotor's share of an oscillator's rotor and stator.
    pub fn volatility(&self) -> Option<f64> {
        self.share(self.rotor()?)
    }

    /// The share of those cells that have the oscillator's whole period.
    pub fn strict_volatility(&self) -> Option<f64> {
        self.share(self.oscillating()?.strict_rotor)
    }

    fn share(&self, cells: u64) -> Option<f64> {
        Some(cells as f64 / (self.rotor()? + self.stator()?).max(1) as f64)
    }

    /// The isotropic rule with the fewest conditions under which a pattern that repeats has all the
    /// same phases. There is none unless its own rule is isotropic.
    pub fn min_rule(&self) -> Option<&Rule> {
        Some(&self.figures.as_ref()?.rules.as_ref()?[0])
    }

    /// The one with the most conditions. The pattern works under every rule between the two.
    pub fn max_rule(&self) -> Option<&Rule> {
        Some(&self.figures.as_ref()?.rules.as_ref()?[1])
    }

    /// If the kind is unknown: which limit was reached and what was seen.
    pub fn seen(&self) -> Option<Seen> {
        let (generation, population, undecided) = self.last_seen.as_ref()?;
        let limit = if undecided.is_too_populous { Limit::Population } else { Limit::Generations };
        let mut text = format!(
            "At generation {} it reached the limit on {limit}, with {}.",
            &self.start + *generation,
            counted(population, "cell")
        );
        if let Some((rise, period)) = undecided.steady_rise {
            let (rise, period) = (counted(rise, "cell"), counted(period, "generation"));
            text += &format!(" It was gaining {rise} every {period}, which may not last.");
        }
        if let Some(generation) = undecided.collision.map(|time| &self.start + time) {
            text +=
                &format!(" All its objects repeat, but some will meet by generation {generation}.");
        }
        Some(Seen { limit, generation: *generation, population: population.clone(), text })
    }

    /// One JSON object on one line, with only the fields that apply.
    pub fn to_json(&self) -> String {
        let seen = self.seen().map(|seen| {
            json_object([
                ("limit", json_value(seen.limit.to_string())),
                ("generation", json_value(seen.generation)),
                ("population", json_integer(&seen.population)),
                ("text", json_value(seen.text)),
            ])
        });
        let (dx, dy) = self.displacement().unzip();
        let fields = [
            ("kind", Some(json_value(self.kind.to_string()))),
            ("rule", Some(json_value(self.rule.to_string_with_grid(&self.topology)))),
            ("population", Some(json_integer(&self.population))),
            ("growth", self.growth().map(|growth| json_value(growth.to_string()))),
            ("period", self.period().map(json_value)),
            ("dx", dx.map(json_value)),
            ("dy", dy.map(json_value)),
            ("speed", self.speed().map(json_value)),
            ("apgcode", self.apgcode().map(json_value)),
            ("name", self.name().map(json_value)),
            ("lifespan", self.lifespan().map(json_value)),
            ("cycle_start", self.cycle_start().map(json_value)),
            ("final_population", self.final_population().map(json_integer)),
            ("census", self.census().map(json_object)),
            ("class", self.class().map(|class| json_value(class.to_string()))),
            ("emits", self.emits().map(json_object)),
            ("heat", self.heat().map(json_value)),
            ("min_population", self.min_population().map(json_value)),
            ("max_population", self.max_population().map(json_value)),
            ("mod", self.modulus().map(json_value)),
            ("rotor", self.rotor().map(json_value)),
            ("stator", self.stator().map(json_value)),
            ("volatility", self.volatility().map(json_value)),
            ("strict_volatility", self.strict_volatility().map(json_value)),
            ("min_rule", self.min_rule().map(|rule| json_value(rule.to_string()))),
            ("max_rule", self.max_rule().map(|rule| json_value(rule.to_string()))),
            ("seen", seen),
        ];
        json_line(&json_object(fields.into_iter().filter(|(_, value)| value.is_some())))
    }
}
