//! Errors on their way from bevy to polyecs, and back.

use std::{error::Error as StdError, fmt};

use bevy_ecs::error::{BevyError, ContextExt};

use crate::{
    system::outcome::impl_returned,
    types::{Chain, Error},
};

/// A `BevyError` as a source. It has no `Error` impl of its own.
#[derive(Debug)]
struct Cause(BevyError);

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.to_string().trim_end())
    }
}

impl StdError for Cause {}

impl_returned!(BevyError, |error| Box::new(Cause(error)));

/// bevy's handlers print no source, so that becomes the error's context.
pub(super) fn for_bevy(outcome: Result<(), Error>) -> Result<(), BevyError> {
    match outcome.as_ref().err().and_then(Error::source).map(|cause| Chain(cause).to_string()) {
        Some(cause) => outcome.context(cause),
        None => Ok(outcome?),
    }
}
