//! A census as JSON, for scripts and for census files.

use super::patterns::PatternList;
use super::{Census, LongLived, Search};
use crate::json::{json_line, json_object, json_value};
use crate::{Error, Result, Rule};
use serde_core::de::DeserializeOwned;
use serde_json::value::RawValue;
use std::collections::BTreeMap;

/// The version of the format. A census that names none is from before there were census files. It
/// has the first twelve fields, and is taken to be of the usual soups and limits.
const VERSION: u64 = 1;

impl Census {
    /// One JSON object on one line. It holds the whole census, which
    /// [`from_json`](Self::from_json) reads again.
    pub fn to_json(&self) -> String {
        let Search { rule, soups, list, limits } = &self.search;
        let names = self.iter().filter_map(|(code, _)| Some((code, self.name(code)?)));
        let samples = self.iter().filter_map(|(code, _)| Some((code, self.sample(code)?)));
        let longest_lived = self.longest_lived().map(|LongLived { soup, lifespan }| {
            json_object([("soup", soup), ("lifespan", lifespan)])
        });
        let ranges = self.ranges.iter().map(|range| [range.start, range.end]);
        json_line(&json_object([
            ("rule", json_value(rule.to_string())),
            ("seed", json_value(&soups.seed)),
            ("symmetry", json_value(soups.symmetry.to_string())),
            ("soups", json_value(self.soups())),
            ("first_soup", json_value(self.first_soup())),
            ("next_soup", json_value(self.next_soup())),
            ("census", json_object(self.iter())),
            ("names", json_object(names)),
            ("samples", json_object(samples)),
            ("longest_lived", json_value(Vec::from_iter(longest_lived))),
            ("unsettled", json_value(self.unsettled())),
            ("unsettled_soups", json_value(Vec::from_iter(self.unsettled_soups()))),
            ("ranges", json_value(Vec::from_iter(ranges))),
            ("size", json_value(soups.size)),
            ("density", json_value(soups.density())),
            ("patterns", json_value(list.as_ref().map(|list| &list.digest))),
            ("max_generations", json_value(limits.generations())),
            ("max_population", json_value(limits.population())),
            ("rule_table", json_value(rule.table_text())),
            ("version", json_value(VERSION)),
        ]))
    }

    /// Reads what [`to_json`](Self::to_json) wrote, in this or an earlier release.
    ///
    /// A census of patterns does not hold them. To go on with one, [`merge`](Self::merge) it into a
    /// new census of [those patterns](Search::from_patterns).
    ///
    /// # Errors
    /// If the text is no census, is damaged, or is from a later release.
    pub fn from_json(text: &str) -> Result<Self> {
        let fields = Fields(serde_json::from_str(text).map_err(|error| {
            let cause =
                if error.is_eof() { "it is cut short" } else { "it is not one JSON object" };
            let place = Error::invalid(format!("this is no census: {cause}"));
            place.at_line(error.line() as u64).at_column(error.column().max(1) as u64)
        })?);
        if let Some(version) =
            fields.optional("version")?.filter(|&version: &u64| version > VERSION)
        {
            let message = format!("the census has version {version}, and needs a later Lidka");
            return Err(Error::unsupported(message));
        }
        let counts: BTreeMap<String, u64> = fields.get("census")?;
        let mut census = Self::new(&fields.search()?);

        let only_range =
            || Ok::<_, Error>(vec![(fields.get("first_soup")?, fields.get("next_soup")?)]);
        for (start, end) in fields.optional("ranges")?.map_or_else(only_range, Ok)? {
            if start > end || census.check_is_new(&(start..end)).is_err() {
                return Err(damaged("ranges"));
            }
            census.add_soups(start..end);
        }
        if census.soups() != fields.get::<u64>("soups")? {
            return Err(damaged("soups"));
        }

        let samples: BTreeMap<String, u64> = fields.get("samples")?;
        for (code, &count) in &counts {
            if code.is_empty()
                || !code.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
            {
                return Err(damaged("census"));
            }
            census.add_objects(code, count, *samples.get(code).ok_or_else(|| damaged("samples"))?);
        }
        for long in fields.get::<Vec<BTreeMap<String, u64>>>("longest_lived")? {
            let both = long.get("soup").zip(long.get("lifespan"));
            let (&soup, &lifespan) = both.ok_or_else(|| damaged("longest_lived"))?;
            census.add_lifespan(soup, lifespan);
        }
        for soup in fields.get::<Vec<u64>>("unsettled_soups")? {
            census.list_unsettled(soup);
        }
        census.unsettled_count = fields.get("unsettled")?;
        if census.unsettled() > census.soups() {
            return Err(damaged("unsettled"));
        }
        Ok(census)
    }
}

struct Fields<'a>(BTreeMap<String, &'a RawValue>);

impl Fields<'_> {
    /// `None` if it is missing or null.
    fn optional<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let text = self.0.get(name).map_or("null", |value| value.get());
        serde_json::from_str(text).map_err(|_| damaged(name))
    }

    fn get<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        let missing = || Error::invalid(format!("this is no census: it has no \"{name}\""));
        self.optional(name)?.ok_or_else(missing)
    }

    fn search(&self) -> Result<Search> {
        let (name, table) = (self.get::<String>("rule")?, self.optional::<String>("rule_table")?);
        let rule =
            table.map_or_else(|| name.parse(), |table| Rule::from_named_table(&name, &table));
        // A place in the rule is none in the census.
        let rule =
            rule.map_err(|error| Error::invalid(format!("its rule: {}", error.message())))?;
        let mut search = match self.optional("patterns")? {
            Some(digest) => Search::of_list(rule, PatternList { digest, patterns: None })?,
            None => {
                let symmetry = self.get::<String>("symmetry")?.parse()?;
                let mut search = Search::new(rule, &self.get::<String>("seed")?, symmetry)?;
                self.optional("size")?.map_or(Ok(()), |size| search.soups.set_size(size))?;
                self.optional("density")?.map_or(Ok(()), |it| search.soups.set_density(it))?;
                search
            }
        };
        search.limits = search
            .limits
            .changed(self.optional("max_generations")?, self.optional("max_population")?);
        Ok(search)
    }
}

fn damaged(field: &str) -> Error {
    Error::invalid(format!("the census is damaged: its \"{field}\" cannot be right"))
}
