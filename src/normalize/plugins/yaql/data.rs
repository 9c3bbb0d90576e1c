//! What `$` holds: the part of Fuel's deployment data that the site determines.

use indexmap::IndexMap;
use serde_json::Value as Json;

use super::evaluate::Evaluator;
use super::value::Value;
use super::{Expression, Stop};
use crate::ir::{Cohort, Deployment, Site};
use crate::normalize::plugins::settings::Settings;
use crate::source::Text;

/// The keys in which the nodes of one cohort differ.
const OWN_KEYS: [&str; 3] = ["uid", "fqdn", "node_name"];

type Entries = Vec<(Text, Value)>;

pub struct SiteData {
    common: Entries,
    /// For each cohort, what its nodes share and what each has of its own.
    cohorts: Vec<(Entries, Vec<Entries>)>,
}

fn entries<const N: usize>(pairs: [(&str, Value); N]) -> Entries {
    pairs.map(|(key, value)| (key.into(), value)).into()
}

fn texts<'t>(all: impl IntoIterator<Item = &'t Text>) -> Value {
    Value::List(all.into_iter().map(|text| Value::Text(text.clone())).collect())
}

impl SiteData {
    pub fn new(settings: &Settings, deployment: &Deployment, site: &Site) -> SiteData {
        let (mut cohorts, mut nodes) = (Vec::new(), IndexMap::new());
        for cohort in &deployment.cohorts {
            let mut members = Vec::new();
            for name in &cohort.nodes {
                let fqdn = site.nodes.get(name).and_then(|node| node.fqdn.as_deref());
                let uid = Value::NodeId(site.nodes.position(name).unwrap_or_default());
                let values = [uid, fqdn.map_or(Value::Unknown, Value::text), Value::text(&**name)];
                let own: Entries = OWN_KEYS.map(Text::from).into_iter().zip(values).collect();
                if !cohort.roles.is_empty() {
                    let listed = entries([
                        ("name", Value::text(&**name)),
                        ("node_roles", texts(cohort.labels())),
                    ]);
                    nodes.insert(&**name, Value::partial_map([own.clone(), listed].concat()));
                }
                members.push(own);
            }
            cohorts.push((of_cohort(cohort), members));
        }
        let vips = deployment.network_roles.iter().flat_map(|role| &role.vips);
        let vips = vips.map(|vip| (vip.name.clone(), Value::partial_map(named(&vip.name))));
        let network = [("nodes", Value::map(nodes)), ("vips", Value::partial_map(vips))];
        let plugins = deployment.plugins.keys().map(|name| Value::partial_map(named(name)));
        let mut common = entries([
            ("network_metadata", Value::partial_map(network)),
            ("plugins", Value::List(plugins.collect())),
            ("openstack_version", deployment.release.clone().map_or(Value::Unknown, Value::Text)),
            ("deployed_before", Value::map([("value", Value::Bool(false))])),
            // Fuel filled this in only to update a deployed cluster.
            ("mu_upgrade", Value::map([("enabled", Value::Bool(false))])),
        ]);
        common.extend(of_settings(settings, deployment));
        SiteData { common, cohorts }
    }

    /// Whether the condition holds on each of the cohorts. `text` is what it was parsed from.
    pub fn holds(
        &self,
        condition: &Expression,
        text: &str,
        cohorts: impl Iterator<Item = usize>,
    ) -> Vec<Result<bool, Stop>> {
        let mut evaluator = Evaluator::new();
        let mut holds_with = |parts: &[&[(Text, Value)]]| {
            evaluator.spend(self.common.len())?;
            let root = Value::partial_map([&self.common[..], &parts.concat()].concat());
            evaluator.root = root.clone();
            evaluator.truth(condition, &root)
        };
        let may_differ = OWN_KEYS.iter().any(|key| text.contains(key));
        let on_cohort = |cohort: usize| match &self.cohorts[cohort] {
            (shared, members) if may_differ && !members.is_empty() => {
                let mut each = members.iter().map(|own| holds_with(&[shared, own]));
                let first = each.next().unwrap_or(Err(Stop::Unknown))?;
                // Like nodes are planned as one, so they must agree.
                if each.all(|other| other == Ok(first)) { Ok(first) } else { Err(Stop::Unknown) }
            }
            (shared, _) => holds_with(&[shared]),
        };
        cohorts.map(on_cohort).collect()
    }
}

fn named(name: &Text) -> Entries {
    entries([("name", Value::Text(name.clone()))])
}

fn of_cohort(cohort: &Cohort) -> Entries {
    match cohort.master {
        // Fuel gave the admin node other data than the nodes that it deployed.
        true if cohort.roles.is_empty() => entries([("roles", texts([&"master".into()]))]),
        _ => entries([("roles", texts(cohort.labels()))]),
    }
}

/// Fuel unwrapped each setting, and moved two of the groups to the top.
fn of_settings(settings: &Settings, deployment: &Deployment) -> Entries {
    let cluster = settings.model("cluster");
    let members = |model: &Json| -> Entries {
        let all = model.as_object().into_iter().flatten();
        all.map(|(key, value)| (key.into(), Value::of_json(value))).collect()
    };
    let segmentation = members(settings.model("networking_parameters"));
    let mut all = entries([
        ("cluster", Value::partial_map(members(cluster))),
        ("deployment_mode", Value::of_json(&cluster["mode"])),
        ("quantum", Value::Bool(cluster["net_provider"] == "neutron")),
        ("quantum_settings", Value::partial_map([("L2", Value::partial_map(segmentation))])),
    ]);
    for (group, values) in settings.unwrapped() {
        let values = values.into_iter().map(|(name, value)| match name {
            "metadata" => (Text::from(name), Value::partial_map(members(value))),
            _ => (Text::from(name), Value::of_json(value)),
        });
        match group {
            "common" => all.extend(values),
            "additional_components" => {
                all.extend(values.map(|(name, on)| (name, Value::partial_map([("enabled", on)]))));
            }
            _ if deployment.plugins.contains_key(group) => {
                all.push((group.into(), Value::map(values)));
            }
            _ => all.push((group.into(), Value::partial_map(values))),
        }
    }
    all
}
