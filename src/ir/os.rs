//! Operating systems, and how each is installed.

use serde::{Deserialize, Serialize};

use crate::decode::{At, choice};
use crate::source::{Span, Text};

/// What a node is to run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(from = "StoredOs", into = "StoredOs")]
pub struct Os {
    /// The distribution as the model names it.
    pub name: Option<Text>,
    /// What that name means, if rackc knows it.
    pub system: Option<System>,
    /// The system that the model's format means when it names none.
    pub implied: Option<Text>,
    pub url: Option<Text>,
    pub kernel_arguments: Option<Text>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct System {
    pub family: OsFamily,
    pub version: Option<OsVersion>,
    /// None if rackc cannot write this system's installation.
    pub installer: Option<InstallerKind>,
}

/// `9` has the minor version 0, and `22.04` has 4.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct OsVersion {
    pub major: u32,
    pub minor: u32,
}

choice! {
    pub enum OsFamily {
        /// RHEL and its rebuilds.
        EnterpriseLinux = "enterprise-linux",
        Fedora = "fedora",
        Ubuntu = "ubuntu",
        Debian = "debian",
        Suse = "suse",
    }

    pub enum InstallerKind {
        Anaconda = "anaconda",
        Subiquity = "subiquity",
    }
}

/// What the names of each family's systems start with.
const FAMILIES: [(OsFamily, &[&str]); 5] = [
    (OsFamily::EnterpriseLinux, &["rhel", "rocky", "alma", "centos", "oracle", "ol", "el"]),
    (OsFamily::Fedora, &["fedora"]),
    (OsFamily::Ubuntu, &["ubuntu"]),
    (OsFamily::Debian, &["debian"]),
    (OsFamily::Suse, &["sles", "suse", "opensuse"]),
];

impl Os {
    pub fn named(name: &At<Text>) -> Os {
        let system = System::named(name);
        Os { name: Some(name.value.clone()), system, span: name.span, ..Os::default() }
    }

    /// A node whose model says nothing of its system, or gives only a tree, gets Anaconda.
    pub fn installer(&self) -> Option<InstallerKind> {
        let is_open = self.name.is_none() && (self.implied.is_none() || self.url.is_some());
        self.system.map_or(is_open.then_some(InstallerKind::Anaconda), |system| system.installer)
    }

    /// The major version, if the system is of this family.
    pub fn major_of(&self, family: OsFamily) -> Option<u32> {
        Some(self.system.filter(|system| system.family == family)?.version?.major)
    }
}

impl System {
    fn new(family: OsFamily, version: Option<OsVersion>) -> System {
        let installer = match family {
            OsFamily::EnterpriseLinux | OsFamily::Fedora => Some(InstallerKind::Anaconda),
            OsFamily::Ubuntu if version.is_none_or(|version| version.major >= 22) => {
                Some(InstallerKind::Subiquity)
            }
            OsFamily::Ubuntu | OsFamily::Debian | OsFamily::Suse => None,
        };
        System { family, version, installer }
    }

    /// Reads a name such as `rocky9`, `rhel75-x86_64` or `ubuntu-24.04`.
    fn named(name: &str) -> Option<System> {
        let lower = name.to_lowercase();
        let (family, rest) = FAMILIES.into_iter().find_map(|(family, starts)| {
            Some((family, starts.iter().find_map(|start| lower.strip_prefix(start))?))
        })?;
        let rest = rest.trim_start_matches("-stream").trim_start_matches("linux");
        // `elementary` is no Enterprise Linux.
        if rest.starts_with(char::is_alphabetic) {
            return None;
        }
        let rest = rest.trim_start_matches(['-', '_', ' ']);
        Some(System::new(family, OsVersion::at_start_of(rest, family)))
    }
}

impl OsVersion {
    /// Names often leave the dot out, as `rhel75` and `ubuntu2404` do.
    fn at_start_of(text: &str, family: OsFamily) -> Option<OsVersion> {
        let numbers =
            text.split(|letter: char| !letter.is_ascii_digit() && letter != '.').next()?;
        let has_one_digit = family == OsFamily::EnterpriseLinux && !numbers.starts_with('1');
        let width =
            numbers.find('.').unwrap_or(numbers.len()).min(if has_one_digit { 1 } else { 2 });
        let (major, rest) = numbers.split_at(width);
        let minor = rest.trim_start_matches('.').split('.').next()?.parse().unwrap_or(0);
        Some(OsVersion { major: major.parse().ok()?, minor })
    }
}

super::ir! {
    // An IR file holds the name, and the system follows from it again.
    #[schemars(rename = "Os")]
    pub struct StoredOs {
        /// The distribution as the model names it.
        name: Option<Text>,
        /// The major version, if it is RHEL or one of its rebuilds.
        enterprise_linux: Option<u32>,
        /// The system that the model's format means when it names none.
        implied: Option<Text>,
        /// The installation tree.
        url: Option<Text>,
        /// Further arguments for the installer's kernel.
        kernel_arguments: Option<Text>,
    }
}

impl From<Os> for StoredOs {
    fn from(os: Os) -> StoredOs {
        let enterprise_linux = os.major_of(OsFamily::EnterpriseLinux);
        StoredOs {
            name: os.name,
            enterprise_linux,
            implied: os.implied,
            url: os.url,
            kernel_arguments: os.kernel_arguments,
        }
    }
}

impl From<StoredOs> for Os {
    fn from(stored: StoredOs) -> Os {
        let StoredOs { name, enterprise_linux, implied, url, kernel_arguments } = stored;
        let system = name.as_deref().and_then(System::named);
        let mut os = Os { name, system, implied, url, kernel_arguments, span: Span::NONE };
        let family = OsFamily::EnterpriseLinux;
        if let Some(major) = enterprise_linux.filter(|major| Some(*major) != os.major_of(family)) {
            os.system = Some(System::new(family, Some(OsVersion { major, minor: 0 })));
        }
        os
    }
}
