//! What the reports need to write JSON with serde: exact integers, maps that keep their order, and
//! text with no control characters in it.

use crate::Int;
use serde::{Serialize, Serializer};
use serde_json::ser::{CharEscape, Formatter};
use serde_json::value::RawValue;
use std::io::{self, Write};

/// An integer of any size as an exact JSON number.
pub(super) fn json_integer(number: &Int) -> Box<RawValue> {
    RawValue::from_string(number.to_string()).expect("an integer is a JSON number")
}

/// A JSON object with its entries in this order.
pub(super) struct OrderedMap<'a, T>(pub(super) Vec<(&'a str, T)>);

impl<T: Serialize> Serialize for OrderedMap<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

/// The value as one line of JSON.
pub(super) fn to_line(value: &impl Serialize) -> String {
    let mut bytes = Vec::new();
    let mut serializer = serde_json::Serializer::with_formatter(&mut bytes, EscapeControls);
    value.serialize(&mut serializer).expect("all keys are strings");
    String::from_utf8(bytes).expect("JSON is UTF-8")
}

/// Writes every control character as `\u00XX`. By default serde_json would let DEL and the C1
/// controls of a seed or a rule's name through to the terminal.
struct EscapeControls;

impl Formatter for EscapeControls {
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        text.chars().try_for_each(|character| match character {
            '"' | '\\' => write!(out, "\\{character}"),
            _ if character.is_control() => write!(out, "\\u{:04x}", u32::from(character)),
            _ => write!(out, "{character}"),
        })
    }

    fn write_char_escape<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        escape: CharEscape,
    ) -> io::Result<()> {
        let byte = match escape {
            CharEscape::Quote => b'"',
            CharEscape::ReverseSolidus => b'\\',
            CharEscape::Solidus => b'/',
            CharEscape::Backspace => 8,
            CharEscape::FormFeed => 12,
            CharEscape::LineFeed => b'\n',
            CharEscape::CarriageReturn => b'\r',
            CharEscape::Tab => b'\t',
            CharEscape::AsciiControl(byte) => byte,
        };
        self.write_string_fragment(out, char::from(byte).encode_utf8(&mut [0; 2]))
    }
}
