//! How a NetBox export becomes nodes.

use super::site::ProfileName;
use crate::decode::{At, Map, OneOrMany, Ref, record};
use crate::ir::Status;
use crate::source::Text;

record! {
    /// How a NetBox export becomes nodes. Each value is a name or a slug, in any case.
    pub struct NetBox(Snake, Error) {
        /// Takes only the machines that match every key.
        select: Filter,
        /// Leaves out the machines that match any key.
        except: Filter,
        /// The profiles of each role.
        roles: Map<At<Text>, OneOrMany<Ref<ProfileName>>>,
        /// The profiles of each platform, which beat the role's.
        platforms: Map<At<Text>, OneOrMany<Ref<ProfileName>>>,
        /// What a status in NetBox means here.
        statuses: Map<At<Text>, Status>,
    }

    /// Each key takes one value or a list, any of which matches.
    pub struct Filter(Snake, Error) {
        /// The machine's site.
        site: Option<OneOrMany<At<Text>>>,
        /// Its role.
        role: Option<OneOrMany<At<Text>>>,
        /// Its status in NetBox, such as `active`.
        status: Option<OneOrMany<At<Text>>>,
        /// One of its tags.
        tag: Option<OneOrMany<At<Text>>>,
        /// Its tenant.
        tenant: Option<OneOrMany<At<Text>>>,
        /// Its cluster.
        cluster: Option<OneOrMany<At<Text>>>,
        /// Its name.
        name: Option<OneOrMany<At<Text>>>,
    }
}
