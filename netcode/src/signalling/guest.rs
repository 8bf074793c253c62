//! One peer's connection, from its hello until it leaves or breaks a limit.

use std::net::IpAddr;
use std::pin::pin;
use std::time::{Duration, SystemTime};

use futures_util::future::{Either, select};
use futures_util::{SinkExt, StreamExt};
use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use tokio::{
    sync::mpsc::{Receiver, channel},
    time::{Instant, timeout, timeout_at},
};
use tokio_websockets::{Error, Message, WebSocketStream};

use super::{
    Signalling,
    rooms::{Arrival, Refusal, RoomKey, refuse},
};
use crate::transport::messages::{
    Ice, MemberId, Notice, Relayed, Request, Terms, VERSION, host_key_digest, to_json,
};

const HELLO_WITHIN: Duration = Duration::from_secs(20);
const DEAD_AFTER: Duration = Duration::from_secs(20);
const BURST: Duration = Duration::from_secs(20);
const MAILBOX: usize = 1024;
const SAME_VERSION: &str = "Use the same version of instep as the server.";

type WebSocket = WebSocketStream<TokioIo<Upgraded>>;

struct Guest {
    server: Signalling,
    room: RoomKey,
    address: IpAddr,
    socket: WebSocket,
    /// When the messages so far would have ended, had they come at the allowed rate.
    paid_until: Instant,
    heard_at: Instant,
}

pub async fn serve(server: Signalling, room: RoomKey, address: IpAddr, socket: WebSocket) {
    let admitted = server.rooms().connect();
    let mut guest = Guest {
        server,
        room,
        address,
        socket,
        paid_until: Instant::now(),
        heard_at: Instant::now(),
    };
    let outcome = match admitted {
        Ok(()) => guest.visit().await,
        refused => refused,
    };
    guest.server.rooms().disconnect(outcome.is_err());
    if let Err(Refusal { cause, advice }) = outcome {
        guest
            .send(&Notice::Refused {
                cause,
                advice: advice.to_owned(),
            })
            .await;
        // Closing with messages unread resets the connection, and the peer might not get the reason.
        let drain = async {
            guest.socket.send(Message::close(None, "")).await.ok();
            while let Some(Ok(_)) = guest.socket.next().await {}
        };
        timeout(Duration::from_secs(1), drain).await.ok();
    }
}

impl Guest {
    async fn visit(&mut self) -> Result<(), Refusal> {
        let hello = timeout(HELLO_WITHIN, self.receive()).await;
        let (key, role, terms, host_key, is_relayed) = match hello.unwrap_or(Ok(None))? {
            None => return Ok(()),
            Some(Request::Hello {
                version: VERSION,
                key,
                role,
                terms,
                host_key,
                is_relayed,
            }) => (key, role, terms, host_key, is_relayed),
            Some(Request::Hello { version, .. }) => {
                return refuse(
                    format!(
                        "the server signals with version {VERSION}, and this peer with {version}"
                    ),
                    SAME_VERSION,
                );
            }
            Some(_) => return refuse("the first message was not a hello", SAME_VERSION),
        };
        let you = MemberId(u64::from_le_bytes(crate::keys::digest("member", &key)));
        let (mailbox, mail) = channel(MAILBOX);
        let [host_key, operators] = [&host_key, &self.server.0.trust.host_key]
            .map(|key| key.as_deref().map(host_key_digest));
        let arrival = Arrival {
            id: you,
            role,
            terms,
            host_key,
            is_relayed,
            is_operators: host_key.is_some() && host_key == operators,
        };
        let (ticket, members, terms) = self.server.rooms().enter(&self.room, arrival, mailbox)?;
        let ice = self.ice(you);
        self.send(&Notice::Welcome {
            you,
            members,
            ice,
            terms,
        })
        .await;
        let outcome = self.stay(you, terms, mail).await;
        let has_timed_out = self.heard_at.elapsed() >= DEAD_AFTER;
        self.server.rooms().leave(&self.room, ticket, has_timed_out);
        outcome
    }

    async fn stay(
        &mut self,
        you: MemberId,
        terms: Terms,
        mut mail: Receiver<Box<Notice>>,
    ) -> Result<(), Refusal> {
        self.heard_at = Instant::now();
        loop {
            // Requests come first, so that no other peer's packets can keep this one from being heard.
            let next = {
                let request = pin!(timeout_at(self.heard_at + DEAD_AFTER, self.receive()));
                match select(request, pin!(mail.recv())).await {
                    Either::Left((request, _)) => Either::Left(request),
                    Either::Right((notice, _)) => Either::Right(notice),
                }
            };
            let reply = match next {
                Either::Right(notice) => {
                    // The newcomer's call may follow at once.
                    if matches!(notice.as_deref(), Some(Notice::Joined(_))) {
                        let ice = self.ice(you);
                        if ice.credential.is_some() {
                            self.send(&Notice::Ice(ice)).await;
                        }
                    }
                    notice.map(|notice| *notice)
                }
                Either::Left(request) => match request.unwrap_or(Ok(None))? {
                    Some(Request::Signal { to, signal }) => {
                        self.server.rooms().pass_on(&self.room, you, to, signal);
                        continue;
                    }
                    Some(Request::Relay(packet)) => {
                        self.server.rooms().relay(
                            &self.room,
                            you,
                            packet,
                            Instant::now().into_std(),
                        );
                        continue;
                    }
                    Some(Request::Sit) => {
                        self.server.rooms().seat(&self.room, you, terms);
                        continue;
                    }
                    Some(Request::Ping) => Some(Notice::Ice(self.ice(you))),
                    Some(Request::Hello { .. }) => {
                        return refuse("this peer said hello twice", SAME_VERSION);
                    }
                    None => None,
                },
            };
            match reply {
                Some(notice) if self.send(&notice).await => {}
                _ => return Ok(()),
            }
        }
    }

    /// Only a peer that has somebody to call gets a TURN password.
    fn ice(&self, you: MemberId) -> Ice {
        let may_call = self.server.rooms().may_call(&self.room, you);
        (self.server.0.ice).issue(may_call.then_some(self.address), SystemTime::now())
    }

    /// The next request, or `None` once the peer has gone.
    async fn receive(&mut self) -> Result<Option<Request>, Refusal> {
        let limits = self.server.0.limits;
        let oversized = || {
            refuse(
                format!("a message was over {} bytes", limits.message_bytes),
                SAME_VERSION,
            )
        };
        loop {
            let message = match self.socket.next().await {
                Some(Ok(message)) if !message.is_close() => message,
                Some(Err(Error::PayloadTooLong { .. })) => return oversized(),
                _ => return Ok(None),
            };
            self.heard_at = Instant::now();
            let is_control = message.is_ping() || message.is_pong();
            let bytes = message.into_payload();
            if let Some(packet) = Relayed::parse(&bytes).filter(|_| !is_control) {
                return Ok(Some(Request::Relay(packet)));
            } else if bytes.len() > limits.message_bytes {
                return oversized();
            }
            let now = Instant::now();
            self.paid_until = self.paid_until.max(now)
                + Duration::from_secs(1) / limits.messages_per_second.max(1);
            if self.paid_until > now + BURST {
                let cause = format!(
                    "this peer sent over {} messages a second",
                    limits.messages_per_second
                );
                return refuse(cause, "Try again in a moment.");
            }
            if !is_control {
                let request = serde_json::from_slice(&bytes);
                return request
                    .map(Some)
                    .or_else(|_| refuse("a message was not one of this protocol", SAME_VERSION));
            }
        }
    }

    /// Whether it went out.
    async fn send(&mut self, notice: &Notice) -> bool {
        let message = match notice {
            Notice::Relayed(packet) => Message::binary(packet.to_bytes()),
            notice => Message::text(to_json(notice)),
        };
        matches!(
            timeout(DEAD_AFTER, self.socket.send(message)).await,
            Ok(Ok(()))
        )
    }
}
