//! How many ticks a frame plays.

/// A tick may begin this much of one early or late.
const SLACK: f64 = 0.15;
/// How near a whole multiple of the tick rate a screen's rate must be, or the other way round.
const TOLERANCE: f64 = 0.03;

/// Keeps ticks in step with a screen whose rate suits them. Frames are never quite on time, and near a
/// tick's edge they would otherwise get two ticks and none by turns. All times are in ticks.
#[derive(Default)]
pub struct Rhythm {
    usual_frame: Option<f64>,
    since_tick: f64,
    lean: f64,
}

impl Rhythm {
    /// The ticks to play in a `frame` that has taken the clock so far `ahead` of the present tick's start.
    pub fn ticks(&mut self, ahead: f64, frame: f64) -> u32 {
        if frame > 0.0 {
            let usual = self.usual_frame.unwrap_or(frame);
            self.usual_frame = Some(usual + (frame - usual).clamp(-usual, usual) / 32.0);
        }
        let ratio = self.usual_frame.map_or(1.0, |it| it.max(1.0 / it));
        self.since_tick += frame;
        let in_step = (self.since_tick + frame.min(1.0) / 2.0).floor();
        let (ticks, lean) = match ahead - in_step {
            _ if (ratio / ratio.round() - 1.0).abs() > TOLERANCE => (ahead, 0.0),
            off if off >= 1.0 + SLACK => (ahead, -SLACK),
            off if off < -SLACK => {
                // The tick is then due in the next frame, and not overdue.
                self.since_tick = (self.since_tick - frame).max(0.0);
                (ahead, SLACK)
            }
            _ => (in_step, self.lean),
        };
        self.lean = lean;
        if ticks >= 1.0 {
            self.since_tick = 0.0;
        }
        ticks as u32
    }

    /// How far the ticks are ahead of the clock on average, for having kept in step.
    pub(crate) fn lean(&self) -> f64 {
        self.lean
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How often in 100 s a tick takes another number of frames than `usual`, when frames are up to a
    /// millisecond early or late.
    fn slips(hertz: f64, usual: &[u32]) -> usize {
        let (mut rhythm, mut rng) = (Rhythm::default(), fastrand::Rng::with_seed(1));
        let (mut slips, mut frames, mut tick, mut clock) = (0, 0, 0, 0.0);
        for frame in 1..(102.0 * hertz) as u32 {
            let now = 60.0 * (f64::from(frame) / hertz + (rng.f64() - 0.5) / 500.0);
            let ticks = rhythm.ticks(
                now - f64::from(tick),
                now - std::mem::replace(&mut clock, now),
            );
            (tick, frames) = (tick + ticks, frames + 1);
            if ticks > 0 {
                let is_usual = usual.contains(&std::mem::take(&mut frames)) && ticks == 1;
                slips += usize::from(!is_usual && tick > 120);
            }
        }
        slips
    }

    #[test]
    fn ticks_keep_in_step_with_any_screen_and_slip_only_as_its_rate_demands() {
        assert_eq!(
            [60.0, 59.94, 60.06].map(|hertz| slips(hertz, &[1])),
            [0, 6, 6]
        );
        assert_eq!([120.0, 119.88].map(|hertz| slips(hertz, &[2])), [0, 12]);
        assert_eq!(slips(144.0, &[2, 3]), 0);
    }
}
