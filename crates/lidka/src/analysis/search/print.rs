//! A census for people and for scripts.

use super::{Census, LongLived, Search};
use crate::error::counted;
use crate::json::{json_line, json_object, json_value};
use std::fmt;

impl Census {
    /// One JSON object on one line.
    pub fn to_json(&self) -> String {
        let Search { rule, seed, symmetry, .. } = &self.search;
        let names = self.iter().filter_map(|(code, _)| Some((code, self.name(code)?)));
        let samples = self.iter().filter_map(|(code, _)| Some((code, self.sample(code)?)));
        let longest_lived = self.longest_lived().map(|LongLived { soup, lifespan }| {
            json_object([("soup", soup), ("lifespan", lifespan)])
        });
        json_line(&json_object([
            ("rule", json_value(rule.to_string())),
            ("seed", json_value(seed)),
            ("symmetry", json_value(symmetry.to_string())),
            ("soups", json_value(self.soups())),
            ("first_soup", json_value(self.first_soup())),
            ("next_soup", json_value(self.next_soup())),
            ("census", json_object(self.iter())),
            ("names", json_object(names)),
            ("samples", json_object(samples)),
            ("longest_lived", json_value(Vec::from_iter(longest_lived))),
            ("unsettled", json_value(self.unsettled())),
            ("unsettled_soups", json_value(Vec::from_iter(self.unsettled_soups()))),
        ]))
    }
}

impl fmt::Display for Census {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Search { rule, seed, symmetry, limits } = &self.search;
        let total: u128 = self.iter().map(|(_, count)| u128::from(count)).sum();
        let (soups, objects) = (counted(self.soups(), "soup"), counted(total, "object"));
        write!(f, "{soups} of {rule} (seed {seed:?}, symmetry {symmetry}) left {objects}.")?;

        let mut rows =
            vec![["count", "frequency", "first soup", "name", "apgcode"].map(String::from)];
        rows.extend(self.iter().map(|(code, count)| {
            let share = count as f64 / total as f64;
            let frequency = if share < 0.01 {
                format!("1 in {:.0}", 1.0 / share)
            } else {
                format!("{:.1}%", 100.0 * share)
            };
            let soup = self.sample(code).unwrap_or_default();
            let name = self.name(code).unwrap_or_default();
            [count.to_string(), frequency, soup.to_string(), name.to_owned(), code.to_owned()]
        }));
        let [a, b, c, d] =
            [0, 1, 2, 3].map(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or(0));
        if total > 0 {
            writeln!(f)?;
            for [count, frequency, soup, name, code] in rows {
                write!(f, "\n{count:>a$}  {frequency:>b$}  {soup:>c$}  {name:d$}  {code}")?;
            }
        }

        for (rank, LongLived { soup, lifespan }) in self.longest_lived().enumerate() {
            let heading = if rank == 0 { "\n\nLongest-lived:" } else { "" };
            write!(f, "{heading}\n  {} in soup {soup}", counted(lifespan, "generation"))?;
        }
        if self.unsettled() > 0 {
            let numbers: Vec<String> =
                self.unsettled_soups().map(|soup| soup.to_string()).collect();
            let more = if self.unsettled() > numbers.len() as u64 { ", ..." } else { "" };
            write!(
                f,
                "\n\n{} passed {} generations or {} cells unsettled, \
                 and added no objects: {}{more}",
                counted(self.unsettled(), "soup"),
                limits.generations,
                limits.population,
                numbers.join(", "),
            )?;
        }
        Ok(())
    }
}
