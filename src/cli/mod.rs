//! The `rackc` command. With `lsp`, this is the only part that touches the outside world.
#![allow(clippy::disallowed_methods)]

mod args;
mod check;
mod compile;
mod diff;
mod files;
mod import;
mod info;
mod init;
mod lsp;
mod output;
mod plugin;
mod report;
mod rewrite;
mod schema;
mod show;
mod table;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

const EXAMPLES: &str = "\
Examples:
  rackc init                            Start a small lab in this folder
  rackc compile                         Compile it to out/
  rackc compile model/ -t heat          An Ardana model, to Heat alone
  rackc compile lab.yaml --env ENV_NAME=lab
  rackc check --format github           Annotate a pull request
  rackc explain unknown-name            Read about a diagnostic

Exit status: 0 for success, 1 for an error in the model or a difference, 2 for wrong usage or failed I/O.";

/// Compiles one description of a site into everything needed to build or emulate it
#[derive(Parser)]
#[command(name = "rackc", version, after_help = EXAMPLES, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Compile a model and write each target's files
    Compile(compile::Args),
    /// Report what is wrong with models, and write no output
    Check(check::Args),
    /// Print tables of a model's networks, nodes and addresses
    Show(show::Args),
    /// Edit a model in place: fit an Ardana model to its virtual machines, or update an old devops template or plugin
    Rewrite(rewrite::Args),
    /// Add what a running site has to the project: zones, reservations, Ardana's state
    Import(import::Args),
    /// Compare two models by meaning, and say which changes destroy data
    Diff(diff::Args),
    /// Create, check, pack or list role plugins
    Plugin(plugin::Args),
    /// Print the JSON Schema of a format
    Schema(schema::Args),
    /// Run the language server on standard input and output
    Lsp(lsp::Args),
    /// Write a starter model and its project file
    Init(init::Args),
    /// List the targets, or print a built-in target's templates
    Targets(info::TargetsArgs),
    /// Explain a diagnostic code, or all of them
    Explain {
        /// A code such as `unknown-name`, from the brackets of a message [default: all]
        code: Option<String>,
    },
    /// Print a completion script for a shell
    Completions {
        /// The shell that is to source the script
        shell: clap_complete::Shell,
    },
    /// Write a manual page for rackc and for each of its commands
    Manpages {
        /// The folder to write to, such as ~/.local/share/man/man1
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
}

/// How a command that could do its work ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Success,
    /// The model has an error, or something differs that was expected not to.
    Refused,
}

impl Outcome {
    pub fn refused_if(is_refused: bool) -> Outcome {
        if is_refused { Outcome::Refused } else { Outcome::Success }
    }
}

/// Runs the `rackc` command with this process's arguments and environment.
///
/// It is public only so that the binary can call it, and is no part of the library's interface.
#[doc(hidden)]
pub fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Compile(args) => compile::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Show(args) => show::run(&args),
        Command::Rewrite(args) => rewrite::run(&args),
        Command::Import(args) => import::run(&args),
        Command::Diff(args) => diff::run(&args),
        Command::Plugin(args) => plugin::run(&args),
        Command::Schema(args) => schema::run(&args),
        Command::Lsp(args) => lsp::run(&args),
        Command::Init(args) => init::run(&args),
        Command::Targets(args) => info::targets(&args),
        Command::Explain { code } => info::explain(code.as_deref()),
        Command::Completions { shell } => info::completions(shell, &mut Cli::command()),
        Command::Manpages { folder } => info::manual_pages(&folder, Cli::command()),
    };
    match result {
        Ok(Outcome::Success) => ExitCode::SUCCESS,
        Ok(Outcome::Refused) => ExitCode::from(1),
        Err(failure) => {
            report::failure(&failure);
            ExitCode::from(2)
        }
    }
}
