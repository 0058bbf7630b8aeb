mod main_schedule;
mod plugin;
mod plugin_group;
mod runner;

use std::{any::Any, fmt, mem};

pub use bevy_app::{
    AppExit, First, FixedFirst, FixedLast, FixedMain, FixedMainScheduleOrder, FixedPostUpdate,
    FixedPreUpdate, FixedUpdate, Last, Main, MainScheduleOrder, PluginsState, PostStartup, PostUpdate,
    PreStartup, PreUpdate, RunFixedMainLoop, RunFixedMainLoopSystems, RunMode, SpawnScene, Startup, Update,
};
use polyecs::Backend;

pub use self::{
    main_schedule::MainSchedulePlugin,
    plugin::{Plugin, Plugins},
    plugin_group::{NoopPluginGroup, PluginGroup, PluginGroupBuilder},
    runner::{MinimalPlugins, ScheduleRunnerPlugin, TaskPoolPlugin},
};
use crate::ecs::{
    component::Component,
    error::{ErrorHandler, FallbackErrorHandler},
    message::{
        Message, MessageRegistry, MessageUpdateSystems, Messages, message_update_condition,
        message_update_system,
    },
    observer::IntoObserver,
    resource::Resource,
    schedule::{
        InternedScheduleLabel, InternedSystemSet, IntoScheduleConfigs, Schedule, ScheduleLabel, Schedules,
    },
    system::{IntoSystem, ScheduleSystem, SystemId, SystemInput},
    world::{FromWorld, World},
};

pub mod prelude {
    pub use super::{
        App, AppExit, First, FixedFirst, FixedLast, FixedPostUpdate, FixedPreUpdate, FixedUpdate, Last, Main,
        Plugin, PluginGroup, PostStartup, PostUpdate, PreStartup, PreUpdate, RunFixedMainLoop,
        RunFixedMainLoopSystems, SpawnScene, Startup, TaskPoolPlugin, Update,
    };
}

/// It has one world, and no sub-apps.
#[must_use]
pub struct App {
    world: World,
    /// What `update` runs.
    schedule: Option<InternedScheduleLabel>,
    runner: Box<dyn FnOnce(App) -> AppExit>,
    /// A plugin's place is empty while it has the app.
    plugins: Vec<Option<Box<dyn Plugin>>>,
    plugin_names: Vec<String>,
    plugins_state: PluginsState,
    /// The number of plugins that are being built, one inside another.
    depth: usize,
    error_handler: Option<ErrorHandler>,
}

impl Default for App {
    fn default() -> Self {
        Self::new()
    }
}

impl App {
    /// An app on the first enabled backend.
    pub fn new() -> Self {
        Self::with_main_schedule(None)
    }

    /// An app on a chosen backend.
    pub fn on<B: Backend>() -> Self {
        Self::with_main_schedule(Some(B::NAME))
    }

    pub fn empty() -> Self {
        Self::bare(None)
    }

    fn bare(backend: Option<&str>) -> Self {
        let mut app = Self {
            world: World::named(backend),
            schedule: None,
            runner: Box::new(runner::run_once),
            plugins: Vec::new(),
            plugin_names: Vec::new(),
            plugins_state: PluginsState::Adding,
            depth: 0,
            error_handler: None,
        };
        app.add_systems(
            First,
            message_update_system.in_set(MessageUpdateSystems).run_if(message_update_condition),
        );
        app
    }

    fn with_main_schedule(backend: Option<&str>) -> Self {
        let mut app = Self { schedule: Some(Main.intern()), ..Self::bare(backend) };
        app.add_plugins(MainSchedulePlugin).add_message::<AppExit>();
        app
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    pub fn update(&mut self) {
        assert!(self.depth == 0, "a plugin cannot update the app while it is being built");
        if let Some(label) = self.schedule {
            self.world.run_schedule(label);
        }
        self.world.clear_trackers();
    }

    pub fn run(&mut self) -> AppExit {
        assert!(self.depth == 0, "a plugin cannot run the app while it is being built");
        let mut app = mem::replace(self, Self::bare(Some(self.world.backend())));
        mem::replace(&mut app.runner, Box::new(runner::run_once))(app)
    }

    pub fn set_runner(&mut self, runner: impl FnOnce(App) -> AppExit + 'static) -> &mut Self {
        self.runner = Box::new(runner);
        self
    }

    /// An error wins over a success.
    pub fn should_exit(&self) -> Option<AppExit> {
        let messages = self.world.get_resource::<Messages<AppExit>>()?;
        messages.get_cursor().read(messages).min_by_key(|exit| exit.is_success()).cloned()
    }

    #[track_caller]
    pub fn add_plugins<M>(&mut self, plugins: impl Plugins<M>) -> &mut Self {
        assert!(
            self.plugins_state == PluginsState::Adding,
            "it is too late for a plugin after `finish` or `cleanup`"
        );
        plugins.add_to_app(self);
        self
    }

    #[track_caller]
    fn add_boxed_plugin(&mut self, plugin: Box<dyn Plugin>) {
        let name = plugin.name().to_owned();
        assert!(
            !plugin.is_unique() || !self.plugin_names.contains(&name),
            "the plugin `{name}` is added twice"
        );
        let place = self.plugins.len();
        self.plugins.push(None);
        self.depth += 1;
        let built = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| plugin.build(self)));
        self.depth -= 1;
        self.plugin_names.push(name);
        built.unwrap_or_else(|payload| std::panic::resume_unwind(payload));
        self.plugins[place] = Some(plugin);
    }

    pub fn is_plugin_added<T: Plugin>(&self) -> bool {
        self.plugin_names.iter().any(|name| name == std::any::type_name::<T>())
    }

    pub fn get_added_plugins<T: Plugin>(&self) -> Vec<&T> {
        self.plugins.iter().flatten().filter_map(|plugin| (&**plugin as &dyn Any).downcast_ref()).collect()
    }

    pub fn plugins_state(&mut self) -> PluginsState {
        match self.plugins_state {
            PluginsState::Adding if self.plugins.iter().flatten().all(|plugin| plugin.ready(self)) => {
                PluginsState::Ready
            }
            state => state,
        }
    }

    pub fn finish(&mut self) {
        self.each_plugin(|plugin, app| plugin.finish(app), PluginsState::Finished);
    }

    pub fn cleanup(&mut self) {
        self.each_plugin(|plugin, app| plugin.cleanup(app), PluginsState::Cleaned);
    }

    fn each_plugin(&mut self, call: fn(&dyn Plugin, &mut Self), after: PluginsState) {
        for place in 0..self.plugins.len() {
            let plugin = self.plugins[place].take();
            plugin.iter().for_each(|plugin| call(&**plugin, self));
            self.plugins[place] = plugin;
        }
        self.plugins_state = after;
    }

    fn schedule_entry(&mut self, label: InternedScheduleLabel) -> &mut Schedule {
        self.world.get_resource_or_init::<Schedules>().into_inner().entry(label)
    }

    pub fn add_systems<M>(
        &mut self,
        label: impl ScheduleLabel,
        systems: impl IntoScheduleConfigs<ScheduleSystem, M>,
    ) -> &mut Self {
        self.schedule_entry(label.intern()).add_systems(systems);
        self
    }

    pub fn configure_sets<M>(
        &mut self,
        label: impl ScheduleLabel,
        sets: impl IntoScheduleConfigs<InternedSystemSet, M>,
    ) -> &mut Self {
        self.schedule_entry(label.intern()).configure_sets(sets);
        self
    }

    pub fn add_schedule(&mut self, schedule: Schedule) -> &mut Self {
        self.world.add_schedule(schedule);
        self
    }

    pub fn init_schedule(&mut self, label: impl ScheduleLabel) -> &mut Self {
        self.edit_schedule(label, |_| {})
    }

    pub fn edit_schedule(
        &mut self,
        label: impl ScheduleLabel,
        edit: impl FnOnce(&mut Schedule),
    ) -> &mut Self {
        edit(self.schedule_entry(label.intern()));
        self
    }

    pub fn get_schedule(&self, label: impl ScheduleLabel) -> Option<&Schedule> {
        self.world.get_resource::<Schedules>()?.get(label)
    }

    pub fn get_schedule_mut(&mut self, label: impl ScheduleLabel) -> Option<&mut Schedule> {
        self.world.get_resource_mut::<Schedules>()?.into_inner().get_mut(label)
    }

    pub fn register_system<I: SystemInput + 'static, O: 'static, M>(
        &mut self,
        system: impl IntoSystem<I, O, M>,
    ) -> SystemId<I, O> {
        self.world.register_system(system)
    }

    pub fn add_message<M: Message>(&mut self) -> &mut Self {
        if !self.world.contains_resource::<Messages<M>>() {
            MessageRegistry::register_message::<M>(&mut self.world);
        }
        self
    }

    pub fn add_observer<M>(&mut self, observer: impl IntoObserver<M>) -> &mut Self {
        self.world.add_observer(observer);
        self
    }

    pub fn insert_resource<R: Resource>(&mut self, resource: R) -> &mut Self {
        self.world.insert_resource(resource);
        self
    }

    pub fn init_resource<R: Resource + FromWorld>(&mut self) -> &mut Self {
        self.world.init_resource::<R>();
        self
    }

    #[track_caller]
    pub fn register_required_components<T: Component, R: Component + Default>(&mut self) -> &mut Self {
        self.register_required_components_with::<T, R>(R::default)
    }

    #[track_caller]
    pub fn register_required_components_with<T: Component, R: Component>(
        &mut self,
        make: impl Fn() -> R + Send + Sync + 'static,
    ) -> &mut Self {
        self.world.register_required_components_with::<T, R>(make);
        self
    }

    /// It does nothing, as there is no [reflection](crate::reflect).
    pub fn register_type<T: ?Sized>(&mut self) -> &mut Self {
        self
    }

    pub fn get_error_handler(&self) -> Option<ErrorHandler> {
        self.error_handler
    }

    #[track_caller]
    pub fn set_error_handler(&mut self, handler: ErrorHandler) -> &mut Self {
        assert!(self.error_handler.replace(handler).is_none(), "the app has an error handler already");
        self.world.get_resource_or_insert_with(|| FallbackErrorHandler(handler));
        self
    }
}

impl fmt::Debug for App {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("App").field("world", &self.world).finish_non_exhaustive()
    }
}
