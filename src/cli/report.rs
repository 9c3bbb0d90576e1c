//! Everything that the command prints.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use clap::builder::styling::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressStyle};

use crate::compile::Compilation;
use crate::diagnostic::render::{self, Findings, Format};
use crate::diagnostic::{Severity, words};
use crate::failure::Failure;

/// A reader that has closed the pipe has what it wanted, so that is no failure.
pub fn print(text: &str) -> Result<(), Failure> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::new(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Prints a line to standard error. If that fails there is nobody left to tell.
pub fn say(line: &str) {
    _ = writeln!(io::stderr(), "{line}");
}

/// Prints what was asked for. A machine format owns standard output, so then it goes beside that.
pub fn result(format: Format, text: &str) -> Result<(), Failure> {
    if format.is_for_machines() {
        say(text.trim_end());
        return Ok(());
    }
    print(text)
}

fn has_colour() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    io::stderr().is_terminal()
        && !is_set("NO_COLOR")
        && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}

pub fn diagnostics(format: Format, all: &[Findings<'_>]) -> Result<(), Failure> {
    let text = render::render(format, all, has_colour());
    if format.is_for_machines() {
        return print(&text);
    }
    _ = io::stderr().write_all(text.as_bytes());
    Ok(())
}

/// "2 errors, 1 warning", or nothing if there are none.
pub fn tally(all: &[Findings<'_>]) -> Option<String> {
    let counts = [Severity::Error, Severity::Warning].into_iter().filter_map(|severity| {
        let found =
            all.iter().flat_map(|it| it.diagnostics).filter(|it| it.severity == severity).count();
        (found > 0).then(|| words::count(found, severity.word()))
    });
    Some(counts.collect::<Vec<_>>().join(", ")).filter(|tally| !tally.is_empty())
}

/// Prints the diagnostics and, if any is an error, says so. Returns whether the work can go on.
pub fn accepted(format: Format, compilation: &Compilation) -> Result<bool, Failure> {
    let all = [compilation.findings()];
    diagnostics(format, &all)?;
    if let Some(first) = compilation.diagnostics.iter().find(|it| it.severity == Severity::Error) {
        let tally = tally(&all).unwrap_or_default();
        say(&format!("Stopped by {tally}. `rackc explain {}` says more.", first.code.name));
    }
    Ok(!compilation.has_errors())
}

/// Prints the diagnostics of several models or plugins, and their sum.
pub fn checked(format: Format, checked: &[Compilation], noun: &str) -> Result<(), Failure> {
    let all: Vec<_> = checked.iter().map(Compilation::findings).collect();
    diagnostics(format, &all)?;
    let tally = tally(&all).unwrap_or("no problems".into());
    say(&format!("Checked {}: {tally}.", words::count(checked.len(), noun)));
    Ok(())
}

pub fn failure(failure: &Failure) {
    let painted = |word: &str, colour: AnsiColor| {
        let style = if has_colour() { colour.on_default() } else { Style::new() };
        format!("{style}{word}{style:#}")
    };
    say(&format!("{} {}", painted("error:", AnsiColor::Red), failure.message));
    if let Some(help) = &failure.help {
        say(&format!("  {} {help}", painted("help:", AnsiColor::Cyan)));
    }
}

/// Runs `work`, showing a spinner on a terminal once it has taken more than a second.
pub fn with_progress<T>(activity: &'static str, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    let (done, waiting) = mpsc::channel();
    std::thread::scope(|scope| {
        scope.spawn(move || spin(activity, &waiting));
        let result = work();
        drop(done);
        result
    })
}

/// Spins until the sender of `done` is dropped.
fn spin(activity: &'static str, done: &Receiver<()>) {
    const DELAY: Duration = Duration::from_secs(1);
    let is_running = |wait| done.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
    if !is_running(DELAY) {
        return;
    }
    let style = ProgressStyle::with_template("{spinner} {msg} ({elapsed})");
    let spinner = ProgressBar::new_spinner().with_message(activity).with_elapsed(DELAY);
    spinner.set_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
    while is_running(Duration::from_millis(100)) {
        spinner.tick();
    }
    spinner.finish_and_clear();
}
