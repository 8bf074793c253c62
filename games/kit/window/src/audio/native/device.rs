//! Sound on Windows and macOS.

pub use tinyaudio::OutputDevice as Device;

/// Plays the interleaved stereo that `fill` makes.
pub fn start(rate: u32, fill: impl FnMut(&mut [f32]) + Send + 'static) -> anyhow::Result<Device> {
    let parameters = tinyaudio::OutputDeviceParameters {
        sample_rate: rate as usize,
        channels_count: 2,
        channel_sample_count: 1024,
    };
    tinyaudio::run_output_device(parameters, fill).map_err(|error| anyhow::anyhow!("{error}"))
}
