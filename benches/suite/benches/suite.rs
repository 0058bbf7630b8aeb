//! `cargo bench -p polyecs-suite`. It ends with the table of ratios.

fn main() {
    polyecs_suite::main();
}
