//! What the page can ask. `web/src/engine.ts` has the same list. Large integers are sent as text.

use crate::session::Session;
use lidka::analysis::{Limits, identify};
use lidka::picture::{Palette, Theme};
use lidka::{Control, Format, Options, Reader, Result};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "camelCase")]
pub(crate) enum Request {
    Builtins,
    /// Opens the bytes: a file, a built-in name or an apgcode.
    Open,
    Soup {
        size: u64,
        seed: u64,
    },
    Clear,
    SetRule {
        rule: String,
    },
    SetEdges {
        edges: String,
    },
    GoBy {
        generations: String,
    },
    GoTo {
        generation: String,
    },
    Stop,
    /// Works toward the goal for about this long, and says whether there is more to do.
    Work {
        nanoseconds: u64,
    },
    Remember,
    Resize {
        width: u32,
        height: u32,
    },
    Pan {
        dx: i32,
        dy: i32,
    },
    Zoom {
        steps: i32,
        x: i32,
        y: i32,
    },
    Fit,
    StartStroke {
        x: i32,
        y: i32,
    },
    ExtendStroke {
        x: i32,
        y: i32,
    },
    /// Gives the pixels as bytes, and the status.
    Draw,
    /// Gives the cells as bytes, in a format that keeps everything if none is named.
    Write {
        format: Option<String>,
    },
    Identify,
}

impl Request {
    pub(crate) fn answer(self, session: &mut Session, bytes: &mut Vec<u8>) -> Result<Value> {
        let input = if matches!(self, Self::Open) { std::mem::take(bytes) } else { Vec::new() };
        bytes.clear();
        match self {
            Self::Builtins => return Ok(builtins()),
            Self::Open => {
                let named = str::from_utf8(&input)
                    .map_or(Ok(None), |text| Reader::new().read_name(text.trim()))?;
                let document = named.map_or_else(|| Reader::new().read(&input[..]), Ok)?;
                return session.open(document);
            }
            Self::Soup { size, seed } => return session.open_soup(size, seed),
            Self::Clear => return session.clear(),
            Self::SetRule { rule } => return session.set_rule(&rule),
            Self::SetEdges { edges } => return session.set_edges(edges.parse()?),
            Self::GoBy { generations } => {
                session.go_to(&session.goal + generations.parse::<lidka::Int>()?)?
            }
            Self::GoTo { generation } => session.go_to(generation.parse()?)?,
            Self::Stop => session.stop(),
            Self::Work { nanoseconds } => return session.work(nanoseconds).map(Value::from),
            Self::Remember => session.remember()?,
            Self::Resize { width, height } => session.viewport.resize(width, height),
            Self::Pan { dx, dy } => session.viewport.pan(dx, dy),
            Self::Zoom { steps, x, y } => session.viewport.zoom(steps, x, y),
            Self::Fit => session.fit(),
            Self::StartStroke { x, y } => session.start_stroke(x, y)?,
            Self::ExtendStroke { x, y } => session.extend_stroke(x, y)?,
            Self::Draw => return draw(session, bytes),
            Self::Write { format } => {
                let universe = &session.universe;
                let (document, rule) = (universe.document()?, universe.rule());
                if let Some(format) = format {
                    return Ok(document.write(bytes, format.parse()?)?.into());
                }
                // Only a matrix keeps a board's true states, and raw PBM has no room for a table.
                let is_board = universe.topology().is_board() && rule.states() == 2;
                let table = rule.table_text();
                let format =
                    if is_board && table.is_none() { Format::Pbm } else { Format::Macrocell };
                document.write(&mut *bytes, format)?;
                bytes.extend(table.unwrap_or_default().bytes());
            }
            Self::Identify => {
                let (document, control) = (session.universe.document()?, &mut Control::new());
                let report = identify(&document, &Limits::new(), &Options::new(), control)?;
                return Ok(report.to_string().into());
            }
        }
        Ok(Value::Null)
    }
}

fn builtins() -> Value {
    let describe = |builtin: &lidka::Builtin| {
        let (name, title, description) = (builtin.name(), builtin.title(), builtin.description());
        json!({ "name": name, "title": title, "description": description })
    };
    lidka::builtins().iter().map(describe).collect()
}

fn draw(session: &Session, rgba: &mut Vec<u8>) -> Result<Value> {
    let (universe, viewport) = (&session.universe, &session.viewport);
    let palette =
        Palette::new(universe.rule(), Theme::Dark).grid_lines(viewport.cell_pixels() >= 8);
    rgba.resize(4 * viewport.width() as usize * viewport.height() as usize, 0);
    viewport.draw(universe, &palette, rgba)?;
    Ok(json!({
        "width": viewport.width(),
        "height": viewport.height(),
        "cellPixels": viewport.cell_pixels(),
        "scale": viewport.scale(),
        "generation": universe.generation().to_string(),
        "goal": session.goal.to_string(),
        "population": universe.population().to_string(),
    }))
}
