//! A census as lines of text, for sending to another process. Each line is a word and its values,
//! and a last line shows that nothing was cut off.

use super::{Census, LongLived, Search};
use crate::analysis::json;
use crate::{Error, Result};

/// All that a census holds, in the form that [`census_from_text`] of this version reads.
pub fn census_to_text(census: &Census) -> String {
    let mut lines = vec![heading(&census.search)];
    lines.extend(census.ranges.iter().map(|range| format!("soups {} {}", range.start, range.end)));
    for (code, count) in census.iter() {
        lines.extend(census.sample(code).map(|soup| format!("object {code} {count} {soup}")));
    }
    lines.extend(
        census
            .longest_lived()
            .map(|LongLived { soup, lifespan }| format!("lifespan {soup} {lifespan}")),
    );
    lines.extend(census.unsettled_soups().map(|soup| format!("unsettled-soup {soup}")));
    lines.push(format!("unsettled {}\nend\n", census.unsettled()));
    lines.join("\n")
}

/// Reads what [`census_to_text`] wrote for a census of `search`.
///
/// # Errors
/// If the text is damaged, or is for another search.
pub fn census_from_text(search: &Search, text: &str) -> Result<Census> {
    let mut lines = text.lines();
    if lines.next() != Some(&heading(search)) {
        return Err(Error::invalid("this is not a census of the same search").at_line(1));
    }
    if lines.next_back() != Some("end") {
        return Err(Error::invalid("the census is cut short"));
    }
    let mut census = Census::new(search);
    for (number, line) in (2..).zip(lines) {
        read_line(&mut census, line).map_err(|error| error.at_line(number))?;
    }
    Ok(census)
}

fn read_line(census: &mut Census, line: &str) -> Result<()> {
    let damaged = || Error::invalid("this is not a line of a census");
    let number = |word: &str| word.parse::<u64>().map_err(|_| damaged());
    let is_code =
        |word: &str| word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    match line.split(' ').collect::<Vec<_>>()[..] {
        ["soups", start, end] => {
            let soups = Some(number(start)?..number(end)?).filter(|soups| soups.start <= soups.end);
            let soups = soups.ok_or_else(damaged)?;
            census.check_is_new(&soups)?;
            census.add_soups(soups);
        }
        ["object", code, count, soup] if is_code(code) => {
            census.add_objects(code, number(count)?, number(soup)?)
        }
        ["lifespan", soup, lifespan] => census.add_lifespan(number(soup)?, number(lifespan)?),
        ["unsettled-soup", soup] => census.name_unsettled(number(soup)?),
        ["unsettled", count] => census.unsettled_count = number(count)?,
        _ => return Err(damaged()),
    }
    Ok(())
}

fn heading(Search { rule, seed, symmetry, limits }: &Search) -> String {
    let (rule, seed) = (json::string(rule), json::string(seed));
    format!("census {rule} {seed} {symmetry} {} {}", limits.generations, limits.population)
}
