use super::Emitter;

pub struct Boxed;

impl Emitter for Boxed {
    fn feature(&self) -> &'static str {
        "boxed"
    }

    fn marker(&self) -> &'static str {
        "Boxed"
    }
}
