//! Worlds at the limit of size.

use instep_core::prelude::*;
use instep_core::{Rules, state};
use instep_netcode::room::ConfigError;
use instep_netcode::sim::{Link, Sim};
use instep_netcode::{Room, RoomConfig};

/// As many slabs as the settings say, each of so many KiB as a snapshot.
struct Quarry;

#[derive(State)]
struct Slab {
    grain: Vec<u64>,
    /// Large in memory, even when it is nothing.
    fossil: Option<[u64; 512]>,
}

impl Game for Quarry {
    const NAME: &'static str = "quarry";
    type Entities = (Slab,);
    type Input = Pad;
    type Cue = ();
    type Assets = ();
    type Settings = (u32, u32);
    type Player = ();

    fn start(cx: &mut Hook<Self>) {
        let (slabs, kib) = *cx.settings();
        for number in 0..slabs {
            let grain = vec![number.into(); kib as usize * 128];
            cx.spawn(Slab {
                grain,
                fossil: None,
            });
        }
    }
}

impl Entity<Quarry> for Slab {
    type Message = ();

    fn resting(&self) -> bool {
        true
    }
}

#[test]
fn a_world_of_over_64_mib_is_joined() {
    let mut room = Sim::of::<Quarry>(Link::LAN)
        .with_settings(&(65_u32, 1024_u32))
        .with_players(1);
    let late = room.join();
    room.run_until(|room| room.peer(late).report().caught_up_after_ms.is_some());
    room.assert_converges();
}

#[test]
fn a_world_that_nobody_could_join_is_refused_when_the_room_is_made() {
    let rules = Rules::of::<Quarry>().unwrap();
    let config = || RoomConfig::new(rules.clone(), 1);
    let error = |config| Room::new(config).err();
    let of = |settings: (u32, u32)| error(config().with_settings(&settings));
    assert_eq!(of((65, 1024)), None);
    assert_eq!(
        of((127, 1024)).unwrap().to_string(),
        "the world takes 128 MiB, and the limit for a room is 127; start with fewer or smaller entities"
    );
    assert!(matches!(of((6000, 0)), Some(ConfigError::Unjoinable(_))));
    let save = rules
        .start(1, &state::to_bytes(&(6000_u32, 0_u32)))
        .unwrap();
    assert!(error(config().with_save(save)).is_some());
}
