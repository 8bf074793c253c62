//! What a peer has to tell: its report, its notices, and the rare paths that it has taken.

use std::collections::VecDeque;
use std::time::Duration;

use instep_core::{Seat, Tick};

use super::probe::Mark;
use super::roster::{PeerId, Roster};
use crate::{Lateness, Misconduct, Notice, Offender, PeerReport};

const MOST_OFFENDERS: usize = 64;

/// A peer that needs more repairs than this within the time has a fault that repairs do not cure.
const MOST_REPAIRS: (usize, Duration) = (3, Duration::from_secs(60));
/// A stall that lasts longer than this is shown as a pause.
const NOTICEABLE: Duration = Duration::from_millis(300);

#[derive(Default)]
pub struct Tally {
    pub report: PeerReport,
    pub notices: VecDeque<Notice>,
    marks: [u64; Mark::ALL.len()],
    /// When the first link opened, or the match was started without one.
    began_at: Option<Duration>,
    first_input: Option<Tick>,
    /// The last frame before the present stall.
    moved_at: Duration,
    pub is_stalled: bool,
    /// Whether the match waits for its first players to get its world, which is no stall.
    pub is_loading: bool,
    repairs: VecDeque<Duration>,
}

impl Tally {
    pub fn tell(&mut self, notice: Notice) {
        self.notices.push_back(notice);
    }

    /// Reports a peer that has broken the protocol, and gives the entry if it is news.
    pub fn name(
        &mut self,
        key: Option<PeerId>,
        roster: Option<&Roster>,
        misconduct: Misconduct,
    ) -> Option<Offender> {
        let member = roster
            .zip(key)
            .and_then(|(roster, key)| roster.member_of_peer(key));
        let offender = Offender {
            peer: member.map(|member| member.stay.number().saturating_add(1)),
            key: key.map(|key| format!("{key:?}")),
            seats: member.map_or(Vec::new(), |member| member.seats.to_vec()),
            misconduct,
        };
        let known = &mut self.report.offenders;
        let is_known = known
            .iter()
            .any(|it| (&it.key, it.misconduct) == (&offender.key, misconduct));
        let news = (!is_known && known.len() < MOST_OFFENDERS).then_some(offender);
        known.extend(news.clone());
        news
    }

    /// Reports `peer`, and tells the player the first time.
    pub fn denounce(&mut self, peer: PeerId, roster: Option<&Roster>, misconduct: Misconduct) {
        if let Some(offender) = self.name(Some(peer), roster, misconduct) {
            self.tell(Notice::Named(offender));
        }
    }

    pub fn count_late(&mut self, seat: Seat) {
        match self.report.late.iter_mut().find(|late| late.seat == seat) {
            Some(late) => late.times += 1,
            None => self.report.late.push(Lateness { seat, times: 1 }),
        }
    }

    pub fn mark(&mut self, mark: Mark) {
        self.marks[mark as usize] += 1;
    }

    pub fn marks(&self, mark: Mark) -> u64 {
        self.marks[mark as usize]
    }

    pub fn begin(&mut self, now: Duration) {
        self.began_at.get_or_insert(now);
    }

    pub fn first_input_on(&mut self, tick: Tick) {
        self.first_input.get_or_insert(tick);
    }

    pub fn count_frame(
        &mut self,
        now: Duration,
        shown: Option<Tick>,
        is_stalled: bool,
        is_caught_up: bool,
    ) {
        let report = &mut self.report;
        let since_began = self.began_at.map(|at| (now - at).as_millis() as u64);
        if self.first_input.is_some() && shown >= self.first_input {
            report.playing_after_ms = report.playing_after_ms.or(since_began);
        }
        if is_caught_up {
            report.caught_up_after_ms = report.caught_up_after_ms.or(since_began);
        }
        let has_begun = report.playing_after_ms.is_some() || report.caught_up_after_ms.is_some();
        if !is_stalled || !has_begun {
            self.moved_at = now;
        }
        self.is_stalled = is_stalled;
        let stall = now - self.moved_at;
        if has_begun && !self.is_loading {
            report.frames += 1;
            report.stalled_frames += u64::from(is_stalled);
            report.longest_stall_ms = report.longest_stall_ms.max(stall.as_millis() as u64);
        }
        report.paused_ms = (stall > NOTICEABLE).then_some(stall.as_millis() as u64);
    }

    /// Counts a repair, unless there have been too many.
    pub fn may_repair(&mut self, now: Duration) -> bool {
        self.repairs.retain(|&at| now - at < MOST_REPAIRS.1);
        self.repairs.push_back(now);
        self.repairs.len() <= MOST_REPAIRS.0
    }
}
