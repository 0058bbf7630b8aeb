use crate::{
    Failure, Workload,
    session::{self, Plan},
};

/// Plays two backends side by side, and gives the first tick after which their checksums differ.
/// Tick 0 is the world as it was set up.
pub fn first_tick<W: Workload>(
    workload: &W,
    backends: [&str; 2],
    plan: &Plan,
) -> Result<Option<u64>, Failure> {
    let mut first = session::start(workload, backends[0], plan)?;
    let mut second = session::start(workload, backends[1], plan)?;
    for tick in 0..=plan.warmup + plan.ticks {
        if tick > 0 {
            first.tick()?;
            second.tick()?;
        }
        if first.state() != second.state() {
            return Ok(Some(tick));
        }
    }
    Ok(None)
}
