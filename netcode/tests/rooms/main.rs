//! The room protocol, played in the simulator.

mod chaos;
mod checker;
#[cfg(feature = "ggrs")]
mod duels;
mod games;
mod guards;
mod histories;
mod huge;
mod joining;
mod memory;
mod outages;
mod pauses;
mod playing;
mod queues;
mod strangers;
mod topologies;
