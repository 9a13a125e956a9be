//! The format of Mirek's Cellebration: `#KEY value` lines, of which the `#L` lines join into one
//! body much like that of RLE. A `#BOARD` makes a bounded grid with the pattern in its middle.

use super::builder::{DocumentBuilder, ParsedCells};
use super::input::{Input, InputLine, Position, after_prefix, parse, quote, words};
use super::rle::{Body, Dialect};
use crate::budget::Budget;
use crate::{Int, Result};

/// The families whose rules are written as Golly writes them.
const GAMES: [&str; 3] = ["Life", "Generations", "Larger than Life"];

/// The rules of the family `Rules table` that Golly has too. A file has the table or the name.
const HISTORICAL_LIFE: &[u8] = b"1,0,1,0,0,0,1,0,0,0,0,0,0,2,2,1,1,2,2,2,2,2,0,2,2,2,1,2,2,2,2,2";
const WIRE_WORLD: &[u8] =
    b"1,0,0,0,0,0,0,0,0,0,0,0,0,2,2,2,2,2,2,2,2,2,0,3,3,3,3,3,3,3,3,3,0,3,1,1,3,3,3,3,3,3";
/// Brice Due's tables go on from HistoricalLife's with marked states. These are their states in
/// LifeHistory.
const EXTENDED_HISTORY_STATES: [u8; 9] = [0, 1, 2, 5, 4, 3, 6, 1, 4];

#[derive(Default)]
struct McellHeader {
    rule: Option<(Vec<u8>, Position)>,
    is_golly_rule: bool,
    unsupported_game: Option<(String, Position)>,
    board: Option<((u32, u32), Position)>,
    wraps: bool,
}

pub(super) fn read(input: &mut Input, builder: &mut DocumentBuilder) -> Result<ParsedCells> {
    let (mut header, mut body) = (McellHeader::default(), None);
    while let Some(line) = input.next_line()? {
        let Some(key) = words(line.text).next() else { continue };
        let value = line.text[key.len()..].trim_ascii_start();
        match key.to_ascii_uppercase().as_slice() {
            b"#L" => {
                let body = match &mut body {
                    Some(body) => body,
                    None => {
                        header.set_rule(builder)?;
                        let rule = Some(builder.rule()?).filter(|_| !header.renumbers(builder));
                        body.insert(Body::new(Dialect::MCell, rule, builder))
                    }
                };
                let mut used = 0;
                body.feed(value, &mut used).map_err(|error| line.locate(&value[used..], error))?;
            }
            b"#D" | b"#N" => builder.read_note(&line)?,
            b"#MCELL" if body.is_some() => {
                input.unread_line();
                break;
            }
            key @ [b'#', ..] => header.read_line(key, value, &line)?,
            _ => {
                input.stop_at_prose(&|line| after_prefix(line, "#L ").is_some())?;
                break;
            }
        }
    }
    let mut body = body.ok_or_else(|| input.invalid("the file is cut short: it has no #L line"))?;
    body.end().map_err(|error| input.position(0).locate(error))?;
    header.set_rule(builder)?;
    let (buffer, size) = body.finish();
    if header.board.is_none() && !header.renumbers(builder) {
        return Ok(ParsedCells::Rows { buffer, size, corner: None });
    }
    let mut pattern = buffer.finish(Int::ZERO, Int::ZERO, None)?;
    if header.renumbers(builder) {
        let renumbered = |state| EXTENDED_HISTORY_STATES.get(usize::from(state)).copied();
        pattern = pattern.map_states(|state| renumbered(state).unwrap_or(1), &Budget::default())?;
    }
    let (Some(((width, height), _)), Some(bounds)) = (header.board, pattern.bounds()) else {
        return Ok(ParsedCells::Placed(pattern));
    };
    let shift =
        |side: u32, cells: &Int| ((Int::from(side) + 1 - cells) >> 1).max(Int::ZERO) - side / 2;
    pattern
        .translate(shift(width, bounds.width()), shift(height, bounds.height()))
        .map(ParsedCells::Placed)
}

impl McellHeader {
    fn read_line(&mut self, key: &[u8], value: &[u8], line: &InputLine) -> Result<()> {
        match key {
            b"#GAME" if !GAMES.iter().any(|game| game.as_bytes().eq_ignore_ascii_case(value)) => {
                self.unsupported_game = Some((quote(value), line.position(value)));
            }
            b"#RULE" if self.is_golly_rule => {}
            b"#RULE" | b"#GOLLY" => {
                match &mut self.rule {
                    // A long table goes on over several lines.
                    Some((text, _)) if key == b"#RULE" && text.ends_with(b",") => {
                        text.extend(value.trim_ascii_end())
                    }
                    rule => *rule = Some((value.trim_ascii_end().to_vec(), line.position(value))),
                }
                self.is_golly_rule = key == b"#GOLLY";
            }
            b"#BOARD" => {
                let mut sides = value
                    .splitn(2, |byte| b"xX".contains(byte))
                    .map(|side| parse(side.trim_ascii()));
                let size = sides.next().flatten().zip(sides.next().flatten());
                let size = size
                    .ok_or_else(|| line.invalid(value, "a board's size is written like 100x80"))?;
                self.board = Some((size, line.position(value)));
            }
            b"#WRAP" => self.wraps = value == b"1",
            _ => {}
        }
        Ok(())
    }

    fn is_extended_history(&self) -> bool {
        let rest = self.rule.as_ref().and_then(|(text, _)| text.strip_prefix(HISTORICAL_LIFE));
        rest.is_some_and(|rest| rest.starts_with(b","))
    }

    /// Whether the states are to be translated. They are not for a rule that the user has chosen.
    fn renumbers(&self, builder: &DocumentBuilder) -> bool {
        self.is_extended_history() && builder.reader.rule.is_none()
    }

    /// Golly's name for the rule, if it is a table that Golly has.
    fn table_name(&self) -> Option<&'static [u8]> {
        let (text, _) = self.rule.as_ref()?;
        let is = |table: &[u8], name: &[u8]| text == table || text.eq_ignore_ascii_case(name);
        if is(HISTORICAL_LIFE, b"HistoricalLife") || self.is_extended_history() {
            Some(b"LifeHistory")
        } else {
            is(WIRE_WORLD, b"WireWorld").then_some(b"WireWorld")
        }
    }

    fn set_rule(&self, builder: &mut DocumentBuilder) -> Result<()> {
        if let Some((game, position)) = &self.unsupported_game
            && !self.is_golly_rule
            && self.table_name().is_none()
            && builder.reader.rule.is_none()
        {
            return Err(position.invalid(format!(
                "MCell's {game} rules are not supported; give a rule to use instead"
            )));
        }
        let rule =
            self.rule.clone().or(self.board.map(|(_, position)| (b"B3/S23".to_vec(), position)));
        if let Some((text, position)) = rule {
            let mut text = self.table_name().map_or(text, Vec::from);
            if let Some(((width, height), _)) = self.board {
                text.extend(
                    format!(":{}{width},{height}", if self.wraps { 'T' } else { 'P' }).bytes(),
                );
            }
            builder.set_rule(&text, position);
        }
        Ok(())
    }
}
