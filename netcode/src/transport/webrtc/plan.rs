//! Whom a peer should call. Anyone answers a call; these rules alone give a room its shape.

use crate::transport::{
    Role,
    messages::{Member, MemberId},
};

/// How many other players a peer calls when it can reach no host, or only watches through the server.
const RELAYS: usize = 3;

/// Any number of these may come from the lobby, and all their packets cost the server.
fn is_onlooker(member: &Member) -> bool {
    member.role == Role::Spectator && member.is_relayed
}

/// The members that `me` should have a link to, and is the one to call.
///
/// `members` are in order of arrival. `misses` counts the calls to a member that failed or are overdue.
pub fn callees(
    me: Member,
    members: &[Member],
    has_host: bool,
    misses: impl Fn(MemberId) -> u32,
) -> Vec<MemberId> {
    let earlier = members.iter().take_while(|member| member.id != me.id);
    let earlier = earlier.filter(|member| !is_onlooker(member));
    if me.role == Role::Host {
        return earlier
            .filter(|member| member.role == Role::Host)
            .map(|member| member.id)
            .collect();
    }
    if has_host {
        return Vec::new();
    }
    // Each peer ranks the others differently, which spreads the load.
    let best_first = |role| {
        let others = members
            .iter()
            .filter(|member| member.role == role && member.id != me.id);
        let mut ids: Vec<_> = others.map(|member| member.id).collect();
        ids.sort_by_key(|&id| (misses(id), id.0 ^ me.id.0));
        ids
    };
    match best_first(Role::Host).first() {
        None if is_onlooker(&me) => best_first(Role::Player).into_iter().take(RELAYS).collect(),
        None => {
            let useful = |member: &&Member| me.role == Role::Player || member.role == Role::Player;
            earlier.filter(useful).map(|member| member.id).collect()
        }
        Some(&host) if misses(host) == 0 => vec![host],
        Some(&host) => [host]
            .into_iter()
            .chain(best_first(Role::Player).into_iter().take(RELAYS))
            .collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Role::{Host, Player, Spectator};

    fn plan(roles: &[Role], me: usize, has_host: bool, unreachable: &[u64]) -> Vec<u64> {
        let members: Vec<_> = (0..)
            .zip(roles)
            .map(|(id, &role)| Member {
                id: MemberId(id),
                role,
                is_relayed: false,
            })
            .collect();
        let misses = |id: MemberId| u32::from(unreachable.contains(&id.0));
        callees(members[me], &members, has_host, misses)
            .iter()
            .map(|id| id.0)
            .collect()
    }

    #[test]
    fn in_a_mesh_each_calls_those_who_came_before() {
        let room = [Player, Spectator, Player, Spectator];
        assert_eq!(plan(&room, 0, false, &[]), [0; 0]);
        assert_eq!(plan(&room, 2, false, &[]), [0, 1]);
        assert_eq!(
            plan(&room, 3, false, &[]),
            [0, 2],
            "spectators have nothing to tell each other"
        );
    }

    #[test]
    fn players_spread_over_hosts_and_hosts_call_each_other() {
        let room = [Host, Host, Player, Player];
        assert_eq!(plan(&room, 1, false, &[]), [0]);
        assert_eq!(plan(&room, 2, false, &[]), [0]);
        assert_eq!(plan(&room, 3, false, &[]), [1]);
        assert_eq!(plan(&room, 3, true, &[]), [0; 0]);
    }

    #[test]
    fn a_player_out_of_reach_tries_another_host_and_then_players() {
        let room = [Host, Host, Player, Player];
        assert_eq!(plan(&room, 2, false, &[0]), [1]);
        assert_eq!(plan(&room, 2, false, &[0, 1]), [0, 3]);
    }
}
