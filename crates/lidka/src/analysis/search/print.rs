//! A census as a table for people.

use super::{Census, LongLived, Search};
use crate::error::counted;
use std::fmt;

impl fmt::Display for Census {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Search { rule, soups, list, limits }, noun) = (&self.search, self.noun());
        let total: u128 = self.iter().map(|(_, count)| u128::from(count)).sum();
        write!(f, "{} of {rule}", counted(self.soups(), noun))?;
        if list.is_none() {
            write!(f, " (seed {:?}, symmetry {}", soups.seed, soups.symmetry)?;
            if !soups.are_apgsearchs() {
                write!(f, ", size {}x{}, density {}", soups.size.0, soups.size.1, soups.density())?;
            }
            write!(f, ")")?;
        }
        write!(f, " left {}.", counted(total, "object"))?;

        let first = format!("first {noun}");
        let mut rows = vec![["count", "frequency", &first, "name", "apgcode"].map(String::from)];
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
            write!(f, "{heading}\n  {} in {noun} {soup}", counted(lifespan, "generation"))?;
        }
        if self.unsettled() > 0 {
            let numbers: Vec<String> =
                self.unsettled_soups().map(|soup| soup.to_string()).collect();
            let more = if self.unsettled() > numbers.len() as u64 { ", ..." } else { "" };
            write!(
                f,
                "\n\n{} passed {} or {} unsettled, \
                 and added no objects: {}{more}",
                counted(self.unsettled(), noun),
                counted(limits.generations, "generation"),
                counted(limits.population, "cell"),
                numbers.join(", "),
            )?;
        }
        Ok(())
    }
}
