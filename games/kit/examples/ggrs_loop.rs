//! Runs an instep world from a plain ggrs loop: how a game that is already on ggrs takes in instep's
//! entities, and nothing else of it.
//!
//! ```text
//! cargo run --example ggrs_loop -- 0 7000 127.0.0.1:7001
//! cargo run --example ggrs_loop -- 1 7001 127.0.0.1:7000
//! ```

mod tug;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use ggrs::{GgrsRequest, PlayerType, SessionBuilder, SessionState, UdpNonBlockingSocket};
use instep::{Pad, Seat, SeatChange, SeatKey, TickInput, TickOutput, World, encode};
use tug::Tug;

#[derive(Debug)]
struct Types;

impl ggrs::Config for Types {
    /// An encoded [`Pad`].
    type Input = [u8; 5];
    type InputPredictor = ggrs::PredictRepeatLast;
    type State = World<Tug>;
    type Address = SocketAddr;
}

fn fulfil(request: GgrsRequest<Types>, world: &mut World<Tug>) {
    match request {
        GgrsRequest::SaveGameState { cell, frame } => {
            cell.save(
                frame,
                Some(world.clone()),
                Some(world.hash().to_bits().into()),
            );
        }
        GgrsRequest::LoadGameState { cell, .. } => {
            *world = cell.load().expect("ggrs loads only what was saved");
        }
        GgrsRequest::AdvanceFrame { inputs } => {
            let mut input = TickInput::default();
            for (seat, (pad, _)) in (0..).map(Seat::new).zip(inputs) {
                if world.tick().get() == 0 {
                    let (key, player) = (SeatKey::default(), Vec::new());
                    input.push_change(seat, SeatChange::Joined { key, player });
                }
                input.set_input(seat, &pad);
            }
            world.step(&input, &mut TickOutput::default());
        }
    }
}

fn to_bytes(pad: Pad) -> [u8; 5] {
    encode(&pad)[..].try_into().expect("a pad has five bytes")
}

fn main() -> anyhow::Result<()> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, seat @ ("0" | "1"), port, other] =
        arguments.iter().map(String::as_str).collect::<Vec<_>>()[..]
    else {
        anyhow::bail!("give this player's seat, 0 or 1, a port, and the other player's address");
    };
    let seat = Seat::new(seat.parse()?);
    let mut session = SessionBuilder::<Types>::new()
        .add_player(PlayerType::Local, seat.index())?
        .add_player(PlayerType::Remote(other.parse()?), 1 - seat.index())?
        .start_p2p_session(UdpNonBlockingSocket::bind_to_port(port.parse()?)?)?;

    let mut world = World::<Tug>::new(1, (), Arc::new(()));
    while world.tick().get() < 600 {
        session.poll_remote_clients();
        session.events().for_each(|event| eprintln!("\n{event:?}"));
        if session.current_state() == SessionState::Running {
            session.add_local_input(seat.index(), to_bytes(tug::hammer(seat, world.tick())))?;
            for request in session.advance_frame()? {
                fulfil(request, &mut world);
            }
            tug::draw(&world);
        }
        std::thread::sleep(Duration::from_millis(16));
    }
    eprintln!();
    Ok(())
}

#[test]
fn the_world_passes_the_sync_test_of_ggrs() -> anyhow::Result<()> {
    let mut session = SessionBuilder::<Types>::new()
        .with_check_distance(7)
        .start_synctest_session()?;
    let mut world = World::<Tug>::new(1, (), Arc::new(()));
    for _ in 0..240 {
        for seat in [0, 1].map(Seat::new) {
            session.add_local_input(seat.index(), to_bytes(tug::hammer(seat, world.tick())))?;
        }
        for request in session.advance_frame()? {
            fulfil(request, &mut world);
        }
    }
    // Thirty pulls against twenty.
    assert_eq!(world.single::<tug::Rope>().unwrap().1.knot, 10);
    Ok(())
}
