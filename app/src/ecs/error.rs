use std::{
    any::Any,
    panic::{self, AssertUnwindSafe},
};

pub use bevy_ecs::error::{
    BevyError, CommandOutput, ContextExt, ErrorContext, ErrorHandler, FallbackErrorHandler, Result,
    ResultSeverityExt, Severity, debug, error, ignore, info, match_severity, panic, trace, warn,
};

use super::world::World;

plain_resources!([] FallbackErrorHandler);

impl World {
    pub fn fallback_error_handler(&self) -> ErrorHandler {
        self.get_resource::<FallbackErrorHandler>().copied().unwrap_or_default().0
    }

    /// As in bevy, a panic goes to the error handler, which by default passes it on.
    #[inline]
    pub(crate) fn guard<T>(&mut self, act: impl FnOnce(&mut Self) -> T) -> std::result::Result<T, BevyError> {
        #[cold]
        fn to_error(payload: Box<dyn Any + Send>) -> BevyError {
            BevyError::panic("it has panicked", payload)
        }

        panic::catch_unwind(AssertUnwindSafe(|| act(self))).map_err(to_error)
    }
}
