//! The screens around a fight. Each is a function that draws frames until the player has decided.

use instep::shell::*;

use crate::rules::{Choice, DojoGame, Referee, SEATS};
use crate::view::{DojoView, GOLD, INK, MUSIC, figure, on_stage};

const SHADE: Color = INK.with_alpha(0.6);
const CLICK: Sound = Sound::file("sounds/click.wav");

impl Shell for DojoView {
    async fn run(window: Window) -> Result<(), Error> {
        // A friend's link, or a flag such as `--training`, goes past the title.
        let mut asked = window.asked().filter(|setup| !setup.is_plain());
        let mut menu = Menu::default();
        loop {
            if let Some(setup) = asked.take() {
                let fought = fight(&window, setup).await;
                fought.unwrap_or_else(|error| window.tell(error));
                window.set_people(1);
            }
            next_menu_frame(&window).await;
            let items = [
                "Against the computer",
                "Two players",
                "Online",
                "Training",
                "Options",
                "Quit",
            ];
            asked = match menu.show(&window, Self::TITLE, &items).flatten() {
                Some(0) => Some(Setup::local()),
                Some(1) => Some(Setup::local().with_people(2)),
                Some(2) => online(&window).await,
                Some(3) => Some(Setup::training()),
                Some(4) => options(&window)
                    .await
                    .err()
                    .inspect(|error| window.tell(error))
                    .and(None),
                Some(_) => return Ok(()),
                None => None,
            };
        }
    }
}

/// A list with a cursor.
#[derive(Default)]
struct Menu(usize);

impl Menu {
    /// Draws it. Gives the item that is chosen, or `Some(None)` for going back.
    fn show(
        &mut self,
        window: &Window,
        title: &str,
        items: &[impl AsRef<str>],
    ) -> Option<Option<usize>> {
        let (pad, mut is_clicked) = (pressed(window), false);
        self.0 = (self.0 as i32 - pad.direction().1).rem_euclid(items.len() as i32) as usize;
        text(title, 80.0)
            .color(GOLD)
            .centered()
            .outlined()
            .draw(point(CENTER.x, 150.0));
        for (index, item) in items.iter().enumerate() {
            let row = Area::new(CENTER.x - 300.0, 240.0 + 56.0 * index as f32, 600.0, 52.0);
            if row.contains(mouse()) && is_mouse_button_pressed(MouseButton::Left) {
                (self.0, is_clicked) = (index, true);
            }
            let color = if index == self.0 { GOLD } else { WHITE };
            text(item.as_ref(), 36.0)
                .color(color)
                .centered()
                .outlined()
                .draw(row.center());
        }
        if pad != Pad::NEUTRAL || is_clicked {
            window.play(CLICK);
        }
        let is_chosen = is_clicked || pad.down(Button::A) || pad.down(Button::Start);
        (is_chosen || goes_back(window)).then_some(is_chosen.then_some(self.0))
    }
}

/// Either of two people can work a menu.
fn pressed(window: &Window) -> Pad {
    match window.pressed(0) {
        Pad::NEUTRAL => window.pressed(1),
        first => first,
    }
}

fn goes_back(window: &Window) -> bool {
    is_key_pressed(KeyCode::Escape) || window.pressed(0).down(Button::B)
}

/// Each screen begins with this, so that a press counts on one screen only.
async fn next_menu_frame(window: &Window) {
    next_frame().await;
    backdrop(window);
}

fn backdrop(window: &Window) {
    window.music(MUSIC);
    let x = 224.0 + 50.0 * (window.time() / 9.0).sin();
    on_stage(x, Point::ZERO, window.time(), || {});
    fill(SCREEN, SHADE);
}

async fn options(window: &Window) -> Result<(), Error> {
    let mut menu = Menu::default();
    next_menu_frame(window).await;
    loop {
        let Volumes { music, effects } = window.volumes();
        let louder = |volume: f32| if volume >= 1.0 { 0.0 } else { volume + 0.25 };
        let items = [
            format!("Music {:.0}%", music * 100.0),
            format!("Sound {:.0}%", effects * 100.0),
            "Controls".into(),
            "Back".into(),
        ];
        match menu.show(window, "Options", &items) {
            Some(Some(0)) => window.set_volumes(Volumes {
                music: louder(music),
                effects,
            })?,
            Some(Some(1)) => window.set_volumes(Volumes {
                music,
                effects: louder(effects),
            })?,
            Some(Some(2)) => {
                let mut help = stock::Help::default();
                while help.show(window) {
                    next_menu_frame(window).await;
                }
            }
            Some(_) => return Ok(()),
            None => {}
        }
        next_menu_frame(window).await;
    }
}

async fn online(window: &Window) -> Option<Setup> {
    let (mut rooms, mut menu, mut typed) = (window.rooms(), Menu::default(), None::<String>);
    next_menu_frame(window).await;
    loop {
        let mut found = None;
        if let Some(name) = &mut typed {
            window.type_into(name);
            text(
                "Type a name that your friend types too, or paste a link",
                32.0,
            )
            .centered()
            .draw(point(CENTER.x, 260.0));
            text(format!("{name}_"), 32.0)
                .color(GOLD)
                .centered()
                .draw(CENTER);
            found = is_key_pressed(KeyCode::Enter)
                .then(|| rooms.find(name).map(|link| Setup::join(&link)));
            typed.take_if(|_| is_key_pressed(KeyCode::Escape));
        } else {
            let listed = rooms.listed().unwrap_or(Ok(&[]));
            let trouble = listed.err().unwrap_or_default().to_owned();
            let open = Vec::from_iter(
                listed
                    .unwrap_or_default()
                    .iter()
                    .filter(|it| it.players == 1)
                    .take(4)
                    .cloned(),
            );
            let mut items = ["Invite a friend", "Wait for anybody", "Enter a room"]
                .map(String::from)
                .to_vec();
            items.extend(open.iter().map(|it| format!("Join {:.20}", it.link.room())));
            match menu.show(window, "Online", &items) {
                Some(Some(0)) => found = Some(rooms.create().map(|link| Setup::join(&link))),
                Some(Some(1)) => found = Some(rooms.create_listed().map(|link| Setup::join(&link))),
                Some(Some(2)) => typed = Some(String::new()),
                Some(Some(index)) => found = Some(Ok(Setup::join(&open[index - 3].link))),
                Some(None) => return None,
                None => {}
            }
            text(trouble, 20.0).centered().draw(point(CENTER.x, 680.0));
        }
        match found {
            Some(Ok(setup)) => return Some(setup.waiting_for(2)),
            Some(Err(error)) => window.tell(error),
            None => {}
        }
        next_menu_frame(window).await;
    }
}

/// Lets each person choose a character, and gives a computer player the next one.
async fn select(window: &Window, setup: Setup) -> Result<Option<Setup>, Error> {
    let last = Handle::new(window.setting("character").unwrap_or(0));
    let mut picks = vec![(last, false); setup.people().into()];
    let world = window.empty_world::<DojoGame>()?;
    let characters = &world.assets().characters;
    window.set_people(setup.people());
    next_menu_frame(window).await;
    while picks.iter().any(|(_, is_ready)| !is_ready) {
        text("Choose your fighter", 64.0)
            .color(GOLD)
            .centered()
            .outlined()
            .draw(point(CENTER.x, 110.0));
        let count = picks.len() as f32;
        for ((person, seat), (pick, is_ready)) in SEATS.into_iter().enumerate().zip(&mut picks) {
            let (pad, x) = (
                window.pressed(person),
                WIDTH * (person as f32 + 1.0) / (count + 1.0),
            );
            if !*is_ready && pad != Pad::NEUTRAL {
                *pick = characters.cycle(*pick, pad.direction().0);
                *is_ready = pad.down(Button::A) || pad.down(Button::Start);
                window.play(CLICK);
            }
            let (tag, name) = (
                if *is_ready { "block" } else { "idle" },
                &characters[*pick].numbers.name,
            );
            figure(&characters[*pick], seat)
                .playing(tag, window.time())
                .scale(7.0)
                .draw(point(x, 560.0));
            text(format!("<   {name}   >"), 40.0)
                .centered()
                .outlined()
                .draw(point(x, 620.0));
        }
        if goes_back(window) {
            return Ok(None);
        }
        next_menu_frame(window).await;
    }
    let first = picks.first().map_or(last, |(pick, _)| *pick);
    window.keep_setting("character", first.index())?;
    let all = picks
        .into_iter()
        .map(|(pick, _)| pick)
        .chain([characters.cycle(first, 1)]);
    Ok(Some(all.fold(setup, |setup, character| {
        setup.with_player(&Choice { character })
    })))
}

/// A fight, and its rematches.
async fn fight(window: &Window, setup: Setup) -> Result<(), Error> {
    let Some(setup) = select(window, setup).await? else {
        return Ok(());
    };
    let mut fight = Match::start(window, setup)?;
    let (mut menu, mut since_result) = (None::<Menu>, 0.0);
    loop {
        if menu.is_none() {
            fight.update();
        }
        fight.draw();
        stock::training(&mut fight);
        stock::notices(&mut fight);
        let result = fight
            .confirmed::<DojoGame>()
            .and_then(|world| world.single::<Referee>()?.1.result);
        since_result = result.map_or(0.0, |_| since_result + window.dt());
        let status = fight.status();
        if menu.is_some() {
            fill(SCREEN, SHADE);
        }
        draw_status(window, &fight, &status);
        let (title, first) = match (result, &status) {
            (Some(Some(seat)), _) => (format!("Player {} wins", seat.index() + 1), "Rematch"),
            (Some(None), _) => ("A draw".into(), "Rematch"),
            (None, Status::Over(_)) => ("The match is over".into(), "Try again"),
            (None, _) => ("Menu".into(), "Back to the fight"),
        };
        let is_over = result.is_some() || matches!(status, Status::Over(_));
        match menu
            .as_mut()
            .map(|menu| menu.show(window, &title, &[first, "Watch it again", "Leave"]))
        {
            Some(Some(Some(1))) => match fight.replay() {
                Ok(replay) => {
                    stock::play(window, Setup::replay(&replay)).await?;
                    continue;
                }
                Err(error) => window.tell(error),
            },
            Some(Some(Some(2))) => return Ok(()),
            Some(Some(Some(_))) if is_over => {
                (fight, menu) = (Match::start(window, fight.rematch())?, None)
            }
            Some(Some(_)) if !is_over => menu = None,
            Some(_) => {}
            None => {
                let is_asked =
                    is_key_pressed(KeyCode::Escape) || pressed(window).down(Button::Start);
                menu = (is_asked || since_result > 1.5 || matches!(status, Status::Over(_)))
                    .then(Menu::default);
            }
        }
        next_frame().await;
    }
}

/// Waiting and trouble, in the game's own look.
fn draw_status(window: &Window, fight: &Match, status: &Status) {
    if let Status::Waiting(_) = status {
        backdrop(window);
        if let Some(link) = fight.invitation() {
            text(&link, 24.0)
                .color(GOLD)
                .centered()
                .draw(point(CENTER.x, 520.0));
            text("Punch copies this link", 24.0)
                .centered()
                .draw(point(CENTER.x, 560.0));
            if window.pressed(0).down(Button::A) {
                window.copy(&link);
                window.tell("Link copied");
            }
        }
    }
    if *status != Status::Playing {
        let words = status.to_string();
        let size = 28.0 * (1200.0 / text(&words, 28.0).width()).min(1.0);
        text(words, size)
            .centered()
            .outlined()
            .draw(point(CENTER.x, 460.0));
    }
    if let Some(ping) = fight.report().ping_ms {
        text(format!("{ping} ms"), 20.0)
            .centered()
            .outlined()
            .draw(point(CENTER.x, 700.0));
    }
}
