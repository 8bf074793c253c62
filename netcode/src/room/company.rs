//! Who else is in the room, as far as this peer can tell.

use super::net::{Link, Links};
use super::roster::{Member, PeerId, Roster};
use crate::Companion;
use crate::transport::Role;

/// The members in order of arrival, and then the other neighbours.
pub fn list(links: &Links, roster: Option<&Roster>, me: PeerId) -> Vec<Companion> {
    let members = roster.iter().flat_map(|it| &it.members);
    let members = members.filter(|member| member.peer != me);
    let is_member = |link: &Link| members.clone().any(|it| Some(it.peer) == link.peer);
    let of_member = |member: &Member| Companion {
        seats: member.seats.to_vec(),
        role: if member.is_player() {
            Role::Player
        } else {
            Role::Host
        },
        ..links.of_peer(member.peer).map_or(
            Companion {
                is_ready: true,
                ..Companion::default()
            },
            of_link,
        )
    };
    let others = links.all.iter().filter(|it| it.is_alive && !is_member(it));
    (members.clone().map(of_member).chain(others.map(of_link))).collect()
}

fn of_link(link: &Link) -> Companion {
    Companion {
        name: link.name.chars().filter(|it| !it.is_control()).collect(),
        role: link.role,
        seats: Vec::new(),
        is_ready: link.status.is_gathering || link.confirmed().is_some(),
        wants_rematch: link.status.wants_rematch,
        link: Some(link.id),
        ping_ms: link.round_trip.measured().map(|it| it.as_millis() as u32),
        route: None,
    }
}
