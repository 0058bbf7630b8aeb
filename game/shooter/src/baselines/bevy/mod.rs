//! On bevy.

pub mod tuned;
pub mod usual;

use polyecs::native::bevy_ecs::query::With;

use crate::ecs::bodies::Fresh;

const IN_TABLES: &str = "every component is stored in tables";

type New<T> = (With<T>, With<Fresh>);
