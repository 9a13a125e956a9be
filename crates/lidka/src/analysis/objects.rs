//! Listing the separate objects of a pattern, with their places.

use super::apgcode::apgcode;
use super::fate::fills_empty_space;
use super::listing::CellList;
use super::names::object_name;
use super::report::speed_text;
use super::table::write_table;
use crate::ash::PlacedObject;
use crate::ash::cells::{LiveCell, Motion, Point, bounds_of, sum};
use crate::ash::object::{MAX_OBJECT_CELLS, Object as Cycle, ObjectCache};
use crate::ash::separate::{objects_among, pieces};
use crate::ash::stepper::ListStepper;
use crate::geometry::SmallRect;
use crate::json::{Field, json_records};
use crate::{Control, Document, Error, Int, Options, Rect, Result};
use hashbrown::HashMap;
use std::fmt;
use std::sync::Arc;

/// What an object takes in the list, with its numbers of any size.
const BYTES_PER_OBJECT: usize = size_of::<Object>() + 160;

/// A still life, oscillator or spaceship where it stands, or a part that does not repeat.
#[derive(Clone, Debug)]
pub struct Object {
    bounds: Rect,
    identity: Option<Arc<Identity>>,
    lane: Option<Int>,
}

#[derive(Debug)]
struct Identity {
    apgcode: String,
    name: Option<&'static str>,
    motion: Motion,
}

impl Object {
    /// The smallest rectangle that holds its cells now. It may reach across a grid's joined edges.
    pub fn bounds(&self) -> &Rect {
        &self.bounds
    }

    /// `None` for a part that does not repeat.
    pub fn apgcode(&self) -> Option<&str> {
        Some(&self.identity.as_ref()?.apgcode)
    }

    /// The name of a common object of Life.
    pub fn name(&self) -> Option<&'static str> {
        self.identity.as_ref()?.name
    }

    /// Its period, which is 1 for a still life.
    pub fn period(&self) -> Option<u64> {
        Some(self.identity.as_ref()?.motion.period)
    }

    /// How far it moves in a period, to the right and down.
    pub fn displacement(&self) -> Option<(i64, i64)> {
        Some(self.identity.as_ref()?.motion.shift.into())
    }

    /// The line along which a spaceship flies, which is the same in every generation.
    ///
    /// It is the least value, over all the cells that the ship ever has, of `x - y` if it flies
    /// south-east or north-west, `x + y` if south-west or north-east, `y` if east or west, and `x`
    /// if north or south. For any direction (a, b) in lowest terms with b above 0, it is `bx - ay`.
    pub fn lane(&self) -> Option<&Int> {
        self.lane.as_ref()
    }
}

/// What [`objects`] found, in reading order of their corners. It prints as a table.
#[derive(Clone, Debug)]
pub struct Objects(Vec<Object>);

impl std::ops::Deref for Objects {
    type Target = [Object];

    fn deref(&self) -> &[Object] {
        &self.0
    }
}

impl Objects {
    /// One JSON object on one line.
    pub fn to_json(&self) -> String {
        json_records("objects", self.iter(), |object| {
            let (dx, dy) = object.displacement().unzip();
            let mut fields = vec![
                ("apgcode", Field::Text(object.apgcode())),
                ("name", Field::Text(object.name())),
                ("x", Field::Integer(object.bounds.x().clone())),
                ("y", Field::Integer(object.bounds.y().clone())),
                ("width", Field::Integer(object.bounds.width().clone())),
                ("height", Field::Integer(object.bounds.height().clone())),
                ("period", Field::Small(object.period().map(|period| period as i64))),
                ("dx", Field::Small(dx)),
                ("dy", Field::Small(dy)),
            ];
            fields.extend(object.lane.clone().map(|lane| ("lane", Field::Integer(lane))));
            fields
        })
    }
}

impl fmt::Display for Objects {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_empty() {
            return f.write_str("No objects.");
        }
        let row = |object: &Object| {
            let Object { bounds, identity, lane } = object;
            let motion = identity.as_ref().map(|identity| identity.motion);
            let moves = motion.filter(|motion| motion.moves()).map(|motion| {
                let compass =
                    |cells: i64, names: [&'static str; 3]| names[(cells.signum() + 1) as usize];
                let [dx, dy] = motion.shift;
                let speed = speed_text(motion);
                let speed = speed.split(' ').next().unwrap_or_default();
                format!("{speed} {}{}", compass(dy, ["N", "", "S"]), compass(dx, ["W", "", "E"]))
            });
            [
                bounds.x().to_string(),
                bounds.y().to_string(),
                format!("{}x{}", bounds.width(), bounds.height()),
                motion.map(|motion| motion.period.to_string()).unwrap_or_default(),
                lane.as_ref().map(Int::to_string).unwrap_or_default(),
                moves.unwrap_or_default(),
                object.name().unwrap_or_default().to_owned(),
                object.apgcode().unwrap_or("(does not repeat)").to_owned(),
            ]
        };
        let headings = ["x", "y", "size", "period", "lane", "moves", "name", "apgcode"];
        write_table(f, headings, 5, self.iter().map(row))
    }
}

/// An object that cannot be split, within one that [`objects_among`] found.
struct Member {
    cycle: Arc<Cycle>,
    identity: Arc<Identity>,
    /// The weights of x and y in a lane, and its lane at the origin.
    lane: Option<(Point, i64)>,
}

/// Lists the separate objects of a pattern as it stands, at any distance from each other.
///
/// An object is what repeats within 1,024 generations when it is alone, whether or not something is
/// about to hit it. Objects that only lie close together are listed apart. The other cells are
/// listed as parts with no apgcode. A History or Super pattern is taken by its live cells.
///
/// ```
/// use lidka::{Control, Options, Universe, analysis::objects};
///
/// let mut acorn = Universe::new("acorn".parse()?, &Options::new())?;
/// acorn.advance(1_000_000_000_000_u64)?;
/// let found = objects(&acorn.document()?, &Options::new(), &mut Control::new())?;
/// assert_eq!(found.iter().filter(|object| object.name() == Some("glider")).count(), 13);
/// # Ok::<(), lidka::Error>(())
/// ```
///
/// # Errors
/// If the pattern has more than 2^25 cells or one part more than 2^22, memory runs out, or
/// `control` stops the call. Also if the cells are triangles, or the rule brings a grid's empty
/// space to life.
pub fn objects(document: &Document, options: &Options, control: &mut Control) -> Result<Objects> {
    let budget = &options.cancelled_by(control.cancel_check()).budget();
    let document = &document.live_cells(budget)?;
    let rule = document.rule();
    if rule.is_triangular() || fills_empty_space(document) {
        let cause = if rule.is_triangular() { "has triangular cells" } else { "fills empty space" };
        return Err(Error::unsupported(format!(
            "objects cannot be told apart under {rule}, which {cause}"
        )));
    }
    let list = CellList::new(document, budget)?;
    let mut cache = ObjectCache::new(ListStepper::new(rule, options.simd()));
    // Objects are found in an even generation, and run back from there.
    let is_odd = document.is_at_odd_phase();
    let next = is_odd.then(|| list.grid.step(&cache.stepper, &list.cells, true));
    let (cells, time) = (next.as_ref().unwrap_or(&list.cells), -i64::from(is_odd));
    let parts = pieces(&mut cache, &list.grid, cells, control)?;
    if let Some(huge) = parts.iter().find(|part| part.len() > MAX_OBJECT_CELLS) {
        let area = bounds_of(huge).to_rect(&list.origin_near(huge[0].position()));
        return Err(Error::limit(format!(
            "one object fills {}x{} cells at {},{} with {} live ones, and at most \
             {MAX_OBJECT_CELLS} can be examined; crop the pattern first",
            area.width(),
            area.height(),
            area.x(),
            area.y(),
            huge.len()
        )));
    }
    let mut placed_objects = objects_among(&mut cache, &list.grid, (cells, parts), control)?;

    let (mut found, mut lease, mut phases_lease) = (Vec::new(), budget.lease(), budget.lease());
    let mut add = |bounds: SmallRect, member: Option<(&Member, Point)>| {
        let by = list.grid.move_inside(bounds.start);
        let bounds = SmallRect { start: sum(bounds.start, by), end: sum(bounds.end, by) };
        let member = member.map(|(member, origin)| (member, sum(origin, by)));
        let origin = list.origin_near(bounds.start);
        let lane = member.and_then(|(member, [x, y])| {
            let ([across, down], lane) = member.lane?;
            Some((&origin[0] + x) * across + (&origin[1] + y) * down + lane)
        });
        let identity = member.map(|(member, _)| member.identity.clone());
        found.push((bounds.start, Object { bounds: bounds.to_rect(&origin), identity, lane }));
        lease.grow(BYTES_PER_OBJECT)
    };
    let (mut known, mut taken) = (HashMap::<_, Vec<Member>>::new(), Vec::new());
    let is_all = |count: u64| !is_odd && count == list.cells.len() as u64;
    let has_rest = !is_all(placed_objects.iter().map(|placed| placed.population_at(0)).sum());
    // `known` is keyed by address, so the objects stay in the list.
    for index in 0.. {
        let Some(placed) = placed_objects.get(index).cloned() else { break };
        let key = Arc::as_ptr(&placed.object);
        if !known.contains_key(&key) {
            phases_lease.grow(placed.object.size_bytes())?;
            known.insert(key, members(&placed.object, &cache.stepper, control)?);
        }
        for member in &known[&key] {
            let cells = member.cycle.at(time - placed.epoch).map(|cell| cell.moved(placed.origin));
            let cells: Vec<LiveCell> = cells.collect();
            cache.stepper.report(100 * cells.len() as u64, control)?;
            // An object that came with others from across an edge may lie wholly in a turned image.
            let is_outside = !cells.iter().any(|cell| cell.is_in(list.grid.area));
            if is_outside && !cells.is_empty() && list.grid.has_images() {
                let alone = PlacedObject { object: member.cycle.clone(), ..placed };
                placed_objects.extend(list.grid.image_with(&alone, cells[0]));
                continue;
            }
            if has_rest {
                let place = |&cell: &LiveCell| list.cells.binary_search(&list.grid.source(cell));
                let Ok(places) = cells.iter().map(place).collect::<Result<Vec<_>, _>>() else {
                    continue;
                };
                taken.extend(places);
            }
            add(bounds_of(&cells), Some((member, placed.origin)))?;
        }
    }
    if has_rest {
        let mut is_free = vec![true; list.cells.len()];
        taken.into_iter().for_each(|index| is_free[index] = false);
        let free = list.cells.iter().zip(is_free).filter(|it| it.1).map(|it| *it.0);
        for part in pieces(&mut cache, &list.grid, &Vec::from_iter(free), control)? {
            add(bounds_of(&part), None)?;
        }
    }
    found.sort_by_key(|&([x, y], _)| (y, x));
    Ok(Objects(found.into_iter().map(|(_, object)| object).collect()))
}

fn members(
    whole: &Arc<Cycle>,
    stepper: &ListStepper,
    control: &mut Control,
) -> Result<Vec<Member>> {
    let (mut pending, mut members) = (vec![whole.clone()], Vec::new());
    while let Some(cycle) = pending.pop() {
        let pieces = cycle.split(stepper, control)?;
        if !pieces.is_empty() {
            pending.extend(pieces.into_iter().map(Arc::new));
            continue;
        }
        let motion = cycle.motion;
        let apgcode = apgcode(stepper, &cycle.phases[0], motion, control)?;
        let identity = Identity { name: object_name(&stepper.rule, &apgcode), apgcode, motion };
        let lane = motion.moves().then(|| {
            let [dx, dy] = motion.shift;
            let divisor = num_integer::gcd(dx, dy) * if (dy, -dx) < (0, 0) { -1 } else { 1 };
            let weights = [dy / divisor, -dx / divisor];
            let lanes =
                cycle.phases.iter().flatten().map(|it| it.x * weights[0] + it.y * weights[1]);
            (weights, lanes.min().unwrap_or(0))
        });
        members.push(Member { cycle, identity: Arc::new(identity), lane });
    }
    Ok(members)
}
