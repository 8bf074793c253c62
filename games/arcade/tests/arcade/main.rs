//! The `instep` binary over real transports, and its page in real browsers.
//!
//! Each test runs in a network namespace of its own. The long ones, and those that need coturn, nginx or Firefox,
//! are ignored unless asked for with `-- --ignored`.

#![cfg(target_os = "linux")]

mod assets;
mod bed;
mod bevy;
mod cold;
mod desyncs;
mod duels;
mod endings;
mod errors;
mod files;
mod games;
mod harness;
mod hosts;
mod internet;
mod kept;
mod lobby;
mod menus;
mod page;
mod phones;
mod replays;
mod rooms;
mod routes;
mod signalling;
mod simulated;
mod site;
mod strangers;
mod topologies;
mod viewer;
