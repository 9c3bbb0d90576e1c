//! The protocol's life cycle, and which code answers which message.

use std::io;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::mpsc::Sender;
use std::time::Duration;

use gen_lsp_types as lsp;
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

use super::client::{self, Client};
use super::features::{self, Refusal};
use super::publish::Published;
use super::workspace::Workspace;
use super::{text, transport};
use crate::compile::Compilation;
use crate::source::Inputs;

/// Edits that follow one another as fast as this are compiled together.
const END_OF_BURST: Duration = Duration::from_millis(10);
/// The targets take longer than all else, so they wait until the user pauses.
const END_OF_TYPING: Duration = Duration::from_millis(300);

pub enum Event {
    Received(Vec<u8>),
    InputClosed,
    /// Nothing has happened for as long as [`Server::patience`] said.
    Pause,
    TargetsRan {
        root: PathBuf,
        revision: u64,
        compilation: Option<Box<Compilation>>,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Starting,
    Running,
    ShutDown,
}

pub struct Server {
    stage: Stage,
    client: Client,
    workspace: Workspace,
    published: Published,
    events: Sender<Event>,
    targets_are_running: bool,
    requests_sent: i32,
    /// Why a model could not be compiled at all, as last shown. Each key would repeat it.
    failure: Option<String>,
}

impl Server {
    pub fn new(workspace: Workspace, events: Sender<Event>) -> Server {
        Server {
            stage: Stage::Starting,
            client: Client::default(),
            workspace,
            published: Published::default(),
            events,
            targets_are_running: false,
            requests_sent: 0,
            failure: None,
        }
    }

    /// How long to wait for an event before doing the work that has been put off, if there is any.
    pub fn patience(&self) -> Option<Duration> {
        let awaits_targets = self.workspace.models.values().any(|model| model.awaits_targets);
        match self.stage {
            Stage::Running if !self.workspace.is_settled() => Some(END_OF_BURST),
            Stage::Running if awaits_targets && !self.targets_are_running => Some(END_OF_TYPING),
            _ => None,
        }
    }

    /// Breaks at the end, with whether the client had asked to shut down.
    pub fn handle(&mut self, event: Event) -> io::Result<ControlFlow<bool>> {
        let end = ControlFlow::Break(self.stage == Stage::ShutDown);
        match event {
            Event::InputClosed => return Ok(end),
            Event::Received(body) => match transport::parse(&body) {
                Ok(Message::Notification(it)) if it.method == "exit" => return Ok(end),
                Ok(Message::Notification(notification)) => self.notified(notification)?,
                Ok(Message::Request(request)) => self.respond(request)?,
                Ok(Message::Response(_)) => {}
                Err(response) => transport::send_json(&response)?,
            },
            Event::Pause if self.workspace.is_settled() => self.start_targets(),
            Event::Pause => self.settle()?,
            Event::TargetsRan { root, revision, compilation } => {
                self.targets_are_running = false;
                let model = self.workspace.models.get_mut(&root);
                let model = model.filter(|model| model.revision == revision && !model.is_stale);
                if let Some((model, compilation)) = model.zip(compilation) {
                    model.compilation = *compilation;
                    // Otherwise another model is about to be compiled, and all is published then.
                    if self.workspace.is_settled() && self.stage == Stage::Running {
                        self.publish()?;
                    }
                }
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    fn respond(&mut self, Request { id, method, params }: Request) -> io::Result<()> {
        let refused = |code, reason: &str| Err(Refusal { code, reason: reason.to_owned() });
        let answer = match (self.stage, method.as_str()) {
            (Stage::Starting, "initialize") => {
                (self.stage, self.client) = (Stage::Running, Client::new(&params));
                let folders = self.client.folders.iter();
                self.workspace.folders =
                    folders.map(|it| self.workspace.inputs.locate(it)).collect();
                Ok(client::initialize_result())
            }
            (Stage::Starting, _) => {
                refused(ErrorCode::ServerNotInitialized, "send `initialize` first")
            }
            (Stage::ShutDown, _) => refused(ErrorCode::InvalidRequest, "the server is shut down"),
            (_, "initialize") => {
                refused(ErrorCode::InvalidRequest, "the server is already running")
            }
            (_, "shutdown") => {
                self.stage = Stage::ShutDown;
                Ok(Value::Null)
            }
            (_, method) => {
                self.settle()?;
                let Server { workspace, client, published, .. } = &*self;
                let answer = || features::answer(method, params, workspace, client, published);
                catch_unwind(AssertUnwindSafe(answer))
                    .unwrap_or_else(|_| refused(ErrorCode::InternalError, "this is a bug in rackc"))
            }
        };
        transport::send(match answer {
            Ok(result) => Response::new_ok(id, result),
            Err(Refusal { code, reason }) => Response::new_err(id, code as i32, reason),
        })
    }

    fn notified(&mut self, Notification { method, params }: Notification) -> io::Result<()> {
        let taken = match method.as_str() {
            _ if self.stage != Stage::Running => Ok(()),
            "initialized" if self.client.watches_files => {
                return self.ask("client/registerCapability", client::watch_registration());
            }
            "textDocument/didOpen" => serde_json::from_value(params).map(|it| self.opened(it)),
            "textDocument/didChange" => serde_json::from_value(params).map(|it| self.changed(it)),
            "textDocument/didClose" => serde_json::from_value(params).map(|it| self.closed(&it)),
            "textDocument/didSave" => serde_json::from_value(params).map(|it| self.saved(&it)),
            "workspace/didChangeWatchedFiles" => {
                serde_json::from_value(params).map(|it| self.changed_on_disk(&it))
            }
            _ => Ok(()),
        };
        taken.or_else(|error| tell("window/logMessage", &format!("ignored `{method}`: {error}")))
    }

    fn opened(&mut self, params: lsp::DidOpenTextDocumentParams) {
        let lsp::TextDocumentItem { uri, version, text, .. } = params.text_document;
        if let Some(path) = self.workspace.path(&uri) {
            self.workspace.set_text(&path, uri, version, &text::buffer(&text));
        }
    }

    fn changed(&mut self, params: lsp::DidChangeTextDocumentParams) {
        let (uri, version) =
            (params.text_document.text_document_identifier.uri, params.text_document.version);
        let Some(path) = self.workspace.path(&uri) else { return };
        let Some(document) = self.workspace.documents.get(&path) else { return };
        let mut buffer = document.file.text.to_string();
        params.content_changes.into_iter().for_each(|change| text::apply(&mut buffer, change));
        self.workspace.set_text(&path, uri, version, &buffer);
    }

    fn closed(&mut self, params: &lsp::DidCloseTextDocumentParams) {
        if let Some(path) = self.workspace.path(&params.text_document.uri) {
            self.workspace.close(&path);
        }
    }

    fn saved(&mut self, params: &lsp::DidSaveTextDocumentParams) {
        let path = self.workspace.path(&params.text_document.uri);
        self.workspace.files_changed(path.as_slice());
    }

    fn changed_on_disk(&mut self, params: &lsp::DidChangeWatchedFilesParams) {
        let paths = params.changes.iter().filter_map(|change| self.workspace.path(&change.uri));
        self.workspace.files_changed(&paths.collect::<Vec<_>>());
    }

    fn settle(&mut self) -> io::Result<()> {
        if self.workspace.is_settled() {
            return Ok(());
        }
        let failure = self.workspace.settle().pop().map(|failure| failure.message);
        self.publish()?;
        if let Some(message) = failure.as_ref().filter(|_| failure != self.failure) {
            tell("window/showMessage", &format!("rackc: {message}"))?;
        }
        self.failure = failure;
        // An edit in one file can move the addresses that are shown in another.
        if self.client.refreshes_hints && !self.workspace.models.is_empty() {
            self.ask("workspace/inlayHint/refresh", Value::Null)?;
        }
        Ok(())
    }

    fn publish(&mut self) -> io::Result<()> {
        self.published.update(&self.workspace).into_iter().try_for_each(|params| {
            transport::send(Notification {
                method: "textDocument/publishDiagnostics".into(),
                params,
            })
        })
    }

    fn start_targets(&mut self) {
        let mut models = self.workspace.models.iter_mut();
        let Some((root, model)) = models.find(|(_, model)| model.awaits_targets) else { return };
        model.awaits_targets = false;
        let (root, revision) = (root.clone(), model.revision);
        let (job, events) = (self.workspace.job(&root), self.events.clone());
        // The loader's limits on nesting assume the stack of a main thread.
        let thread = std::thread::Builder::new().stack_size(8 << 20).spawn(move || {
            let compilation = job.check_with_targets().ok().map(Box::new);
            _ = events.send(Event::TargetsRan { root, revision, compilation });
        });
        self.targets_are_running = thread.is_ok();
    }

    /// Sends a request whose answer makes no difference.
    fn ask(&mut self, method: &str, params: Value) -> io::Result<()> {
        self.requests_sent = self.requests_sent.wrapping_add(1);
        transport::send(Request { id: self.requests_sent.into(), method: method.into(), params })
    }
}

fn tell(method: &str, message: &str) -> io::Result<()> {
    let params = json!({"type": lsp::MessageType::Error, "message": message});
    transport::send(Notification { method: method.into(), params })
}
