//! Play the shooter, on the ECS library of your choice.

#![forbid(unsafe_code)]

use std::process::ExitCode;

use polyecs_bench::Failure;
use shooter_viewer::cli;

fn main() -> ExitCode {
    cli::execute(&cli::command().get_matches()).map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}
