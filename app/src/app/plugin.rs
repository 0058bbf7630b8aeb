use std::any::{Any, TypeId, type_name};

use super::App;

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

pub trait PluginGroup: Sized {
    fn build(self) -> PluginGroupBuilder;

    fn name() -> String {
        type_name::<Self>().to_owned()
    }

    #[track_caller]
    fn set<T: Plugin>(self, plugin: T) -> PluginGroupBuilder {
        self.build().set(plugin)
    }
}

#[doc(hidden)]
pub struct NoopPluginGroup;

impl PluginGroup for NoopPluginGroup {
    fn build(self) -> PluginGroupBuilder {
        PluginGroupBuilder::start::<Self>()
    }
}

#[must_use]
pub struct PluginGroupBuilder {
    name: String,
    members: Vec<Member>,
}

struct Member {
    id: TypeId,
    plugin: Box<dyn Plugin>,
    is_enabled: bool,
}

impl PluginGroup for PluginGroupBuilder {
    fn build(self) -> Self {
        self
    }
}

impl PluginGroupBuilder {
    pub fn start<G: PluginGroup>() -> Self {
        Self { name: G::name(), members: Vec::new() }
    }

    fn find<T: Plugin>(&self) -> Option<usize> {
        self.members.iter().position(|member| member.id == TypeId::of::<T>())
    }

    #[track_caller]
    fn place<T: Plugin>(&self) -> usize {
        let Some(place) = self.find::<T>() else {
            panic!("the group `{}` has no plugin `{}`", self.name, type_name::<T>())
        };
        place
    }

    pub fn contains<T: Plugin>(&self) -> bool {
        self.find::<T>().is_some()
    }

    pub fn enabled<T: Plugin>(&self) -> bool {
        self.find::<T>().is_some_and(|place| self.members[place].is_enabled)
    }

    /// It takes the place of any other of its type.
    fn put(mut self, place: usize, member: Member) -> Self {
        let old = self.members.iter().position(|other| other.id == member.id);
        self.members.insert(place, member);
        if let Some(old) = old {
            self.members.remove(old + usize::from(old >= place));
        }
        self
    }

    fn insert<T: Plugin>(self, place: usize, plugin: T) -> Self {
        self.put(place, Member { id: TypeId::of::<T>(), plugin: Box::new(plugin), is_enabled: true })
    }

    #[allow(clippy::should_implement_trait, reason = "bevy has this name")]
    pub fn add(self, plugin: impl Plugin) -> Self {
        let end = self.members.len();
        self.insert(end, plugin)
    }

    pub fn add_group(self, group: impl PluginGroup) -> Self {
        group.build().members.into_iter().fold(self, |all, member| {
            let end = all.members.len();
            all.put(end, member)
        })
    }

    #[track_caller]
    pub fn add_before<Target: Plugin>(self, plugin: impl Plugin) -> Self {
        let place = self.place::<Target>();
        self.insert(place, plugin)
    }

    #[track_caller]
    pub fn add_after<Target: Plugin>(self, plugin: impl Plugin) -> Self {
        let place = self.place::<Target>();
        self.insert(place + 1, plugin)
    }

    #[track_caller]
    fn edit<T: Plugin>(mut self, edit: impl FnOnce(&mut Member)) -> Self {
        let place = self.place::<T>();
        edit(&mut self.members[place]);
        self
    }

    #[track_caller]
    pub fn set<T: Plugin>(self, plugin: T) -> Self {
        self.edit::<T>(|member| member.plugin = Box::new(plugin))
    }

    #[track_caller]
    pub fn enable<T: Plugin>(self) -> Self {
        self.edit::<T>(|member| member.is_enabled = true)
    }

    #[track_caller]
    pub fn disable<T: Plugin>(self) -> Self {
        self.edit::<T>(|member| member.is_enabled = false)
    }

    #[track_caller]
    pub fn finish(self, app: &mut App) {
        for member in self.members.into_iter().filter(|member| member.is_enabled) {
            app.add_boxed_plugin(member.plugin);
        }
    }
}
