//! All that the rules of a game use: `use instep::prelude::*`.

pub use crate::asset::{self, Catalog};
pub use crate::{
    Angle, AnyId, AssetError, Assets, Button, Chance, Controls, Cx, Entity, Files, Folder, Fx,
    Game, Handle, Hook, Id, Input, Interest, Lag, Netplay, Outage, Pacing, Pad, Phase, Phases,
    Presence, Rect, Scenario, Seat, State, Tick, Timer, Vec2, World, fx,
};
