use super::Space;
use crate::rules::flight::{self, Controls};

pub trait InputDevice {
    fn update(&mut self, controls: &mut Controls, space: &Space);
}

pub struct ScriptedPilot;

impl InputDevice for ScriptedPilot {
    fn update(&mut self, controls: &mut Controls, space: &Space) {
        flight::script(&space.battle, space.score.tick)
            .into_iter()
            .flatten()
            .for_each(|input| controls.obey(input));
    }
}
