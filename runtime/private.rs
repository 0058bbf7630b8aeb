//! What the macros' output refers to. Not public API: any release may change it.

pub use crate::backends::{KNOWN_BACKENDS, STORAGE_DESIGNS, generated::*};
pub use crate::component::Same;
pub use crate::diagnostics::*;
pub use crate::system::{
    Slot,
    param::{commands, resource, resource_mut, state},
    rows::row_loop,
    scan::ScanQuery,
    view::{native_view, view},
};
pub use crate::{encoding::decode, messages::keys::Key};
