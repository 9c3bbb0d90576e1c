//! The steps that bring a plugin's scripts and packages to the nodes that need them.

use serde_json::{Value as Json, json};
use smol_str::format_smolstr;

use crate::ir::{DeploymentRequest, MASTER_IP, Step, Task, TaskKind};
use crate::normalize::plugins::package::Package;
use crate::normalize::plugins::payload::Repository;
use crate::normalize::plugins::release::Platform;

/// Fuel's priorities, which put a plugin's packages before the distribution's.
const APT_PRIORITY: u32 = 1100;
const YUM_PRIORITY: u32 = 10;
const TIMEOUT: u32 = 180;

pub fn add(package: &Package, platform: Option<Platform<'_>>, request: &mut DeploymentRequest) {
    let (users, payload) = (users(package, request), package.payload_for(platform));
    let copy = json!({
        "src": format!("rsync://{MASTER_IP}:/plugins/{}/{}", package.full_name(), payload.scripts),
        "dst": package.folder_on_nodes(),
        "timeout": TIMEOUT,
    });
    add_step(package, ("scripts", TaskKind::Sync, copy), &users, request);
    // The admin node serves the repository, and has another system than the nodes.
    let cohorts = &request.deployment.cohorts;
    let users: Vec<_> = users.into_iter().filter(|&user| !cohorts[user].roles.is_empty()).collect();
    for step in payload.repository.iter().flat_map(|found| repository_steps(package, found)) {
        add_step(package, step, &users, request);
    }
}

/// The cohorts that have one of the plugin's roles, or may run one of its tasks.
fn users(package: &Package, request: &DeploymentRequest) -> Vec<usize> {
    let deployment = &request.deployment;
    let has_role = |label: &str| {
        let role = label.strip_prefix(crate::normalize::plugins::catalogue::PRIMARY);
        [Some(label), role].into_iter().flatten().any(|role| {
            deployment.plugin_roles.get(role).is_some_and(|plugin| plugin == package.name())
        })
    };
    let cohorts = deployment.cohorts.iter();
    let mut uses: Vec<bool> =
        cohorts.map(|cohort| cohort.roles.iter().any(|label| has_role(label))).collect();
    for (task, placements) in deployment.tasks.iter().zip(&request.placements) {
        if task.plugin.as_ref() == Some(package.name()) && task.kind != TaskKind::Skipped {
            let running = placements.iter().filter(|placement| placement.holds != Some(false));
            running.for_each(|placement| uses[placement.cohort] = true);
        }
    }
    (0..uses.len()).filter(|&cohort| uses[cohort]).collect()
}

/// The end of its id, its type and its parameters.
type NewStep = (&'static str, TaskKind, Json);

fn repository_steps(package: &Package, repository: &Repository) -> Vec<NewStep> {
    let name = package.full_name();
    let url = format!("http://{MASTER_IP}:8080/plugins/{name}/{}", repository.path);
    let upload = |id, path: String, data: String| {
        (id, TaskKind::UploadFile, json!({"path": path, "data": data, "timeout": TIMEOUT}))
    };
    if repository.is_for_yum {
        let text = format!(
            "[{name}]\nname=Plugin {name}\nbaseurl={url}\ngpgcheck=0\npriority={YUM_PRIORITY}\n"
        );
        return vec![upload("repository", format!("/etc/yum.repos.d/{name}.repo"), text)];
    }
    let source = format!("deb [trusted=yes] {url} /\n");
    let source = upload("repository", format!("/etc/apt/sources.list.d/{name}.list"), source);
    let pin = repository.label.as_ref().map(|label| {
        let text = format!("Package: *\nPin: release l={label}\nPin-Priority: {APT_PRIORITY}\n");
        upload("repository-pin", format!("/etc/apt/preferences.d/{name}.pref"), text)
    });
    let update = json!({"cmd": "apt-get update", "cwd": "/", "timeout": 1800, "retries": 3});
    let update = ("repository-update", TaskKind::Shell, update);
    [Some(source), pin, Some(update)].into_iter().flatten().collect()
}

fn add_step(
    package: &Package,
    (name, kind, parameters): NewStep,
    cohorts: &[usize],
    request: &mut DeploymentRequest,
) {
    if cohorts.is_empty() {
        return;
    }
    let (id, deployment) = (format_smolstr!("{}/{name}", package.name()), &mut request.deployment);
    let wave = Some(deployment.preparatory_waves() + 1);
    for &cohort in cohorts {
        let step = Step { task: id.clone(), wave, ..Step::default() };
        deployment.cohorts[cohort].preparation.push(step);
    }
    let parameters = parameters.as_object().cloned().unwrap_or_default();
    let plugin = package.plugin_name();
    deployment.tasks.push(Task { id, kind, plugin, parameters, ..Task::default() });
    request.placements.push(Vec::new());
}
