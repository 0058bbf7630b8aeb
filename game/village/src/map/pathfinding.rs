//! A* over the grid's nodes, then shortening by line of sight.

use std::{cmp::Reverse, collections::BinaryHeap};

use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;

use crate::map::terrain::{Terrain, node_at, position_of};

/// The buffers of a search. They grow with the longest search so far, not with the world.
#[derive(Default)]
pub struct Pathfinder {
    /// By estimated length, then nearest the goal first, which crosses open land without detours.
    open: BinaryHeap<Reverse<(u32, u32, [i32; 2])>>,
    /// The cost of each node reached, and the node before it.
    reached: FxHashMap<IVec2, (u32, IVec2)>,
    route: Vec<Vec2>,
}

impl Pathfinder {
    /// Replaces `waypoints` with those of a dry walk, the first one last; with none if the two ends
    /// are not on one land.
    pub fn plan(&mut self, terrain: &Terrain, from: Vec2, to: Vec2, waypoints: &mut Vec<Vec2>) {
        waypoints.clear();
        if terrain.is_line_clear(from, to) {
            waypoints.push(to);
        } else if terrain.land(from).is_some() && terrain.land(from) == terrain.land(to) {
            self.search(terrain, from, to);
            shorten(terrain, &self.route, waypoints);
            waypoints.reverse();
        }
    }

    /// Fills `route` with the two ends and a shortest chain of nodes between them. One must exist.
    fn search(&mut self, terrain: &Terrain, from: Vec2, to: Vec2) {
        let (start, goal) = (node_at(from), node_at(to));
        self.open.clear();
        self.reached.clear();
        self.reach(start, 0, start, goal);

        while let Some(Reverse((estimate, left, node))) = self.open.pop() {
            let (node, cost) = (IVec2::from(node), estimate - left);
            if node == goal {
                break;
            }
            if cost > self.reached[&node].0 {
                continue;
            }
            for next in [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y].map(|step| node + step) {
                if terrain.biome_of(next).is_walkable()
                    && self.reached.get(&next).is_none_or(|(known, _)| cost + 1 < *known)
                {
                    self.reach(next, cost + 1, node, goal);
                }
            }
        }

        let backwards =
            std::iter::successors(Some(goal), |node| (*node != start).then(|| self.reached[node].1));
        self.route.clear();
        self.route.extend([to].into_iter().chain(backwards.map(position_of)).chain([from]));
        self.route.reverse();
    }

    fn reach(&mut self, node: IVec2, cost: u32, previous: IVec2, goal: IVec2) {
        let left = node.manhattan_distance(goal);
        self.reached.insert(node, (cost, previous));
        self.open.push(Reverse((cost + left, left, node.into())));
    }
}

/// From each kept point, skips ahead until the line test first fails. The step to the very next
/// point needs no test: it stays within a dry cell, or two that share a side.
fn shorten(terrain: &Terrain, mut route: &[Vec2], kept: &mut Vec<Vec2>) {
    while let [from, _, beyond @ ..] = route {
        let skipped = beyond.iter().take_while(|point| terrain.is_line_clear(*from, **point)).count();
        route = &route[1 + skipped..];
        kept.push(route[0]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plan(pathfinder: &mut Pathfinder, terrain: &Terrain, from: [f32; 2], to: [f32; 2]) -> Vec<[f32; 2]> {
        let mut waypoints = vec![Vec2::NAN];
        pathfinder.plan(terrain, from.into(), to.into(), &mut waypoints);
        waypoints.into_iter().rev().map(Vec2::into).collect()
    }

    #[test]
    fn a_path_goes_round_the_short_side_of_a_lake() {
        let terrain = Terrain::drawn(&[
            ".........", //
            "...~~~...", //
            "...~~~...", //
            "...~~~...", //
            "...~~~...", //
            "...~~~...", //
            ".........", //
        ]);
        let pathfinder = &mut Pathfinder::default();
        assert_eq!(plan(pathfinder, &terrain, [1.0, 33.0], [30.0, 90.0]), [[30.0, 90.0]]);
        assert_eq!(
            plan(pathfinder, &terrain, [1.0, 33.0], [127.0, 31.0]),
            [[48.0, 0.0], [96.0, 0.0], [127.0, 31.0]]
        );
        assert_eq!(
            plan(pathfinder, &terrain, [127.0, 65.0], [1.0, 63.0]),
            [[80.0, 96.0], [0.0, 96.0], [1.0, 63.0]]
        );
    }

    #[test]
    fn another_land_is_not_searched_for() {
        let terrain = Terrain::drawn(&[
            "..~.", //
            "..~.", //
            "~~..", //
            "....", //
        ]);
        let mut pathfinder = Pathfinder::default();
        assert!(plan(&mut pathfinder, &terrain, [16.0, 16.0], [32.0, 32.0]).is_empty());
        assert!(pathfinder.reached.is_empty());
    }
}
