//! A progress bar for long commands, on standard error if that is a terminal.

use indicatif::{ProgressBar, ProgressStyle};

/// Runs `work`, which reports how much it has done and of how much.
pub(crate) fn with_progress<T>(label: &str, work: impl FnOnce(&mut dyn FnMut(u32, u32)) -> T) -> T {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}, {eta} left");
    let bar = ProgressBar::no_length()
        .with_style(style.expect("the template is valid"))
        .with_message(label.to_owned());
    let result = work(&mut |done, total| {
        bar.set_length(total.into());
        bar.set_position(done.into());
    });
    bar.finish_and_clear();
    result
}
