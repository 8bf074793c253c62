//! A number over time: a field, or the depth of rollbacks, or the ping.

use std::collections::BTreeMap;
use std::ops::Range;

use egui::Ui;
use egui_plot::{Line, Plot, VLine};
use instep_core::Tick;

use super::gui::{CHOSEN, FAINT, INK};
use super::panels::Request;
use super::state::{Action, ViewerState};
use super::timeline::MARGIN;

const HEIGHT: f32 = 84.0;
/// A long span is drawn from so many parts, and from the first few samples of each.
const PARTS: u32 = 400;
const SAMPLES_IN_A_PART: usize = 64;

/// What is plotted unless a field is followed.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Choice {
    #[default]
    Rollback,
    Ping,
    Nothing,
}

impl Choice {
    pub fn choose(&mut self, ui: &mut Ui, state: &ViewerState, requests: &mut Vec<Request>) {
        if state.followed.is_some() || state.seen.is_some() {
            ui.colored_label(FAINT, "   Plot");
        }
        if let Some(field) = &state.followed {
            if ui
                .selectable_label(true, &field.path)
                .on_hover_text("Stop following it")
                .clicked()
            {
                requests.push(Request::Act(Action::Follow(None)));
            }
        } else if state.seen.is_some() {
            ui.selectable_value(self, Self::Rollback, "rollback depth");
            ui.selectable_value(self, Self::Ping, "ping");
            ui.selectable_value(self, Self::Nothing, "nothing");
        }
    }

    pub fn show(
        self,
        ui: &mut Ui,
        state: &ViewerState,
        ticks: Range<Tick>,
        requests: &mut Vec<Request>,
    ) {
        let points = match (&state.followed, &state.seen, self) {
            (Some(field), ..) => steps(&field.samples.marks, &ticks, |it| it.number),
            (_, Some(seen), Self::Rollback) => {
                steps(&seen.arrivals, &ticks, |it| Some(it.rolled_back.into()))
            }
            (_, Some(seen), Self::Ping) => {
                steps(&seen.arrivals, &ticks, |it| Some(it.ping_ms?.into()))
            }
            _ => return,
        };
        let plot = Plot::new("plot")
            .height(HEIGHT)
            .y_axis_min_width(MARGIN)
            .show_axes([false, true]);
        let plot = plot
            .allow_drag(false)
            .allow_zoom(false)
            .allow_scroll(false)
            .allow_boxed_zoom(false);
        let plot = plot
            .include_x(x_of(ticks.start))
            .include_x(x_of(ticks.end))
            .reset();
        let plot = plot.label_formatter(|_, at| format!("tick {:.0}\n{:.3}", at.x.floor(), at.y));
        plot.set_margin_fraction(egui::vec2(0.0, 0.1))
            .show(ui, |plot| {
                plot.line(Line::new("", points).color(CHOSEN));
                plot.vline(VLine::new("", x_of(state.tick) + 0.5).color(INK));
                let clicked = plot
                    .pointer_coordinate()
                    .filter(|_| plot.response().clicked());
                requests
                    .extend(clicked.map(|at| Request::Act(Action::Seek(Tick::new(at.x as u32)))));
            });
    }
}

fn x_of(tick: Tick) -> f64 {
    tick.get().into()
}

/// The outline of a number that holds from each mark to the next, with the extremes of each part.
fn steps<T>(
    marks: &BTreeMap<Tick, T>,
    ticks: &Range<Tick>,
    number: impl Fn(&T) -> Option<f64>,
) -> Vec<[f64; 2]> {
    let mut held = marks
        .range(..ticks.start)
        .next_back()
        .and_then(|(_, it)| number(it));
    let mut points = Vec::from_iter(held.map(|y| [x_of(ticks.start), y]));
    let step = ticks.end.since(ticks.start).div_ceil(PARTS).max(1);
    for from in (ticks.start.get()..ticks.end.get())
        .step_by(step as usize)
        .map(Tick::new)
    {
        let part = marks.range(from..(from + step).min(ticks.end));
        let Some((_, last)) = part.clone().next_back() else {
            continue;
        };
        let numbers = part
            .take(SAMPLES_IN_A_PART)
            .filter_map(|(_, it)| number(it));
        let extremes = [numbers.clone().reduce(f64::min), numbers.reduce(f64::max)];
        let outline = [
            std::mem::replace(&mut held, number(last)),
            extremes[0],
            extremes[1],
            held,
        ];
        points.extend(outline.into_iter().flatten().map(|y| [x_of(from), y]));
    }
    points.extend(held.map(|y| [x_of(ticks.end), y]));
    points.dedup();
    points
}

#[test]
fn a_number_holds_until_it_changes_and_a_spike_stays_in_a_long_span() {
    let marks =
        BTreeMap::from([(0, 1.0), (5, 9.0), (6, 1.0)].map(|(tick, y)| (Tick::new(tick), y)));
    let outline = |from, to| steps(&marks, &(Tick::new(from)..Tick::new(to)), |y| Some(*y));
    assert_eq!(
        outline(2, 8),
        [
            [2.0, 1.0],
            [5.0, 1.0],
            [5.0, 9.0],
            [6.0, 9.0],
            [6.0, 1.0],
            [8.0, 1.0]
        ]
    );
    assert!(outline(0, 200_000).contains(&[0.0, 9.0]));
}
