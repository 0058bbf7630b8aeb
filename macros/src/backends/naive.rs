use super::Emitter;

pub struct Naive;

impl Emitter for Naive {
    fn feature(&self) -> &'static str {
        "naive"
    }

    fn marker(&self) -> &'static str {
        "Naive"
    }
}
