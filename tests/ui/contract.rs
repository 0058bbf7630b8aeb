//! Rule 11: `B: Backend` brings nothing of the contract with it.

use polyecs::prelude::*;

fn through_the_backend<B: Backend>(_: &B::NativeWorld) {}

fn through_its_store<B: Backend>(store: &B::__Store) {
    store.shared();
}

fn main() {}
