//! Sound on Linux. ALSA is loaded as the game runs, since linking it would need its headers to build.

#![allow(unsafe_code, reason = "calls a C library")]

use std::ffi::{c_char, c_int, c_long, c_uint, c_ulong, c_void};

use anyhow::ensure;
use instep_view::backend::SAMPLE_RATE;
use kira::backend::{Backend, Renderer};
use libloading::Library;

const PLAYBACK: c_int = 0;
const FORMAT_FLOAT: c_int = if cfg!(target_endian = "little") {
    14
} else {
    15
};
const ACCESS_INTERLEAVED: c_int = 3;
const LATENCY_MICROSECONDS: c_uint = 40_000;
const FRAMES: usize = 256;

type Pcm = *mut c_void;
type Open = unsafe extern "C" fn(*mut Pcm, *const c_char, c_int, c_int) -> c_int;
type SetParams = unsafe extern "C" fn(Pcm, c_int, c_int, c_uint, c_uint, c_int, c_uint) -> c_int;
type Write = unsafe extern "C" fn(Pcm, *const f32, c_ulong) -> c_long;
type Recover = unsafe extern "C" fn(Pcm, c_int, c_int) -> c_int;

#[derive(Default)]
pub struct Alsa;

impl Backend for Alsa {
    type Settings = Self;
    type Error = std::io::Error;

    fn setup(alsa: Self, _: usize) -> std::io::Result<(Self, u32)> {
        Ok((alsa, SAMPLE_RATE))
    }

    /// Plays for as long as the device works.
    fn start(&mut self, mut renderer: Renderer) -> std::io::Result<()> {
        let fill = move |out: &mut [f32]| {
            renderer.on_start_processing();
            renderer.process(out, 2);
        };
        let play = || {
            play(SAMPLE_RATE, fill)
                .map_err(|error| instep_peer::note!("warning: no sound: {error}"))
        };
        std::thread::Builder::new().spawn(play).map(drop)
    }
}

fn play(rate: u32, mut fill: impl FnMut(&mut [f32])) -> anyhow::Result<()> {
    let (mut pcm, mut samples) = (std::ptr::null_mut(), [0.0; 2 * FRAMES]);
    // SAFETY: the signatures are those of <alsa/pcm.h>. The library is never unloaded, `pcm` is used
    // only once it is open, and `samples` holds the `FRAMES` frames that are written.
    unsafe {
        let alsa = Box::leak(Box::new(Library::new("libasound.so.2")?));
        let open = alsa.get::<Open>(c"snd_pcm_open")?;
        let set_params = alsa.get::<SetParams>(c"snd_pcm_set_params")?;
        let write = alsa.get::<Write>(c"snd_pcm_writei")?;
        let recover = alsa.get::<Recover>(c"snd_pcm_recover")?;
        let opened = open(&raw mut pcm, c"default".as_ptr(), PLAYBACK, 0);
        ensure!(opened >= 0, "there is no sound device");
        let set = set_params(
            pcm,
            FORMAT_FLOAT,
            ACCESS_INTERLEAVED,
            2,
            rate,
            1,
            LATENCY_MICROSECONDS,
        );
        ensure!(
            set >= 0,
            "the sound device does not play stereo at {rate} Hz"
        );
        loop {
            fill(&mut samples);
            let written = write(pcm, samples.as_ptr(), FRAMES as c_ulong);
            ensure!(
                written >= 0 || recover(pcm, written as c_int, 1) >= 0,
                "the sound device has gone"
            );
        }
    }
}
