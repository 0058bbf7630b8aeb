//! Despawning the root of a chain of children. The time is linear if ten times the length takes about ten
//! times as long; if it were quadratic, that would take a hundred.

use std::time::{Duration, Instant};

use polyecs::prelude::*;

use super::Form;
use crate::subject::Subject;

struct Chain<B: Backend> {
    world: World<B>,
    len: usize,
    despawned: usize,
}

impl<B: Backend> Subject for Chain<B> {
    fn run(&mut self, runs: u64) -> Duration {
        let run = |_| {
            let root = self.world.spawn(());
            (0..self.len).fold(root, |parent, _| self.world.spawn((ChildOf::new(parent),)));
            let (before, start) = (self.world.len(), Instant::now());
            self.world.despawn(root).expect("it is alive");
            let time = start.elapsed();
            self.despawned = before - self.world.len();
            time
        };
        (0..runs).map(run).sum()
    }

    fn check(&self) {
        assert_eq!(self.despawned, self.len + 1);
    }
}

pub fn forms() -> Vec<Form> {
    let mut forms = Vec::new();
    polyecs::for_each_backend!(B => {
        let case = format!("despawn_chain/{}", B::NAME).leak();
        forms.extend([(10_000, (&[][..], None)), (100_000, (&["10000"][..], Some(20.0)))].map(|(len, against)| Form {
            case,
            name: len.to_string(),
            against,
            make: Box::new(move || Box::new(Chain::<B> { world: World::new(), len, despawned: 0 })),
        }));
    });
    forms
}
