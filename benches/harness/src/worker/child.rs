//! A worker's process, as the one that started it sees it.

use std::{
    env,
    io::{self, BufRead, BufReader, Read, Write},
    process::{Child, ChildStdout, Command, ExitStatus, Stdio},
    thread::{self, JoinHandle},
};

use serde::Serialize;
use serde_json::Value;

use super::{FLAG, REPLY_MARK, Reply, Request, value};
use crate::Failure;

const STDERR_LINES_KEPT: usize = 6;

/// It is killed when this is dropped.
pub struct Worker {
    process: Child,
    stdout: BufReader<ChildStdout>,
    /// Read all along, or a game that logs would fill the pipe and wait.
    stderr: Option<JoinHandle<Vec<u8>>>,
}

impl Worker {
    pub fn start(request: &Request) -> Result<Self, Failure> {
        let flag = format!("--{FLAG}=");
        let arguments = env::args_os()
            .skip(1)
            .filter(|argument| argument != "--" && !argument.as_encoded_bytes().starts_with(flag.as_bytes()));
        let mut process = env::current_exe()
            .and_then(|program| {
                Command::new(program)
                    .args(arguments)
                    .arg(format!("{flag}{}", value(request)))
                    .env("RUST_BACKTRACE", "0")
                    .stdin(Stdio::piped())
                    .stdout(Stdio::piped())
                    .stderr(Stdio::piped())
                    .spawn()
            })
            .map_err(|error| Failure::other(format!("cannot start a process for it: {error}")))?;
        let (stdout, mut stderr) = process.stdout.take().zip(process.stderr.take()).expect("both are piped");
        let stderr = thread::spawn(move || {
            let mut bytes = Vec::new();
            _ = stderr.read_to_end(&mut bytes);
            bytes
        });
        Ok(Self { process, stdout: BufReader::new(stdout), stderr: Some(stderr) })
    }

    /// If the worker has gone, [`answer`](Self::answer) says why.
    pub fn send(&mut self, message: &impl Serialize) {
        if let Some(stdin) = &mut self.process.stdin {
            _ = stdin.write_all(format!("{}\n", value(message)).as_bytes());
        }
    }

    /// Nothing more is sent, so a game that reads its standard input finds that empty.
    pub fn close_input(&mut self) {
        self.process.stdin = None;
    }

    pub fn answer(&mut self) -> Result<Value, Failure> {
        let mut lines = (&mut self.stdout).split(b'\n').map_while(Result::ok);
        match lines.find_map(|line| serde_json::from_slice(line.strip_prefix(REPLY_MARK.as_bytes())?).ok()) {
            Some(Reply::Done(answer)) => Ok(answer),
            Some(Reply::Failed { message, is_input: true }) => Err(Failure::input(message)),
            Some(Reply::Failed { message, .. }) => Err(Failure::other(message)),
            None => {
                let status = self.wait()?;
                Err(self.crash(status))
            }
        }
    }

    /// A game can still crash after its answer.
    pub fn finish(mut self) -> Result<(), Failure> {
        match self.wait()? {
            status if status.success() => Ok(()),
            status => Err(self.crash(status)),
        }
    }

    fn wait(&mut self) -> Result<ExitStatus, Failure> {
        self.close_input();
        io::copy(&mut self.stdout, &mut io::sink()).and_then(|_| self.process.wait()).map_err(Failure::other)
    }

    fn crash(&mut self, status: ExitStatus) -> Failure {
        let stderr = self.stderr.take().and_then(|reader| reader.join().ok()).unwrap_or_default();
        let stderr = String::from_utf8_lossy(&stderr);
        let lines: Vec<_> =
            stderr.lines().filter(|line| !line.is_empty() && !line.contains("RUST_BACKTRACE")).collect();
        let last_words = lines[lines.len().saturating_sub(STDERR_LINES_KEPT)..].join(" ");
        Failure::other(format!("it crashed ({status}) {last_words}").trim_end())
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
