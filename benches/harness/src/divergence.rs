use crate::{Failure, Setup, Workload, session};

/// Plays two backends side by side, and gives the first tick after which their checksums differ.
/// Tick 0 is the world as it was set up.
pub fn first_tick<W: Workload>(
    workload: &W,
    backends: [&str; 2],
    setup: &Setup,
    last_tick: u64,
) -> Result<Option<u64>, Failure> {
    let mut first = session::start(workload, backends[0], setup)?;
    let mut second = session::start(workload, backends[1], setup)?;
    for tick in 0..=last_tick {
        if tick > 0 {
            first.tick()?;
            second.tick()?;
        }
        if first.checksum() != second.checksum() {
            return Ok(Some(tick));
        }
    }
    Ok(None)
}
