//! A* over the grid's nodes, then shortening by line of sight.

use std::{cmp::Reverse, collections::BinaryHeap};

use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;

use crate::{
    map::terrain::{Terrain, node_at, position_of},
    model::{scenario::TerrainRules, space::CELL},
};

/// The cost of a step between nodes at full speed.
const STEP: f32 = 100.0;

/// The terrain, with what it costs to cross.
#[derive(Clone, Copy)]
struct Ground<'a>(&'a Terrain, &'a TerrainRules);

impl Ground<'_> {
    /// Of a straight walk, as the distance that would take as long at full speed.
    fn effort(self, from: Vec2, to: Vec2) -> f32 {
        let (distance, Self(terrain, rules)) = (from.distance(to), self);
        let pieces = (2.0 * distance / CELL) as u32 + 1;
        let middles = (0..pieces).map(|piece| from + (to - from) * ((piece as f32 + 0.5) / pieces as f32));
        middles.map(|point| 1.0 / terrain.biome(point).pace(rules)).sum::<f32>() * distance / pieces as f32
    }

    fn is_shortcut(self, from: Vec2, by: Vec2, to: Vec2) -> bool {
        /// More than `effort` is off by on a straight way.
        const SLACK: f32 = CELL / 4.0;
        self.0.is_line_clear(from, to)
            && (self.1.is_even()
                || self.effort(from, to) <= self.effort(from, by) + self.effort(by, to) + SLACK)
    }
}

/// The buffers of a search. They grow with the longest search so far, not with the world.
#[derive(Default)]
pub struct Pathfinder {
    /// By estimated cost, then nearest the goal first, which crosses open land without detours.
    open: BinaryHeap<Reverse<(u32, u32, [i32; 2])>>,
    /// The cost of each node reached, and the node before it.
    reached: FxHashMap<IVec2, (u32, IVec2)>,
    route: Vec<Vec2>,
    /// The cost of a step on the quickest ground.
    least_step: u32,
}

impl Pathfinder {
    /// Replaces `waypoints` with those of a dry walk, the first one last; with none if the two ends
    /// are not on one land. It goes round slow ground where that is quicker.
    pub fn plan(
        &mut self,
        terrain: &Terrain,
        rules: &TerrainRules,
        from: Vec2,
        to: Vec2,
        waypoints: &mut Vec<Vec2>,
    ) {
        let (ground, is_clear) = (Ground(terrain, rules), terrain.is_line_clear(from, to));
        waypoints.clear();
        if is_clear && rules.is_even() {
            waypoints.push(to);
        } else if terrain.land(from).is_some() && terrain.land(from) == terrain.land(to) {
            self.search(ground, from, to);
            shorten(ground, &self.route, waypoints);
            // The grid has no diagonals, so its best way may lose to the straight one.
            let legs = [&from].into_iter().chain(&*waypoints).zip(&*waypoints);
            let effort: f32 = legs.map(|(start, end)| ground.effort(*start, *end)).sum();
            if is_clear && ground.effort(from, to) <= effort {
                waypoints.splice(.., [to]);
            }
            waypoints.reverse();
        }
    }

    /// Fills `route` with the two ends and a cheapest chain of nodes between them. One must exist.
    fn search(&mut self, Ground(terrain, rules): Ground<'_>, from: Vec2, to: Vec2) {
        let (start, goal) = (node_at(from), node_at(to));
        self.least_step = (STEP / rules.shares().into_iter().fold(0.0, f32::max)) as u32;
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
                let biome = terrain.biome_of(next);
                let cost = cost + (STEP / biome.pace(rules)) as u32;
                if biome.is_walkable() && self.reached.get(&next).is_none_or(|(known, _)| cost < *known) {
                    self.reach(next, cost, node, goal);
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
        let left = node.manhattan_distance(goal) * self.least_step;
        self.reached.insert(node, (cost, previous));
        self.open.push(Reverse((cost + left, left, node.into())));
    }
}

/// From each kept point, skips ahead until that is first no shortcut. The step to the very next
/// point needs no test: it stays within a dry cell, or two that share a side.
fn shorten(ground: Ground<'_>, mut route: &[Vec2], kept: &mut Vec<Vec2>) {
    while let [from, _, ..] = route {
        let skipped =
            route[1..].array_windows().take_while(|[by, to]| ground.is_shortcut(*from, *by, *to)).count();
        route = &route[1 + skipped..];
        kept.push(route[0]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::scenario::{NEIGHBOURS, Scenario};

    fn plan(pathfinder: &mut Pathfinder, terrain: &Terrain, from: [f32; 2], to: [f32; 2]) -> Vec<[f32; 2]> {
        let mut waypoints = vec![Vec2::NAN];
        pathfinder.plan(terrain, &Scenario::default().rules.terrain, from.into(), to.into(), &mut waypoints);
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
    fn a_path_goes_round_slow_ground_only_where_that_is_quicker() {
        let rules = Scenario::edited("", NEIGHBOURS).unwrap().rules.terrain;
        let walk = |row: &str| {
            let rows = [[".................".to_owned()].as_slice(), &vec![row.to_owned(); 7]].concat();
            let terrain = Terrain::drawn(&rows.iter().map(String::as_str).collect::<Vec<_>>());
            let mut waypoints = Vec::new();
            Pathfinder::default().plan(
                &terrain,
                &rules,
                [0.0, 64.0].into(),
                [256.0, 64.0].into(),
                &mut waypoints,
            );
            waypoints.iter().map(|point| point.y).fold(f32::MAX, f32::min)
        };
        assert_eq!([walk("..^^^^^^^^^^^^^.."), walk("........^........")], [0.0, 64.0]);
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
