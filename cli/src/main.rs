//! The `hsmrpl` command.

mod plan;

use clap::{Parser, Subcommand};

/// Replay Hadoop jobs through the hsmrpl scheduling kernel, and plan tasks over unequal nodes.
#[derive(Parser)]
#[command(name = "hsmrpl", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Plan(plan::Args),
}

fn main() -> anyhow::Result<()> {
    match Cli::try_parse().unwrap_or_else(|error| error.exit()).command {
        Command::Plan(args) => plan::run(args),
    }
}
