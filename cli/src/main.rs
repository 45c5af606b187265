//! The `hsmrpl` command.

fn main() {}
