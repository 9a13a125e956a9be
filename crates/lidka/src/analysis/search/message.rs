//! A census as a JSON message, for sending to another process of the same version.

use super::{Census, Search};
use crate::json::json_value;
use crate::{Error, Result};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
struct CensusMessage {
    search: String,
    /// The start and end of each range of soups.
    soups: Vec<(u64, u64)>,
    /// Each apgcode, with its count and first soup.
    objects: Vec<(String, u64, u64)>,
    /// Each long-lived soup, with its lifespan.
    lifespans: Vec<(u64, u64)>,
    unsettled_soups: Vec<u64>,
    unsettled_count: u64,
}

/// All that a census holds, in the form that [`decode_census`] reads.
pub fn encode_census(census: &Census) -> String {
    let object = |(code, count): (&str, u64)| Some((code.to_owned(), count, census.sample(code)?));
    json_value(CensusMessage {
        search: describe(&census.search),
        soups: census.ranges.iter().map(|range| (range.start, range.end)).collect(),
        objects: census.iter().filter_map(object).collect(),
        lifespans: census.longest_lived().map(|long| (long.soup, long.lifespan)).collect(),
        unsettled_soups: census.unsettled_soups().collect(),
        unsettled_count: census.unsettled(),
    }).to_string()
}

/// Reads what [`encode_census`] wrote for a census of `search`.
///
/// # Errors
/// If the text is damaged, or is for another search.
pub fn decode_census(search: &Search, text: &str) -> Result<Census> {
    let damaged = || Error::invalid("the census is damaged or cut short");
    let message: CensusMessage = serde_json::from_str(text).map_err(|_| damaged())?;
    if message.search != describe(search) {
        return Err(Error::invalid("this is not a census of the same search"));
    }
    let mut census = Census::new(search);
    for (start, end) in message.soups {
        let soups = (start <= end).then_some(start..end).ok_or_else(damaged)?;
        census.check_is_new(&soups)?;
        census.add_soups(soups);
    }
    for (code, count, soup) in message.objects {
        if !code.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
            return Err(damaged());
        }
        census.add_objects(&code, count, soup);
    }
    message.lifespans.into_iter().for_each(|(soup, lifespan)| census.add_lifespan(soup, lifespan));
    message.unsettled_soups.into_iter().for_each(|soup| census.list_unsettled(soup));
    census.unsettled_count = message.unsettled_count;
    Ok(census)
}

fn describe(Search { rule, seed, symmetry, limits }: &Search) -> String {
    format!("{rule} {seed:?} {symmetry} {limits:?}")
}
