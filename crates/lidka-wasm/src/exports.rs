//! Ways out: files, the clipboard, links, and the report on a pattern.

use crate::Outcome;
use crate::session::Session;
use lidka::analysis::{Identification, Kind, Limits, identify};
use lidka::picture::Picture;
use lidka::{Control, Document, ErrorKind, Format, Result};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

/// RLE of more cells may not fit in a browser's memory.
const MOST_RLE_CELLS: u64 = 30_000_000;

/// A file's extension.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "lowercase")]
pub enum FileKind {
    Rle,
    Mc,
    Pbm,
    Json,
    Rule,
    Png,
    Gif,
}

#[derive(Serialize, Tsify)]
pub struct Written {
    /// Macrocell, if RLE was asked for and would be too large.
    kind: FileKind,
    #[tsify(type = "Uint8Array<ArrayBuffer>")]
    bytes: ByteBuf,
    warnings: Vec<String>,
    /// A file that keeps what the warnings say is lost.
    remedy: Option<FileKind>,
}

#[wasm_bindgen]
impl Session {
    /// The whole pattern as a file. A picture shows the selection, if there is one. A GIF may take
    /// long and cannot pause.
    pub fn write(&self, kind: Ts<FileKind>) -> Outcome<Ts<Written>> {
        Ok(self.written(&self.editor.universe().document()?, kind.to_rust()?)?.into_ts()?)
    }

    /// The selected cells, for the clipboard. Cutting removes them too, in the same generation.
    #[wasm_bindgen(js_name = copySelection)]
    pub fn copy_selection(&mut self, is_cut: bool) -> Outcome<Ts<Written>> {
        let written = self.written(&self.editor.copy_selection()?, FileKind::Rle)?;
        if is_cut {
            self.editor.delete_selection()?;
        }
        Ok(written.into_ts()?)
    }

    /// Says what the selection is, or else the pattern as it was before it ran. This may take long
    /// and cannot pause, and it leaves the session at another generation.
    pub fn identify(&mut self) -> Outcome<String> {
        if self.editor.selection().is_some() {
            return Ok(format!("The selection:\n{}", self.report(&self.editor.copy_selection()?)?));
        }
        let present = self.editor.universe().document()?;
        self.editor.go_to(self.editor.last_change().clone())?;
        while self.work()? {}
        let start = self.editor.universe().document()?;
        let (mut from, mut report) = (start.generation(), self.report(&start)?);
        // The pattern may have been run further than a search goes.
        if report.kind() == Kind::Unknown && present.generation() != from {
            (from, report) = (present.generation(), self.report(&present)?);
        }
        Ok(format!("From generation {from}:\n{report}"))
    }
}

impl Session {
    fn report(&self, document: &Document) -> Result<Identification> {
        identify(document, &Limits::new(), self.editor.options(), &mut Control::new())
    }

    fn written(&self, document: &Document, kind: FileKind) -> Result<Written> {
        let picture = || {
            let whole = Picture::new().theme(self.theme).step(self.editor.step());
            self.editor.selection().cloned().into_iter().fold(whole, Picture::region)
        };
        let (mut bytes, rule) = (Vec::new(), document.rule());
        let warnings = match kind {
            FileKind::Rle if document.pattern().population() > MOST_RLE_CELLS.into() => {
                return self.written(document, FileKind::Mc);
            }
            FileKind::Rle => match document.write(&mut bytes, Format::Rle) {
                Err(error) if error.kind() == ErrorKind::Limit => {
                    return self.written(document, FileKind::Mc);
                }
                outcome => outcome?,
            },
            FileKind::Mc => document.write(&mut bytes, Format::Macrocell)?,
            FileKind::Pbm => document.write(&mut bytes, Format::Pbm)?,
            FileKind::Json => document.write(&mut bytes, Format::Json)?,
            FileKind::Rule => {
                bytes.extend(rule.table_text().unwrap_or_default().bytes());
                Vec::new()
            }
            FileKind::Png => picture().write_png(document, &mut bytes).map(|()| Vec::new())?,
            FileKind::Gif => picture().write_gif(
                document,
                self.editor.options(),
                &mut Control::new(),
                &mut bytes,
            )?,
        };
        let remedy = match kind {
            _ if warnings.is_empty() => None,
            FileKind::Mc if lidka::internal::has_embedded_table(rule) => Some(FileKind::Rule),
            FileKind::Rle | FileKind::Mc if document.topology().is_board() => {
                Some(if rule.states() == 2 { FileKind::Pbm } else { FileKind::Json })
            }
            FileKind::Rle => Some(FileKind::Mc),
            _ => None,
        };
        Ok(Written { kind, bytes: bytes.into(), warnings, remedy })
    }
}
