use std::any::{TypeId, type_name};

use super::{App, Plugin};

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

    fn attempt<T>(self, is_possible: bool, plugin: T, act: fn(Self, T) -> Self) -> Result<Self, (Self, T)> {
        if is_possible { Ok(act(self, plugin)) } else { Err((self, plugin)) }
    }

    pub fn try_set<T: Plugin>(self, plugin: T) -> Result<Self, (Self, T)> {
        let is_there = self.contains::<T>();
        self.attempt(is_there, plugin, Self::set)
    }

    pub fn try_add<T: Plugin>(self, plugin: T) -> Result<Self, (Self, T)> {
        let is_new = !self.contains::<T>();
        self.attempt(is_new, plugin, Self::add)
    }

    pub fn try_add_before<Target: Plugin, T: Plugin>(self, plugin: T) -> Result<Self, (Self, T)> {
        let fits = self.contains::<Target>() && !self.contains::<T>();
        self.attempt(fits, plugin, Self::add_before::<Target>)
    }

    pub fn try_add_after<Target: Plugin, T: Plugin>(self, plugin: T) -> Result<Self, (Self, T)> {
        let fits = self.contains::<Target>() && !self.contains::<T>();
        self.attempt(fits, plugin, Self::add_after::<Target>)
    }

    pub fn try_add_before_overwrite<Target: Plugin, T: Plugin>(self, plugin: T) -> Result<Self, (Self, T)> {
        let has_target = self.contains::<Target>();
        self.attempt(has_target, plugin, Self::add_before::<Target>)
    }

    pub fn try_add_after_overwrite<Target: Plugin, T: Plugin>(self, plugin: T) -> Result<Self, (Self, T)> {
        let has_target = self.contains::<Target>();
        self.attempt(has_target, plugin, Self::add_after::<Target>)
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
