//! What `polyecs-app` is held to. The whole engine would take far longer to build, and needs a newer compiler.

pub use bevy_app as app;
pub use bevy_ecs as ecs;
pub use bevy_input as input;
pub use bevy_log as log;
pub use bevy_math as math;
pub use bevy_state as state;
pub use bevy_time as time;
pub use bevy_transform as transform;

pub mod prelude {
    pub use bevy_derive::{Deref, DerefMut};
    pub use bevy_utils::default;

    pub use crate::{
        MinimalPlugins, app::prelude::*, ecs::prelude::*, input::prelude::*, log::prelude::*,
        math::prelude::*, state::prelude::*, time::prelude::*, transform::prelude::*,
    };
}

pub struct MinimalPlugins;

impl app::PluginGroup for MinimalPlugins {
    fn build(self) -> app::PluginGroupBuilder {
        let group = app::PluginGroupBuilder::start::<Self>().add(app::TaskPoolPlugin::default());
        group.add(time::TimePlugin).add(app::ScheduleRunnerPlugin::default())
    }
}
