//! [`Room`], which hands each packet to the part that it is for, and does what `Membership` decides.

use std::time::Duration;

use instep_core::{AnyWorld, Journal, Lag, Origin, Presence, Seat, SeatKey, Tick};

use super::config::{ConfigError, RoomConfig};
use super::heads;
use super::logs::suggested_lag;
use super::membership::{
    self, Effect, End, Facts, Joined, Membership, Neighbour, Relation, Standing,
};
use super::net::{Greeting, Link, Message, Net, Packet, Status};
use super::play::{Fault, Local, Play};
use super::policy::Policy;
use super::probe::{Activity, Bug, Credulous, Mark};
use super::replica::Replica;
use super::roster::{Ancestry, Application, Roster, Start, Wish};
use super::snapshot::Arrival;
use crate::keys::{SeatToken, SpentToken};
use crate::transport::{Binding, Role, Route};
use crate::{
    Companion, Controller, CueEvent, Ending, LinkId, Misconduct, Notice, PeerReport, PeerState,
    Picture, Refusal, Session,
};

/// The [`Session`] of the room protocol. With no links, it is play on one machine.
pub struct Room {
    local: Local,
    membership: Membership,
    /// There for as long as the membership has a roster.
    play: Option<Play>,
    /// The peers at the ends of the links that work.
    neighbours: Vec<Neighbour>,
    /// What the neighbours were last told, but for the confirmed tick.
    announced: Option<Standing>,
    /// The world of a match that was started before there was a journal to tell.
    first_world: Option<Box<dyn AnyWorld>>,
    /// What to say once this peer has left.
    farewell: Ending,
    drawn_at: Duration,
}

impl Room {
    /// A peer that looks for a match over the links that it will be given.
    ///
    /// # Errors
    /// If the settings or the players do not suit the game.
    pub fn new(config: RoomConfig) -> Result<Self, ConfigError> {
        let config = config.checked()?;
        let (rules, application) = (&config.rules, config.application());
        let policy = Policy::new(rules.netplay(), rules.tick_rate(), config.role);
        let net = Net::new(
            rules.identity().clone(),
            config.signer.clone(),
            config.role,
            config.name.clone(),
        );
        Ok(Self {
            membership: Membership::new(policy, application, config.gather, config.save.is_some()),
            local: Local {
                replica: Replica::new(&config),
                config,
                policy,
                net,
                tally: Default::default(),
                seats: Default::default(),
            },
            play: None,
            neighbours: Vec::new(),
            announced: None,
            first_world: None,
            farewell: Ending::Left,
            drawn_at: Duration::ZERO,
        })
    }

    /// Peers that are all in one match from its first tick, in this order, without a word between
    /// them. The first one's seed, settings and save count.
    ///
    /// # Errors
    /// As [`new`](Self::new).
    #[doc(hidden)]
    pub fn start_together(
        configs: Vec<RoomConfig>,
        now: Duration,
    ) -> Result<Vec<Self>, ConfigError> {
        let mut rooms = Result::<Vec<_>, _>::from_iter(configs.into_iter().map(Self::new))?;
        let is_member = |room: &&mut Self| room.local.config.role != Role::Spectator;
        let mut members = Vec::from_iter(rooms.iter_mut().filter(is_member));
        let founders = Vec::from_iter(members.iter().map(|it| it.membership.application().clone()));
        if let Some(first) = members.first_mut() {
            let (start, world, _) = first.start();
            let roster = Roster::found(&start, &founders, &first.local.policy);
            for room in members {
                room.local.net.now = now;
                room.membership.enter(roster.clone(), now);
                room.begin(world.duplicate(), Origin::Founded, &mut ());
                room.first_world = Some(world.duplicate());
            }
        }
        Ok(rooms)
    }

    /// What this peer would start a match from: the world that it had, or else its save or a new one.
    fn start(&mut self) -> (Start, Box<dyn AnyWorld>, Origin) {
        let (ancestry, world, origin) = match self.local.replica.take_fallback() {
            Some((ancestry, world)) => (ancestry, world, Origin::Rejoined),
            None => {
                let (id, world) = self.local.config.first_world();
                let ancestry = Ancestry::root(id, self.local.net.signer.public());
                (ancestry, world, Origin::Founded)
            }
        };
        let seats = (0..self.local.policy.seats).map(Seat::new);
        let taken = seats.filter(|&seat| world.presence(seat) != Presence::Empty);
        let start = Start {
            ancestry,
            tick: world.tick(),
            seats: taken
                .map(|seat| (seat, world.seat_key(seat), world.presence(seat)))
                .collect(),
        };
        (start, world, origin)
    }

    /// Plays the match that has just been founded on `world`.
    fn begin(&mut self, world: Box<dyn AnyWorld>, origin: Origin, journal: &mut dyn Journal) {
        let Some(joined) = self.membership.joined().filter(|it| it.me.is_some()) else {
            return self.apply(vec![Effect::End(End::Full)], journal);
        };
        let (local, ancestry) = (&mut self.local, &joined.roster().ancestry);
        self.play = Some(Play::new(joined, world.tick(), None, local));
        local.tally.begin(local.net.now);
        local.replica.origin = origin;
        (local.replica).take(Arrival::Whole(world), ancestry, &mut local.tally, journal);
    }

    fn end(&mut self, ending: Ending) {
        self.membership.end();
        self.play = None;
        self.local.tally.tell(Notice::Ended(ending));
    }

    /// Lets the membership act on what this peer knows.
    fn consult<R>(&mut self, act: impl FnOnce(&mut Membership, Facts<'_>) -> R) -> R {
        let (Local { net, replica, .. }, play) = (&self.local, self.play.as_ref());
        let facts = Facts {
            now: net.now,
            clock: play.map_or(Tick::ZERO, |play| play.pacer.clock.tick()),
            known: play.map_or(Tick::ZERO, |play| play.ledger.known_through()),
            confirmed: replica.confirmed(),
            is_whole: replica.whole().is_some(),
            has_fallback: replica.has_fallback(),
            neighbours: &self.neighbours,
            keys: match self.local.policy.has(Bug::NoSignatures) {
                true => &Credulous,
                false => &net.signer,
            },
            progress: &|stay| {
                play.expect("only a roster has members")
                    .progress(stay, net.now)
            },
            round_trip: &|| net.links.reach().one_way * 2 + Duration::from_millis(40),
        };
        act(&mut self.membership, facts)
    }

    fn apply(&mut self, effects: Vec<Effect>, journal: &mut dyn Journal) {
        for effect in effects {
            let local = &mut self.local;
            match (effect, self.play.as_mut().zip(self.membership.joined())) {
                (Effect::Send(link, message), _) => {
                    local.net.send(link, &Message::Membership(message))
                }
                (Effect::Route(message, came_by), Some((play, _))) => {
                    play.route(message, came_by, &mut local.net)
                }
                (Effect::Welcome(link), Some((play, joined))) => {
                    let welcome = play.welcome(joined, &local.replica);
                    local.net.send(link, &Message::Welcome(welcome));
                }
                (Effect::Fetch(stay, link), Some((play, _))) => {
                    if let Some(track) = play.ledger.track_mut(stay) {
                        track.route.prefer(link, local.net.now);
                    }
                }
                (Effect::Changed(change), Some((play, joined))) => {
                    play.follow(&change, joined, local);
                    self.classify_links();
                }
                (Effect::Found, _) => {
                    let (start, world, origin) = self.start();
                    self.spend_token_if(|key| start.seats.iter().any(|seat| seat.1 == key));
                    self.membership.found(&start, self.local.net.now);
                    self.begin(world, origin, journal);
                }
                (Effect::Rejoin(winner), _) => {
                    local.replica.retire(winner, &mut local.tally);
                    self.play = None;
                }
                (Effect::NewToken, _) => {
                    local.config.renew_token(None);
                    self.membership.reapply(local.config.application());
                }
                (Effect::End(end), _) => self.end(match end {
                    End::Left => self.farewell.clone(),
                    End::Full => Ending::Refused(Refusal::Full {
                        seats: self.local.policy.seats,
                    }),
                }),
                (Effect::Ban(link, misconduct), _) => self.ban(link, misconduct),
                (Effect::Name(peer, misconduct), playing) => {
                    let roster = playing.map(|(_, joined)| joined.roster());
                    local.tally.denounce(peer, roster, misconduct);
                }
                (Effect::Mark(mark), _) => local.tally.mark(mark),
                (_, None) => {}
            }
        }
    }

    /// Applies for the seats that a save of 0.1.0 has for this peer's token, if the match `has` any.
    fn spend_token_if(&mut self, has: impl Fn(SeatKey) -> bool) {
        let config = &mut self.local.config;
        let spent = SpentToken::new(config.token);
        if (0..config.players.len()).any(|player| has(spent.seat_key(player))) {
            config.renew_token(Some(spent));
            self.membership.reapply(config.application());
        }
    }

    /// Works out what each neighbour is to this peer's match.
    fn classify_links(&mut self) {
        self.neighbours.clear();
        for link in &mut self.local.net.links.all {
            classify(link, &self.membership);
            self.neighbours
                .extend(link.neighbour().filter(|_| link.is_alive));
        }
    }

    fn set_time(&mut self, now: Duration) {
        self.local.net.now = self.local.net.now.max(now);
    }

    fn ban(&mut self, link: LinkId, misconduct: Misconduct) {
        let peer = self.local.net.links.get(link).and_then(|link| link.peer);
        let member = (self.membership.joined()).and_then(|it| it.roster().member_of_peer(peer?));
        if let Some(stay) = member.map(|member| member.stay) {
            self.consult(|membership, facts| membership.accuse(stay, misconduct, facts));
        }
        self.local.net.ban(link, misconduct);
        (self.local.tally).name(
            peer,
            self.membership.joined().map(Joined::roster),
            misconduct,
        );
        self.local.tally.tell(Notice::Banned(link, misconduct));
    }

    /// Takes a neighbour's word that it ignores this peer. That ends its part only if nobody is left
    /// to play with, and two peers say so.
    fn take_hang_up(&mut self, id: LinkId, misconduct: Misconduct) {
        let links = &mut self.local.net.links;
        let Some(link) = links.get_mut(id).filter(|link| !link.has_hung_up) else {
            return;
        };
        link.has_hung_up = true;
        let (gone, left): (Vec<_>, Vec<_>) = links.all.iter().partition(|link| link.has_hung_up);
        let is_way_in =
            |link: &&Link| link.is_alive && link.neighbour().is_some_and(|it| it.is_door());
        match left.iter().any(is_way_in) || self.play.is_some() && gone.len() < 2 {
            true => {
                // Behind a host, this peer needs other links to answer by.
                self.local.net.distrusted.push(id);
                self.local.tally.tell(Notice::Accused(misconduct));
            }
            false => self.leave_with(Ending::Expelled(misconduct)),
        }
    }

    fn leave_with(&mut self, ending: Ending) {
        if self.farewell == Ending::Left {
            self.farewell = ending;
        }
        self.membership.leave(self.local.net.now);
    }

    fn take_packet(&mut self, id: LinkId, bytes: &[u8]) -> Result<(), Misconduct> {
        let (net, tally) = (&mut self.local.net, &mut self.local.tally);
        let is_heeded = |link: &&mut Link| !matches!(link.greeting, Greeting::Banned(_));
        let Some(link) = net.links.get_mut(id).filter(is_heeded) else {
            return Ok(());
        };
        let packet = Packet::parse(bytes);
        let is_donor = self.play.as_ref().and_then(|play| play.recovery.donor()) == Some(id);
        let is_asked_for = is_donor && matches!(packet, Ok(Packet::Message(Message::Chunk(_))));
        if !is_asked_for && !link.rate.allows(net.now) {
            return Err(Misconduct::Flooding);
        }
        // A link that carries only this falls quiet. To take its word would let a host mute a player.
        if !matches!(packet, Ok(Packet::Message(Message::Banned(_)))) {
            link.heard_at = net.now;
        }
        match (packet, self.play.as_mut().zip(self.membership.joined())) {
            (Ok(Packet::Hello { hello, is_settled }), _) => {
                let refusal = net.take_hello(id, hello, is_settled)?;
                tally.notices.extend(refusal.map(Notice::TurnedAway));
            }
            // A peer of another version may well send what this one cannot read.
            (Err(_), _) if matches!(link.greeting, Greeting::Refused { .. }) => {}
            (Err(misconduct), _) => return Err(misconduct),
            _ if !link.is_greeted() => {}
            (Ok(Packet::Logs(logs)), Some((play, joined))) => {
                play.take_logs(link, logs, joined, tally, net.now)?
            }
            (Ok(Packet::Logs(_)), None) => {}
            (Ok(Packet::Message(Message::Status(mut status))), playing) => {
                let tick_rate = self.local.config.rules.tick_rate();
                // Heads take far more bytes than the wish for them.
                status.lacks_heads = status.lacks_heads && link.hear_question(net.now);
                let is_newest = link.take_status(status, net.now, tick_rate);
                classify(link, &self.membership);
                if let Some((play, joined)) = playing.filter(|_| is_newest) {
                    if link
                        .neighbour()
                        .is_some_and(|it| joined.lineage.is_impostor(&it))
                    {
                        return Err(Misconduct::Impersonation);
                    }
                    play.take_reports(link, net.now);
                }
            }
            (Ok(Packet::Message(message)), _) => self.take_message(id, message)?,
        }
        Ok(())
    }

    fn take_message(&mut self, id: LinkId, message: Message) -> Result<(), Misconduct> {
        let net = &mut self.local.net;
        let link = net.links.get_mut(id);
        let Some((from, link)) = link.and_then(|link| Some((link.neighbour()?, link))) else {
            return Ok(());
        };
        let (round_trip, is_member) = (link.round_trip.smoothed(), link.member().is_some());
        let is_outsider = link.relation == Relation::Outsider;
        match (message, &mut self.play) {
            (Message::Membership(message), _) => {
                let is_question = matches!(
                    message,
                    membership::Message::Knock { .. } | membership::Message::Recall(_)
                );
                if is_question && !link.hear_question(net.now) {
                    return Ok(());
                }
                // The status that says so may come later, and its seat is timed by this link.
                if let membership::Message::Knock {
                    application: Some(application),
                    ..
                } = &message
                    && application.wish == Wish::Sit
                    && link.role == Role::Spectator
                {
                    link.role = Role::Player;
                }
                let effects =
                    self.consult(|membership, facts| membership.handle(&from, message, facts));
                self.apply(effects, &mut ());
            }
            (Message::Welcome(welcome), None) if from.role != Role::Spectator => {
                let now = net.now;
                self.spend_token_if(|key| welcome.roster.seat_of(key).is_some());
                if self.membership.enter(welcome.roster, now)
                    && let Some(joined) = self.membership.joined()
                {
                    let (clock, local) = (Some((welcome.clock, round_trip / 2)), &mut self.local);
                    self.play = Some(Play::new(joined, welcome.confirmed, clock, local));
                    self.classify_links();
                }
            }
            (Message::Request(request), Some(play))
                if self.local.policy.role != Role::Spectator =>
            {
                play.uploads.take_request(id, request, round_trip, net.now)
            }
            (Message::Chunk(chunk), Some(play)) => play.recovery.take_chunk(id, chunk, net.now)?,
            (Message::Heads(list), Some(play)) => {
                if let Some(link) = net.links.get(id) {
                    heads::take(&list, link, &mut play.ledger, &net.signer);
                }
            }
            (Message::Evidence(message), Some(play)) if !is_outsider => {
                if let Some(record) = &self.local.replica.record {
                    for answer in play.evidence.handle(id, message, &record.recent, net.now) {
                        net.send(id, &Message::Evidence(answer));
                    }
                }
            }
            (Message::Banned(misconduct), play)
                if is_member || play.is_none() && from.is_door() =>
            {
                self.take_hang_up(id, misconduct)
            }
            _ => {}
        }
        Ok(())
    }

    /// Why the room that is there will not have this newcomer.
    fn refusal(&self) -> Option<Refusal> {
        let Local { net, policy, .. } = &self.local;
        let mut links = net
            .links
            .all
            .iter()
            .filter(|_| self.membership.is_shut_out());
        links.find_map(|link| match &link.greeting {
            Greeting::Refused {
                refusal,
                is_settled: true,
            } if net.now - link.opened_at > policy.door => Some(refusal.clone()),
            _ => None,
        })
    }

    fn play_frame(&mut self, controller: &mut dyn Controller, journal: &mut dyn Journal) {
        let Some((play, joined)) = self.play.as_mut().zip(self.membership.joined()) else {
            return (self.local.tally).count_frame(self.local.net.now, None, true, false);
        };
        play.check_logs(joined, &mut self.local, journal);
        let recovered = play.recover(joined, &mut self.local, journal);
        if play.advance(joined, &mut self.local, controller, journal) {
            self.membership.wake(self.local.net.now);
            self.local.tally.mark(Mark::ClockGap);
        }
        match recovered {
            Ok(()) => {}
            Err(Fault::Misconduct(link, misconduct)) => self.ban(link, misconduct),
            Err(Fault::KeepsDesyncing(tick)) => self.leave_with(Ending::KeepsDesyncing(tick)),
        }
    }

    fn update_membership(&mut self, journal: &mut dyn Journal) {
        let (world, seats) = (self.local.replica.whole(), &self.local.seats);
        // Until its first tick, a seat is still its last player's.
        let is_over = |world: &dyn AnyWorld| {
            let mut own = seats.iter().zip(&self.membership.application().players);
            own.any(|(&seat, (key, _))| world.seat_key(seat) == *key && world.is_turn_over(seat))
        };
        if world.is_some_and(is_over) {
            self.membership.end_turn();
        }
        let effects = self.consult(|membership, facts| membership.update(facts));
        let role = self.membership.policy.role;
        if std::mem::replace(&mut self.local.net.role, role) != role {
            self.local.policy.role = role;
            self.local.net.announce();
        }
        if role == Role::Spectator {
            self.local.seats.clear();
        }
        self.apply(effects, journal);
    }

    fn send(&mut self) {
        let standing =
            self.consult(|membership, facts| Some(membership.joined()?.standing(&facts)));
        let gist = standing.map(|own| Standing {
            confirmed: own.confirmed.and(Some(Tick::ZERO)),
            ..own
        });
        if std::mem::replace(&mut self.announced, gist) != gist {
            self.local.net.announce();
        }
        if let (Some(play), Some(joined), Some(standing)) =
            (&mut self.play, self.membership.joined(), standing)
        {
            play.send(joined, standing, &mut self.local);
        } else if !self.membership.is_gone() {
            let is_gathering = self.membership.is_gathering();
            let status = |_: &_| Status {
                is_gathering,
                ..Status::default()
            };
            self.local
                .net
                .send_statuses(&self.local.policy, status, |_| Vec::new());
        }
    }

    pub(crate) fn seat_token(&self) -> SeatToken {
        // A spent token is all that reclaims its seats until they have their new key.
        let Local {
            config, replica, ..
        } = &self.local;
        let spent = config.spent.filter(|_| replica.timeline.is_none());
        spent.map_or(config.token, SpentToken::token)
    }

    /// What a modified client has to work with.
    pub(crate) fn insides(&mut self) -> (&Membership, &mut Net) {
        (&self.membership, &mut self.local.net)
    }

    pub(crate) fn is_member(&self) -> bool {
        self.membership.joined().is_some_and(|it| it.me.is_some())
    }

    pub(crate) fn application(&self) -> &Application {
        self.membership.application()
    }

    /// What this peer is in the middle of.
    pub(crate) fn activity(&self) -> Activity {
        let playing = self.play.as_ref().zip(self.membership.joined());
        playing.map_or_else(Activity::default, |(play, joined)| Activity {
            sending_snapshot: play.uploads.is_sending(),
            receiving_snapshot: play.recovery.progress().is_some(),
            ..joined.activity()
        })
    }

    /// How often this peer has taken a rare path.
    pub(crate) fn marks(&self, mark: Mark) -> u64 {
        self.local.tally.marks(mark)
    }

    /// Makes this peer faulty, to test a checker or to measure what a check costs.
    #[doc(hidden)]
    pub fn plant(&mut self, bug: Bug) {
        (self.local.policy.bug, self.membership.policy.bug) = (Some(bug), Some(bug));
    }

    /// Replaces the confirmed world behind the protocol's back, to cause a desync.
    pub(crate) fn tamper(&mut self, world: Box<dyn AnyWorld>) {
        self.local.replica.tamper(world);
    }
}

fn classify(link: &mut Link, membership: &Membership) {
    link.relation = match (membership.joined(), link.neighbour()) {
        (Some(joined), Some(other)) if link.is_greeted() => joined.lineage.relation(&other),
        _ => Relation::Outsider,
    };
}

impl Session for Room {
    fn link_opened(&mut self, link: LinkId, now: Duration) {
        self.set_time(now);
        self.local.tally.begin(self.local.net.now);
        self.local.tally.report.route.get_or_insert(Route::Direct);
        self.local.net.links.open(link, self.local.net.now);
    }

    fn link_bound(&mut self, link: LinkId, binding: Binding) {
        if let Some(link) = self.local.net.links.get_mut(link) {
            link.binding = Some(binding);
        }
    }

    fn set_route(&mut self, route: Route) {
        self.local.tally.report.route = Some(route);
    }

    fn poll_distrusted(&mut self) -> Option<LinkId> {
        self.local.net.distrusted.pop()
    }

    fn link_closed(&mut self, link: LinkId, _: Duration) {
        let Local { net, policy, .. } = &mut self.local;
        // A player who reloads need not wait for the old stay to fall quiet.
        if let Some(play) = &mut self.play
            && let Some(stay) = net.links.get(link).and_then(Link::member)
            && let Some(track) = play.ledger.track_mut(stay)
        {
            track.unhear_since(net.now.saturating_sub(policy.quiet));
        }
        net.links.all.retain(|open| open.id != link);
    }

    fn receive(&mut self, link: LinkId, packet: &[u8], now: Duration) {
        self.set_time(now);
        self.local.tally.report.received_bytes += packet.len() as u64;
        if !self.membership.is_gone()
            && let Err(misconduct) = self.take_packet(link, packet)
        {
            self.ban(link, misconduct);
        }
    }

    fn nobody_to_join(&mut self) {
        self.membership.nobody_to_join();
    }

    fn advance(
        &mut self,
        now: Duration,
        controller: &mut dyn Controller,
        journal: &mut dyn Journal,
    ) {
        self.set_time(now);
        let (net, policy) = (&mut self.local.net, &self.local.policy);
        let elapsed = net.now - std::mem::replace(&mut self.drawn_at, net.now);
        if let Some(timeline) = &mut self.local.replica.timeline {
            timeline.fade_corrections(elapsed);
        }
        if let Some((world, joined)) = self.first_world.take().zip(self.membership.joined()) {
            journal.identify(joined.roster().ancestry.match_id);
            journal.begin(&*world, Origin::Founded);
        }
        if self.membership.is_gone() {
            return;
        }
        net.check_links(policy);
        net.greet(self.play.is_some() || self.membership.is_gathering());
        self.classify_links();
        if self.play.is_none() {
            self.update_membership(journal);
            if let Some(refusal) = self.refusal() {
                self.end(Ending::Refused(refusal));
            }
        }
        self.play_frame(controller, journal);
        if self.play.is_some() {
            self.update_membership(journal);
        }
        self.send();
    }

    fn poll_packet(&mut self) -> Option<(LinkId, &[u8])> {
        let (link, packet) = self.local.net.outbox.poll()?;
        self.local.tally.report.sent_bytes += packet.len() as u64;
        self.local.tally.report.sent_packets += 1;
        Some((link, packet))
    }

    fn poll_cue(&mut self) -> Option<CueEvent> {
        self.local.replica.cues.poll()
    }

    fn poll_notice(&mut self) -> Option<Notice> {
        self.local.tally.notices.pop_front()
    }

    fn picture(&self) -> Option<Picture<'_>> {
        let (replica, tally) = (&self.local.replica, &self.local.tally);
        let play = self.play.as_ref().filter(|_| !tally.is_stalled);
        let blend = play.map_or(1.0, |play| play.pacer.clock.fraction());
        let picture = replica.timeline.as_ref()?.picture(blend, &self.local.seats);
        Some(picture.final_through(replica.final_tick()))
    }

    fn report(&self) -> PeerReport {
        let (net, replica, seats) = (&self.local.net, &self.local.replica, &self.local.seats);
        let mut report = self.local.tally.report.clone();
        report.state = match (replica.running(), &replica.timeline) {
            _ if self.membership.is_gone() => PeerState::Gone,
            (Some(_), _) if seats.is_empty() => PeerState::Watching,
            (Some(_), _) => PeerState::Playing,
            (None, Some(_)) => PeerState::Away,
            (None, None) => PeerState::Connecting,
        };
        if let Some(timeline) = &replica.timeline {
            let confirmed = timeline.confirmed();
            report.confirmed = confirmed.tick();
            report.final_tick = replica.final_tick();
            report.players = confirmed.playing_count() as u32;
            report.predicted_ticks = timeline.newest().tick().since(confirmed.tick());
        }
        if let Some(play) = &self.play {
            let writer = play.pacer.writer.as_ref().filter(|_| !seats.is_empty());
            report.lag_ticks = writer.map_or(0, |writer| writer.lag);
            report.snapshot_progress = play.recovery.progress();
        }
        if let Some((ping, jitter)) = net.links.slowest() {
            report.ping_ms = Some(ping.as_millis() as u32);
            report.jitter_ms = Some(jitter.as_millis() as u32);
            report.suggested_lag = Some(suggested_lag(net.links.reach(), &self.local.config.rules));
        }
        if let Some(joined) = self.membership.joined() {
            let queue = &joined.roster().queue;
            report.queue = queue.0.iter().map(|it| it.name.clone()).collect();
            let place = queue.place_of(self.membership.application().key());
            report.queue_place = place.map(|place| place as u32 + 1);
        }
        report
    }

    fn company(&self) -> Vec<Companion> {
        let roster = self.membership.joined().map(Joined::roster);
        super::company::list(
            &self.local.net.links,
            roster,
            self.local.net.signer.public(),
        )
    }

    fn set_wants_rematch(&mut self, wants_rematch: bool) {
        if std::mem::replace(&mut self.local.net.wants_rematch, wants_rematch) != wants_rematch {
            self.local.net.announce();
        }
    }

    fn token(&self) -> Option<SeatToken> {
        Some(self.seat_token())
    }

    fn set_lag(&mut self, lag: Lag) {
        self.local.config.lag = lag;
    }

    fn sit(&mut self) {
        self.membership.set_wants_seat(true);
    }

    fn stand(&mut self) {
        self.membership.set_wants_seat(false);
    }

    fn wants_seat(&self) -> bool {
        self.membership.wants_seat()
    }

    fn leave(&mut self) {
        self.leave_with(Ending::Left);
    }
}
