pub use polyecs_app_macros::Resource;

use super::component::ComponentMutability;

/// Unlike in bevy, a resource is no component, and has no entity.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a resource",
    note = "add `#[derive(Resource)]` to it, or wrap another crate's type in `Foreign`"
)]
pub trait Resource: Send + Sync + 'static {
    type Mutability: ComponentMutability;
}
