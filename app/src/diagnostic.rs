use crate::{
    app::{App, Last, Plugin},
    ecs::{resource::Resource, system::ResMut},
};

#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FrameCount(pub u32);

#[derive(Default)]
pub struct FrameCountPlugin;

impl Plugin for FrameCountPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<FrameCount>().add_systems(Last, update_frame_count);
    }
}

pub fn update_frame_count(mut count: ResMut<FrameCount>) {
    count.0 = count.0.wrapping_add(1);
}
