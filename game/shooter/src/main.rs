//! The shooter: the game of Adamek's thesis, headless and deterministic.
//!
//! `rules` holds its arithmetic. `ecs` arranges that as systems and `objects` as objects, so that the
//! two differ in their design and in nothing else.

#![forbid(unsafe_code)]

mod ecs;
mod objects;
mod rules;
#[cfg(test)]
mod tests;
mod workload;

fn main() -> std::process::ExitCode {
    polyecs_bench::main(workload::Shooter)
}
