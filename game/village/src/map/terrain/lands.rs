//! Labels connected land. It is kept as runs along each row: a label per node would take 270 MB in
//! the largest world.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Biome;

/// A piece of land, in which every node can be walked to from every other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Land(pub u32);

pub struct Lands {
    runs: Vec<Range<u32>>,
    labels: Vec<Land>,
    /// The runs of each row.
    rows: Vec<Range<usize>>,
}

impl Lands {
    pub fn label(biomes: &[Biome], width: usize) -> Self {
        let (mut runs, mut rows) = (Vec::new(), Vec::new());
        for row in biomes.chunks(width) {
            let (first, mut x) = (runs.len(), 0);
            for stretch in row.chunk_by(|a, b| a.is_walkable() == b.is_walkable()) {
                let run = x..x + stretch.len() as u32;
                x = run.end;
                runs.extend(stretch[0].is_walkable().then_some(run));
            }
            rows.push(first..runs.len());
        }

        // Union-find, in which the earliest run of a land is its root.
        let mut parents: Vec<usize> = (0..runs.len()).collect();
        for [upper_row, lower_row] in rows.array_windows() {
            let (mut upper, mut lower) = (upper_row.start, lower_row.start);
            while upper < upper_row.end && lower < lower_row.end {
                if runs[upper].start < runs[lower].end && runs[lower].start < runs[upper].end {
                    let (first, second) = (root(&mut parents, upper), root(&mut parents, lower));
                    parents[first.max(second)] = first.min(second);
                }
                if runs[upper].end < runs[lower].end { upper += 1 } else { lower += 1 }
            }
        }

        let (mut labels, mut count) = (Vec::with_capacity(runs.len()), 0);
        for run in 0..runs.len() {
            let known = labels.get(root(&mut parents, run)).copied();
            labels.push(known.unwrap_or(Land(count)));
            count += u32::from(known.is_none());
        }
        Self { runs, labels, rows }
    }

    pub fn at(&self, x: u32, y: u32) -> Option<Land> {
        let row = self.rows.get(y as usize)?.clone();
        let place = row.start + self.runs[row.clone()].partition_point(|run| run.end <= x);
        (place < row.end && self.runs[place].contains(&x)).then(|| self.labels[place])
    }
}

fn root(parents: &mut [usize], mut run: usize) -> usize {
    while parents[run] != run {
        parents[run] = parents[parents[run]];
        run = parents[run];
    }
    run
}
