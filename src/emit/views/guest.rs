pub fn cloud_config(_: &crate::ir::Node, _: &crate::ir::Site) -> u32 {
    0
}
