//! How a model writes the small values of the IR.

use super::{ByteSize, CpuSet, FileMode, IpRange, Mac, PciAddress, Vlan};
use crate::decode::scalars;

scalars! {
    IpRange: Text, "an address or a range", "write 192.0.2.7 or 192.0.2.10-192.0.2.50",
        |text| text.parse().ok();
    Mac: Text, "a MAC address", "write six hexadecimal bytes, such as 52:54:00:12:34:56",
        |text| text.parse().ok();
    Vlan: Integer, "a VLAN id", "write a number from 1 to 4094, or 0 for untagged",
        |text| u16::try_from(i128::parse(text)?).ok()?.try_into().ok();
    ByteSize: Text, "a size", "write a number and a unit, such as 512MiB or 20GiB",
        |text| ByteSize::parse(text);
    CpuSet: Text, "processor numbers", "write numbers and rising ranges, such as 0,4-7",
        |text| text.parse().ok();
    FileMode: Text, "a file mode", "write octal digits such as 1777, or a chmod expression such as u+rwx",
        |text| text.parse().ok();
    PciAddress: Text, "a PCI address", "write domain:bus:slot.function, such as 0000:00:03.0",
        |text| text.parse().ok();
}
