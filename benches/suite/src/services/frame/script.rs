//! What the frame does, whatever it runs on.

use glam::Vec3;
use polyecs::prelude::*;

use crate::{
    cases::shuffle,
    components::{A, B, C, Counter, DT, Dt, Position, Rotation, VELOCITY, Value, Velocity},
    systems::{count, movement},
};

/// One for each choice among five components.
const SHAPES: usize = 32;
/// That of a `Shot`.
const SHOT_SHAPE: usize = 0b11;
const ENTITIES_PER_LOOKUP: usize = 16;

#[derive(Clone, Copy)]
pub struct Scale {
    pub entities: usize,
    /// In each frame, so many get a tag, so many lose one, and so many are replaced.
    pub edits: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    Loops,
    Lookups,
    Tags,
    Respawns,
}

impl Phase {
    pub const ALL: [Self; 4] = [Self::Loops, Self::Lookups, Self::Tags, Self::Respawns];
}

#[derive(Component, Clone, Copy)]
pub struct Marked;

pub type Shot = (Position, Velocity, Rotation, Counter);

#[system]
pub fn spin(rotation: &mut Rotation, vel: &Velocity, #[resource] dt: &Dt) {
    rotation.0 -= vel.0 * dt.0;
}

#[system]
pub fn heal(health: &mut A, rate: &B) {
    health.0 += rate.0;
}

/// All that one entity can have.
#[derive(Clone, Copy, PartialEq)]
pub struct Body {
    pub position: Vec3,
    pub velocity: Vec3,
    pub rotation: Option<Vec3>,
    pub counter: Option<f32>,
    /// `A`, `B` and `C`.
    pub values: [Option<f32>; 3],
    pub is_marked: bool,
}

impl Body {
    fn numbered(number: usize) -> Self {
        let has = |bit: usize| (number % SHAPES) >> bit & 1 == 1;
        Self {
            position: Vec3::splat(number as f32),
            velocity: VELOCITY,
            rotation: has(0).then_some(Vec3::X),
            counter: has(1).then_some(0.0),
            values: [2, 3, 4].map(|bit| has(bit).then_some(0.5)),
            is_marked: false,
        }
    }

    pub fn values(&self) -> (Option<A>, Option<B>, Option<C>) {
        (self.values[0].map(Value), self.values[1].map(Value), self.values[2].map(Value))
    }
}

#[derive(PartialEq)]
pub struct State {
    pub entities: usize,
    /// In the script's order.
    pub bodies: Vec<Body>,
    pub seen: u32,
}

/// Whom each frame looks up and edits. `H` is a handle.
pub struct Script<H> {
    scale: Scale,
    /// Both are shuffled.
    lasting: Vec<H>,
    shots: Vec<H>,
    /// From 1.
    frame: usize,
    /// The sum of what the lookups have found.
    seen: u32,
}

/// Each frame takes the next so many.
#[inline]
fn turn(frame: usize, len: usize, of: usize) -> std::ops::Range<usize> {
    let start = frame % (of / len) * len;
    start..start + len
}

impl<H: Copy> Script<H> {
    pub fn new(scale: Scale, mut spawn: impl FnMut(Body) -> H) -> Self {
        let (mut lasting, mut shots) = (Vec::new(), Vec::new());
        for number in 0..scale.entities {
            let list = if number % SHAPES == SHOT_SHAPE { &mut shots } else { &mut lasting };
            list.push(spawn(Body::numbered(number)));
        }
        shuffle(&mut lasting);
        shuffle(&mut shots);
        Self { scale, lasting, shots, frame: 1, seen: 0 }
    }

    #[inline]
    pub fn look_up<'a>(&mut self, find: impl Fn(H) -> Option<&'a Position>) {
        let targets = turn(self.frame, self.scale.entities / ENTITIES_PER_LOOKUP, self.lasting.len());
        let found = self.lasting[targets].iter().filter_map(|target| find(*target));
        self.seen = found.fold(self.seen, |seen, position| seen.wrapping_add(position.0.x.to_bits()));
    }

    /// Those that lose the tag, and those that then get it.
    #[inline]
    pub fn tags(&self) -> [&[H]; 2] {
        [self.frame - 1, self.frame]
            .map(|frame| &self.lasting[turn(frame, self.scale.edits, self.lasting.len())])
    }

    /// It ends the frame.
    #[inline]
    pub fn respawn(&mut self, mut replace: impl FnMut(H, Shot) -> H) {
        let shot =
            (Position(Vec3::splat(self.frame as f32)), Velocity(VELOCITY), Rotation(Vec3::Y), Counter(0.0));
        let oldest = turn(self.frame, self.scale.edits, self.shots.len());
        self.shots[oldest].iter_mut().for_each(|handle| *handle = replace(*handle, shot));
        self.frame += 1;
    }

    pub fn state(&self, entities: usize, body: impl Fn(H) -> Body) -> State {
        let bodies = self.lasting.iter().chain(&self.shots).map(|handle| body(*handle)).collect();
        State { entities, bodies, seen: self.seen }
    }
}

pub fn expected(scale: Scale, frames: u64) -> State {
    let (mut bodies, dt) = (Vec::new(), Dt(DT));
    let mut script = Script::new(scale, |body| {
        bodies.push((Position(body.position), body));
        bodies.len() - 1
    });
    for _ in 0..frames {
        for (position, body) in &mut bodies {
            let (velocity, mut rotation) = (Velocity(body.velocity), body.rotation.map(Rotation));
            let (mut counter, (mut health, rate, _)) = (body.counter.map(Counter), body.values());
            movement(position, &velocity, &dt);
            rotation.iter_mut().for_each(|rotation| spin(rotation, &velocity, &dt));
            counter.iter_mut().for_each(count);
            health.iter_mut().zip(&rate).for_each(|(health, rate)| heal(health, rate));
            (body.rotation, body.counter) = (rotation.map(|it| it.0), counter.map(|it| it.0));
            body.values[0] = health.map(|it| it.0);
        }
        script.look_up(|number| Some(&bodies[number].0));
        for (numbers, is_marked) in script.tags().into_iter().zip([false, true]) {
            numbers.iter().for_each(|number| bodies[*number].1.is_marked = is_marked);
        }
        script.respawn(|number, (position, velocity, rotation, counter)| {
            let (velocity, rotation, counter) = (velocity.0, Some(rotation.0), Some(counter.0));
            bodies[number] = (position, Body { velocity, rotation, counter, ..bodies[number].1 });
            number
        });
    }
    script.state(bodies.len(), |number| Body { position: bodies[number].0.0, ..bodies[number].1 })
}
