//! The title and what leads from it, all through instep's public API.

use instep::shell::*;

use super::bars::{AMBER, CREAM};
use super::ink::INK;
use super::menus::banner;
use super::{FightView, scenery};
use crate::rules::{Cue, Settings};

const MOST_LISTED: usize = 4;

enum Screen {
    Title,
    Online(Rooms),
    Typing(String),
    Options,
    Help(stock::Help),
}

impl Shell for FightView {
    async fn run(window: Window) -> Result<(), Error> {
        let (mut setup, mut screen, mut list) = (window.asked(), Screen::Title, List::default());
        // What a link or a flag asks for has no menu to show its mistake in.
        if let Some(asked) = setup.take() {
            stock::play(&window, asked).await?;
            window.set_people(1);
        }
        loop {
            Camera::new(point(60.0 * (window.time() / 8.0).sin(), 150.0), 400.0).draw(|| {
                let visible = Area::new(-480.0, -60.0, 960.0, 420.0);
                scenery::draw(visible, window.time());
                scenery::draw_petals(visible, window.time());
            });
            let next = match &mut screen {
                Screen::Title => match list.show(&window, "FIGHTER", &TITLE_ITEMS) {
                    Some(Some(5)) => return Ok(()),
                    Some(Some(2)) => Ok(Some(Screen::Online(window.rooms()))),
                    Some(Some(4)) => Ok(Some(Screen::Options)),
                    Some(Some(item)) => {
                        setup = Some(match item {
                            0 => Setup::local(),
                            1 => Setup::local().with_people(2),
                            _ => Setup::training(),
                        });
                        Ok(None)
                    }
                    _ => Ok(None),
                },
                Screen::Online(rooms) => online(&window, &mut list, rooms, &mut setup),
                Screen::Typing(name) => typing(&window, name, &mut setup),
                Screen::Options => options(&window, &mut list),
                Screen::Help(help) => Ok((!help.show(&window)).then_some(Screen::Options)),
            };
            if let Some(next) = next.map_err(|error| window.tell(error)).ok().flatten() {
                (screen, list) = (next, List::default());
            }
            if let Some(setup) = setup.take() {
                let played =
                    stock::play(&window, setup.with_settings(&kept_settings(&window))).await;
                played.unwrap_or_else(|error| window.tell(error));
                window.set_people(1);
            } else {
                next_frame().await;
            }
        }
    }
}

const TITLE_ITEMS: [&str; 6] = [
    "Against the computer",
    "Two players",
    "Online",
    "Training",
    "Options",
    "Quit",
];

/// Each screen gives the next, once it is done.
type Next = Result<Option<Screen>, Error>;

fn online(window: &Window, list: &mut List, rooms: &mut Rooms, setup: &mut Option<Setup>) -> Next {
    let listed = rooms.listed().unwrap_or(Ok(&[]));
    let trouble = listed.err().unwrap_or_default().to_owned();
    let open = Vec::from_iter(listed.unwrap_or_default().iter().take(MOST_LISTED).cloned());
    let describe = |room: &OpenRoom| {
        let verb = if room.players < 2 { "Fight" } else { "Queue" };
        format!("{verb} in {:.24}", room.link.room())
    };
    let names = Vec::from_iter(open.iter().map(describe));
    let own = ["Invite a friend", "Wait for anybody", "Enter a room"].into_iter();
    let chosen = list.show(
        window,
        "ONLINE",
        &Vec::from_iter(own.chain(names.iter().map(String::as_str))),
    );
    text(trouble, 18.0)
        .color(CREAM)
        .centered()
        .outlined()
        .draw(point(CENTER.x, 690.0));
    *setup = match chosen {
        Some(Some(0)) => Some(Setup::join(&rooms.create()?)),
        Some(Some(1)) => Some(Setup::join(&rooms.create_listed()?)),
        Some(Some(2)) => return Ok(Some(Screen::Typing(String::new()))),
        Some(Some(item)) => Some(Setup::join(&open[item - 3].link).asking()),
        Some(None) => return Ok(Some(Screen::Title)),
        None => None,
    };
    Ok(None)
}

fn typing(window: &Window, name: &mut String, setup: &mut Option<Setup>) -> Next {
    window.type_into(name);
    banner(CENTER.y, 80.0, 0.85);
    let advice = "Type a name that your friend types too, or paste a link";
    text(advice, 24.0)
        .color(CREAM)
        .centered()
        .draw(CENTER - point(0.0, 36.0));
    text(format!("{name}_"), 28.0)
        .color(AMBER)
        .centered()
        .draw(CENTER + point(0.0, 24.0));
    if is_key_pressed(KeyCode::Enter) {
        *setup = Some(Setup::join(&window.rooms().find(name)?));
    }
    Ok(
        (setup.is_some() || is_key_pressed(KeyCode::Escape))
            .then(|| Screen::Online(window.rooms())),
    )
}

fn kept_settings(window: &Window) -> Settings {
    let usual = Settings::default();
    Settings {
        wins: window.setting("wins").unwrap_or(usual.wins).clamp(1, 5),
        seconds: window
            .setting("seconds")
            .unwrap_or(usual.seconds)
            .clamp(1, 99),
        ..usual
    }
}

fn options(window: &Window, list: &mut List) -> Next {
    let Settings { wins, seconds, .. } = kept_settings(window);
    let (rounds, clock) = (
        format!("Rounds to win: {wins}"),
        format!("Seconds a round: {seconds}"),
    );
    match list.show(
        window,
        "OPTIONS",
        &[&rounds, &clock, "Controls and sound", "Back"],
    ) {
        Some(Some(0)) => window.keep_setting("wins", wins % 5 + 1)?,
        Some(Some(1)) => window.keep_setting("seconds", seconds % 90 / 30 * 30 + 30)?,
        Some(Some(2)) => return Ok(Some(Screen::Help(stock::Help::default()))),
        Some(_) => return Ok(Some(Screen::Title)),
        None => {}
    }
    Ok(None)
}

/// Where the cursor is.
#[derive(Default)]
struct List(usize);

impl List {
    /// Gives the item that is chosen, or `Some(None)` for going back.
    fn show(&mut self, window: &Window, title: &str, items: &[&str]) -> Option<Option<usize>> {
        let (pad, was) = (window.pressed(0), self.0);
        let mut is_chosen = pad.down(Button::A) || pad.down(Button::Start);
        self.0 = (self.0 as i32 - pad.direction().1).rem_euclid(items.len() as i32) as usize;
        banner(130.0, 66.0, 0.75);
        text(title, 96.0)
            .color(CREAM)
            .centered()
            .draw(point(CENTER.x, 130.0));
        for (index, item) in items.iter().enumerate() {
            let row = Area::new(CENTER.x - 260.0, 240.0 + 58.0 * index as f32, 520.0, 50.0);
            if row.contains(mouse()) && is_mouse_button_pressed(MouseButton::Left) {
                (self.0, is_chosen) = (index, true);
            }
            let [ground, ink] = if index == self.0 {
                [AMBER, INK]
            } else {
                [INK.with_alpha(0.75), CREAM]
            };
            rounded(row, 8.0, ground);
            text(*item, 28.0).color(ink).centered().draw(row.center());
        }
        if is_chosen || self.0 != was {
            let cue = if is_chosen { Cue::Choose } else { Cue::Browse };
            super::sounds::of_action(cue)
                .iter()
                .for_each(|&sound| window.play(sound));
        }
        let goes_back = is_key_pressed(KeyCode::Escape) || pad.down(Button::B);
        (is_chosen || goes_back).then_some(is_chosen.then_some(self.0))
    }
}
