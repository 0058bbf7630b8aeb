//! Each game of `compare` is played in a process of its own, so that its peak memory and its statics are its own, and
//! its crash is nobody else's.

mod child;
pub mod player;

use std::{
    io::{self, Write},
    num::NonZeroU64,
    process,
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

use self::child::Worker;
use crate::{
    Failure, Workload,
    divergence::{self, Rivals},
    files,
    game::Plan,
    measure,
    order::Orders,
};

/// The hidden flag of `compare` that makes a process a worker.
pub const FLAG: &str = "worker";

/// Starts the line with the reply, as the game may print too.
const REPLY_MARK: &str = "polyecs-bench reply: ";

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub size: u64,
    pub orders: Option<Orders>,
    pub job: Job,
}

#[derive(Serialize, Deserialize)]
pub enum Job {
    /// Gives a `Sample`.
    Measure {
        backend: String,
        profile: bool,
    },
    /// Gives a `Trial`.
    Try {
        backend: String,
    },
    /// Makes each move that it is sent.
    Play {
        backend: String,
    },
    /// These two give a `Parting`. They have the games played by workers of their own.
    FindTick {
        rivals: Rivals,
    },
    FindSystem {
        rivals: Rivals,
        tick: NonZeroU64,
    },
}

#[derive(Serialize, Deserialize)]
enum Reply {
    Done(Value),
    Failed { message: String, is_input: bool },
}

pub fn serve<W: Workload>(workload: &W, request: &str, mut plan: Plan) -> Result<(), Failure> {
    let Request { size, orders, job } =
        serde_json::from_str(request).map_err(|_| Failure::input("`--worker` is for `compare`'s own use"))?;
    W::check_size(size).map_err(Failure::input)?;
    end_with_compare();
    (plan.setup.size, plan.orders) = (size, orders);
    let outcome = match &job {
        Job::Measure { backend, profile } => {
            measure::sample(workload, backend, &Plan { profile: *profile, ..plan })
                .map(|(sample, _)| value(&sample))
        }
        Job::Try { backend } => measure::trial(workload, backend, &plan).map(|trial| value(&trial)),
        Job::Play { backend } => player::serve(workload, backend, &plan).map(|()| Value::Null),
        Job::FindTick { rivals } => divergence::first_tick(rivals, &plan).map(|parting| value(&parting)),
        Job::FindSystem { rivals, tick } => {
            divergence::first_system(rivals, &plan, tick.get()).map(|parting| value(&parting))
        }
    };
    reply(outcome)
}

/// `T` is what the job gives.
pub fn ask<T: DeserializeOwned>(request: &Request) -> Result<T, Failure> {
    let mut worker = Worker::start(request)?;
    worker.close_input();
    let answer = worker.answer()?;
    worker.finish()?;
    T::deserialize(answer).map_err(Failure::other)
}

fn reply(outcome: Result<Value, Failure>) -> Result<(), Failure> {
    let reply = outcome.map_or_else(
        |failure| Reply::Failed { message: failure.to_string(), is_input: failure.is_input() },
        Reply::Done,
    );
    files::print(&format!("\n{REPLY_MARK}{}\n", value(&reply)))
}

fn value(data: &impl Serialize) -> Value {
    serde_json::to_value(data).expect("plain data")
}

/// However `compare` ends, nobody then reads this process's output, and a write to it fails.
fn end_if_compare_has() {
    if io::stdout().write_all(b"\n").is_err() {
        process::exit(1);
    }
}

/// Without a thread, as a second one slows glibc's `malloc`.
#[cfg(target_os = "linux")]
fn end_with_compare() {
    _ = rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL));
    end_if_compare_has();
}

#[cfg(not(target_os = "linux"))]
fn end_with_compare() {
    std::thread::spawn(|| {
        loop {
            end_if_compare_has();
            std::thread::sleep(std::time::Duration::from_millis(250));
        }
    });
}
