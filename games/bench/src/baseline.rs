//! ggrs as its own examples use it, given every advantage that they leave out: three-byte inputs,
//! saves into memory that is reused, and no checksums.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use ggrs::{
    GgrsRequest, Message, NonBlockingSocket, P2PSession, PlayerType, PredictRepeatLast,
    SessionBuilder, SessionState,
};
use instep_core::{AnyWorld, Seat, TickInput, TickOutput};

use crate::player::{Mailbox, Player, Stick, seating, widen};

struct Types;

impl ggrs::Config for Types {
    type Input = Stick;
    type InputPredictor = PredictRepeatLast;
    type State = ();
    type Address = ();
}

/// Speaks bincode, as ggrs's UDP socket and matchbox's adapter do.
struct Socket(Rc<RefCell<Mailbox>>);

impl NonBlockingSocket<()> for Socket {
    fn send_to(&mut self, message: &Message, (): &()) {
        self.0
            .borrow_mut()
            .send(|packet| bincode::serialize_into(packet, message).expect("a message serialises"));
    }

    fn receive_all_messages(&mut self) -> Vec<((), Message)> {
        let mut messages = Vec::new();
        self.0.borrow_mut().receive(|packet| {
            messages.extend(bincode::deserialize(packet).map(|message| ((), message)))
        });
        messages
    }
}

/// A game as ggrs needs it.
pub trait Simulation {
    fn advance(&mut self, sticks: [Stick; 2]);
    fn copy_from(&mut self, source: &Self);
}

/// Any game of instep's, with only its world.
pub struct Stepped {
    pub world: Box<dyn AnyWorld>,
    input: TickInput,
    output: TickOutput,
}

impl Stepped {
    pub fn new(world: Box<dyn AnyWorld>) -> Self {
        let (input, output) = Default::default();
        Self {
            world,
            input,
            output,
        }
    }
}

impl Simulation for Stepped {
    fn advance(&mut self, sticks: [Stick; 2]) {
        match self.world.tick().get() {
            0 => self.input = seating(),
            _ => self.input.clear(),
        }
        for (seat, stick) in (0..).map(Seat::new).zip(sticks) {
            self.input.set_input(seat, &widen(stick));
        }
        self.world.step(&self.input, &mut self.output);
    }

    fn copy_from(&mut self, source: &Self) {
        self.world.copy_from(&*source.world);
    }
}

/// Whether ggrs saves every tick, or only confirmed ones and then rolls back further.
#[derive(Clone, Copy, PartialEq)]
pub enum Saving {
    EveryTick,
    Sparse,
}

pub struct GgrsPlayer<S> {
    session: P2PSession<Types>,
    saving: Saving,
    handle: usize,
    script: Rc<[Stick]>,
    game: S,
    saves: Vec<S>,
}

impl<S> GgrsPlayer<S> {
    pub fn new(
        start: &dyn Fn() -> S,
        saving: Saving,
        script: Rc<[Stick]>,
        handle: usize,
        lag: u32,
        mailbox: Rc<RefCell<Mailbox>>,
    ) -> anyhow::Result<Self> {
        // One more than ggrs's default, which stalls just short of an 8-tick rollback.
        const WINDOW: usize = 9;
        let session = SessionBuilder::<Types>::new()
            .with_max_prediction_window(WINDOW)
            .with_sparse_saving_mode(saving == Saving::Sparse)
            .with_input_delay(lag as usize)
            // The two sides of a comparison take turns, and a turn may be long.
            .with_disconnect_timeout(Duration::from_secs(3600))
            .add_player(PlayerType::Local, handle)?
            .add_player(PlayerType::Remote(()), 1 - handle)?
            .start_p2p_session(Socket(mailbox))?;
        Ok(Self {
            session,
            saving,
            handle,
            script,
            game: start(),
            // A sparse session only ever loads its newest save, which so stays in the cache.
            saves: match saving {
                Saving::EveryTick => (0..=WINDOW).map(|_| start()).collect(),
                Saving::Sparse => vec![start()],
            },
        })
    }

    fn save_of(&self, frame: ggrs::Frame) -> usize {
        frame as usize % self.saves.len()
    }
}

impl<S: Simulation> Player for GgrsPlayer<S> {
    fn frame(&mut self, _: Duration) -> u32 {
        if self.session.current_state() != SessionState::Running {
            self.session.poll_remote_clients();
            return 0;
        }
        let present = self.session.current_frame();
        let stick = self.script[present as usize % self.script.len()];
        let requests = self
            .session
            .add_local_input(self.handle, stick)
            .and_then(|()| self.session.advance_frame());
        let mut depth = 0;
        for request in requests.expect("a running session has its local input") {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    let slot = self.save_of(frame);
                    self.saves[slot].copy_from(&self.game);
                    cell.save(frame, Some(()), None);
                }
                GgrsRequest::LoadGameState { frame, .. } => {
                    depth += (present - frame) as u32;
                    self.game.copy_from(&self.saves[self.save_of(frame)]);
                }
                GgrsRequest::AdvanceFrame { inputs } => {
                    self.game.advance([inputs[0].0, inputs[1].0]);
                }
            }
        }
        self.session.events().for_each(drop);
        // A sparse save is from before the last confirmed tick, which so is played again too.
        depth.saturating_sub((self.saving == Saving::Sparse).into())
    }
}
