//! `tasks.json`: each task as the request or message that carries it.

use std::net::SocketAddr;

use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::{Map, Value, json};
use uuid::Uuid;

use super::payload::Task;
use super::plan::Step;
use super::settings::{Server, Settings, Transport};
use crate::diff::Impact;
use crate::ir::derive;

/// The agent's name in routing keys.
const AGENT: &str = "provisioner";

#[derive(Serialize)]
struct Document<'a> {
    format: u32,
    site: &'a str,
    /// A digest of all the tasks.
    id: String,
    tasks: Vec<Entry<'a>>,
}

#[derive(Serialize)]
struct Entry<'a> {
    id: String,
    summary: &'a str,
    compute_node: &'a str,
    impact: Impact,
    #[serde(skip_serializing_if = "Option::is_none")]
    loss: Option<&'a str>,
    #[serde(flatten)]
    carrier: Option<Carrier<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Carrier<'a> {
    Http { url: String, headers: Headers, body: &'a Task },
    Amqp { routing_key: String, events_key: String, body: Map<String, Value> },
}

#[derive(Serialize)]
struct Headers {
    #[serde(rename = "x-server-uuid")]
    server: Uuid,
}

pub fn document(site: &str, settings: &Settings, steps: &[Step<'_>]) -> String {
    let mut repeats: FxHashMap<String, u32> = FxHashMap::default();
    let mut tasks = Vec::new();
    for step in steps {
        // An id depends on its own step alone, so that a run can resume after others were mended.
        let content = json!([site, step.server.settings.uuid, step.tasks]).to_string();
        let digest = derive::hex(&[&content], 32);
        let repeat = repeats.entry(digest.clone()).or_default();
        *repeat += 1;
        for (index, (summary, task)) in step.tasks.iter().enumerate() {
            let id = derive::hex(&[&digest, &repeat.to_string(), &index.to_string()], 16);
            // Whoever declines a loss should not be left with a VM that was stopped for it.
            let is_restart = matches!(task, Task::MachineBoot(_)) && step.loss.is_some();
            tasks.push(Entry {
                summary,
                compute_node: step.server.name,
                impact: if is_restart { Impact::Reboot } else { step.impact },
                loss: step.loss.as_deref().filter(|_| !is_restart),
                carrier: match settings.transport {
                    Transport::Http => http(step.server, task),
                    Transport::Amqp => amqp(step.server, task, &settings.client_id.0, &id),
                },
                id,
            });
        }
    }
    let id = derive::hex(&tasks.iter().map(|task| task.id.as_str()).collect::<Vec<_>>(), 16);
    format!("{:#}\n", json!(Document { format: 1, site, id, tasks }))
}

fn http<'a>(server: Server<'_>, body: &'a Task) -> Option<Carrier<'a>> {
    let port = u16::try_from(server.settings.port.0).ok()?;
    let url = format!("http://{}/tasks", SocketAddr::new(server.settings.address?, port));
    Some(Carrier::Http { url, headers: Headers { server: server.settings.uuid }, body })
}

/// The body is flat: the ids stand beside the task's parameters.
fn amqp<'a>(server: Server<'_>, task: &Task, client: &str, id: &str) -> Option<Carrier<'a>> {
    let (uuid, request) = (server.settings.uuid, json!(task));
    let mut body =
        Map::from_iter([("task_id".into(), id.into()), ("client_id".into(), client.into())]);
    body.extend(request["params"].as_object()?.clone());
    Some(Carrier::Amqp {
        routing_key: format!("{AGENT}.{uuid}.task.{}", request["task"].as_str()?),
        events_key: format!("{AGENT}.{uuid}.event.*.{client}.{id}"),
        body,
    })
}
