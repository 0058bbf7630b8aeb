//! The shooter: the game of Adamek's thesis, headless and deterministic.
//!
//! `rules` holds its arithmetic. `ecs` arranges that as systems, `baselines` as the same systems written by hand,
//! and `objects` as objects, so that they differ in their design and in nothing else.

#![forbid(unsafe_code)]

mod baselines;
mod ecs;
mod objects;
mod rules;
#[cfg(test)]
mod tests;
mod workload;

fn main() -> std::process::ExitCode {
    polyecs_bench::main(workload::Shooter)
}
