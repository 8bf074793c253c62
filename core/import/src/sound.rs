//! WAV and Ogg Vorbis.

use std::io::Cursor;
use std::sync::Arc;

use instep_core::{AssetError, Files};
use kira::sound::static_sound::StaticSoundData;
use kira::sound::streaming::StreamingSoundData;

/// Twenty minutes at 48 kHz, which take 460 MB.
const MOST_FRAMES: usize = 20 * 60 * 48_000;

/// Decodes all of a file.
pub fn read(files: &Files, path: &str) -> Result<StaticSoundData, AssetError> {
    let failed = |cause: String| AssetError::of_file(path, cause);
    let broken = |error| {
        failed(format!(
            "this is not a whole WAV or Ogg Vorbis file: {error}"
        ))
    };
    let bytes = Cursor::new(Arc::<[u8]>::from(files.get(path)?));
    let stated = StreamingSoundData::from_cursor(bytes.clone()).map_err(broken)?;
    if stated.num_frames() > MOST_FRAMES {
        return Err(failed(
            "a sound is at most as long as 20 minutes at 48 kHz".into(),
        ));
    }
    let sound = StaticSoundData::from_cursor(bytes).map_err(broken)?;
    match sound.frames.is_empty() || sound.sample_rate == 0 {
        true => Err(failed("this sound has no samples".into())),
        false => Ok(sound),
    }
}
