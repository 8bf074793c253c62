//! A game with 257 kinds of entity, in groups.

use instep_core::prelude::*;
use instep_core::{AnyWorld, Dump, Group, Query, Rules, Traits};

struct Zoo;

trait Animal {
    fn meals(&self) -> u32;
}

impl Query<Zoo> for dyn Animal {
    type Message = ();
}

#[derive(State)]
struct Keeper;

impl Entity<Zoo> for Keeper {
    type Message = ();

    fn tick(&mut self, cx: &mut Cx<Zoo>) {
        (cx.near::<dyn Animal>(Vec2::ZERO, fx!(5))).for_each(|(id, _)| cx.send(id, ()));
    }
}

macro_rules! zoo {
    ($($house:ident: $($kind:ident)*;)*) => {
        $(type $house = Group<($($kind),*)>;)*

        $($(
            #[derive(State)]
            struct $kind(Vec2, u32);

            impl Animal for $kind {
                fn meals(&self) -> u32 {
                    self.1
                }
            }

            impl Entity<Zoo> for $kind {
                type Message = ();

                fn receive(&mut self, _: &[()], _: &mut Cx<Zoo>) {
                    self.1 += 1;
                }

                fn position(&self) -> Option<Vec2> {
                    Some(self.0)
                }

                fn traits(traits: &mut Traits<Zoo, Self>) {
                    traits.add::<dyn Animal>(|it| it, |meal| meal);
                }
            }
        )*)*

        impl Game for Zoo {
            const NAME: &'static str = "zoo";
            type Entities = (Keeper, $($house),*);
            type Input = Pad;
            type Cue = ();
            type Assets = ();
            type Settings = ();
            type Player = ();

            fn start(cx: &mut Hook<Self>) {
                cx.spawn(Keeper);
                for x in [1, 9] {
                    $($(cx.spawn($kind(Vec2::X * x, 0));)*)*
                }
            }
        }
    };
}

zoo! {
    HouseA: Aa Ab Ac Ad Ae Af Ag Ah Ai Aj Ak Al Am An Ao Ap;
    HouseB: Ba Bb Bc Bd Be Bf Bg Bh Bi Bj Bk Bl Bm Bn Bo Bp;
    HouseC: Ca Cb Cc Cd Ce Cf Cg Ch Ci Cj Ck Cl Cm Cn Co Cp;
    HouseD: Da Db Dc Dd De Df Dg Dh Di Dj Dk Dl Dm Dn Do Dp;
    HouseE: Ea Eb Ec Ed Ee Ef Eg Eh Ei Ej Ek El Em En Eo Ep;
    HouseF: Fa Fb Fc Fd Fe Ff Fg Fh Fi Fj Fk Fl Fm Fn Fo Fp;
    HouseG: Ga Gb Gc Gd Ge Gf Gg Gh Gi Gj Gk Gl Gm Gn Go Gp;
    HouseH: Ha Hb Hc Hd He Hf Hg Hh Hi Hj Hk Hl Hm Hn Ho Hp;
    HouseI: Ia Ib Ic Id Ie If Ig Ih Ii Ij Ik Il Im In Io Ip;
    HouseJ: Ja Jb Jc Jd Je Jf Jg Jh Ji Jj Jk Jl Jm Jn Jo Jp;
    HouseK: Ka Kb Kc Kd Ke Kf Kg Kh Ki Kj Kk Kl Km Kn Ko Kp;
    HouseL: La Lb Lc Ld Le Lf Lg Lh Li Lj Lk Ll Lm Ln Lo Lp;
    HouseM: Ma Mb Mc Md Me Mf Mg Mh Mi Mj Mk Ml Mm Mn Mo Mp;
    HouseN: Na Nb Nc Nd Ne Nf Ng Nh Ni Nj Nk Nl Nm Nn No Np;
    HouseO: Oa Ob Oc Od Oe Of Og Oh Oi Oj Ok Ol Om On Oo Op;
    HouseP: Pa Pb Pc Pd Pe Pf Pg Ph Pi Pj Pk Pl Pm Pn Po Pp;
}

#[test]
fn every_kind_is_found_sent_to_stored_and_joined() {
    let mut zoo = Scenario::<Zoo>::new();
    zoo.run(3);
    let fed = zoo.all::<dyn Animal>().filter(|(_, it)| it.meals() == 3);
    assert_eq!((fed.count(), zoo.all::<dyn Animal>().len()), (256, 512));
    let (last, _) = zoo.near::<Pp>(Vec2::ZERO, fx!(5)).next().unwrap();
    zoo.remove(last);
    assert_eq!(zoo.all::<Pp>().len(), 1);

    let (rules, world): (_, &dyn AnyWorld) = (Rules::of::<Zoo>().unwrap(), &*zoo);
    let dump = Dump::read(rules.layout(), &world.snapshot()).unwrap();
    assert_eq!(&*dump.entities().last().unwrap().kind, "Pp");
    let parts = world.nearest_first(&[], Fx::ONE);
    let [near, rest] = [0, 1].map(|part| {
        let mut bytes = Vec::new();
        parts.write_part(part, &mut bytes);
        bytes
    });
    let mut joined = rules.restore(&near).unwrap();
    joined.append_part(&rest).unwrap();
    joined.sort_parts();
    assert_eq!(joined.hash(), world.hash());
}

#[test]
#[ignore = "a measurement: run it with --nocapture"]
fn build_time_for_each_kind() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("zoo");
    std::fs::create_dir_all(folder.join("src")).unwrap();
    let manifest = format!(
        "package = {{ name = 'zoo', edition = '2024' }}
        dependencies.instep = {{ package = 'instep-core', path = '{}' }}
        profile.dev = {{ opt-level = 1, debug = false, incremental = false, codegen-units = 1 }}
        [workspace]",
        env!("CARGO_MANIFEST_DIR")
    );
    std::fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    let (game, _) = include_str!("many_kinds.rs")
        .split_once("\nzoo! {")
        .unwrap();
    // The first build is of the dependencies.
    for side in [2, 8, 16, 22] {
        let house = |h| String::from_iter((0..side).map(|k| format!(" Kind{h}x{k}")));
        let houses = String::from_iter((0..side).map(|h| format!("House{h}:{};", house(h))));
        let source = format!(
            "{game} extern crate instep as instep_core; zoo! {{ {houses} }} fn main() {{ Rules::of::<Zoo>().unwrap(); }}"
        );
        std::fs::write(folder.join("src/main.rs"), source).unwrap();
        let (start, mut cargo) = (
            std::time::Instant::now(),
            std::process::Command::new("cargo"),
        );
        let built = cargo.arg("build").current_dir(&folder).output().unwrap();
        assert!(
            built.status.success(),
            "{}",
            String::from_utf8_lossy(&built.stderr)
        );
        let (kinds, time) = (side * side, start.elapsed());
        println!("{kinds} kinds: {time:.1?}, {:.0?} each", time / kinds);
    }
}
