//! Whether anyone can log in to a node once it is set up.

use crate::diagnostic::{CONFLICT, Diagnostics, codes};
use crate::ir::{Node, User};

codes! {
    /// A node is marked for installation, but none of its accounts has a key. The installer clears
    /// its disks and locks every password, so nobody could log in afterwards.
    pub NO_LOGIN: Warning = "no-login" => Project("
        networks: {lan: {nat: true}}
        install: {url: 'http://192.0.2.10/site'}
        nodes: {web: {networks: [lan], status: provisioning, os_url: 'http://192.0.2.10/rocky'}}
    ");
}

pub fn check(node: &Node, diagnostics: &mut Diagnostics) {
    let has_key = node.users.iter().any(|user| !user.ssh_keys.is_empty())
        || node.files.iter().any(|file| file.path.ends_with("/authorized_keys"));
    if node.install && node.can_be_installed() && node.os.installer().is_some() && !has_key {
        diagnostics.push_shared(&NO_LOGIN, (), |code| {
            let message = format!("nobody can log in to `{}` once it is installed", node.name);
            code.at(node.span, message).help("add a public key under `ssh_keys` or `users`")
        });
    }
    for file in &*node.files {
        if let Some(user) = node.users.iter().find(|user| holds_login(&file.path, user)) {
            diagnostics.push_shared(&CONFLICT, (file.span.direct(), &file.path), |code| {
                let message = format!("`{}` would lock `{}` out", file.path, user.name);
                code.at(file.span.or(node.span), message)
                    .help("list accounts and keys under `users`, or add to the file with `run`")
            });
        }
    }
}

fn holds_login(path: &str, user: &User) -> bool {
    let Some(home) = path.strip_suffix("/.ssh/authorized_keys") else {
        return ["/etc/passwd", "/etc/shadow"].contains(&path);
    };
    let owner = home.strip_prefix("/home/").or((home == "/root").then_some("root"));
    owner == Some(&user.name) && !user.ssh_keys.is_empty()
}
