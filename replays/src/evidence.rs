//! The other side of a desync, from the world that it handed over.

use instep_core::{Edition, Origin, Tick};

use crate::Replay;
use crate::format::{self, Part};
use crate::frames::Frames;
use crate::inputs::Packer;

impl Replay {
    /// The first desync as the other peer had it, if that handed its evidence over: a replay of the
    /// moment, to [`diff`](crate::diff) against this one.
    ///
    /// It has this file's inputs, from the last tick that both agreed on until a second after the next.
    pub fn other_side(&self) -> Option<Self> {
        let mut evidence = self.line().evidence.iter();
        let (tick, at, stretch) =
            evidence.find_map(|(&tick, &at)| Some((tick, at, self.stretch(tick).ok()?)))?;
        let Part::Evidence(agreed, theirs) = self.part(at) else {
            unreachable!("only evidence is indexed as evidence");
        };
        let mut file = Frames::new(Vec::new());
        file.write(&self.part(format::first_frame(self.bytes()).ok()?));
        stretch.patch.inspect(|&at| file.write(&self.part(at)));
        file.write(&Part::Match(self.match_id()));
        if stretch.edition != Edition::First as u8 {
            file.write(&Part::Edition(stretch.edition));
        }
        let write_ticks = |file: &mut Frames<_>, after: Tick, last| {
            self.visit_inputs(stretch, after.next(), last, |_, input| {
                let mut one = Packer::default();
                one.push(input);
                one.write(file, None);
                true
            });
        };
        let shared = agreed.and_then(|agreed| stretch.worlds.get(&agreed));
        match shared.map(|&at| self.part(at)) {
            Some(Part::Begin(_, own) | Part::Snapshot(own)) if own.tick < tick => {
                let agreed = own.tick;
                file.write(&Part::Begin(Origin::Joined, own));
                write_ticks(&mut file, agreed, tick);
                file.write(&Part::Snapshot(theirs));
            }
            _ => file.write(&Part::Begin(Origin::Joined, theirs)),
        }
        write_ticks(&mut file, tick, tick + self.identity().tick_rate);
        file.write(&Part::Desync(tick));
        file.write(&Part::End);
        Self::new(file.out, self.folder().map(Into::into)).ok()
    }
}
