//! The messages for one kind of entity, from when they are sent until they are delivered.

use std::any::Any;

use crate::{AnyId, State};

/// The receiver, the rank of the sender's kind, and the position of the message.
pub(super) type Envelope = (AnyId, u16, u32);

pub(super) struct Mail {
    waiting: Vec<Envelope>,
    /// Sorted, as the messages in the inbox are.
    pub closed: Vec<Envelope>,
    messages: Box<dyn AnyMessages>,
}

pub(super) struct Messages<M> {
    pub outbox: Vec<M>,
    pub inbox: Vec<M>,
}

trait AnyMessages: Any + Send {
    fn close(&mut self, order: &[Envelope]);
}

impl<M: State> AnyMessages for Messages<M> {
    fn close(&mut self, order: &[Envelope]) {
        self.inbox.clear();
        for &(_, _, at) in order {
            self.inbox.push(self.outbox[at as usize].duplicate());
        }
        self.outbox.clear();
    }
}

impl Mail {
    pub fn new<M: State>() -> Self {
        Self {
            waiting: Vec::new(),
            closed: Vec::new(),
            messages: Box::new(Messages::<M> {
                outbox: Vec::new(),
                inbox: Vec::new(),
            }),
        }
    }

    pub fn messages<M: State>(&mut self) -> &mut Messages<M> {
        let messages: &mut dyn Any = &mut *self.messages;
        (messages.downcast_mut()).unwrap_or_else(|| super::rows::namesake())
    }

    pub fn post<M: State>(&mut self, to: AnyId, sender_rank: u16, message: M) {
        (self.waiting).push((to, sender_rank, self.waiting.len() as u32));
        self.messages().outbox.push(message);
    }

    /// Sets the waiting messages aside for delivery, so that answers wait for the next round.
    pub fn close(&mut self) {
        self.closed.clear();
        self.closed.append(&mut self.waiting);
        self.closed.sort_unstable();
        self.messages.close(&self.closed);
    }
}
