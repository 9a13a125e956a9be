//! JSON values for the reports, written by serde.
//!
//! `serde_json::Value` would round large integers and sort the fields of objects. The features that
//! stop it would change serde_json for every program that uses this library, so values are kept as
//! serde's raw text.

use crate::Int;
use serde_core::{Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};

/// Any JSON value.
pub type Json = Box<RawValue>;

/// A number, text or list. `None` is `null`.
pub fn json_value(value: impl Serialize) -> Json {
    to_raw_value(&value).expect("it has no map with keys that are not text")
}

/// An integer of any size as an exact number.
pub fn json_integer(number: &Int) -> Json {
    RawValue::from_string(number.to_string()).expect("an integer is a JSON number")
}

/// An object with its fields in this order.
pub fn json_object<'a>(fields: impl IntoIterator<Item = (&'a str, impl Serialize)>) -> Json {
    let mut text = Vec::new();
    serde_json::Serializer::new(&mut text).collect_map(fields).expect("the names are text");
    serde_json::from_slice(&text).expect("serde wrote it")
}

/// A value in one of many records, which is written without becoming a [`Json`] first.
pub(crate) enum Field<'a> {
    Integer(Int),
    Small(Option<i64>),
    /// It has no control characters.
    Text(Option<&'a str>),
}

impl Serialize for Field<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Integer(number) => match number.to_i64() {
                Some(small) => small.serialize(serializer),
                None => json_integer(number).serialize(serializer),
            },
            Self::Small(number) => number.serialize(serializer),
            Self::Text(text) => text.serialize(serializer),
        }
    }
}

/// An object whose one field, `name`, is a list with an object for each item.
pub(crate) fn json_records<'a, T, Fields: AsRef<[(&'static str, Field<'a>)]>>(
    name: &str,
    items: impl Iterator<Item = T>,
    fields: impl Fn(T) -> Fields,
) -> String {
    let mut text = format!("{{{}:[", json_value(name)).into_bytes();
    for (index, item) in items.enumerate() {
        text.extend((index > 0).then_some(b','));
        let fields = fields(item);
        let entries = fields.as_ref().iter().map(|(name, value)| (name, value));
        serde_json::Serializer::new(&mut text).collect_map(entries).expect("the names are text");
    }
    String::from_utf8(text).expect("serde wrote it") + "]}"
}

/// The value as text, with every control character spelled `\u00XX`. serde_json would let DEL and
/// the C1 controls of a seed or a rule's name through to the terminal.
pub fn json_line(value: &Json) -> String {
    let short_forms = [(r"\b", 8), (r"\t", 9), (r"\n", 10), (r"\f", 12), (r"\r", 13)];
    let escape_part = |part: &str| {
        let part = short_forms.iter().fold(part.to_owned(), |part, (short, code)| {
            part.replace(short, &format!("\\u{code:04x}"))
        });
        let escape =
            |c: char| if c.is_control() { format!("\\u{:04x}", c as u32) } else { c.into() };
        part.chars().map(escape).collect::<String>()
    };
    // Splitting at escaped backslashes keeps them from being read as the start of a short form.
    value.get().split(r"\\").map(escape_part).collect::<Vec<_>>().join(r"\\")
}
