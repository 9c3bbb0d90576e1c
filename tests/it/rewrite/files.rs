//! What stays true of the files themselves.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use super::{Checkout, cloud, starter};
use crate::support::Ran;

const FILE: &str = "hardware.yml";

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn encodings_and_line_ends_stay() {
    let plain = Checkout::of(&starter());
    let before = plain.text(FILE);
    plain.settle("rewrite");
    let encodings: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{FEFF}# café\n{}", text.trim_end()).into(),
        |text| utf16(&format!("\u{FEFF}# 🗄\n{text}"), u16::to_le_bytes),
        |text| utf16(&format!("\u{FEFF}{text}"), u16::to_be_bytes),
    ];
    for encode in encodings {
        let checkout = Checkout::of(&starter());
        checkout.write(FILE, encode(&before));
        checkout.settle("rewrite");
        assert_eq!(fs::read(checkout.path(FILE)).unwrap(), encode(&plain.text(FILE)));
    }
}

#[test]
fn modes_and_links_stay_and_other_files_are_not_touched() {
    let checkout = Checkout::of(&starter());
    fs::rename(checkout.path(FILE), checkout.path("real.txt")).unwrap();
    symlink("real.txt", checkout.path(FILE)).unwrap();
    fs::set_permissions(checkout.path("real.txt"), fs::Permissions::from_mode(0o640)).unwrap();
    let modified = || checkout.path("cloudConfig.yml").metadata().unwrap().modified().unwrap();
    let before = modified();
    checkout.settle("rewrite");
    assert!(checkout.path(FILE).is_symlink());
    assert!(checkout.text("real.txt").contains("/dev/vda_root"));
    assert_eq!(checkout.path("real.txt").metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(modified(), before);
}

#[test]
fn a_file_that_cannot_be_written_stops_all() {
    let checkout = Checkout::of(&starter());
    let padded = format!("{}\n{}", "#".repeat(100_000), checkout.text(FILE));
    checkout.write(FILE, &padded);
    // A limit on the size of files stops even root. The small new file is within it.
    let limited =
        format!("trap '' XFSZ; ulimit -f 50; exec '{}' rewrite", env!("CARGO_BIN_EXE_rackc"));
    let names = || fs::read_dir(checkout.path("")).unwrap().count();
    let before = names();
    let ran = Ran::from(
        Command::new("sh").args(["-c", &limited]).current_dir(checkout.path("")).output().unwrap(),
    );
    assert!(
        ran.status == 2 && ran.stderr.contains("cannot write `hardware.yml`"),
        "{}",
        ran.stderr
    );
    assert!(checkout.text(FILE) == padded && names() == before);
}

#[test]
fn a_diff_shows_no_password() {
    let text = "
        servers:
          - {id: a, ilo-password: hunter2, ip-addr: 10.78.0.31, role: WORKER-ROLE}
          - id: b
            ip-addr: 10.78.0.32
            role: WORKER-ROLE
            ilo-password: 'hunter3'
        pass-through:
          global:
            journal: |
              device=/dev/sdb
              password=hunter4
    ";
    let checkout = Checkout::of(&cloud(text));
    let diff = checkout.read_only("rewrite --check", 1).stdout;
    assert!(diff.contains("+++ zz.yml") && !diff.contains("hunter"), "{diff}");
    checkout.settle("rewrite");
    assert_eq!(checkout.text("zz.yml").matches("hunter").count(), 3);
}

#[test]
fn a_json_file_stays_json() {
    let servers = r#"{"servers": [{"id": "a", "ip-addr": "10.78.0.31", "role": "WORKER-ROLE"}]}"#;
    let checkout = Checkout::of(&starter().with("more.json", servers));
    checkout.settle("rewrite");
    let read: serde_json::Value = serde_json::from_str(&checkout.text("more.json")).unwrap();
    assert_eq!(read["servers"][0]["nic-mapping"], "HEAT-ONE-PORT");
}

#[test]
fn a_machine_format_keeps_the_diff_off_standard_output() {
    let ran = Checkout::of(&starter()).read_only("rewrite --check --format json", 1);
    assert!(serde_json::from_str::<serde_json::Value>(&ran.stdout).unwrap().is_array());
    assert!(ran.stderr.contains("+++ hardware.yml"));
}
