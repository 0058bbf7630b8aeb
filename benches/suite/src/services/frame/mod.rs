//! A mixed frame of loops, lookups, tags and respawns, in the shape of SkyECS's Compare-ECS. Every form has to end as
//! the same frames on a plain list do.

mod ours;
mod script;
#[cfg(feature = "hecs")]
mod sky;

use std::time::{Duration, Instant};

use polyecs::Backend;

use self::script::{Phase, Scale, State};
use super::Form;
use crate::subject::Subject;

const PEERS: [&str; 2] = ["sky_ecs", "sky_ecs, tuned"];

trait Game {
    fn play(&mut self, phase: Phase);
    fn state(&self) -> State;
}

/// It always plays whole frames, so that a phase meets the caches as the others have left them.
struct Frames {
    game: Box<dyn Game>,
    scale: Scale,
    /// `None` for the whole frame.
    timed: Option<Phase>,
    played: u64,
}

impl Subject for Frames {
    fn run(&mut self, runs: u64) -> Duration {
        self.played += runs;
        let (start, mut in_phase) = (Instant::now(), Duration::ZERO);
        for phase in (0..runs).flat_map(|_| Phase::ALL) {
            let start = (Some(phase) == self.timed).then(Instant::now);
            self.game.play(phase);
            in_phase += start.map_or(Duration::ZERO, |start| start.elapsed());
        }
        if self.timed.is_some() { in_phase } else { start.elapsed() }
    }

    fn check(&self) {
        assert!(self.game.state() == script::expected(self.scale, self.played));
    }
}

pub fn forms() -> Vec<Form> {
    type Start = fn(Scale) -> Box<dyn Game>;

    let mut games: Vec<(&str, Start)> = vec![
        #[cfg(feature = "hecs")]
        (PEERS[0], sky::start::<false>),
        #[cfg(feature = "hecs")]
        (PEERS[1], sky::start::<true>),
    ];
    polyecs::for_each_backend!(B => games.push((B::NAME, ours::start::<B>)));

    let usual = Scale { entities: 65_536, edits: 128 };
    let cases = [
        ("frame_65536/whole", usual, None),
        ("frame_65536/loops", usual, Some(Phase::Loops)),
        ("frame_65536/lookups", usual, Some(Phase::Lookups)),
        ("frame_65536/tags", usual, Some(Phase::Tags)),
        ("frame_65536/respawns", usual, Some(Phase::Respawns)),
        ("frame_65536/tenfold_edits", Scale { edits: 1280, ..usual }, None),
        ("frame_1000/whole", Scale { entities: 1000, edits: 2 }, None),
        ("frame_1000000/whole", Scale { entities: 1_000_000, edits: 1953 }, None),
    ];
    let form =
        |(case, scale, timed): (&'static str, Scale, Option<Phase>), (name, start): (&str, Start)| Form {
            case,
            name: name.to_owned(),
            against: if PEERS.contains(&name) {
                (&[], None)
            } else {
                (&PEERS, (name == "dense").then_some(if timed.is_some() { 1.0 } else { 0.9 }))
            },
            make: Box::new(move || Box::new(Frames { game: start(scale), scale, timed, played: 0 })),
        };
    cases.into_iter().flat_map(|case| games.iter().map(move |game| form(case, *game))).collect()
}
