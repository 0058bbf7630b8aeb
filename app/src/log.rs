pub use bevy_log::*;

use crate::app::{App, Plugin};

/// It sets the subscriber of the whole process, which needs no world of the game's.
impl Plugin for LogPlugin {
    fn build(&self, _: &mut App) {
        bevy_app::Plugin::build(self, &mut bevy_app::App::empty());
    }
}
