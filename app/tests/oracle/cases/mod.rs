//! Each case says what it sees. It sorts wherever bevy leaves an order open, and never says a handle.

#![allow(clippy::type_complexity, clippy::too_many_arguments)]
#![allow(clippy::needless_borrows_for_generic_args, reason = "games pass references, so those are tried")]

use std::{cell::RefCell, fmt::Debug};

use bevy::prelude::*;

thread_local!(static SAID: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) });

macro_rules! say {
    ($($words:tt)*) => {{
        let line = format!($($words)*);
        super::SAID.with_borrow_mut(|said| said.push(line));
    }};
}

pub mod data;
pub mod frames;
pub mod helpers;
pub mod queries;
pub mod random;

/// Errors are said too, and stop nothing.
pub fn record(mut app: App, case: impl FnOnce(App)) -> Vec<String> {
    app.set_error_handler(|_, context| {
        SAID.with_borrow_mut(|said| said.push(format!("error in {}", context.kind())))
    });
    case(app);
    SAID.take()
}

pub fn on_first_backend(case: impl FnOnce(App)) -> Vec<String> {
    record(App::new(), case)
}

#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Id(pub u32);

fn id(world: &World, entity: Entity) -> Option<u32> {
    world.get::<Id>(entity).map(|id| id.0)
}

fn sorted<T: Debug>(items: impl IntoIterator<Item = T>) -> String {
    let mut items: Vec<_> = items.into_iter().map(|item| format!("{item:?}")).collect();
    items.sort();
    items.join(" ")
}

/// Every entity with an `Id`, with those of its parent and its children.
fn family(world: &mut World) -> String {
    let mut all = world.query::<(&Id, Option<&ChildOf>, Option<&Children>)>();
    sorted(all.iter(world).map(|(own, parent, children)| {
        let children = children.map(|it| it.iter().map(|child| id(world, child)).collect::<Vec<_>>());
        (own.0, parent.map(|it| id(world, it.parent())), children)
    }))
}
