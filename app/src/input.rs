//! bevy's own buttons, for the keyboard and the mouse.
//!
//! There is no window to send messages. A script presses and releases the buttons itself, in `PreUpdate` after
//! [`InputSystems`], or between frames in an app without [`InputPlugin`].

use std::hash::Hash;

pub use bevy_input::{Axis, ButtonInput, ButtonState, InputPlugin, InputSystems};

use self::{
    keyboard::{Key, KeyCode},
    mouse::{AccumulatedMouseMotion, AccumulatedMouseScroll, MouseButton},
};
use crate::{
    app::{App, Plugin, PreUpdate},
    ecs::prelude::*,
};

pub mod keyboard {
    pub use bevy_input::keyboard::{Key, KeyCode, NativeKey, NativeKeyCode};
}

pub mod mouse {
    pub use bevy_input::mouse::{
        AccumulatedMouseMotion, AccumulatedMouseScroll, MouseButton, MouseScrollUnit,
    };
}

pub mod prelude {
    pub use super::{Axis, ButtonInput, keyboard::KeyCode, mouse::MouseButton};
}

/// What a `ButtonInput` asks of its buttons.
#[doc(hidden)]
pub trait Button: Clone + Eq + Hash + Send + Sync + 'static {}

impl<T: Clone + Eq + Hash + Send + Sync + 'static> Button for T {}

plain_resources!(
    [T: Button] ButtonInput<T>,
    [T: Send + Sync + 'static] Axis<T>,
    [] AccumulatedMouseMotion,
    [] AccumulatedMouseScroll
);

impl Plugin for InputPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<ButtonInput<KeyCode>>()
            .init_resource::<ButtonInput<Key>>()
            .init_resource::<ButtonInput<MouseButton>>()
            .init_resource::<AccumulatedMouseMotion>()
            .init_resource::<AccumulatedMouseScroll>()
            .add_systems(PreUpdate, forget_last_frame.in_set(InputSystems));
    }
}

fn forget_last_frame(
    (mut codes, mut keys): (ResMut<'_, ButtonInput<KeyCode>>, ResMut<'_, ButtonInput<Key>>),
    mut buttons: ResMut<'_, ButtonInput<MouseButton>>,
    (mut motion, mut scroll): (ResMut<'_, AccumulatedMouseMotion>, ResMut<'_, AccumulatedMouseScroll>),
) {
    codes.bypass_change_detection().clear();
    keys.bypass_change_detection().clear();
    buttons.bypass_change_detection().clear();
    (*motion, *scroll) = Default::default();
}

pub mod common_conditions {
    use super::{Button, ButtonInput};
    use crate::ecs::system::Res;

    macro_rules! asking {
        ($($condition:ident $method:ident)*) => {$(
            pub fn $condition<T: Button>(button: T) -> impl FnMut(Res<'_, ButtonInput<T>>) -> bool + Clone {
                move |input| input.$method(button.clone())
            }
        )*};
    }

    asking!(input_pressed pressed input_just_pressed just_pressed input_just_released just_released);

    pub fn input_toggle_active<T: Button>(
        mut is_on: bool,
        button: T,
    ) -> impl FnMut(Res<'_, ButtonInput<T>>) -> bool + Clone {
        move |input| {
            is_on = is_on != input.just_pressed(button.clone());
            is_on
        }
    }
}
