//! Hands a room's packets and frames to the stage that it is in.

use std::time::Duration;

use instep_core::{Journal, Lag, Tick};

use super::inside::Exit;
use super::net::{Greeting, Message, Packet};
use super::seeker::{Outcome, Seeker};
use super::{Room, SeatToken, Stage};
use crate::transport::Role;
use crate::{
    Controller, CueEvent, Ending, LinkId, Misconduct, Notice, PeerReport, PeerState, Picture,
    Session,
};

impl Room {
    fn set_time(&mut self, now: Duration) {
        self.peer.net.now = self.peer.net.now.max(now);
    }

    fn take_packet(&mut self, id: LinkId, bytes: &[u8]) -> Result<(), Misconduct> {
        let net = &mut self.peer.net;
        let Some(link) = net
            .links
            .get_mut(id)
            .filter(|link| !matches!(link.greeting, Greeting::Banned(_)))
        else {
            return Ok(());
        };
        let packet = Packet::parse(bytes);
        let is_asked_for = matches!(packet, Ok(Packet::Message(Message::Chunk(_))))
            && matches!(&self.stage, Stage::Inside(inside) if inside.is_fetching_from(id));
        if !link.hear(net.now, !is_asked_for) {
            return Err(Misconduct::Flooding);
        }
        match (packet, &mut self.stage) {
            (Ok(Packet::Hello { hello, is_settled }), _) => net.take_hello(id, hello, is_settled),
            // A peer of another version may well send what this one cannot read.
            (Err(_), _) if matches!(link.greeting, Greeting::Refused { .. }) => {}
            (Err(misconduct), _) => return Err(misconduct),
            _ if !link.is_greeted() => {}
            (Ok(Packet::Logs(logs)), Stage::Inside(inside)) => {
                return inside.take_logs(id, logs, net);
            }
            (Ok(Packet::Message(Message::Status(status))), stage) => {
                link.take_status(status, net.now, self.peer.config.rules.tick_rate());
                link.is_alive = true;
                if let Stage::Inside(inside) = stage {
                    inside.classify(link);
                }
            }
            (Ok(Packet::Message(message)), _) => return self.take_message(id, message),
            (Ok(Packet::Logs(_)), _) => {}
        }
        Ok(())
    }

    fn take_message(&mut self, id: LinkId, message: Message) -> Result<(), Misconduct> {
        let net = &self.peer.net;
        let Some(link) = net.links.get(id) else {
            return Ok(());
        };
        match (message, &mut self.stage) {
            (Message::Knock(Some(application)), _) if Some(application.peer) != link.peer => {
                return Err(Misconduct::Malformed);
            }
            // A member leaves only on the whole room's word, which comes as a change.
            (Message::Banned(misconduct), Stage::Seeking(_)) if link.is_doorway() => {
                self.end(Ending::Expelled(misconduct))
            }
            (Message::Banned(misconduct), Stage::Inside(inside))
                if link.member.is_some()
                    && net.links.live_members().all(|other| other.id == id) =>
            {
                inside.leave(Ending::Expelled(misconduct), net.now);
            }
            (message, Stage::Inside(inside)) => {
                return inside.take_message(id, message, &mut self.peer);
            }
            (Message::Knock(Some(application)), Stage::Seeking(seeker)) => {
                seeker.take_knock(application, net.now)
            }
            (Message::Verdict { attempt, verdict }, Stage::Seeking(seeker))
                if attempt == seeker.attempt && link.is_doorway() =>
            {
                seeker.take_verdict(verdict, &mut self.peer.config, net);
            }

            (
                Message::Welcome {
                    roster,
                    base,
                    clock,
                },
                Stage::Seeking(seeker),
            ) if link.role != Role::Spectator => {
                let config = &self.peer.config;
                let is_for_us = match roster.member_of_peer(net.me) {
                    Some(me) => {
                        config.role != Role::Spectator
                            && me.attempt == seeker.attempt
                            && me.seats.len() == config.players.len()
                    }
                    None => config.role == Role::Spectator,
                };
                if is_for_us {
                    self.attempt = seeker.attempt;
                    self.enter(roster, base, Some((clock, link.round_trip.smoothed() / 2)));
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn seek(&mut self) {
        let Stage::Seeking(seeker) = &mut self.stage else {
            return;
        };
        let outcome = seeker.advance(&self.peer.config, &mut self.peer.net);
        self.attempt = seeker.attempt;
        match outcome {
            Some(Outcome::Found(others)) => {
                let founders = [vec![self.peer.config.application(self.attempt)], others].concat();
                let fallback = self.peer.replica.take_fallback();
                let (world, shared) =
                    fallback.unwrap_or_else(|| (self.peer.config.first_world(), Tick::ZERO));
                self.found(world, shared, &founders);
            }
            Some(Outcome::Refused(refusal)) => self.end(Ending::Refused(refusal)),
            None => {
                self.peer
                    .net
                    .send_statuses(seeker.is_founding(&self.peer.config), |_| None);
                self.peer
                    .tally
                    .count_frame(self.peer.net.now, None, true, false);
            }
        }
    }

    fn rejoin(&mut self, door: Option<LinkId>) {
        let net = &mut self.peer.net;
        self.peer.replica.retire();
        self.stage = Stage::Seeking(Seeker::again(
            self.attempt.saturating_add(1),
            door,
            self.peer.replica.has_fallback(),
            net.now,
        ));
        net.links
            .iter_mut()
            .for_each(|link| (link.is_kin, link.member) = (false, None));
        net.notices.push_back(Notice::Dropped);
        net.announce();
    }
}

impl Session for Room {
    fn link_opened(&mut self, link: LinkId, now: Duration) {
        self.set_time(now);
        self.peer.tally.begin(self.peer.net.now);
        self.peer.net.links.open(link, self.peer.net.now);
    }

    fn link_closed(&mut self, link: LinkId, _: Duration) {
        if let (Stage::Inside(inside), Some(stay)) = (
            &mut self.stage,
            self.peer.net.links.get(link).and_then(|link| link.member),
        ) {
            inside.forget_hearing(stay);
        }
        self.peer.net.links.close(link);
    }

    fn receive(&mut self, link: LinkId, packet: &[u8], now: Duration) {
        self.set_time(now);
        self.peer.tally.report.received_bytes += packet.len() as u64;
        if !matches!(self.stage, Stage::Gone)
            && let Err(misconduct) = self.take_packet(link, packet)
        {
            let inside = match &mut self.stage {
                Stage::Inside(inside) => Some(&mut **inside),
                _ => None,
            };
            self.peer.ban(link, misconduct, inside);
        }
    }

    fn nobody_to_join(&mut self) {
        if let Stage::Seeking(seeker) = &mut self.stage {
            seeker.nobody_to_join();
        }
    }

    fn advance(
        &mut self,
        now: Duration,
        controller: &mut dyn Controller,
        journal: &mut dyn Journal,
    ) {
        self.set_time(now);
        let elapsed = self.peer.net.now - std::mem::replace(&mut self.drawn_at, self.peer.net.now);
        if let Some(timeline) = self.peer.replica.timeline_mut() {
            timeline.fade_corrections(elapsed);
        }
        let is_settled = match &self.stage {
            Stage::Seeking(seeker) => seeker.is_founding(&self.peer.config),
            Stage::Inside(_) => true,
            Stage::Gone => {
                return self
                    .peer
                    .replica
                    .settle_journal(&mut self.peer.net, journal);
            }
        };
        self.peer.net.check_links();
        self.peer.net.greet(is_settled);
        self.seek();
        self.peer
            .replica
            .settle_journal(&mut self.peer.net, journal);
        if let Stage::Inside(inside) = &mut self.stage {
            match inside.advance(&mut self.peer, controller, journal) {
                Some(Exit::Rejoin(door)) => {
                    self.last_roster = Some(inside.pedigree().clone());
                    self.rejoin(door);
                }
                Some(Exit::Ended(ending)) => self.end(ending),
                None => {}
            }
        }
        self.peer
            .replica
            .settle_journal(&mut self.peer.net, journal);
    }

    fn poll_packet(&mut self) -> Option<(LinkId, &[u8])> {
        let (link, packet) = self.peer.net.outbox.poll()?;
        self.peer.tally.report.sent_bytes += packet.len() as u64;
        self.peer.tally.report.sent_packets += 1;
        Some((link, packet))
    }

    fn poll_cue(&mut self) -> Option<CueEvent> {
        self.peer.replica.cues.poll()
    }

    fn poll_notice(&mut self) -> Option<Notice> {
        self.peer.net.notices.pop_front()
    }

    fn picture(&self) -> Option<Picture<'_>> {
        let blend = match &self.stage {
            Stage::Inside(inside) if !self.peer.tally.is_stalled() => inside.blend(),
            _ => 1.0,
        };
        Some(self.peer.replica.timeline()?.picture(blend, &self.seats))
    }

    fn report(&self) -> PeerReport {
        let (replica, mut report) = (&self.peer.replica, self.peer.tally.report.clone());
        report.state = match (&self.stage, replica.running(), replica.timeline()) {
            (Stage::Gone, ..) => PeerState::Gone,
            (_, Some(_), _) if self.seats.is_empty() => PeerState::Watching,
            (_, Some(_), _) => PeerState::Playing,
            (_, None, Some(_)) => PeerState::Away,
            (_, None, None) => PeerState::Connecting,
        };
        if let Some(timeline) = replica.timeline() {
            let confirmed = timeline.confirmed();
            report.confirmed = confirmed.tick();
            report.players = confirmed.playing_count() as u32;
            report.predicted_ticks = timeline.newest().tick().since(confirmed.tick());
        }
        if let Stage::Inside(inside) = &self.stage {
            (report.lag_ticks, report.snapshot_progress) =
                (inside.lag(), inside.snapshot_progress());
        }
        let pings = self
            .peer
            .net
            .links
            .live_members()
            .filter_map(|link| link.round_trip.measured());
        PeerReport {
            ping_ms: pings.max().map(|ping| ping.as_millis() as u32),
            ..report
        }
    }

    fn token(&self) -> Option<SeatToken> {
        Some(self.seat_token())
    }

    fn set_lag(&mut self, lag: Lag) {
        self.peer.config.lag = lag;
    }

    fn leave(&mut self) {
        match &mut self.stage {
            Stage::Inside(inside) => inside.leave(Ending::Left, self.peer.net.now),
            Stage::Seeking(_) => self.end(Ending::Left),
            Stage::Gone => {}
        }
    }
}
