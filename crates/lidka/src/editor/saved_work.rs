//! The log as files, from which the same work can be taken up again. `docs/web.md` has the format.
//!
//! A file never changes once it has a name, so a front end writes only those that are new to it.

use super::log::{Action, Entry, Log, Moment, Patch, Version};
use super::replay::{Rerun, goals_up_to};
use super::snapshots::{Snapshot, Snapshots};
use super::{Clock, Editor, Selection};
use crate::{Document, Error, Format, Int, Options, Pattern, Reader, Rect, Result, Rule, Topology};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};

const FORMAT_VERSION: u64 = 1;
/// What undo and redo may add to the present pattern. All of it is read at every start.
const MAX_OTHER_BYTES: usize = 16 << 20;

enum Content {
    Cells(Pattern),
    Table(Rule),
}

/// A JSON manifest, and the files that it names.
pub struct SavedWork {
    manifest: Value,
    files: BTreeMap<String, Content>,
}

impl SavedWork {
    /// The manifest's text.
    pub fn manifest(&self) -> String {
        self.manifest.to_string()
    }

    /// The names of all the files.
    pub fn file_names(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    /// The bytes of one of them.
    ///
    /// # Errors
    /// If there is no such file, or memory runs out.
    pub fn file(&self, name: &str) -> Result<Vec<u8>> {
        let cells = match self.files.get(name).ok_or_else(damaged)? {
            Content::Table(rule) => return Ok(rule.embedded_table().unwrap_or_default().into()),
            Content::Cells(cells) => cells.clone(),
        };
        // The manifest has the real rule and grid. Under those, a file may place cells otherwise.
        let rule = if cells.max_state() > 1 { "/2/256".parse()? } else { Rule::default() };
        let mut bytes = Vec::new();
        Document::new(cells, rule, Topology::PLANE)?.write(&mut bytes, Format::Macrocell)?;
        Ok(bytes)
    }

    fn add(&mut self, name: String, content: Content) -> String {
        self.files.insert(name.clone(), content);
        name
    }

    fn add_cells(&mut self, name: String, cells: &Pattern) -> Option<String> {
        (!cells.is_empty()).then(|| self.add(name, Content::Cells(cells.clone())))
    }

    fn add_version(&mut self, id: u64, version: &Version) -> Value {
        match version {
            Version::Edit { base, patch } => json!({
                "id": id,
                "base": moment_json(base),
                "region": rect_to_text(&patch.region),
                "before": self.add_cells(format!("{id}-before.mc"), &patch.before),
                "cells": self.add_cells(format!("{id}.mc"), &patch.after),
            }),
            Version::Start(document) => {
                let (rule, grid) = (document.rule(), document.topology());
                let table = rule.embedded_table().map(|_| Content::Table(rule.clone()));
                json!({
                    "id": id,
                    "cells": self.add_cells(format!("{id}.mc"), document.pattern()),
                    "generation": document.generation().to_string(),
                    "rule": rule.to_string(),
                    "table": table.map(|table| self.add(format!("{id}.rule"), table)),
                    "grid": (!grid.is_board()).then(|| grid.to_string()),
                    "board": grid.edges().filter(|_| grid.is_board()).map(|edges| {
                        json!([grid.width(), grid.height(), edges.to_string()])
                    }),
                    "name": document.name(),
                    "author": document.author(),
                    "comments": document.comments(),
                })
            }
        }
    }
}

fn moment_json(moment: &Moment) -> Value {
    json!([moment.version, moment.generation.to_string()])
}

/// x, y, width and height in decimal, as saved work has them.
pub fn rect_to_text(rect: &Rect) -> [String; 4] {
    [rect.x(), rect.y(), rect.width(), rect.height()].map(Int::to_string)
}

/// The inverse of [`rect_to_text`].
///
/// # Errors
/// If one of them is no integer.
pub fn rect_from_text(numbers: [String; 4]) -> Result<Rect> {
    let [x, y, width, height] = numbers.map(|number| number.parse::<Int>());
    Ok(Rect::new(x?, y?, width?, height?))
}

fn damaged() -> Error {
    Error::invalid("the saved work is damaged")
}

fn field<T: serde_core::de::DeserializeOwned>(value: &Value) -> Result<T> {
    T::deserialize(value).map_err(|_| damaged())
}

fn moment_from(value: &Value) -> Result<Moment> {
    let (version, generation): (u64, String) = field(value)?;
    Ok(Moment { version, generation: generation.parse()? })
}

fn rect_from(value: &Value) -> Result<Option<Rect>> {
    field::<Option<_>>(value)?.map(rect_from_text).transpose()
}

struct Files<'a>(&'a BTreeMap<String, Vec<u8>>);

impl Files<'_> {
    fn named(&self, name: &Value) -> Result<Option<&[u8]>> {
        let get = |name: String| self.0.get(&name).map(Vec::as_slice).ok_or_else(damaged);
        field::<Option<String>>(name)?.map(get).transpose()
    }

    fn cells(&self, name: &Value) -> Result<Pattern> {
        let read = |bytes| Ok(Reader::new().read(bytes)?.pattern);
        self.named(name)?.map_or(Ok(Pattern::default()), read)
    }

    fn version(&self, value: &Value) -> Result<Version> {
        let cells = self.cells(&value["cells"])?;
        if let Some(region) = rect_from(&value["region"])? {
            let patch = Patch { region, before: self.cells(&value["before"])?, after: cells };
            return Ok(Version::Edit { base: moment_from(&value["base"])?, patch });
        }
        let rule = match self.named(&value["table"])? {
            Some(table) => Rule::from_table(&String::from_utf8_lossy(table))?,
            None => field::<String>(&value["rule"])?.parse()?,
        };
        let grid = match field::<Option<(u64, u64, String)>>(&value["board"])? {
            Some((width, height, edges)) => Topology::board(width, height, edges.parse()?),
            None => field::<String>(&value["grid"])?.parse()?,
        };
        let mut document = Document::new(cells, rule, grid)?;
        document.set_generation(field::<String>(&value["generation"])?.parse::<Int>()?);
        document.set_name(field(&value["name"])?);
        document.set_author(field(&value["author"])?);
        document.set_comments(field(&value["comments"])?);
        Ok(Version::Start(document))
    }
}

impl Editor {
    /// The present state, with as much to undo and redo as is quick to read.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn save(&mut self) -> Result<SavedWork> {
        // With a snapshot of the present generation, taking the work up again needs no running.
        let now = self.moment();
        let (goals, snapshot) = goals_up_to(&now, &self.log, &self.snapshots);
        let first = snapshot.map_or(self.earliest(), |snapshot| &snapshot.moment.generation);
        if goals.iter().any(|goal| goal.generation != *first) {
            self.snapshots.take(&self.universe, now.clone(), &mut self.log, self.clock)?;
        }
        let snapshot = goals_up_to(&now, &self.log, &self.snapshots).1;

        let (log, mut used) = (&self.log, BTreeSet::new());
        log.mark_used(log.present(), &mut used);
        let mut bytes = 0;
        let mut fits = |entry: &&Entry| {
            bytes += log.mark_used(entry, &mut used);
            bytes <= MAX_OTHER_BYTES
        };
        let earlier = log.entries[..log.position].iter().rev().take_while(&mut fits).count();
        let later = log.entries[log.position + 1..].iter().take_while(&mut fits).count();
        let entries = &log.entries[log.position - earlier..=log.position + later];
        used.clear();
        for entry in entries {
            log.mark_used(entry, &mut used);
        }

        let mut work = SavedWork { manifest: Value::Null, files: BTreeMap::new() };
        let entry_json = |entry: &Entry| {
            let selections =
                entry.selections.each_ref().map(|it| Some(rect_to_text(&it.as_ref()?.region)));
            let (action, moment) = (entry.action.name(), moment_json(&entry.moment));
            json!({ "action": action, "moment": moment, "selections": selections })
        };
        work.manifest = json!({
            "version": FORMAT_VERSION,
            "nextId": log.next_id,
            "versions": Value::from_iter(used.iter().map(|id| work.add_version(*id, &log.versions[id]))),
            "entries": Value::from_iter(entries.iter().map(entry_json)),
            "position": earlier,
            "snapshot": snapshot.map(|Snapshot { id, moment, cells }| json!({
                "id": id,
                "moment": moment_json(moment),
                "cells": work.add_cells(format!("{id}.mc"), cells),
            })),
        });
        Ok(work)
    }

    /// Takes up saved work, paused. A rule must be built in, or have come with its table.
    ///
    /// # Errors
    /// If the work is damaged or from a later release, or memory runs out.
    pub fn restore(
        manifest: &str,
        files: &BTreeMap<String, Vec<u8>>,
        options: Options,
        clock: Clock,
    ) -> Result<Self> {
        let manifest: Value = serde_json::from_str(manifest).map_err(|_| damaged())?;
        if field::<u64>(&manifest["version"])? > FORMAT_VERSION {
            return Err(Error::unsupported("the saved work is from a later release of Lidka"));
        }
        let (files, list) = (Files(files), |name| manifest[name].as_array().ok_or_else(damaged));
        let mut log = Log {
            versions: BTreeMap::new(),
            next_id: field(&manifest["nextId"])?,
            entries: Vec::new(),
            position: field(&manifest["position"])?,
            open_to: None,
        };
        let require = |is_sound: bool| is_sound.then_some(()).ok_or_else(damaged);
        let is_known = |log: &Log, moment: &Moment| {
            log.versions
                .get(&moment.version)
                .is_some_and(|at| *at.generation() <= moment.generation)
        };
        for value in list("versions")? {
            let (id, version) = (field(&value["id"])?, files.version(value)?);
            require(version.base().is_none_or(|base| is_known(&log, base)))?;
            require(id < log.next_id && log.versions.insert(id, version).is_none())?;
        }
        for value in list("entries")? {
            let action =
                value["action"].as_str().and_then(Action::from_name).ok_or_else(damaged)?;
            let (moment, selections) = (moment_from(&value["moment"])?, &value["selections"]);
            require(is_known(&log, &moment))?;
            let selections = [rect_from(&selections[0])?, rect_from(&selections[1])?];
            let selections = selections.map(|region| region.map(Selection::new));
            log.entries.push(Entry { action, moment, selections });
        }
        require(log.position < log.entries.len())?;
        let mut snapshots = Snapshots::default();
        if let value @ Value::Object(_) = &manifest["snapshot"] {
            let (id, moment) = (field(&value["id"])?, moment_from(&value["moment"])?);
            require(id < log.next_id && is_known(&log, &moment))?;
            snapshots.all.push(Snapshot { id, moment, cells: files.cells(&value["cells"])? });
        }

        let mut rerun = Rerun::new(&log.present().moment, &log, &snapshots, &options)?;
        require(rerun.next_goal(&log)?.is_none())?;
        Ok(Self { snapshots, ..Self::from_parts(rerun.universe, log, options, clock) })
    }
}
