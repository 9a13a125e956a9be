//! A census as lines of text, for sending to another process. Each line is a word and its values,
//! and a last line shows that nothing was cut off.

use super::{Census, Search};
use crate::analysis::json;
use crate::{Error, Result};

impl Census {
    /// All that it holds, in the form that [`from_text`](Self::from_text) of this version reads.
    pub fn to_text(&self) -> String {
        let mut lines = vec![heading(&self.search)];
        lines
            .extend(self.ranges.iter().map(|range| format!("soups {} {}", range.start, range.end)));
        for (code, count) in self.objects() {
            lines
                .extend(self.sample_soup(code).map(|soup| format!("object {code} {count} {soup}")));
        }
        lines.extend(
            self.longest_lived().map(|(soup, lifespan)| format!("lifespan {soup} {lifespan}")),
        );
        lines.extend(self.unsettled_soups().map(|soup| format!("unsettled-soup {soup}")));
        lines.push(format!("unsettled {}\nend\n", self.unsettled()));
        lines.join("\n")
    }

    /// Reads what [`to_text`](Self::to_text) wrote for a census of `search`.
    ///
    /// # Errors
    /// If the text is damaged, or is for another search.
    pub fn from_text(search: &Search, text: &str) -> Result<Self> {
        let mut lines = text.lines();
        if lines.next() != Some(&heading(search)) {
            return Err(Error::invalid("this is not a census of the same search").at_line(1));
        }
        if lines.next_back() != Some("end") {
            return Err(Error::invalid("the census is cut short"));
        }
        let mut census = Self::new(search);
        for (number, line) in (2..).zip(lines) {
            census.read_line(line).map_err(|error| error.at_line(number))?;
        }
        Ok(census)
    }

    fn read_line(&mut self, line: &str) -> Result<()> {
        let damaged = || Error::invalid("this is not a line of a census");
        let number = |word: &str| word.parse::<u64>().map_err(|_| damaged());
        let is_code =
            |word: &str| word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        match line.split(' ').collect::<Vec<_>>()[..] {
            ["soups", start, end] => {
                let soups = number(start)?..number(end)?;
                self.check_is_new(&soups)?;
                self.add_soups(soups);
            }
            ["object", code, count, soup] if is_code(code) => {
                self.add_objects(code, number(count)?, number(soup)?)
            }
            ["lifespan", soup, lifespan] => self.add_lifespan(number(soup)?, number(lifespan)?),
            ["unsettled-soup", soup] => self.name_unsettled(number(soup)?),
            ["unsettled", count] => self.unsettled_count = number(count)?,
            _ => return Err(damaged()),
        }
        Ok(())
    }
}

fn heading(Search { rule, seed, symmetry, limits }: &Search) -> String {
    let (rule, seed) = (json::string(rule), json::string(seed));
    format!("census {rule} {seed} {symmetry} {} {}", limits.generations, limits.population)
}
