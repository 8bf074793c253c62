//! Images in memory.

use std::io::Cursor;

use image::{ImageDecoder, ImageFormat, codecs::png::PngDecoder};
use instep_core::{AssetError, Files};

/// No graphics card that a page may meet takes a wider texture.
const LONGEST_SIDE: u32 = 8192;

/// An image, with four bytes a pixel, from the top left.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pixels {
    /// Its width and height.
    pub size: [u32; 2],
    /// Red, green, blue and alpha, not premultiplied.
    pub rgba: Vec<u8>,
}

impl Pixels {
    /// Reads a PNG file.
    pub fn read(files: &Files, path: &str) -> Result<Self, AssetError> {
        let bytes = files.get(path)?;
        let size = png_size(path, &bytes)?;
        let image = image::load_from_memory_with_format(&bytes, ImageFormat::Png);
        let rgba = image
            .map_err(|error| broken(path, &error))?
            .into_rgba8()
            .into_raw();
        Ok(Self { size, rgba })
    }

    /// Reads a model's texture, which is PNG or JPEG.
    #[cfg(feature = "models")]
    pub fn decode(bytes: &[u8]) -> Result<Self, String> {
        let broken = |error| format!("this is not a whole PNG or JPEG file: {error}");
        let format = image::guess_format(bytes).map_err(broken)?;
        let reader = || image::io::Reader::with_format(Cursor::new(bytes), format);
        let size = checked_size(reader().into_dimensions().map_err(broken)?.into())?;
        let rgba = reader().decode().map_err(broken)?.into_rgba8().into_raw();
        Ok(Self { size, rgba })
    }

    /// Stretched so that WebGL 1 can repeat it and make mipmaps of it.
    #[cfg(feature = "models")]
    #[must_use]
    pub fn into_powers_of_two(self) -> Self {
        let size = self.size.map(u32::next_power_of_two);
        if size == self.size {
            return self;
        }
        let image = image::RgbaImage::from_raw(self.size[0], self.size[1], self.rgba);
        let filter = image::imageops::FilterType::Triangle;
        let rgba = image::imageops::resize(&image.unwrap_or_default(), size[0], size[1], filter)
            .into_raw();
        Self { size, rgba }
    }

    pub(crate) fn blank(size: [u32; 2]) -> Self {
        let rgba = vec![0; size[0] as usize * size[1] as usize * 4];
        Self { size, rgba }
    }

    /// Copies `size` pixels at `from` in `source` to `to`. Both areas are within their images.
    pub(crate) fn copy(&mut self, source: &Self, from: [u32; 2], size: [u32; 2], to: [u32; 2]) {
        let length = size[0] as usize * 4;
        for row in 0..size[1] {
            let start = |[x, y]: [u32; 2], width: u32| ((y + row) * width + x) as usize * 4;
            let (from, to) = (start(from, source.size[0]), start(to, self.size[0]));
            self.rgba[to..][..length].copy_from_slice(&source.rgba[from..][..length]);
        }
    }
}

/// Reads no more than the header.
pub fn png_size(path: &str, bytes: &[u8]) -> Result<[u32; 2], AssetError> {
    let decoder = PngDecoder::new(Cursor::new(bytes)).map_err(|error| broken(path, &error))?;
    checked_size(decoder.dimensions().into()).map_err(|cause| AssetError::of_file(path, cause))
}

pub fn checked_size([width, height]: [u32; 2]) -> Result<[u32; 2], String> {
    match [width, height]
        .iter()
        .all(|side| (1..=LONGEST_SIDE).contains(side))
    {
        true => Ok([width, height]),
        false => Err(format!(
            "a side of an image is 1 to {LONGEST_SIDE} pixels, and this is {width} by {height}"
        )),
    }
}

fn broken(path: &str, error: &image::ImageError) -> AssetError {
    AssetError::of_file(path, format!("this is not a whole PNG file: {error}"))
}
