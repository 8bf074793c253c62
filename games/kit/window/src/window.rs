//! What outlives a match: the devices, the sound, the assets and what is kept.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::pin::Pin;
use std::rc::Rc;
use std::str::FromStr;
use std::task::Poll;
use std::time::Duration;

use instep_core::{Game, Pad, World};
use instep_peer::{GameInfo, Rooms, note, platform as stored};
use instep_view::backend::{self, Channel, ViewOutput};
use instep_view::{BLACK, KeyCode, Sound, View, is_key_down, is_key_pressed};
use macroquad::input::get_char_pressed;
use macroquad::miniquad::window::clipboard_get;
use macroquad::window::clear_background;

use crate::assets::Assets;
use crate::audio::{Speaker, Volumes};
use crate::devices::Devices;
use crate::overlay::Overlay;
use crate::running::Running;
use crate::{Error, Setup, platform, stock};

/// After a longer hitch, effects move on by just this much.
const MAX_DT: f32 = 0.1;
const MOST_TYPED: usize = 4096;

/// A game's own screens around its matches: a title, options, a character select, results.
///
/// Register it with `App::with_shell`. Without one, a game has [`stock::play`] of what was asked for.
pub trait Shell: View {
    /// Draws frame after frame, each ended by `next_frame().await`. Returning closes the window. If the
    /// player closes it first, this is dropped where it waits, and its matches are left in good order.
    fn run(window: Window) -> impl Future<Output = Result<(), Error>> + 'static;
}

/// [`Shell::run`] of any game.
pub type RunShell = fn(Window) -> Frames;
pub type Frames = Pin<Box<dyn Future<Output = Result<(), Error>>>>;

/// The [`RunShell`] of `S`.
pub const fn runner_of<S: Shell>() -> RunShell {
    |window| Box::pin(S::run(window))
}

/// A game's window or page. Cheap to clone.
#[derive(Clone)]
pub struct Window(pub(crate) Rc<Shared>);

pub struct Shared {
    pub info: GameInfo,
    pub assets: RefCell<Assets>,
    pub devices: RefCell<Devices>,
    pub output: ViewOutput,
    pub speaker: RefCell<Speaker>,
    /// Those that only this list still holds are leaving.
    pub matches: RefCell<Vec<Rc<RefCell<Running>>>>,
    pub now: Cell<Duration>,
    /// Seconds since the last frame, however long.
    pub elapsed: Cell<f32>,
    /// What went wrong with a match, for the exit status.
    pub failure: RefCell<Option<String>>,
    pub overlay: RefCell<Overlay>,
    /// The key of the offer whose button was clicked after the last frame.
    pub clicked: RefCell<Option<String>>,
    pub screen: RefCell<platform::Screen>,
    /// The letters of this frame.
    typed: RefCell<String>,
    asked: Option<Setup>,
    server: String,
}

impl Window {
    pub(crate) fn new(assets: Assets, asked: Setup, server: String) -> Self {
        let info = assets.info.clone();
        let window = Self(Rc::new(Shared {
            assets: assets.into(),
            devices: Devices::new(info.name, info.opposites).into(),
            output: ViewOutput::default(),
            speaker: Speaker::new(info.name).into(),
            matches: RefCell::default(),
            now: stored::now().into(),
            elapsed: Cell::default(),
            failure: RefCell::default(),
            overlay: RefCell::default(),
            clicked: RefCell::default(),
            screen: RefCell::default(),
            typed: RefCell::default(),
            asked: Some(asked).filter(|it| !it.options.title || info.shell.is_none()),
            server,
            info,
        }));
        let shared = Rc::downgrade(&window.0);
        backend::use_key_labels(move |button| {
            shared.upgrade()?.devices.try_borrow().ok()?.prompt(button)
        });
        window
    }

    /// The match that the command line or the page's address asks for. There is none if the program was
    /// started with no arguments, or with the option `title`.
    pub fn asked(&self) -> Option<Setup> {
        self.0.asked.clone()
    }

    /// A world with nobody in it, whose [`assets`](World::assets) a menu can show, as for its characters.
    ///
    /// # Panics
    /// If `G` is not this window's game.
    pub fn empty_world<G: Game>(&self) -> Result<Box<World<G>>, Error> {
        let rules = &self.0.assets.borrow().rules;
        let world: Box<dyn std::any::Any> = rules.start(0, rules.default_settings())?;
        Ok(world.downcast().expect("this window is of another game"))
    }

    /// Seconds since the last frame.
    pub fn dt(&self) -> f32 {
        self.0.elapsed.get().min(MAX_DT)
    }

    /// Seconds since the program started.
    pub fn time(&self) -> f32 {
        self.0.now.get().as_secs_f32()
    }

    /// Shares out the keyboard and the gamepads among so many people, as a match does when it starts.
    pub fn set_people(&self, count: u8) {
        self.0.devices.borrow_mut().set_people(count.into());
    }

    /// The buttons and directions that a person, counted from 0, has pressed since the last frame, by
    /// their own bindings on any device: for menus.
    pub fn pressed(&self, person: usize) -> Pad {
        self.0.devices.borrow().pressed(person)
    }

    /// Adds to `text` what was typed or pasted since the last frame, and takes off a letter for Backspace.
    pub fn type_into(&self, text: &mut String) {
        let is_command = [
            KeyCode::LeftControl,
            KeyCode::RightControl,
            KeyCode::LeftSuper,
        ]
        .into_iter()
        .any(is_key_down);
        // AltGr is Ctrl and Alt on Windows.
        let typed = match is_command && !is_key_down(KeyCode::RightAlt) {
            true => is_key_pressed(KeyCode::V)
                .then(clipboard_get)
                .flatten()
                .unwrap_or_default(),
            false => self.0.typed.take(),
        };
        text.extend(
            typed
                .chars()
                .filter(|it| !it.is_control())
                .take(MOST_TYPED.saturating_sub(text.len())),
        );
        if is_key_pressed(KeyCode::Backspace) {
            text.pop();
        }
    }

    /// Plays a sound once.
    pub fn play(&self, sound: Sound) {
        self.0.output.play(sound, Channel::Once);
    }

    /// Loops a piece of music for as long as every frame asks for it, here or in a view.
    pub fn music(&self, sound: Sound) {
        self.0.output.play(sound, Channel::Music);
    }

    /// How loud the player wants the game.
    pub fn volumes(&self) -> Volumes {
        self.0.speaker.borrow().volumes
    }

    /// Changes that, and keeps it for later runs.
    pub fn set_volumes(&self, volumes: Volumes) -> Result<(), Error> {
        Ok(self
            .0
            .speaker
            .borrow_mut()
            .set_volumes(self.0.info.name, volumes)?)
    }

    /// What [`keep_setting`](Self::keep_setting) kept, if it is a `T`.
    pub fn setting<T: FromStr>(&self, name: &str) -> Option<T> {
        let json = stored::setting(&self.setting_key(name))?;
        serde_json::from_slice::<String>(json.as_bytes())
            .ok()?
            .parse()
            .ok()
    }

    /// Keeps a value of this game's for later runs, in the user's folder or in the browser.
    pub fn keep_setting(&self, name: &str, value: impl ToString) -> Result<(), Error> {
        let json = serde_json::to_string(&value.to_string())?;
        Ok(stored::store_setting(&self.setting_key(name), &json)?)
    }

    /// It becomes a file's name, also where letter case does not count.
    fn setting_key(&self, name: &str) -> String {
        let safe = |byte: u8| match byte {
            b'a'..=b'z' | b'0'..=b'9' | b'-' => char::from(byte).to_string(),
            _ => format!("_{byte:02x}"),
        };
        format!(
            "game.{}.{}",
            self.0.info.name,
            String::from_iter(name.bytes().map(safe))
        )
    }

    /// The rooms of this game: on the page's own server, or natively on that of `--server`.
    pub fn rooms(&self) -> Rooms {
        Rooms::new(&self.0.server, self.0.info.name)
    }

    /// Puts text on the clipboard, such as a match's [`invitation`](crate::Match::invitation).
    pub fn copy(&self, text: &str) {
        platform::copy(text);
    }

    /// Shows one line at the foot of the screen, for long enough to read it.
    pub fn tell(&self, line: impl ToString) {
        self.0.screen.borrow_mut().tell(line.to_string());
    }

    /// The game's own shell, or the stock one.
    pub(crate) fn shell(&self) -> Frames {
        let (window, own) = (self.clone(), self.0.info.shell);
        match own.and_then(|it| it.downcast_ref::<RunShell>()) {
            Some(run) => run(window),
            None => Box::pin(async move {
                stock::play(&window, window.asked().unwrap_or_else(Setup::local)).await
            }),
        }
    }

    /// One whole frame. Gives what `shell` returns, once it has.
    pub(crate) async fn frame(&self, shell: &mut Frames) -> Option<Result<(), Error>> {
        let now = stored::now();
        self.0
            .elapsed
            .set((now - self.0.now.replace(now)).as_secs_f32());
        self.0.devices.borrow_mut().poll();
        if self.0.info.shell.is_some() {
            self.0
                .typed
                .replace(std::iter::from_fn(get_char_pressed).collect());
        }
        self.refresh_assets();
        clear_background(BLACK);
        backend::begin(backend::window());
        platform::begin_frame(self);
        let polled = std::future::poll_fn(|cx| Poll::Ready(shell.as_mut().poll(cx))).await;
        self.tend_matches();
        backend::begin(backend::window());
        let mut troubles = backend::troubles();
        troubles.extend(self.0.assets.borrow().trouble.clone());
        troubles.extend(
            self.running()
                .filter_map(|it| it.try_borrow().ok()?.recording_trouble()),
        );
        self.0.overlay.borrow_mut().warnings = troubles;
        platform::present(self);
        self.0
            .speaker
            .borrow_mut()
            .play(self.0.output.take_sounds());
        match polled {
            Poll::Ready(outcome) => Some(outcome),
            Poll::Pending => None,
        }
    }

    pub(crate) fn running(&self) -> impl DoubleEndedIterator<Item = Rc<RefCell<Running>>> + use<> {
        self.0.matches.borrow().clone().into_iter()
    }

    fn refresh_assets(&self) {
        if !self.0.assets.borrow_mut().refresh(self.0.now.get()) {
            return;
        }
        let rules = self.0.assets.borrow().rules.clone();
        for running in self.running() {
            if let Ok(Err(error)) = running.try_borrow_mut().map(|mut it| it.restage(&rules)) {
                backend::complain(format!("{error:#}"));
            }
        }
    }

    /// Keeps alive the matches that the shell has not updated, and sees off those that it has dropped.
    pub(crate) fn tend_matches(&self) {
        let mut all = self.0.matches.take();
        all.retain(|held| {
            let Ok(mut running) = held.try_borrow_mut() else {
                return true;
            };
            running.tend(self);
            let has_left = Rc::strong_count(held) == 1 && running.leave();
            if has_left && let Err(error) = running.finish() {
                note!("error: {error:#}");
                self.tell(format!("{error:#}"));
                self.0.failure.replace(Some(String::new()));
            }
            !has_left
        });
        self.0.matches.replace(all);
    }
}

impl fmt::Debug for Window {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Window").field(&self.0.info.name).finish()
    }
}
