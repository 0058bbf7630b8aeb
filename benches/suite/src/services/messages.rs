//! Publishing 1,000 messages to one mailbox, among others that want other keys, and reading them.

use polyecs::prelude::*;

use super::{Form, subject};

const MESSAGES: u32 = 1000;

#[derive(Message, Clone, Debug)]
struct Hit {
    #[key]
    victim: u32,
    #[key]
    team: u8,
    damage: u64,
}

struct State {
    post: Post,
    wanted: Mailbox<Hit>,
    others: Vec<Mailbox<Hit>>,
    total: u64,
}

pub fn forms() -> Vec<Form> {
    let form = |others: u32, against| Form {
        case: "publish",
        name: format!("among {others}"),
        against,
        make: Box::new(move || {
            let post = Post::new();
            // Every message is about another victim, so that the index is not probed in one place only.
            let others = (0..others).map(|other| match Hit::pattern().victim(MESSAGES + other) {
                pattern if other % 2 == 0 => post.subscribe(pattern),
                pattern => post.subscribe(pattern.team(1)),
            });
            let state = State {
                others: others.collect(),
                wanted: post.subscribe(Hit::pattern().team(1)),
                post,
                total: 0,
            };
            subject(state, step, |state, runs| {
                state.total == runs * u64::from(MESSAGES) && state.others.iter().all(Mailbox::is_empty)
            })
        }),
    };
    vec![form(10, (&[], None)), form(10_000, (&["among 10"], Some(2.0)))]
}

fn step(state: &mut State) {
    (0..MESSAGES).for_each(|victim| state.post.publish(Hit { victim, team: 1, damage: 1 }));
    state.total += state.wanted.read().map(|hit| hit.damage).sum::<u64>();
}
