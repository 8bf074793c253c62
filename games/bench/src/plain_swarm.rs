//! The swarm with no framework, as a good user of ggrs would write it: `Vec`s of `Copy` structs that
//! change in place, and a grid that spares most particles any look at a ship.

use anyhow::ensure;
use instep_core::{Pad, World};

use crate::baseline::{Simulation, Stepped};
use crate::player::Stick;
use crate::swarm::{Counts, Grid, Particle, Ship, Swarm, particles};

#[derive(Clone)]
pub struct PlainSwarm {
    ships: Vec<Ship>,
    particles: Vec<Particle>,
}

impl PlainSwarm {
    pub fn new(counts: &Counts) -> Self {
        Self {
            ships: vec![Ship::new(0), Ship::new(1)],
            particles: particles(counts).collect(),
        }
    }

    /// Plays `scripts` here and in `ours`, and compares every bit of every ship and particle.
    pub fn check_against(
        mut self,
        mut ours: Stepped,
        scripts: [&[Stick]; 2],
    ) -> anyhow::Result<()> {
        for (&first, &second) in scripts[0].iter().zip(scripts[1]) {
            self.advance([first, second]);
            ours.advance([first, second]);
        }
        let world: &World<Swarm> = ours.world.typed();
        let mut theirs = Vec::from_iter(world.all::<Particle>().map(|(_, particle)| *particle));
        theirs.sort();
        self.particles.sort();
        let is_found = |ship: &Ship| world.all::<Ship>().any(|(_, other)| other == ship);
        ensure!(
            self.particles == theirs && self.ships.iter().all(is_found),
            "the baseline computes another world"
        );
        Ok(())
    }
}

impl Simulation for PlainSwarm {
    fn advance(&mut self, sticks: [Stick; 2]) {
        let grid = Grid::of(&self.ships);
        for particle in &mut self.particles {
            if grid.has_wind(particle.at) {
                self.ships.iter().for_each(|ship| particle.feel(ship));
            }
            particle.drift();
        }
        for (ship, [x, y, _]) in self.ships.iter_mut().zip(sticks) {
            ship.steer(Pad::NEUTRAL.with_stick(x as i8, y as i8));
        }
    }

    fn copy_from(&mut self, source: &Self) {
        self.ships.clone_from(&source.ships);
        self.particles.clone_from(&source.particles);
    }
}

#[test]
fn the_baseline_computes_the_same_world_and_another_is_noticed() {
    let counts = Counts {
        moving: 2000,
        ..Counts::default()
    };
    // The ships meet in the middle, so that some particles feel both.
    let scripts = [&[[127, 3, 0]; 900][..], &[[129, 0, 0]; 900]];
    let check = |plain: PlainSwarm| {
        let rules = instep_core::Rules::with_assets::<Swarm>(());
        let world = rules.start(0, &instep_core::state::to_bytes(&counts));
        plain.check_against(Stepped::new(world.unwrap()), scripts)
    };
    let mut plain = PlainSwarm::new(&counts);
    check(plain.clone()).unwrap();
    plain.particles[7].at.x += instep_core::Fx::from_bits(1);
    assert!(check(plain).is_err());
}
