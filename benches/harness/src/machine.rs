use std::{env, fmt, fs, thread};

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Machine {
    pub cpu: String,
    pub cores: u64,
    pub rustc: String,
    #[serde(default)]
    pub os: String,
}

impl Machine {
    pub fn this() -> Self {
        Self {
            cpu: linux_field("/proc/cpuinfo", "model name")
                .or_else(|| env::var("PROCESSOR_IDENTIFIER").ok())
                .unwrap_or_else(|| env::consts::ARCH.to_owned()),
            cores: thread::available_parallelism().map_or(1, |cores| cores.get() as u64),
            rustc: env!("POLYECS_BENCH_RUSTC").to_owned(),
            os: env::consts::OS.to_owned(),
        }
    }
}

impl fmt::Display for Machine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cores = format!("{} {}", self.cores, if self.cores == 1 { "core" } else { "cores" });
        let parts = [&self.cpu, &cores, &self.os, &self.rustc].map(String::as_str);
        f.write_str(&parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", "))
    }
}

/// The most memory that this process has had resident, C heaps included. 0 except on Linux.
pub fn peak_bytes() -> u64 {
    let kibibytes = linux_field("/proc/self/status", "VmHWM")
        .and_then(|text| text.strip_suffix(" kB")?.parse::<u64>().ok());
    kibibytes.unwrap_or(0) * 1024
}

fn linux_field(file: &str, name: &str) -> Option<String> {
    let text = fs::read_to_string(file).ok()?;
    let mut fields = text.lines().filter_map(|line| line.split_once(':'));
    fields.find(|(key, _)| key.trim() == name).map(|(_, value)| value.trim().to_owned())
}
