//! Messages on standard input and output.
//!
//! lsp-server's own reader never finds its place again after a broken header, so frames are cut
//! here.

use std::io::{self, BufRead, Read, Write};

use lsp_server::{ErrorCode, Message};
use serde_json::{Value, json};

/// The body of the next message, or nothing at the end of the input.
pub fn read(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        input.read_until(b'\n', &mut line).ok().filter(|count| *count > 0)?;
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        // What is left of a broken message may stand before the header.
        if let Some((_, number)) = line.rsplit_once("content-length:") {
            length = number.trim().parse::<u64>().ok();
        } else if let Some(length) = length.filter(|_| line.trim().is_empty()) {
            let mut body = Vec::new();
            return input.take(length).read_to_end(&mut body).ok().map(|_| body);
        }
    }
}

/// The message, or the error response that its sender is owed.
pub fn parse(body: &[u8]) -> Result<Message, Value> {
    serde_json::from_slice(body).map_err(|error| {
        let (id, code) = match serde_json::from_slice::<Value>(body) {
            Ok(value) => (value["id"].clone(), ErrorCode::InvalidRequest),
            Err(_) => (Value::Null, ErrorCode::ParseError),
        };
        let error = json!({"code": code as i32, "message": format!("malformed message: {error}")});
        json!({"jsonrpc": "2.0", "id": id, "error": error})
    })
}

pub fn send(message: impl Into<Message>) -> io::Result<()> {
    message.into().write(&mut io::stdout().lock())
}

/// For a response with a null id, which a [`Message`] cannot hold.
pub fn send_json(message: &Value) -> io::Result<()> {
    let (text, mut output) = (message.to_string(), io::stdout().lock());
    write!(output, "Content-Length: {}\r\n\r\n{text}", text.len())?;
    output.flush()
}
