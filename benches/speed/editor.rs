//! How long the language server takes from an edit to its diagnostics.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

/// The best of `runs` edits, each of which misspells a role in a new way.
pub fn edit_latency(rackc: &str, file: &Path, runs: usize) -> f64 {
    let mut server = Command::new(rackc)
        .arg("lsp")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut input, mut output) =
        (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
    let mut send = |mut message: Value| {
        message["jsonrpc"] = json!("2.0");
        let body = message.to_string();
        input
            .write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())
            .unwrap();
    };
    let mut wait_for = |text: &str| loop {
        let mut header = String::new();
        while !header.ends_with("\r\n\r\n") {
            assert!(output.read_line(&mut header).unwrap() > 0, "the server ended");
        }
        let mut body = vec![0; header.split_whitespace().nth(1).unwrap().parse().unwrap()];
        output.read_exact(&mut body).unwrap();
        if String::from_utf8_lossy(&body).contains(text) {
            break;
        }
    };
    let (uri, text) =
        (format!("file://{}", file.display()), std::fs::read_to_string(file).unwrap());
    send(json!({"id": 1, "method": "initialize", "params": {"capabilities": {}}}));
    wait_for("capabilities");
    send(json!({"method": "initialized", "params": {}}));
    send(
        json!({"method": "textDocument/didOpen", "params": {"textDocument": {"uri": uri, "languageId": "yaml", "version": 0, "text": text}}}),
    );
    let times = (1..=runs).map(|version| {
        std::thread::sleep(Duration::from_secs(1));
        let wrong = format!("WRONG{version}");
        let change = json!({"textDocument": {"uri": uri, "version": version}, "contentChanges": [{"text": text.replacen("COMPUTE", &wrong, 1)}]});
        let started = Instant::now();
        send(json!({"method": "textDocument/didChange", "params": change}));
        wait_for(&wrong);
        started.elapsed().as_secs_f64()
    });
    let best = times.fold(f64::INFINITY, f64::min);
    server.kill().unwrap();
    server.wait().unwrap();
    best
}
