//! Watch the village, and move it from one ECS library to another while it runs.

#![forbid(unsafe_code)]

use std::process::ExitCode;

use polyecs_bench::Failure;
use village_viewer::cli;

fn main() -> ExitCode {
    cli::execute(&cli::command().get_matches()).map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}
