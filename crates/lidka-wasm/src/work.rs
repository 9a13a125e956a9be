//! A session as data, to be stored or handed to another worker. `docs/web.md` has the format.

use crate::session::Session;
use crate::{Outcome, clock};
use lidka::editor::{Editor, rect_from_text, rect_to_text};
use lidka::internal::lay_out_for;
use lidka::{Int, Options, Rect, Result};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use std::collections::{BTreeMap, BTreeSet};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

#[derive(Serialize, Deserialize, Tsify)]
pub struct Work {
    contents: Contents,
    files: Vec<WorkFile>,
}

#[derive(Serialize, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Contents {
    /// The editor's manifest, which has the version of the whole format.
    manifest: String,
    /// The number and the name of each rule file that was opened.
    rule_files: Vec<(u32, String)>,
    /// The cell in the middle of the view.
    middle: [String; 2],
    /// A cell is 2 to this power pixels wide.
    zoom: i32,
    /// x, y, width and height.
    selection: Option<[String; 4]>,
    speed: u32,
}

#[derive(Serialize, Deserialize, Tsify)]
pub struct WorkFile {
    name: String,
    /// Absent if the caller has it already.
    #[tsify(type = "Uint8Array | undefined")]
    bytes: Option<ByteBuf>,
}

fn rule_file_name(number: u32) -> String {
    format!("opened-{number}.rule")
}

#[wasm_bindgen]
impl Session {
    /// A file never changes, so the `known` ones are only named.
    pub fn save(&mut self, known: Vec<String>) -> Outcome<Ts<Work>> {
        let (saved, known) = (self.editor.save()?, BTreeSet::from_iter(known));
        let file = |name: String, make: &dyn Fn(&str) -> Result<Vec<u8>>| {
            let bytes = (!known.contains(&name)).then(|| make(&name)).transpose()?;
            Ok(WorkFile { name, bytes: bytes.map(ByteBuf::from) })
        };
        let cells = saved.file_names().map(|name| file(name.into(), &|name| saved.file(name)));
        let rules = (self.rule_files.iter())
            .map(|held| file(rule_file_name(held.number), &|_| Ok(held.bytes.clone())));
        let files = cells.chain(rules).collect::<Result<_>>()?;

        let contents = Contents {
            manifest: saved.manifest(),
            rule_files: self
                .rule_files
                .iter()
                .map(|held| (held.number, held.name.clone()))
                .collect(),
            middle: <[Int; 2]>::from(self.middle()).map(|at| at.to_string()),
            zoom: self.zoom_power(),
            selection: self.editor.selection().map(rect_to_text),
            speed: self.editor.speed(),
        };
        Ok(Work { contents, files }.into_ts()?)
    }

    /// Takes up saved work, paused.
    pub fn restore(&mut self, work: Ts<Work>) -> Outcome {
        let damaged =
            || JsError::new("the saved work is damaged, or from a later release of Lidka");
        let Work { contents, files } = work.to_rust().map_err(|_| damaged())?;
        let files = files.into_iter().filter_map(|file| Some((file.name, file.bytes?.into_vec())));
        let mut files = BTreeMap::from_iter(files);
        let mut editor = Editor::restore(&contents.manifest, &files, Options::new(), clock)?;
        editor.select(contents.selection.map(rect_from_text).transpose()?);
        editor.set_speed(contents.speed);
        for (number, name) in contents.rule_files {
            let bytes = files.remove(&rule_file_name(number)).ok_or_else(damaged)?;
            self.hold_rule_file(number, name, bytes)?;
        }
        let [x, y] = contents.middle.map(|number| number.parse::<Int>());
        lay_out_for(&mut self.viewport, editor.universe().rule());
        self.viewport.zoom(contents.zoom.saturating_sub(self.zoom_power()), 0, 0);
        self.viewport.look_at(&Rect::new(x?, y?, 1, 1));
        (self.editor, self.shown) = (editor, None);
        Ok(())
    }
}

impl Session {
    fn zoom_power(&self) -> i32 {
        self.viewport.cell_pixels().ilog2() as i32 - self.viewport.scale() as i32
    }
}
