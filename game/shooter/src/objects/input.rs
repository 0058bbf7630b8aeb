use glam::Vec3;

use super::Space;
use crate::rules::{
    flight::Controls,
    pilot::{self, Pilot},
};

pub trait InputDevice {
    fn update(&mut self, controls: &mut Controls, position: Vec3, space: &mut Space);
}

pub fn of_pilot(pilot: Pilot) -> Box<dyn InputDevice> {
    match pilot {
        Pilot::Scripted => Box::new(Script),
        Pilot::Player => Box::new(Keys),
    }
}

struct Script;

impl InputDevice for Script {
    fn update(&mut self, controls: &mut Controls, position: Vec3, space: &mut Space) {
        for input in pilot::script(&space.battle, space.score.tick, position, controls.heading) {
            controls.obey(input);
        }
    }
}

struct Keys;

impl InputDevice for Keys {
    fn update(&mut self, controls: &mut Controls, _: Vec3, space: &mut Space) {
        space.inputs.drain(..).for_each(|input| controls.obey(input));
    }
}
