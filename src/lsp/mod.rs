//! The language server: the compiler's pipeline, run on an editor's unsaved buffers.
//!
//! One thread owns all state and handles events in order. Another reads messages, and a third
//! runs the targets while the user pauses.
#![allow(clippy::disallowed_methods)]

mod client;
mod discover;
mod features;
mod formats;
mod model;
mod overlay;
mod publish;
mod server;
mod stand_ins;
mod syntax;
mod text;
mod transport;
mod workspace;

use std::io;
use std::ops::ControlFlow;
use std::sync::mpsc::{self, RecvTimeoutError};

use crate::compile::Options;
use crate::disk::DiskInputs;
use server::{Event, Server};
use workspace::Workspace;

/// Serves standard input and output. Returns whether the client asked to shut down before the end.
pub fn serve(disk: DiskInputs, options: Options) -> io::Result<bool> {
    let (sender, events) = mpsc::channel();
    let from_reader = sender.clone();
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        while let Some(body) = transport::read(&mut input) {
            _ = from_reader.send(Event::Received(body));
        }
        _ = from_reader.send(Event::InputClosed);
    });
    let mut server = Server::new(Workspace::new(disk, options), sender);
    loop {
        let event = match server.patience() {
            Some(patience) => events.recv_timeout(patience),
            None => events.recv().map_err(RecvTimeoutError::from),
        };
        let event = event.unwrap_or_else(|error| match error {
            RecvTimeoutError::Timeout => Event::Pause,
            RecvTimeoutError::Disconnected => Event::InputClosed,
        });
        if let ControlFlow::Break(was_shut_down) = server.handle(event)? {
            return Ok(was_shut_down);
        }
    }
}
