//! What `info` prints: a pattern's rule, generation, population and bounds.

use crate::text::grouped;
use crate::{Outcome, print};
use lidka::internal::printable;
use lidka::{Edges, Int, Rect, Rule, Topology};
use serde::Serialize;
use serde_json::value::RawValue;

/// What `info` says about a pattern.
#[derive(Debug)]
pub struct Report {
    /// The name that the file gave.
    pub name: Option<String>,
    /// The rule.
    pub rule: Rule,
    /// The plane, grid or board.
    pub topology: Topology,
    /// The generation reached.
    pub generation: Int,
    /// The number of cells that are not in state 0.
    pub population: Int,
    /// The smallest rectangle around those cells, if there are any.
    pub bounds: Option<Rect>,
}

#[derive(Serialize)]
struct ReportJson {
    rule: String,
    generation: Box<RawValue>,
    population: Box<RawValue>,
    bounds: Option<BoundsJson>,
}

#[derive(Serialize)]
struct BoundsJson {
    x: Box<RawValue>,
    y: Box<RawValue>,
    width: Box<RawValue>,
    height: Box<RawValue>,
}

impl Report {
    /// Prints it for a person, or as one JSON object.
    ///
    /// # Errors
    /// If standard output fails.
    pub fn print(&self, as_json: bool) -> Outcome {
        print(if as_json { self.json() } else { self.table() })
    }

    fn json(&self) -> String {
        let exact = |number: &Int| {
            RawValue::from_string(number.to_string()).expect("an integer is a JSON number")
        };
        let report = ReportJson {
            rule: self.rule.to_string_with_grid(&self.topology),
            generation: exact(&self.generation),
            population: exact(&self.population),
            bounds: self.bounds.as_ref().map(|bounds| BoundsJson {
                x: exact(bounds.x()),
                y: exact(bounds.y()),
                width: exact(bounds.width()),
                height: exact(bounds.height()),
            }),
        };
        serde_json::to_string(&report).expect("all keys are strings")
    }

    fn table(&self) -> String {
        let board = self.topology.area().filter(|_| self.topology.is_board()).map(|area| {
            let wraps = self.topology.edges() == Some(Edges::Wrap);
            format!("{}, {} edges", size(&area), if wraps { "wrapped" } else { "dead" })
        });
        let bounds = self.bounds.as_ref().map_or("none".into(), |bounds| {
            format!("{} at x = {}, y = {}", size(bounds), grouped(bounds.x()), grouped(bounds.y()))
        });
        let rows = [
            ("name", self.name.clone()),
            ("rule", Some(self.rule.to_string_with_grid(&self.topology))),
            ("board", board),
            ("generation", Some(grouped(&self.generation))),
            ("population", Some(grouped(&self.population))),
            ("bounds", Some(bounds)),
        ];
        let line = |(label, value): (_, Option<String>)| Some(format!("{label:<12}{}", value?));
        printable(&rows.into_iter().filter_map(line).collect::<Vec<_>>().join("\n"))
    }
}

fn size(rectangle: &Rect) -> String {
    format!("{} x {}", grouped(rectangle.width()), grouped(rectangle.height()))
}
