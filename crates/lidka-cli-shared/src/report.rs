//! What `info` prints: a pattern's rule, generation, population and bounds.

use crate::text::grouped;
use crate::{Outcome, print};
use lidka::internal::{json_integer, json_line, json_object, json_value, printable};
use lidka::{Edges, Int, Rect, Rule, Topology};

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

impl Report {
    /// Prints it for a person, or as one JSON object.
    ///
    /// # Errors
    /// If standard output fails.
    pub fn print(&self, as_json: bool) -> Outcome {
        print(if as_json { self.json() } else { self.table() })
    }

    fn json(&self) -> String {
        let bounds = self.bounds.as_ref().map(|bounds| {
            let numbers = [bounds.x(), bounds.y(), bounds.width(), bounds.height()];
            json_object(["x", "y", "width", "height"].into_iter().zip(numbers.map(json_integer)))
        });
        json_line(&json_object([
            ("rule", json_value(self.rule.to_string_with_grid(&self.topology))),
            ("generation", json_integer(&self.generation)),
            ("population", json_integer(&self.population)),
            ("bounds", json_value(bounds)),
        ]))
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
