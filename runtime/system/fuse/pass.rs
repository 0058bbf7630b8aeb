//! Takes some kernels through the data together.

use super::kernel::{Kernel, Pass, ROWS_PER_STRETCH, Rank};
use crate::{
    backend::Store,
    system::{
        Body,
        param::{Context, Phase},
        rows::has_wide_copy,
    },
};

/// So few rows that the processor fetches the next ones of every column while it works on these.
const BLOCK: usize = 64;
/// So many rows pay for setting a pass up.
const ROWS_PER_PASS: usize = 4096;

/// A kernel as the body of one system. A run that gives `None` has done nothing.
pub(crate) struct Fused<K>(pub(crate) K);

impl<S: Store, K: Kernel<S>> Body<S> for Fused<K> {
    fn handle(&mut self, phase: &mut Phase<'_, S>) {
        if let Phase::Declare(access) = phase {
            access.takes_turns = true;
        }
        self.0.handle(phase);
    }

    unsafe fn run(&mut self, context: &Context<'_, S>) -> Option<()> {
        // SAFETY: as the caller promises.
        let mut pass = unsafe { self.0.begin(context.shorten()) }.filter(pays)?;
        let is_wide = has_wide_copy();
        while let Some((rank, len)) = next_run(&pass) {
            pass.take(rank, len);
            // SAFETY: it has just taken so many, and the processor can run the copy.
            unsafe { if is_wide { wide_blocks(&pass, len) } else { blocks(&pass, false, len) } }
        }
        Some(())
    }
}

/// Whether it is faster than the systems' own loops.
fn pays(pass: &impl Pass) -> bool {
    let (mut most_rows, mut most_stretches) = (0, 0);
    pass.sizes(&mut |rows, stretches| {
        (most_rows, most_stretches) = (rows.max(most_rows), stretches.max(most_stretches));
    });
    most_rows >= ROWS_PER_PASS + most_stretches * ROWS_PER_STRETCH
}

/// The lowest rank that is left, and how far from there the same systems go on.
fn next_run(pass: &impl Pass) -> Option<(Rank, usize)> {
    let mut lowest = None;
    pass.upcoming(&mut |rank, _| lowest = Some(lowest.map_or(rank, |lowest: Rank| lowest.min(rank))));
    let (lowest, mut shortest) = (lowest?, usize::MAX);
    pass.upcoming(&mut |(table, row), len| {
        if table == lowest.0 {
            shortest = shortest.min(if row == lowest.1 { len } else { row - lowest.1 });
        }
    });
    Some((lowest, shortest))
}

/// # Safety
///
/// The pass must have just taken `len` rows. With `is_wide`, the processor must be able to run the wide loops.
#[inline(always)]
unsafe fn blocks(pass: &impl Pass, is_wide: bool, len: usize) {
    // SAFETY: each block is within them.
    unsafe {
        for block in 0..len / BLOCK {
            pass.call(is_wide, block * BLOCK, BLOCK);
        }
        if let odd @ 1.. = len % BLOCK {
            pass.call(is_wide, len - odd, odd);
        }
    }
}

/// The systems' wide loops can be inlined here.
///
/// # Safety
///
/// The pass must have just taken `len` rows, and the processor must be able to run those loops.
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
unsafe fn wide_blocks(pass: &impl Pass, len: usize) {
    // SAFETY: as the caller promises.
    unsafe { blocks(pass, true, len) };
}
