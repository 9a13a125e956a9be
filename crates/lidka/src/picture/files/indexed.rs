//! PNG and GIF, which both store a byte a pixel and a table of up to 256 colours.

use super::image::Image;
use crate::picture::Palette;
use crate::picture::palette::ColorId;
use crate::{Error, Result};
use std::io::{self, Write};
use std::ops::Range;

/// The colours in use, as red, green and blue bytes, and the index of each [`ColorId`] among them.
/// Past 256, which takes a rule with very many states, a fainter shade gets the nearest of those.
fn color_table(palette: &Palette, is_used: &[bool]) -> (Vec<u8>, Vec<u8>) {
    let ids = (0..is_used.len() as ColorId).filter(|&id| is_used[usize::from(id)]);
    let (mut used, faint): (Vec<_>, Vec<_>) = ids.partition(|&id| Palette::is_full_strength(id));
    used.extend(faint);
    let colors: Vec<[u8; 3]> = used.iter().take(256).map(|&id| palette.rgb(id)).collect();
    let mut indices = vec![0; is_used.len()];
    for id in used {
        let distance = |&index: &usize| -> u32 {
            let channels = colors[index].into_iter().zip(palette.rgb(id));
            channels.map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum()
        };
        indices[usize::from(id)] = (0..colors.len()).min_by_key(distance).unwrap_or(0) as u8;
    }
    (colors.into_flattened(), indices)
}

pub(super) fn write_png(image: &Image, palette: &Palette, output: &mut dyn Write) -> Result<()> {
    let (colors, indices) = color_table(palette, &image.used_colors(palette));
    let (width, height) = image.size();
    let mut pixels = vec![0; width * height];
    image.paint(palette, &indices, &mut pixels);

    let mut encoder = png::Encoder::new(output, width as u32, height as u32);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(colors);
    // Differences between indices mean nothing, so filters would only cost time.
    encoder.set_filter(png::Filter::NoFilter);
    let written = encoder.write_header().and_then(|mut writer| {
        writer.write_image_data(&pixels)?;
        writer.finish()
    });
    written.map_err(|error| match error {
        png::EncodingError::IoError(error) => error.into(),
        other => io::Error::other(other).into(),
    })
}

/// Writes a GIF that loops for ever. Each frame holds only the rectangle that changed.
pub(super) struct GifWriter<'a> {
    encoder: gif::Encoder<&'a mut dyn Write>,
    delay_centiseconds: u16,
    shown: Vec<ColorId>,
}

fn gif_error(error: gif::EncodingError) -> Error {
    match error {
        gif::EncodingError::Io(error) => error.into(),
        other => io::Error::other(other).into(),
    }
}

impl<'a> GifWriter<'a> {
    pub(super) fn new(output: &'a mut dyn Write, size: (u32, u32), delay: u16) -> Result<Self> {
        let (width, height) = (size.0 as u16, size.1 as u16);
        let mut encoder = gif::Encoder::new(output, width, height, &[]).map_err(gif_error)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(gif_error)?;
        let shown = vec![ColorId::MAX; usize::from(width) * usize::from(height)];
        Ok(Self { encoder, delay_centiseconds: delay, shown })
    }

    pub(super) fn add(&mut self, frame: &Image, palette: &Palette) -> Result<()> {
        let (mut ids, width) = (vec![0; self.shown.len()], frame.cells.width);
        frame.paint(palette, &(0..palette.rgba.len() as ColorId).collect::<Vec<_>>(), &mut ids);
        let (columns, rows) = changes(&self.shown, &ids, width).unwrap_or((0..1, 0..1));
        let (colors, indices) = color_table(palette, &frame.used_colors(palette));
        let changed = rows.clone().flat_map(|y| &ids[y * width..][columns.clone()]);
        let image = gif::Frame {
            left: columns.start as u16,
            top: rows.start as u16,
            width: columns.len() as u16,
            height: rows.len() as u16,
            delay: self.delay_centiseconds,
            dispose: gif::DisposalMethod::Keep,
            palette: Some(colors),
            buffer: changed.map(|&id| indices[usize::from(id)]).collect(),
            ..gif::Frame::default()
        };
        self.shown = ids;
        self.encoder.write_frame(&image).map_err(gif_error)
    }

    pub(super) fn finish(self) -> Result<()> {
        self.encoder.into_inner().map(drop).map_err(gif_error)
    }
}

/// The columns and rows in which two images differ.
fn changes(old: &[ColorId], new: &[ColorId], width: usize) -> Option<(Range<usize>, Range<usize>)> {
    let rows = old.chunks(width).zip(new.chunks(width)).enumerate();
    let spans = rows.filter(|(_, (old, new))| old != new).filter_map(|(y, (old, new))| {
        let differs = |&x: &usize| old[x] != new[x];
        Some(((0..width).find(differs)?..(0..width).rfind(differs)? + 1, y..y + 1))
    });
    spans.reduce(|(columns, rows), (more, row)| {
        (columns.start.min(more.start)..columns.end.max(more.end), rows.start..row.end)
    })
}
