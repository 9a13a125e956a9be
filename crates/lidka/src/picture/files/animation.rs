//! Animated GIFs that loop without a jump wherever the pattern allows it.
//!
//! The pattern is run twice: first to learn its bounds, then to draw it. The camera follows a
//! spaceship, and after whole periods has moved exactly as far as the ship.

use super::framing::{MOVING, longer_side};
use super::gun::Gun;
use super::image::ImageLayout;
use super::indexed::GifWriter;
use super::loops::{Loop, MAX_LOOP_FRAMES, SEARCH_WORK};
use super::trail::{self, TrailRun};
use super::{Picture, Rendered};
use crate::pattern::Raster;
use crate::picture::PeriodicMotion;
use crate::{Control, Document, Error, Int, Options, Rect, Result, Universe};
use std::io::Write;

const DEFAULT_FRAMES: u64 = 100;

impl PeriodicMotion {
    pub(super) fn stationary(period: u64) -> Self {
        Self { period: period.into(), shift: [Int::ZERO, Int::ZERO] }
    }

    fn moves(&self) -> bool {
        self.shift.iter().any(|cells| !cells.is_zero())
    }

    /// The generations, in whole periods, after which a trail no longer changes within `view`.
    fn generations_to_fill(&self, view: &Rect) -> Int {
        let speed = self.shift[0].abs().max(self.shift[1].abs());
        let crossing = self.moves().then(|| longer_side(view).div_mod_floor(&speed).0 + 1);
        (crossing.unwrap_or_default() + 1) * &self.period
    }

    /// The fewest steps that make whole periods.
    fn steps_per_loop(&self, step: &Int) -> Int {
        let (mut divisor, mut rest) = (self.period.clone(), step.clone());
        while !rest.is_zero() {
            (rest, divisor) = (divisor.div_mod_floor(&rest).1, rest);
        }
        self.period.div_mod_floor(&divisor).0
    }
}

/// Which generations an animation shows, and how.
struct Plan {
    /// The generations that pass before the first frame, so that the loop has no seam.
    lead_in: Int,
    frames: u64,
    camera: PeriodicMotion,
    layout: ImageLayout,
    rendered: Rendered,
}

struct Animation<'a> {
    picture: &'a Picture,
    /// Where a trail starts.
    given: &'a Document,
    /// The given document after the picture's generations.
    first: Document,
    step: Int,
    options: &'a Options,
}

impl Animation<'_> {
    fn plan(&self, control: &mut Control) -> Result<Plan> {
        let (picture, first) = (self.picture, &self.first);
        let cycle = match picture.find_loop(first, self.options, control)? {
            Some(Loop::Whole(cycle)) => Some(cycle),
            Some(Loop::Gun(gun)) => match self.plan_for_gun(&gun, control)? {
                Some(plan) => return Ok(plan),
                None => Some(PeriodicMotion::stationary(gun.period))
                    .filter(|cycle| picture.frame_count(Some(cycle), &self.step).1.is_some()),
            },
            None => None,
        };
        let (frames, warning) = picture.frame_count(cycle.as_ref(), &self.step);
        let is_loop = picture.frames.is_none() && warning.is_none();
        let camera = cycle.unwrap_or_else(|| PeriodicMotion::stationary(1));
        let mut rendered = Rendered { warnings: Vec::from_iter(warning), ..Rendered::default() };
        self.check_trail(&Int::ZERO, frames)?;
        let mut bounds = None;
        if picture.fixed_region(first.topology()).is_none() {
            (bounds, rendered.leaves_ships_out) = self.bounds(frames, &camera, is_loop, control)?;
        }
        let fill = |layout: &ImageLayout, _: &mut Control| {
            let has_lead_in = is_loop && picture.history;
            let generations = camera.generations_to_fill(&layout.viewport.region());
            Ok(Some(if has_lead_in { generations } else { Int::ZERO }))
        };
        let (layout, lead_in) = self.lay_out(bounds, frames, fill, control)?;
        Ok(Plan { lead_in: lead_in.unwrap_or_default(), frames, camera, layout, rendered })
    }

    /// `None` if the loop is too long, or the stream takes too long to fill the frame.
    fn plan_for_gun(&self, gun: &Gun, control: &mut Control) -> Result<Option<Plan>> {
        let camera = PeriodicMotion::stationary(gun.period);
        let (frames, None) = self.picture.frame_count(Some(&camera), &self.step) else {
            return Ok(None);
        };
        let fill = |layout: &ImageLayout, control: &mut Control| {
            let view = layout.viewport.region();
            control.attempt(SEARCH_WORK, |control| {
                let stream = gun.generations_to_fill(&view, &self.first, self.options, control)?;
                Ok(Some(stream + if self.picture.history { gun.period } else { 0 }))
            })
        };
        let (layout, lead_in) = self.lay_out(Some(gun.bounds.clone()), frames, fill, control)?;
        let rendered = Rendered::default();
        Ok(lead_in.map(|lead_in| Plan { lead_in, frames, camera, layout, rendered }))
    }

    /// The layout, and the lead-in that `fill` asks for it.
    fn lay_out(
        &self,
        bounds: Option<Rect>,
        frames: u64,
        fill: impl Fn(&ImageLayout, &mut Control) -> Result<Option<Int>>,
        control: &mut Control,
    ) -> Result<(ImageLayout, Option<Int>)> {
        // A longer lead-in may need a wider counter, and a wider picture a longer lead-in.
        let mut allowed = Int::ZERO;
        loop {
            let start = self.first.generation();
            let last = start + &allowed + &self.step * (frames - 1);
            let layout =
                self.picture.layout(bounds.clone(), &self.first, MOVING, [start, &last])?;
            match fill(&layout, control)? {
                Some(lead_in) if self.picture.counter && lead_in > allowed => allowed = lead_in,
                lead_in => return Ok((layout, lead_in)),
            }
        }
    }

    fn check_trail(&self, lead_in: &Int, frames: u64) -> Result<()> {
        let generations = &self.picture.generations + lead_in + &self.step * (frames - 1);
        if self.picture.history { trail::check_length(&generations) } else { Ok(()) }
    }

    /// A run that stands at or before the first frame.
    fn run(&self, keeps_trail: bool, region: Option<Rect>) -> Result<TrailRun> {
        let start = if keeps_trail { self.given } else { &self.first };
        TrailRun::new(start, keeps_trail, region, self.options)
    }

    /// The cells that the camera must see, and whether that leaves ships out.
    fn bounds(
        &self,
        frames: u64,
        camera: &PeriodicMotion,
        is_loop: bool,
        control: &mut Control,
    ) -> Result<(Option<Rect>, bool)> {
        let frames_trail = self.picture.history && !camera.moves();
        let (mut run, mut seen) = (self.run(frames_trail, None)?, None::<Rect>);
        let mut add = |more: Option<Rect>| {
            seen = seen.take().into_iter().chain(more).reduce(|all, more| all.union(&more));
        };
        for elapsed in (0..frames).map(|index| &self.step * index) {
            run.advance_to(&(self.first.generation() + &elapsed), control)?;
            let [x, y] = camera.offset_after(&elapsed, 1);
            add(run.universe.bounds().map(|now| now.moved(&-x, &-y)));
            control.spend(1000, || run.universe.generation())?;
        }
        if frames_trail && is_loop {
            run.advance_to(&(run.universe.generation() + &self.step), control)?;
        }
        add(run.trail()?.and_then(|trail| trail.bounds()));
        let rest = match &seen {
            Some(whole) if !is_loop && !camera.moves() && !self.picture.escaped_ships => {
                let first = if frames_trail { self.given } else { &self.first };
                // A last frame that is too large to copy is too large to search for ships.
                let last = control.attempt(0, |_| run.universe.document().map(Some))?;
                let frame = |last| {
                    self.picture.frame_without_ships([first, &last], whole, self.options, control)
                };
                last.map(frame).transpose()?.flatten()
            }
            _ => None,
        };
        let leaves_ships_out = rest.is_some();
        Ok((rest.or(seen), leaves_ships_out))
    }

    fn write(&self, plan: &Plan, control: &mut Control, output: &mut dyn Write) -> Result<()> {
        let Plan { lead_in, frames, camera, layout, .. } = plan;
        self.check_trail(lead_in, *frames)?;
        let (start, topology) = (&layout.viewport, self.first.topology());
        let (width, height) = layout.size();
        let delay = self.picture.delay_centiseconds(*frames)?;
        let mut gif = GifWriter::new(output, (width, height), delay)?;
        let mut run = self.run(self.picture.history, (!camera.moves()).then(|| start.region()))?;
        for elapsed in (0..*frames).map(|index| lead_in + &self.step * index) {
            let generation = self.first.generation() + &elapsed;
            run.advance_to(&generation, control)?;
            let [x, y] = camera.offset_after(&elapsed, 1);
            let mut viewport = start.clone();
            viewport.pan_by_parts(camera.part_of_cell_after(&elapsed, start.cell_pixels()));
            let cells_are_whole_pixels = start.scale() == 0 && start.lattice().is_none();
            let (mut moved_cells, mut trail) = (None, run.trail()?);
            if cells_are_whole_pixels || x.is_zero() && y.is_zero() {
                viewport.pan(x * start.cell_pixels(), y * start.cell_pixels());
            } else {
                // The camera cannot move by a part of a pixel, so the cells move instead.
                let (x, y, budget) = (-x, -y, self.options.budget());
                moved_cells = Some(run.universe.copy(None)?.moved(&x, &y, &budget)?);
                trail = trail.map(|trail| trail.moved(&x, &y, &budget)).transpose()?;
            }
            let add_cells = |raster: &mut Raster| match &moved_cells {
                Some(cells) => raster.add_pattern(cells),
                None => run.universe.draw_raster(raster),
            };
            let image =
                layout.image(&viewport, topology, &add_cells, trail.as_ref(), &generation)?;
            gif.add(&image, &layout.palette)?;
            control.spend(10 * u64::from(width) * u64::from(height), || generation)?;
        }
        gif.finish()
    }
}

impl Picture {
    pub(super) fn animate(
        &self,
        given: &Document,
        options: &Options,
        control: &mut Control,
        output: &mut dyn Write,
    ) -> Result<Rendered> {
        let step = self.step.clone().unwrap_or_else(|| 1.into());
        if self.frames == Some(0) || step <= Int::ZERO {
            return Err(Error::invalid(
                "an animation needs a frame count and a step of at least 1",
            ));
        }
        self.delay_centiseconds(1)?;
        let mut first = given.clone();
        if !self.generations.is_zero() {
            let mut universe = Universe::new(first, options)?;
            universe.advance_to(given.generation() + &self.generations, control)?;
            first = universe.document()?;
        }
        let animation = Animation { picture: self, given, first, step, options };
        let plan = animation.plan(control)?;
        animation.write(&plan, control, output)?;
        Ok(plan.rendered)
    }

    fn frame_count(&self, cycle: Option<&PeriodicMotion>, step: &Int) -> (u64, Option<String>) {
        let reason = match (self.frames, cycle.map(|cycle| cycle.steps_per_loop(step))) {
            (Some(frames), _) => return (frames, None),
            (None, Some(steps)) if steps <= MAX_LOOP_FRAMES.into() => {
                return (steps.saturating_u64(), None);
            }
            (None, Some(steps)) => format!("one loop would take {steps} frames"),
            (None, None) => "the pattern was not seen to repeat".into(),
        };
        let warning = format!("{reason}, so the animation stops after {DEFAULT_FRAMES} frames");
        (DEFAULT_FRAMES, Some(warning))
    }

    fn delay_centiseconds(&self, frames: u64) -> Result<u16> {
        match self.delay_milliseconds {
            None => Ok((120 / frames).clamp(6, 40) as u16),
            Some(milliseconds @ 20..=600_000) => Ok(((milliseconds + 5) / 10) as u16),
            Some(_) => {
                Err(Error::invalid("a frame's delay must be from 20 to 600,000 milliseconds"))
            }
        }
    }
}
