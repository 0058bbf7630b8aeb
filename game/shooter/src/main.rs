//! The shooter without a picture, for measuring.

fn main() -> std::process::ExitCode {
    shooter::main()
}
