//! A computer player. It gives the same orders as a mouse does, at most one a second.

use instep::prelude::*;

use super::{Aim, Command, Fort, Forts, Keeper, Relic, Soldier, nearest};

const SQUADS: u32 = 3;
const DEFENCE_RADIUS: Fx = fx!(9);

pub(super) fn play(world: &World<Forts>, seat: Seat, tick: Tick) -> Option<Command> {
    let turn = (tick + u32::from(seat.get()) * 7).get();
    let squad = turn
        .is_multiple_of(Forts::TICK_RATE)
        .then_some(turn / Forts::TICK_RATE % SQUADS)?;
    let free_hands = world
        .all::<Soldier>()
        .map(|(_, soldier)| soldier)
        .filter(|soldier| soldier.seat == seat && soldier.load.is_none());
    let (members, others): (Vec<&Soldier>, Vec<&Soldier>) =
        free_hands.partition(|soldier| u32::from(soldier.rank) % SQUADS == squad);
    let aim = choose(world, members.first()?, &others)?;
    let soldiers: Vec<_> = members
        .iter()
        .filter(|soldier| soldier.aim != Some(aim))
        .map(|soldier| soldier.badge)
        .collect();
    (!soldiers.is_empty()).then_some(Command::Order { soldiers, aim })
}

/// Defend the fort; or fetch a relic that no other squad is after; or join in after any that is at
/// large; or steal one.
fn choose(world: &World<Forts>, leader: &Soldier, others: &[&Soldier]) -> Option<Aim> {
    let (_, home) = world.of_seat::<Fort>(leader.seat)?;
    if let Some((_, intruder)) = Soldier::nearest_foe(leader.seat, home.at(), DEFENCE_RADIUS, world)
    {
        return Some(Aim::Attack(intruder.badge));
    }
    let wanted = world
        .all::<Relic>()
        .filter(|(_, relic)| match relic.keeper {
            Keeper::Nobody => true,
            Keeper::Soldier(bearer) => world
                .get(bearer)
                .is_some_and(|bearer| bearer.seat != leader.seat),
            Keeper::Fort(_) => false,
        });
    let unclaimed = wanted
        .clone()
        .filter(|&(id, _)| others.iter().all(|other| other.aim != Some(Aim::Fetch(id))));
    if let Some((relic, _)) = nearest(leader.at, unclaimed).or_else(|| nearest(leader.at, wanted)) {
        return Some(Aim::Fetch(relic));
    }
    let abroad = world
        .all::<Relic>()
        .filter(|(_, relic)| matches!(relic.keeper, Keeper::Fort(seat) if seat != leader.seat));
    nearest(leader.at, abroad).map(|(relic, _)| Aim::Fetch(relic))
}
