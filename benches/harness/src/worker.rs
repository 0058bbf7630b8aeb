//! Each sample of `compare` runs in a process of its own, so that its peak memory is its own and
//! its crash is nobody else's.

use std::{
    env,
    process::{Command, Stdio},
};

use serde::{Deserialize, Serialize};

use crate::{
    Failure, Workload, files,
    session::{self, Plan, Sample},
};

/// The hidden flag of `compare` that makes a process a worker.
pub const FLAG: &str = "worker";

/// Starts the line with the reply, as the game may print too.
const REPLY_MARK: &str = "polyecs-bench reply: ";

const STDERR_LINES_KEPT: usize = 6;

#[derive(Serialize, Deserialize)]
pub struct Order {
    pub backend: String,
    pub size: u64,
    pub profile: bool,
}

#[derive(Serialize, Deserialize)]
enum Reply {
    Done(Box<Sample>),
    Failed { message: String, is_input: bool },
}

pub fn serve<W: Workload>(workload: &W, order: &str, mut plan: Plan) -> Result<(), Failure> {
    let order: Order =
        serde_json::from_str(order).map_err(|_| Failure::input("`--worker` is for `compare`'s own use"))?;
    W::check_size(order.size).map_err(Failure::input)?;
    (plan.setup.size, plan.profile) = (order.size, order.profile);
    let reply = match session::measure(workload, &order.backend, &plan) {
        Ok((sample, _)) => Reply::Done(Box::new(sample)),
        Err(failure) => Reply::Failed { message: failure.to_string(), is_input: failure.is_input() },
    };
    files::print(&format!("\n{REPLY_MARK}{}\n", serde_json::to_string(&reply).expect("plain data")))
}

pub fn request(order: &Order) -> Result<Sample, Failure> {
    let flag = format!("--{FLAG}={}", serde_json::to_string(order).expect("plain data"));
    let arguments = env::args_os().skip(1).filter(|argument| argument != "--");
    let output = env::current_exe()
        .and_then(|program| {
            Command::new(program)
                .args(arguments)
                .arg(flag)
                .env("RUST_BACKTRACE", "0")
                .stdin(Stdio::null())
                .output()
        })
        .map_err(|error| Failure::other(format!("cannot start a process for it: {error}")))?;

    let stdout = String::from_utf8_lossy(&output.stdout);
    let reply =
        stdout.lines().rev().find_map(|line| serde_json::from_str(line.strip_prefix(REPLY_MARK)?).ok());
    match reply.filter(|_| output.status.success()) {
        Some(Reply::Done(sample)) => Ok(*sample),
        Some(Reply::Failed { message, is_input: true }) => Err(Failure::input(message)),
        Some(Reply::Failed { message, .. }) => Err(Failure::other(message)),
        None => {
            let stderr = String::from_utf8_lossy(&output.stderr);
            let lines: Vec<_> =
                stderr.lines().filter(|line| !line.is_empty() && !line.contains("RUST_BACKTRACE")).collect();
            let last_words = lines[lines.len().saturating_sub(STDERR_LINES_KEPT)..].join(" ");
            Err(Failure::other(format!("it crashed ({}) {last_words}", output.status).trim_end()))
        }
    }
}
