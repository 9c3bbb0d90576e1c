//! The user data of a guest that starts from an image. `targets/cloud-init` has the templates.

use base64::Engine;

use super::composed::{Composed, Revealed, has_secret_file, text_of};
use super::descriptor::{Descriptor, View};
use super::views::{cloud_config, value};
use crate::ir::{Node, Secret, Site};
use crate::output::yaml;

pub static TARGET: Descriptor = Descriptor {
    name: "cloud-init",
    views: &[View::OfNode("user_data", |node, site| value(&user_data(node, site)))],
    secret_of_node: |node, site| is_secret(node).then(|| user_data(node, site).secret)?,
    ..Descriptor::BLANK
};

/// A later `users` replaces this one. Without either, adding accounts would remove the image's own.
const KEEP_DEFAULT_ACCOUNT: &str = "#cloud-config\nusers: [default]\n";
/// Lists grow, and every other key keeps the value that the model's own text gave it.
const ADD_TO_EARLIER_PARTS: &str = "merge_how: list(append)+dict(no_replace,recurse_list)+str()\n";

fn own_text(node: &Node) -> Option<&Secret> {
    node.seed.as_ref()?.user_data.as_ref()
}

fn is_secret(node: &Node) -> bool {
    own_text(node).is_some() || has_secret_file(node)
}

pub fn user_data(node: &Node, site: &Site) -> Composed {
    Composed::new("whole user data", node, is_secret(node), text(node, site))
}

fn text<'a>(node: &'a Node, site: &'a Site) -> Revealed<'a, String> {
    let config = cloud_config(node, site).with_secret_files(node)?;
    let Some(own) = own_text(node).map(text_of).transpose()? else {
        return Ok(format!("#cloud-config\n{}", yaml::to_string(&config)));
    };
    if !node.has_setup() && node.users.iter().all(|user| user.ssh_keys.is_empty()) {
        return Ok(own.to_owned());
    }
    let added = yaml::to_string(&config.with_listed_accounts(node));
    let added = format!("#cloud-config\n{ADD_TO_EARLIER_PARTS}{added}");
    Ok(multipart(&[KEEP_DEFAULT_ACCOUNT, own, &added].map(part)))
}

/// cloud-init tells what a `text/plain` part is by its first line, as it does for a whole file.
fn part(text: &str) -> String {
    let header = text.split("\n\n").next().unwrap_or_default().to_ascii_lowercase();
    if !text.trim_start().starts_with('#') && header.contains("content-type:") {
        text.to_owned()
    } else if text.is_ascii() {
        format!("Content-Type: text/plain\n\n{text}")
    } else {
        // Python's mail parser garbles any other letter.
        let encoded = base64::engine::general_purpose::STANDARD.encode(text);
        let headers = "Content-Type: text/plain; charset=utf-8\nContent-Transfer-Encoding: base64";
        format!("{headers}\n\n{encoded}\n")
    }
}

fn multipart(parts: &[String]) -> String {
    let mut boundary = String::from("rackc-part");
    while parts.iter().any(|part| part.contains(&boundary)) {
        boundary = format!("rackc-{}", crate::ir::derive::hex(&[&boundary], 8));
    }
    let body: String = parts.iter().map(|part| format!("\n--{boundary}\n{part}")).collect();
    format!(
        "Content-Type: multipart/mixed; boundary=\"{boundary}\"\nMIME-Version: 1.0\n{body}\n--{boundary}--\n"
    )
}
