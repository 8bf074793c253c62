//! The track that seeks, and the lanes that show where things happen.

use std::collections::BTreeMap;
use std::ops::Range;

use egui::{Align2, Color32, FontId, Painter, Rect, Response, Sense, Ui, vec2};
use instep_core::{Origin, Seat, SeatChange, Tick};
use instep_replay::Event;

use super::gui::{CALM, CHOSEN, FAINT, GOOD, INK, WRONG};
use super::panels::Request;
use super::scan::bit;
use super::state::{Action, ViewerState};
use super::{OpenFile, plot};

/// The room for a lane's name, and for a plot's numbers.
pub const MARGIN: f32 = 76.0;
const LANE_HEIGHT: f32 = 13.0;
const MARK_WIDTH: f32 = 2.0;
const GROUND: Color32 = Color32::from_rgb(0x23, 0x28, 0x38);
const MOST_INPUT_LANES: usize = 3;
/// How many seconds the lanes can show, besides all.
const ZOOMS: [u32; 3] = [60, 10, 2];

#[derive(Default)]
pub struct Timeline {
    seconds: Option<u32>,
    /// The first tick of the lanes, which turn a page when the tick on show leaves them.
    first: Tick,
    plot: plot::Choice,
}

/// A strip across some ticks.
struct Lane {
    response: Response,
    painter: Painter,
    rect: Rect,
    ticks: Range<Tick>,
}

impl Lane {
    fn new(ui: &mut Ui, name: &str, height: f32, ticks: Range<Tick>) -> Self {
        let size = vec2(ui.available_width(), height);
        let (response, painter) = ui.allocate_painter(size, Sense::CLICK | Sense::DRAG);
        let (left, font) = (response.rect.left_center(), FontId::proportional(11.0));
        painter.text(left, Align2::LEFT_CENTER, name, font, FAINT);
        let rect = response
            .rect
            .with_min_x(left.x + if name.is_empty() { 0.0 } else { MARGIN });
        painter.rect_filled(rect, 2.0, GROUND);
        Self {
            response,
            painter,
            rect,
            ticks,
        }
    }

    fn length(&self) -> f64 {
        self.ticks.end.since(self.ticks.start).max(1).into()
    }

    fn x_of(&self, tick: Tick) -> f32 {
        let share = f64::from(tick.since(self.ticks.start)) / self.length();
        self.rect.left() + self.rect.width() * share as f32
    }

    fn tick_at(&self, x: f32) -> Tick {
        let share = ((x - self.rect.left()) / self.rect.width()).clamp(0.0, 1.0);
        self.ticks.start + (f64::from(share) * self.length()) as u32
    }

    fn fill(&self, ticks: Range<Tick>, color: Color32) {
        if ticks.end > self.ticks.start && ticks.start < self.ticks.end {
            let left = self.x_of(ticks.start);
            let across = left..=self
                .x_of(ticks.end.min(self.ticks.end))
                .max(left + MARK_WIDTH);
            (self.painter).rect_filled(
                Rect::from_x_y_ranges(across, self.rect.y_range()),
                0.0,
                color,
            );
        }
    }

    /// Marks the ticks that have a colour. Of those that share a pixel, it looks at the first few.
    fn mark<T>(&self, marks: &BTreeMap<Tick, T>, color_of: impl Fn(&T) -> Option<Color32>) {
        let step = (self.length() * f64::from(MARK_WIDTH / self.rect.width())).max(1.0) as u32;
        for from in (self.ticks.start.get()..self.ticks.end.get())
            .step_by(step as usize)
            .map(Tick::new)
        {
            let mut here = marks.range(from..from + step).take(64);
            if let Some((&tick, color)) =
                here.find_map(|(tick, mark)| Some((tick, color_of(mark)?)))
            {
                self.fill(tick..tick.next(), color);
            }
        }
    }

    /// Draws the tick on show, and seeks to where it is pressed.
    fn finish(self, state: &ViewerState, requests: &mut Vec<Request>) -> Self {
        if self.ticks.contains(&state.tick) {
            let x = (self.x_of(state.tick) + self.x_of(state.tick.next())) / 2.0;
            self.painter.vline(x, self.rect.y_range(), (1.5, INK));
        }
        let pressed = self
            .response
            .interact_pointer_pos()
            .map(|at| self.tick_at(at.x));
        requests.extend(
            pressed
                .filter(|tick| *tick != state.tick)
                .map(|tick| Request::Act(Action::Seek(tick))),
        );
        self
    }

    /// Marks events, and names those under the pointer.
    fn events<'a>(&self, events: impl Iterator<Item = &'a (Tick, Event)>) {
        let mut named = Vec::new();
        for (tick, event) in events
            .filter(|(tick, _)| self.ticks.contains(tick))
            .take(4096)
        {
            self.fill(*tick..tick.next(), color_of(event));
            if (self.response.hover_pos()).is_some_and(|at| (self.x_of(*tick) - at.x).abs() < 4.0) {
                named.push(format!("Tick {tick}: {event}"));
            }
        }
        if !named.is_empty() {
            (self.response.clone())
                .on_hover_text_at_pointer(named[..named.len().min(8)].join("\n"));
        }
    }
}

impl Timeline {
    pub fn show_track(&self, ui: &mut Ui, state: &ViewerState, requests: &mut Vec<Request>) {
        let (first, last) = state.span();
        let track = Lane::new(ui, "", 22.0, first..last.next());
        track.fill(first..state.tick, Color32::from_rgb(0x3a, 0x44, 0x66));
        (state.parting.iter())
            .for_each(|parting| track.fill(parting.tick..parting.tick.next(), WRONG));
        let track = track.finish(state, requests);
        let clock = |tick: Tick| {
            let seconds = tick.get() / state.rules.tick_rate();
            format!("{}:{:02}", seconds / 60, seconds % 60)
        };
        let position = format!(
            "{} of {}    tick {} of {last}",
            clock(state.tick),
            clock(last),
            state.tick
        );
        let at = track.rect.left_center() + vec2(6.0, 0.0);
        (track.painter).text(
            at,
            Align2::LEFT_CENTER,
            position,
            FontId::proportional(12.0),
            INK,
        );
    }

    pub fn show_lanes(
        &mut self,
        ui: &mut Ui,
        state: &ViewerState,
        file: &OpenFile,
        requests: &mut Vec<Request>,
    ) {
        let ticks = self.window(state);
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            lanes(ui, state, file, &ticks, requests);
        });
        ui.horizontal_wrapped(|ui| {
            ui.colored_label(FAINT, "Show");
            ui.selectable_value(&mut self.seconds, None, "all");
            for seconds in ZOOMS {
                ui.selectable_value(&mut self.seconds, Some(seconds), format!("{seconds} s"));
            }
            self.plot.choose(ui, state, requests);
        });
        self.plot.show(ui, state, ticks, requests);
    }

    fn window(&mut self, state: &ViewerState) -> Range<Tick> {
        let (first, end) = (state.span().0, state.span().1.next());
        let length = (self.seconds)
            .map_or(u32::MAX, |it| it * state.rules.tick_rate())
            .min(end.since(first));
        if !(self.first..self.first + length).contains(&state.tick) {
            self.first = state.tick - length / if state.playing { 10 } else { 2 };
        }
        self.first = self.first.clamp(first, end - length);
        self.first..self.first + length
    }
}

fn lanes(
    ui: &mut Ui,
    state: &ViewerState,
    file: &OpenFile,
    ticks: &Range<Tick>,
    requests: &mut Vec<Request>,
) {
    let mut lane = |name: &str, draw: &dyn Fn(&Lane)| {
        let lane = Lane::new(ui, name, LANE_HEIGHT, ticks.clone());
        draw(&lane);
        lane.finish(state, requests);
    };
    let (activity, world) = (&state.activity.marks, state.panes[0].playback().world());
    let from = state.options.seat.unwrap_or_default().get();
    let seats = (from..state.rules.netplay().seats())
        .chain(0..from)
        .map(Seat::new);
    let mut seats = Vec::from_iter(
        seats
            .filter(|&it| world.presence(it) != instep_core::Presence::Empty)
            .take(MOST_INPUT_LANES),
    );
    seats.sort_unstable();
    for seat in seats {
        lane(&format!("Input {seat}"), &|it| {
            it.mark(activity, |it| {
                (it.inputs & bit(seat.get()) != 0).then_some(CALM)
            })
        });
    }
    lane("Messages", &|it| {
        it.mark(activity, |it| it.has_messages.then_some(FAINT))
    });
    lane("Cues", &|it| {
        it.mark(activity, |it| (it.cues != 0).then_some(FAINT));
        it.mark(activity, |it| {
            (it.cues & state.sought_cues != 0).then_some(CHOSEN)
        });
    });
    if let Some(seen) = &state.seen {
        lane("Rollbacks", &|it| {
            it.mark(&seen.arrivals, |it| (it.rolled_back > 0).then_some(CALM))
        });
        lane("Undone", &|it| {
            it.mark(&seen.undone.marks, |_| Some(FAINT));
            it.mark(&seen.undone.marks, |cues| {
                (cues & state.sought_cues != 0).then_some(WRONG)
            });
        });
    }
    lane("Arrivals", &|it| it.events(state.replay().events().iter()));
    if file.file.branches().len() > 0 {
        lane("Branches", &|it| {
            for branch in file.file.branches().take(256) {
                it.fill(
                    branch.first_tick()..branch.last_tick(),
                    GOOD.gamma_multiply(0.25),
                );
                it.fill(branch.last_tick()..branch.last_tick().next(), GOOD);
            }
        });
    }
}

fn color_of(event: &Event) -> Color32 {
    match event {
        Event::Desync | Event::Began(Origin::Repaired) => WRONG,
        Event::Seat(_, SeatChange::Joined { .. } | SeatChange::Returned) => GOOD,
        Event::Seat(..) => CHOSEN,
        _ => CALM,
    }
}
