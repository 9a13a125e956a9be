//! A census for people and for scripts.

use super::{Census, LongLived, Search};
use crate::analysis::json::{self, OrderedMap};
use crate::analysis::report::counted;
use serde::Serialize;
use std::fmt;

#[derive(Serialize)]
struct CensusJson<'a> {
    rule: String,
    seed: &'a str,
    symmetry: String,
    soups: u64,
    first_soup: u64,
    next_soup: u64,
    census: OrderedMap<'a, u64>,
    names: OrderedMap<'a, &'a str>,
    samples: OrderedMap<'a, u64>,
    longest_lived: Vec<LongLivedJson>,
    unsettled: u64,
    unsettled_soups: Vec<u64>,
}

#[derive(Serialize)]
struct LongLivedJson {
    soup: u64,
    lifespan: u64,
}

impl Census {
    /// One JSON object on one line.
    pub fn to_json(&self) -> String {
        let Search { rule, seed, symmetry, .. } = &self.search;
        let names = self.iter().filter_map(|(code, _)| Some((code, self.name(code)?)));
        let samples = self.iter().filter_map(|(code, _)| Some((code, self.sample(code)?)));
        let as_json = |LongLived { soup, lifespan }| LongLivedJson { soup, lifespan };
        json::to_line(&CensusJson {
            rule: rule.to_string(),
            seed,
            symmetry: symmetry.to_string(),
            soups: self.soups(),
            first_soup: self.first_soup(),
            next_soup: self.next_soup(),
            census: OrderedMap(self.iter().collect()),
            names: OrderedMap(names.collect()),
            samples: OrderedMap(samples.collect()),
            longest_lived: self.longest_lived().map(as_json).collect(),
            unsettled: self.unsettled(),
            unsettled_soups: self.unsettled_soups().collect(),
        })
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
