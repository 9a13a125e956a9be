//! RLE and other streams, which pass through the root a piece at a time.
//!
//! In both directions the other ranks answer messages from the root until an empty one. Each
//! message starts with a [`GridRect`]. When reading, the cells of that rectangle follow.

use crate::band::Band;
use crate::grid::{Grid, GridRect};
use crate::world::{Collective, ROOT, World};
use lidka::internal::{read_in_bands, write_rle_in_bands};
use lidka::{Document, ErrorKind, Pattern, Reader, Rect};
use lidka_cli_shared::{Failure, InputArgs, Outcome, OutputArgs, warn};
use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver};

/// Each band of a file that overhangs its grid has a warning of its own.
const MAX_BAND_WARNINGS: usize = 3;

/// Reads the pattern on a thread of its own, and gives it as one or more documents.
pub fn read(input: InputArgs, reader: Reader) -> Receiver<Outcome<Document>> {
    let (sender, receiver) = mpsc::sync_channel(1);
    let bands = sender.clone();
    let warned = AtomicUsize::new(0);
    let reader = read_in_bands(reader, move |band| {
        for warning in band.warnings() {
            match warned.fetch_add(1, Relaxed) {
                ..MAX_BAND_WARNINGS => warn(format_args!("in one band of rows: {warning}")),
                MAX_BAND_WARNINGS => warn("later bands have warnings too"),
                _ => {}
            }
        }
        bands.send(Ok(band)).map_err(|_| lidka::Error::new(ErrorKind::Cancelled, "stopped"))
    });
    std::thread::spawn(move || sender.send(input.load_with(&reader)).is_ok());
    receiver
}

/// Sends the cells of the root's documents to their ranks.
pub fn scatter(
    world: &World,
    mut documents: impl Iterator<Item = Outcome<Document>>,
    grid: &mut Grid,
    band: &mut Band,
) -> Collective {
    if !world.is_root() {
        return serve(world, |rect, words| band.write(rect, &rect.pattern(words)?));
    }
    let outcome = documents.try_for_each(|document| {
        let document = document?;
        grid.take_notes(&document);
        Ok(send_cells(world, document.pattern(), grid, band)?)
    });
    end_serving(world, outcome)
}

fn send_cells(world: &World, cells: &Pattern, grid: &Grid, band: &mut Band) -> lidka::Result<()> {
    let Some(bounds) = cells.bounds() else { return Ok(()) };
    for (rank, part) in grid.owners(GridRect::from_absolute(&bounds, &grid.area)?) {
        for piece in part.pieces() {
            // Cropping keeps a sparse pattern from costing its whole area.
            let cells = cells.crop(&piece.to_absolute(&grid.area))?;
            let Some(region) = cells.bounds() else { continue };
            let rect = GridRect::from_absolute(&region, &grid.area)?;
            let mut words = rect.zeroed_words();
            cells.to_bits(&region, &mut words)?;
            match rank {
                ROOT => band.write(rect, &rect.pattern(&words)?)?,
                _ => world.send(rank, &[&rect.to_words()[..], &words].concat()),
            }
        }
    }
    Ok(())
}

/// Writes the grid, whose live cells lie in `bounds`.
pub fn save(
    world: &World,
    output: &OutputArgs,
    bounds: Option<Rect>,
    grid: &Grid,
    band: &Band,
) -> Collective {
    if !world.is_root() {
        return serve(world, |rect, _| {
            let words = band.read(rect);
            world.send(ROOT, words.as_deref().unwrap_or_default());
            words.map(drop)
        });
    }
    let mut is_fault_elsewhere = false;
    let write = |output: &mut dyn Write| {
        write_rle_in_bands(&grid.description, output, bounds, |region| {
            let cells = fetch(world, region, grid, band)?;
            is_fault_elsewhere = cells.is_none();
            cells.ok_or_else(|| lidka::Error::new(ErrorKind::Cancelled, "a rank failed"))
        })
    };
    let outcome = output.stream(write).map(|warnings| warnings.iter().for_each(warn));
    end_serving(world, if is_fault_elsewhere { Ok(()) } else { outcome })
}

/// The cells of `region`, or `None` if a rank has failed and will say why.
fn fetch(world: &World, region: &Rect, grid: &Grid, band: &Band) -> lidka::Result<Option<Pattern>> {
    let (rect, mut words) = (GridRect::from_absolute(region, &grid.area)?, Vec::new());
    for (rank, part) in grid.owners(rect) {
        let rows = if rank == ROOT {
            band.read(part)?
        } else {
            world.send(rank, &part.to_words());
            world.receive(rank)
        };
        if rows.is_empty() {
            return Ok(None);
        }
        words.extend(rows);
    }
    rect.pattern(&words)?.translate(region.x(), region.y()).map(Some)
}

/// Answers every message from the root, and keeps the first error for the end.
fn serve(
    world: &World,
    mut answer: impl FnMut(GridRect, &[u64]) -> lidka::Result<()>,
) -> Collective {
    let mut outcome = Ok(());
    while let Some((rect, words)) = world.receive::<u64>(ROOT).split_first_chunk() {
        outcome = outcome.and(answer(GridRect::from_words(*rect), words));
    }
    world.agree(outcome.map_err(Failure::from))
}

fn end_serving(world: &World, outcome: Outcome) -> Collective {
    (1..world.size).for_each(|rank| world.send::<u64>(rank, &[]));
    world.agree(outcome)
}
