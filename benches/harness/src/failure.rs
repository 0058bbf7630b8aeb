use std::{
    fmt,
    io::{self, Write},
    process::ExitCode,
};

/// Why a command failed, and with which exit status.
#[derive(Clone, Debug)]
pub struct Failure {
    message: String,
    status: u8,
}

impl Failure {
    pub(crate) fn no_baseline(name: &str) -> Self {
        Self::other(format!("the workload lists the baseline `{name}`, and does not implement `baseline`"))
    }

    /// A wrong flag, value or input file: exit status 2.
    pub fn input(message: impl fmt::Display) -> Self {
        Self { message: message.to_string(), status: 2 }
    }

    /// Anything else: exit status 1.
    pub fn other(message: impl fmt::Display) -> Self {
        Self { message: message.to_string(), status: 1 }
    }

    /// Prints the message to standard error, and gives the status for `main` to return.
    pub fn report(self) -> ExitCode {
        note(format_args!("error: {self}"));
        ExitCode::from(self.status)
    }

    pub(crate) fn is_input(&self) -> bool {
        self.status == 2
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Failure {}

impl From<polyecs::Error> for Failure {
    fn from(error: polyecs::Error) -> Self {
        Self::other(format_args!("{error:#}"))
    }
}

/// `eprintln!`, without its panic when nobody reads.
pub(crate) fn note(line: impl fmt::Display) {
    _ = writeln!(io::stderr(), "{line}");
}
