//! The village: the game of Petr Kotáb's thesis, written once for every backend.

#![forbid(unsafe_code)]

use std::process::ExitCode;

use polyecs_bench::Failure;
use village::app::cli;

fn main() -> ExitCode {
    cli::execute(&cli::command().get_matches()).map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}
