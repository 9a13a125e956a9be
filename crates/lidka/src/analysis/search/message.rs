//! A census as a JSON message, for sending to another process of the same version.

use super::{Census, Search};
use crate::json::json_value;
use crate::{Error, Result};

/// The search; the start and end of each range of soups; each apgcode with its count and first
/// soup; each long-lived soup with its lifespan; and the unsettled soups, listed and counted.
type Message = (String, Vec<(u64, u64)>, Vec<(String, u64, u64)>, Vec<(u64, u64)>, Vec<u64>, u64);

/// All that a census holds, in the form that [`decode_census`] reads.
pub fn encode_census(census: &Census) -> String {
    let object = |(code, count): (&str, u64)| Some((code.to_owned(), count, census.sample(code)?));
    let message: Message = (
        describe(&census.search),
        census.ranges.iter().map(|range| (range.start, range.end)).collect(),
        census.iter().filter_map(object).collect(),
        census.longest_lived().map(|long| (long.soup, long.lifespan)).collect(),
        census.unsettled_soups().collect(),
        census.unsettled(),
    );
    json_value(message).to_string()
}

/// Reads what [`encode_census`] wrote for a census of `search`.
///
/// # Errors
/// If the text is damaged, or is for another search.
pub fn decode_census(search: &Search, text: &str) -> Result<Census> {
    let damaged = || Error::invalid("the census is damaged or cut short");
    let (description, ranges, objects, lifespans, unsettled_soups, unsettled_count): Message =
        serde_json::from_str(text).map_err(|_| damaged())?;
    if description != describe(search) {
        return Err(Error::invalid("this is not a census of the same search"));
    }
    let mut census = Census::new(search);
    for (start, end) in ranges {
        let soups = (start <= end).then_some(start..end).ok_or_else(damaged)?;
        census.check_is_new(&soups)?;
        census.add_soups(soups);
    }
    for (code, count, soup) in objects {
        if !code.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
            return Err(damaged());
        }
        census.add_objects(&code, count, soup);
    }
    lifespans.into_iter().for_each(|(soup, lifespan)| census.add_lifespan(soup, lifespan));
    unsettled_soups.into_iter().for_each(|soup| census.list_unsettled(soup));
    census.unsettled_count = unsettled_count;
    Ok(census)
}

fn describe(Search { rule, seed, symmetry, limits }: &Search) -> String {
    format!("{rule} {seed:?} {symmetry} {limits:?}")
}
