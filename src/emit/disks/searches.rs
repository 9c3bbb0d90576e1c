//! What tells each disk of a node from the others, and where that is not enough.

use indexmap::IndexMap;

use crate::diagnostic::Diagnostics;
use crate::emit::{cannot_express, gap};
use crate::ir::scheme::Scheme;
use crate::ir::{ByteSize, Disk, Media, Node};

/// Disks that the model cannot tell apart, which are looked for together.
pub struct Search<'a> {
    /// The path, and then each criterion as `disk_passes` takes it.
    pub tests: Vec<String>,
    pub used: Vec<&'a Disk>,
    /// They are not written to, but must be there too, or one of them could be taken for a used one.
    pub kept: Vec<&'a Disk>,
}

impl<'a> Search<'a> {
    pub fn first(&self) -> &'a Disk {
        self.used.first().unwrap_or_else(|| &self.kept[0])
    }

    pub fn count(&self) -> usize {
        self.used.len() + self.kept.len()
    }
}

/// Kept disks that can be found by themselves come first, so that later searches pass them over.
pub fn searches<'a>(scheme: &Scheme<'a>, node: &'a Node) -> Vec<Search<'a>> {
    let mut alike = IndexMap::<_, Vec<&Disk>>::new();
    for drive in &scheme.drives {
        let disk = drive.disks[0];
        let by_path_alone = disk.criteria.is_none().then_some(&disk.name);
        alike.entry((tests(disk, node), by_path_alone)).or_default().extend(&drive.disks);
    }
    let search = |((tests, _), used)| Search { tests, used, kept: Vec::new() };
    let mut for_used: Vec<_> = alike.into_iter().map(search).collect();
    let mut for_kept = IndexMap::<_, Vec<&Disk>>::new();
    for disk in node.disks.iter().filter(|disk| disk.media == Media::Disk && !node.is_seed(disk)) {
        let is_used = |search: &Search<'_>| search.used.iter().any(|used| used.name == disk.name);
        if for_used.iter().any(is_used) {
            continue;
        }
        let own = tests(disk, node);
        let is_twin = |search: &Search<'_>| disk.criteria.is_some() && search.tests == own;
        let mut mistaken = for_used.iter_mut();
        match mistaken.find(|search| is_twin(search) || could_pass_for(disk, search.first())) {
            Some(search) if is_twin(search) || !has_own_mark(disk) => search.kept.push(disk),
            Some(_) => for_kept.entry(own).or_default().push(disk),
            None => {}
        }
    }
    let for_kept = for_kept.into_iter().map(|(tests, kept)| Search { tests, used: vec![], kept });
    for_kept.chain(for_used).collect()
}

/// More than its size and kind is known of it.
fn has_own_mark(disk: &Disk) -> bool {
    disk.selector.is_some()
        || disk.multipath.is_some()
        || disk.criteria.as_ref().is_some_and(|criteria| {
            criteria.has_device_name || criteria.model.is_some() || !criteria.serials.is_empty()
        })
}

fn could_pass_for(disk: &Disk, wanted: &Disk) -> bool {
    let Some(criteria) = wanted.criteria.as_ref().filter(|_| !has_own_mark(wanted)) else {
        return false;
    };
    let own = disk.criteria.clone().unwrap_or_default();
    let sizes = own.size.or(disk.volume.size).zip(criteria.size);
    sizes.is_some_and(|(size, wanted)| is_about(size, wanted))
        && own.rotational.zip(criteria.rotational).is_none_or(|(spins, wanted)| spins == wanted)
}

/// As `disk_passes` compares them.
fn is_about(size: ByteSize, wanted: ByteSize) -> bool {
    size.0.abs_diff(wanted.0) <= wanted.0 / 100
}

/// A path or pattern that the disk has. Empty if its criteria alone find it.
pub fn path(disk: &Disk) -> String {
    match (&disk.selector, &disk.multipath, &disk.criteria) {
        (Some(selector), ..) => selector.to_string(),
        (_, Some(multipath), _) => {
            format!("/dev/disk/by-id/wwn-0x{}", multipath.wwn.trim_start_matches("0x"))
        }
        (.., Some(criteria)) if !criteria.has_device_name => String::new(),
        _ => disk.device.to_string(),
    }
}

/// Whether the path is enough to name the disk.
pub fn is_named(disk: &Disk) -> bool {
    is_one_device(&path(disk)) && disk.raid.is_none()
}

fn is_one_device(path: &str) -> bool {
    !path.is_empty() && !path.contains(['*', '?', '[', ',', '|'])
}

fn tests(disk: &Disk, node: &Node) -> Vec<String> {
    let mut tests = vec![path(disk)];
    let Some(criteria) = &disk.criteria else { return tests };
    // Where one `find` serves disks of different sizes, the sizes tell them apart.
    let is_other_size = |other: &Disk| {
        let sizes = other.volume.size.zip(disk.volume.size);
        other.criteria == disk.criteria
            && path(other) == tests[0]
            && sizes.is_some_and(|(size, own)| !is_about(size, own))
    };
    let telling_size = || disk.volume.size.filter(|_| node.disks.iter().any(is_other_size));
    let size = criteria.size.or_else(telling_size);
    tests.extend(size.map(|size| format!("SIZE={}", size.0)));
    tests.extend(criteria.rotational.map(|spins| format!("ROTA={}", u8::from(spins))));
    tests.extend(criteria.model.iter().map(|model| format!("MODEL={model}")));
    if !criteria.serials.is_empty() {
        tests.push(format!("SERIAL={}", criteria.serials.join("|")));
    }
    tests
}

/// Reports a search on hardware that cannot succeed, or that can take the wrong disk.
pub fn check(node: &Node, target: &str, diagnostics: &mut Diagnostics) {
    let is_searched = |disk: &Disk| disk.criteria.is_some() || disk.raid.is_some();
    if node.host.is_some() || !node.disks.iter().any(is_searched) {
        return;
    }
    for search in Scheme::to_install(node).iter().flat_map(|scheme| searches(scheme, node)) {
        let Some(used) = search.used.first() else { continue };
        let mut warn = |gap, problem: String, help: &str| {
            cannot_express(diagnostics, target, gap, used.span.direct(), || {
                let problem = format!("`{}` of `{}` {problem}", used.name, node.name);
                (used.span.or(node.span), problem, help.into())
            });
        };
        if let Some(kept) = search.kept.first() {
            let problem = format!("cannot be told from `{}`, which is to be kept", kept.name);
            let help = "give either a `find` with its serial or path; until then, the disk \
                        whose name comes first is cleared";
            warn(gap!("install-disks-alike"), problem, help);
        }
        if search.count() > 1 && is_one_device(&search.tests[0]) {
            let problem = format!("needs {} disks, but {} is one", search.count(), search.tests[0]);
            warn(gap!("install-too-few-disks"), problem, "write a pattern, such as /dev/sd[ab]");
        }
        let found = used.criteria.as_ref().and_then(|criteria| criteria.size);
        if let Some((found, planned)) = found.zip(used.volume.size)
            && found < planned
            && !is_about(found, planned)
        {
            let problem = format!("is laid out for {planned}, but looks for a disk of {found}");
            warn(gap!("install-disk-too-small"), problem, "give `size` and `find` the same size");
        }
    }
}
