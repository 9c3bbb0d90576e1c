//! What the project file says to the `lifecycle` target.

use std::fmt;
use std::time::{Duration, SystemTime};

use crate::decode::{At, FilePath, Lines, Map, record, scalars};
use crate::emit::settings::TargetSettings;
use crate::source::Text;

const PROVIDER_ATTRIBUTES: [&str; 3] = ["ROOM", "RACK_POSITION", "SYSTEM_COST"];

record! {
    /// What the agents of the asset lifecycle know besides the inventory.
    pub struct Settings(Snake, Error) {
        /// The current time, in UTC. Without it, no wipe goes further than the power-off.
        now: Option<Time>,
        /// The provider's inventory, as a model of any format.
        provider: Option<FilePath>,
        /// The attributes that mark an asset as the provider's. The default is every asset.
        provider_assets: Map<Text, Text>,
        /// The attributes to compare with the provider's. The default is `ROOM`, `RACK_POSITION`
        /// and `SYSTEM_COST`.
        provider_attributes: Vec<Text> = PROVIDER_ATTRIBUTES.map(Text::new).into(),
        /// The URL above Nagios's `cgi-bin`, for the check scripts.
        nagios_url: Option<Text>,
        /// The URL of OpenTSDB, for the check scripts.
        opentsdb_url: Option<Text>,
        /// A metric that every host reports. The default is `proc.loadavg.1min`.
        opentsdb_metric: Text = "proc.loadavg.1min".into(),
        /// For each node class, shell commands by name. Each must succeed on a host.
        checks: Map<At<Text>, Map<Text, Lines>>,
    }
}

/// A moment, at least a day before the last that RFC 3339 can write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(SystemTime);

impl Time {
    fn read(text: &str) -> Option<Time> {
        const YEAR_9999: Duration = Duration::from_secs(253_370_764_800);
        let time = humantime::parse_rfc3339_weak(text.trim()).ok()?;
        (time < SystemTime::UNIX_EPOCH + YEAR_9999).then_some(Time(time))
    }

    pub fn a_day_later(self) -> Time {
        Time(self.0 + Duration::from_hours(24))
    }
}

scalars! {
    Time: Text, "a time in UTC",
        "write a time such as 2026-03-01T12:00:00Z, as `date -u +%FT%TZ` prints it",
        Time::read;
}

impl fmt::Display for Time {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        humantime::format_rfc3339(self.0).fmt(out)
    }
}

impl serde::Serialize for Time {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl TargetSettings for Settings {
    fn other_sites(&self) -> Vec<&FilePath> {
        self.provider.iter().collect()
    }
}
