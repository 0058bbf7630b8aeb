use std::any::{Any, type_name};

use super::{App, PluginGroup, PluginGroupBuilder};

pub trait Plugin: Any + Send + Sync {
    fn build(&self, app: &mut App);

    fn ready(&self, _: &App) -> bool {
        true
    }

    fn finish(&self, _: &mut App) {}

    fn cleanup(&self, _: &mut App) {}

    fn name(&self) -> &str {
        type_name::<Self>()
    }

    fn is_unique(&self) -> bool {
        true
    }
}

impl<F: Fn(&mut App) + Send + Sync + 'static> Plugin for F {
    fn build(&self, app: &mut App) {
        self(app);
    }
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a plugin, a group of plugins, or a tuple of these",
    note = "a plugin of another crate is bevy's own, and cannot run here"
)]
pub trait Plugins<Marker> {
    #[doc(hidden)]
    #[track_caller]
    fn add_to_app(self, app: &mut App);
}

impl<P: Plugin> Plugins<()> for P {
    fn add_to_app(self, app: &mut App) {
        app.add_boxed_plugin(Box::new(self));
    }
}

impl<G: PluginGroup> Plugins<PluginGroupBuilder> for G {
    fn add_to_app(self, app: &mut App) {
        self.build().finish(app);
    }
}

macro_rules! impl_tuple {
    ($($type:ident $marker:ident $value:ident,)*) => {
        #[allow(unused_variables)]
        impl<$($type: Plugins<$marker>, $marker),*> Plugins<((), $($marker,)*)> for ($($type,)*) {
            fn add_to_app(self, app: &mut App) {
                let ($($value,)*) = self;
                $($value.add_to_app(app);)*
            }
        }
    };
}

for_tuples!(impl_tuple);
