//! Ways in: patterns that replace the present one or float over it, and rule files.

use crate::session::Session;
use crate::{Outcome, clock};
use lidka::editor::{Editor, Piece};
use lidka::internal::{
    add_rule_file, bundled_patterns, has_room_for, is_rule_file, missing_rule, reader_assuming,
    reader_picking,
};
use lidka::{Document, Options, Result};
use serde::{Deserialize, Serialize};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

/// A pattern that is yet to be placed.
pub(crate) struct Floating {
    pub(crate) piece: Piece,
    /// Rises when the cells change, since a turn or another paste may leave the rectangle as it
    /// was.
    pub(crate) revision: u32,
    document: Document,
}

pub(crate) struct RuleFile {
    /// No other file of this session has had it, so saved work can name the file by it.
    pub(crate) number: u32,
    pub(crate) name: String,
    pub(crate) rule: String,
    pub(crate) bytes: Vec<u8>,
}

#[derive(Clone, Copy, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub enum Placing {
    /// With nothing to undo.
    First,
    Replace,
    Float,
}

#[derive(Serialize, Tsify)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Opened {
    Pattern { warnings: Vec<String> },
    RuleFile { rule: String },
    NeedsRule { rule: String, message: String },
    NeedsChoice { patterns: Vec<String> },
}

#[derive(Serialize, Tsify)]
pub struct Builtin {
    name: &'static str,
    title: &'static str,
    description: &'static str,
}

#[wasm_bindgen]
impl Session {
    pub fn builtins(&self) -> Outcome<Vec<Ts<Builtin>>> {
        let describe = |it: &lidka::Builtin| {
            Builtin { name: it.name(), title: it.title(), description: it.description() }.into_ts()
        };
        Ok(lidka::builtins().iter().map(describe).collect::<std::result::Result<_, _>>()?)
    }

    /// Reads a pattern file, a rule file, a built-in name or an apgcode. `picked` names one of the
    /// patterns in a zip bundle.
    pub fn open(
        &mut self,
        bytes: Vec<u8>,
        name: &str,
        placing: Ts<Placing>,
        picked: Option<String>,
    ) -> Outcome<Ts<Opened>> {
        if is_rule_file(&bytes) {
            let number = self.rule_files.last().map_or(0, |last| last.number + 1);
            let rule = self.hold_rule_file(number, name.into(), bytes)?;
            return Ok(Opened::RuleFile { rule }.into_ts()?);
        }
        let patterns = bundled_patterns(&bytes);
        if patterns.len() > 1 && picked.is_none() {
            return Ok(Opened::NeedsChoice { patterns }.into_ts()?);
        }
        let placing = placing.to_rust()?;
        let document = match self.read(&bytes, placing, picked) {
            Ok(document) => document,
            Err(error) => {
                let Some(rule) = missing_rule(&error) else { return Err(error.into()) };
                return Ok(Opened::NeedsRule { rule: rule.into(), message: error.to_string() }
                    .into_ts()?);
            }
        };
        let mut warnings = document.warnings().to_vec();
        match placing {
            Placing::First => {
                (self.editor, self.shown) = (Editor::new(document, Options::new(), clock)?, None);
                self.show_opened();
            }
            Placing::Replace => self.replace(document)?,
            Placing::Float => warnings.extend(self.float(document)?),
        }
        Ok(Opened::Pattern { warnings }.into_ts()?)
    }

    /// Opens the floating piece as it came, with its own rule and notes.
    #[wasm_bindgen(js_name = openFloating)]
    pub fn open_floating(&mut self) -> Outcome {
        let document = self.floating.as_ref().map(|floating| floating.document.clone());
        Ok(document.map_or(Ok(()), |document| self.replace(document))?)
    }
}

impl Session {
    /// Gives the rule's name.
    pub(crate) fn hold_rule_file(
        &mut self,
        number: u32,
        name: String,
        bytes: Vec<u8>,
    ) -> Result<String> {
        let rule = add_rule_file(&mut self.reader, &name, &bytes)?;
        self.rule_files.retain(|file| (&file.name, &file.rule) != (&name, &rule));
        self.rule_files.push(RuleFile { number, name, rule: rule.clone(), bytes });
        Ok(rule)
    }

    fn read(&self, bytes: &[u8], placing: Placing, picked: Option<String>) -> Result<Document> {
        let reader = reader_picking(&self.reader, picked);
        let named = str::from_utf8(bytes).map_or(Ok(None), |text| reader.read_name(text))?;
        match (named, placing) {
            (Some(document), _) => Ok(document),
            (None, Placing::Float) => {
                reader_assuming(&reader, self.editor.universe().rule()).read(bytes)
            }
            (None, _) => reader.read(bytes),
        }
    }

    fn replace(&mut self, document: Document) -> Result<()> {
        self.editor.open(document)?;
        self.show_opened();
        Ok(())
    }

    /// Gives a warning, if the pattern was meant for another rule.
    fn float(&mut self, document: Document) -> Outcome<Option<String>> {
        let (own, present) = (document.rule().clone(), self.editor.universe().rule().clone());
        let cells = document.pattern();
        let bounds = cells.bounds().ok_or_else(|| JsError::new("that pattern has no cells"))?;
        let mut piece = Piece::new(cells.clone(), bounds);
        if !piece.suits(&present) {
            self.replace(document)?;
            return Ok(Some(format!(
                "{present} lacks some of its states, so it was opened by itself; Undo goes back"
            )));
        }
        let (x, y) = self.cursor_in_view();
        piece.centre_on(&x, &y);
        if !has_room_for(&self.viewport, piece.region()) {
            self.fit_to(piece.region());
        }
        self.editor.pause();
        let revision = self.floating.take().map_or(0, |earlier| earlier.revision + 1);
        (self.floating, self.drag) = (Some(Floating { piece, revision, document }), None);
        Ok((own != present)
            .then(|| format!("that pattern is for {own}, and the rule here is {present}")))
    }
}
