//! The rules, played on small made-up worlds and on generated ones, on every backend.

/// Makes a test of each function, which runs it once per enabled backend.
macro_rules! on_every_backend {
    ($(fn $name:ident<$backend:ident>() $body:block)*) => {$(
        #[test]
        fn $name() {
            fn case<$backend: polyecs::Backend>() $body
            polyecs::for_each_backend!(B => case::<B>());
        }
    )*};
}

mod building;
mod editing;
mod living;
mod meeting;
mod saving;
mod stage;
mod whole_game;
mod working;
