//! What a game looks and sounds like: `use instep::view::*` in the module that draws.
//!
//! A [`View`] is handed a [`Frame`] and draws it on a screen of [`WIDTH`] by [`HEIGHT`], with y down,
//! which is fitted into the window. A [`Camera`] shows the world, with y up. Views use floats freely:
//! [`Point`] and [`Area`] are the float twins of [`Vec2`] and [`Rect`]. Here [`Vec3`] and [`Quat`] are
//! of floats too.
//!
//! This module holds the prelude too. Its colours, float vectors, keys and meshes
//! are those of [`macroquad`] 0.4, so they go with all else that macroquad draws, such as textures.

#[cfg_attr(not(feature = "assets"), path = "no_art.rs")]
mod art;
#[doc(hidden)]
pub mod backend;
mod camera;
mod captions;
mod chase;
mod effects;
mod erased;
mod files;
mod frame;
mod lettering;
mod screen;
mod shapes;
mod sound;
mod sticks;
mod text;
mod turning;

#[cfg(feature = "models")]
pub use art::scene::{Geometry, Light, ModelImage, Scene, model};
#[cfg(feature = "assets")]
pub use art::{MapImage, SpriteImage, map, sprite};
pub use camera::Camera;
pub use chase::ChaseCamera;
pub use effects::{Burst, Particles, Shake};
pub use files::files;
pub use frame::{CueId, Frame};
pub use instep_core::Opposites;
pub use instep_core::prelude::*;
pub use macroquad;
pub use macroquad::camera::Camera3D;
pub use macroquad::color::{
    BEIGE, BLACK, BLANK, BLUE, BROWN, Color, DARKBLUE, DARKBROWN, DARKGRAY, DARKGREEN, DARKPURPLE,
    GOLD, GRAY, GREEN, LIGHTGRAY, LIME, MAGENTA, MAROON, ORANGE, PINK, PURPLE, RED, SKYBLUE,
    VIOLET, WHITE, YELLOW,
};
pub use macroquad::input::{
    KeyCode, MouseButton, is_key_down, is_key_pressed, is_mouse_button_down,
    is_mouse_button_pressed, is_mouse_button_released, mouse_wheel,
};
pub use macroquad::math::{Quat, Rect as Area, Vec2 as Point, Vec3, vec2 as point, vec3};
pub use macroquad::models::{Mesh, Vertex, draw_mesh};
pub use screen::{CENTER, HEIGHT, SCREEN, WIDTH, draw_3d, mouse};
pub use shapes::{
    ToArea, ToPoint, ToPoint3, capsule, circle, fill, glow, gradient, line, mix_colors, outline,
    oval, polygon, ring, rounded, seat_color,
};
pub use sound::Sound;
pub use sticks::{axis, key_label, right_stick};
pub use text::{Text, text};
pub use turning::RotationEasing;

type CueOf<V> = <<V as View>::Game as Game>::Cue;
type InputOf<V> = <<V as View>::Game as Game>::Input;

/// Draws a game, plays its sounds, and turns devices into its input. It cannot change the world.
#[doc(alias = "renderer")]
pub trait View: Sized + 'static {
    /// The game that it shows.
    type Game: Game;

    /// The name for people, in the window's title and the lobby.
    const TITLE: &'static str = Self::Game::NAME;
    /// One sentence for the lobby.
    const ABOUT: &'static str = "";
    /// How to play, a line each, for the help screen. Players can change their keys, so speak of
    /// buttons by their names in [`BUTTONS`](Self::BUTTONS). Begin with the goal.
    const HELP: &'static str = "";
    /// A short name for each button that the game uses. The help screen and a phone's touch controls
    /// show these and hide the other buttons; with no names, they show all.
    const BUTTONS: &'static [(Button, &'static str)] = &[];
    /// The same for the left and the right trigger.
    const TRIGGERS: Option<[&'static str; 2]> = None;
    /// What the stick does while a player holds two opposite directions.
    const OPPOSITES: Opposites = Opposites::Neutral;
    /// How many players a match needs. `play` fills the seats up to here with bots, unless told
    /// otherwise.
    const PLAYERS: u8 = 2;
    /// Settings that `play --training` starts with, each as `KEY=VALUE`.
    const TRAINING: &'static [&'static str] = &[];
    /// An entity that moves farther than this at once has jumped: [`Frame::at`] does not glide there.
    const JUMP: f32 = f32::INFINITY;
    /// How many seconds of a match are kept for [`Frame::play_again`]. Each costs a copy of the world.
    const REPLAY_SECONDS: u32 = 0;

    /// Makes the view, once the window is open and the first world is known.
    fn new(world: &World<Self::Game>) -> Self;

    /// Draws one frame.
    fn draw(&mut self, frame: &Frame<'_, Self::Game>);

    /// A cue has appeared, and may yet be undone: show the spark and play the sound. Each cue comes
    /// here once, and later to [`cue_confirmed`](Self::cue_confirmed) or
    /// [`cue_cancelled`](Self::cue_cancelled).
    fn cue(&mut self, cue: CueOf<Self>, id: CueId, frame: &Frame<'_, Self::Game>) {
        _ = (cue, id, frame);
    }

    /// A cue is now certain: announce the knock-out.
    fn cue_confirmed(&mut self, cue: CueOf<Self>, id: CueId, frame: &Frame<'_, Self::Game>) {
        _ = (cue, id, frame);
    }

    /// A cue did not happen after all: take back what still shows of it.
    fn cue_cancelled(&mut self, id: CueId) {
        _ = id;
    }

    /// A cue of the ticks that are [played again](Frame::play_again), with their frame. It is certain.
    fn cue_replayed(&mut self, cue: CueOf<Self>, id: CueId, frame: &Frame<'_, Self::Game>) {
        _ = (cue, id, frame);
    }

    /// The result in a line, while the match has one: read it from `frame.confirmed`. The stock shell
    /// shows it, with a rematch and the replay.
    #[doc(alias("outcome", "winner", "game_over"))]
    fn result(&self, frame: &Frame<'_, Self::Game>) -> Option<String> {
        _ = frame;
        None
    }

    /// The input of the local player in `seat`, who holds `pad`. It is asked once a tick. For
    /// one-shot inputs, such as orders given with the mouse, there is [`Frame::act`].
    fn input(&mut self, pad: Pad, seat: Seat, world: &World<Self::Game>) -> InputOf<Self> {
        _ = (seat, world);
        Input::from_pad(pad)
    }

    /// The world was replaced, by a snapshot, a loaded state or a seek in a replay, so what the view
    /// remembers may be stale. By default it starts afresh.
    fn restored(&mut self, world: &World<Self::Game>) {
        *self = Self::new(world);
    }
}
