//! Where each panel goes: beside the picture in a wide window, and below it in a narrow one.

use egui::{CentralPanel, Context, ScrollArea, SidePanel, TopBottomPanel, Ui};
use instep_view::{Area, HEIGHT, WIDTH};

use super::entities::Entities;
use super::gui::{FAINT, WRONG, area};
use super::stage::Stage;
use super::state::{Action, ViewerState};
use super::timeline::Timeline;
use super::{OpenFile, controls, moment};

const NARROWEST_WITH_SIDE: f32 = 640.0;
/// In a lower window the timeline's lanes are among the tabs.
const LOWEST_WITH_LANES: f32 = 520.0;

/// What the player asks of the viewer.
pub enum Request {
    Act(Action),
    /// Shows this line of the first file.
    Branch(usize),
    TakeOver,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    Report,
    #[default]
    Entities,
    Tick,
    Time,
}

#[derive(Default)]
pub struct Panels {
    pub stage: Stage,
    tab: Tab,
    timeline: Timeline,
    entities: Entities,
}

impl Panels {
    pub fn reset(&mut self, has_report: bool) {
        self.tab = if has_report {
            Tab::Report
        } else {
            Tab::Entities
        };
        self.entities = Entities::default();
    }

    /// Gives the area that is left for the pictures.
    pub fn show(
        &mut self,
        context: &Context,
        state: Option<&mut ViewerState>,
        file: Option<&OpenFile>,
        [trouble, report]: [&str; 2],
        requests: &mut Vec<Request>,
    ) -> Area {
        let whole = context.content_rect();
        if !trouble.is_empty() {
            TopBottomPanel::top("trouble").show(context, |ui| ui.colored_label(WRONG, trouble));
        }
        let (Some(state), Some(file)) = (state, file) else {
            CentralPanel::default().show(context, |ui| {
                ScrollArea::vertical().show(ui, |ui| ui.label(report));
                ui.colored_label(
                    FAINT,
                    "Drop a replay here, or two of one match to see where they first differ.",
                );
                if let Some(file) = file {
                    controls::branches(ui, file, requests);
                }
            });
            return area(whole);
        };
        let is_wide = whole.width() >= NARROWEST_WITH_SIDE;
        let is_roomy = is_wide && whole.height() >= LOWEST_WITH_LANES;
        if self.stage.take_picked() {
            self.tab = Tab::Entities;
        }
        if !context.wants_keyboard_input() {
            controls::keys(state, file, &mut self.stage, requests);
        }
        TopBottomPanel::bottom("controls").show(context, |ui| {
            ui.add_space(4.0);
            self.timeline.show_track(ui, state, requests);
            if is_roomy {
                self.timeline.show_lanes(ui, state, file, requests);
            }
            ui.horizontal_wrapped(|ui| {
                controls::transport(ui, state, requests);
                if is_roomy {
                    controls::tools(ui, state, file, &mut self.stage, requests);
                }
            });
            ui.add_space(2.0);
        });
        let mut tabs = |ui: &mut Ui| self.tabs(ui, state, file, !is_roomy, report, requests);
        if is_wide {
            let widths = 220.0..=whole.width() * 0.6;
            let side = SidePanel::right("side").default_width((whole.width() / 3.0).min(380.0));
            side.width_range(widths).show(context, |ui| {
                ui.take_available_space();
                tabs(ui);
            });
        } else {
            let room = context.available_rect().height();
            let height = room - (whole.width() * HEIGHT / WIDTH).min(room / 2.0);
            (TopBottomPanel::bottom("below").exact_height(height)).show(context, |ui| tabs(ui));
        }
        self.stage.is_covered = context.is_pointer_over_area() || context.is_popup_open();
        area(context.available_rect())
    }

    fn tabs(
        &mut self,
        ui: &mut Ui,
        state: &mut ViewerState,
        file: &OpenFile,
        has_time: bool,
        report: &str,
        requests: &mut Vec<Request>,
    ) {
        let tabs = [
            (Tab::Report, "Report", !report.is_empty()),
            (Tab::Entities, "Entities", true),
            (Tab::Tick, "Tick", true),
            (Tab::Time, "Tools", has_time),
        ];
        ui.add_space(4.0);
        ui.horizontal_wrapped(|ui| {
            for (tab, label, _) in tabs.into_iter().filter(|it| it.2) {
                ui.selectable_value(&mut self.tab, tab, label);
            }
        });
        ui.separator();
        let scroll = ScrollArea::vertical()
            .auto_shrink(false)
            .id_salt(self.tab as u8);
        match self.tab {
            Tab::Report => {
                _ = scroll.show(ui, |ui| {
                    ui.label(report);
                    if ui.button("Copy").clicked() {
                        ui.ctx().copy_text(report.to_owned());
                    }
                })
            }
            Tab::Tick => _ = scroll.show(ui, |ui| moment::show(ui, state)),
            Tab::Time if has_time => {
                _ = scroll.show(ui, |ui| {
                    ui.horizontal_wrapped(|ui| {
                        controls::tools(ui, state, file, &mut self.stage, requests)
                    });
                    self.timeline.show_lanes(ui, state, file, requests);
                })
            }
            _ => self.entities.show(ui, state, requests),
        }
    }
}
