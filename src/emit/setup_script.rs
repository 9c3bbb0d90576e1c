//! The shell commands with which an installer sets a machine up from inside its new system.
//!
//! Each step stands alone, so a caller can run them in one shell or in several. No line starts with
//! a user's text, which kickstart could take for `%end`.

use std::fmt::Write;
use std::path::Path;

use super::composed::{Revealed, content_of};
use super::pack::shell;
use crate::ir::{File, Node, User};

/// Escaped, this many bytes stay well below the longest argument that Linux passes to a program.
const LARGEST_PIECE: usize = 4096;
const RUN_SCRIPT: &str = "/root/rackc-run.sh";

/// Accounts with their keys, for an installer that cannot make them itself.
pub fn accounts(node: &Node) -> Vec<String> {
    node.users.iter().flat_map(|user| [account(user)].into_iter().chain(keys(user))).collect()
}

fn account(User { name, .. }: &User) -> String {
    let name = shell(name);
    // useradd refuses a name that a group already has, such as `admin`, unless it is to use it.
    format!(
        "getent group {name} >/dev/null || groupadd -- {name}\n\
         getent passwd {name} >/dev/null || useradd -m -s /bin/bash -g {name} -- {name}\n"
    )
}

fn keys(user: &User) -> Option<String> {
    let name = shell(&user.name);
    let owned = format!("-o {name} -g \"$(id -g {name})\"");
    let lines: String = user.ssh_keys.iter().map(|key| format!("{key}\n")).collect();
    (!lines.is_empty()).then(|| {
        format!(
            "home=$(getent passwd {name} | cut -d: -f6)\n\
             install -d -m 700 {owned} \"$home/.ssh\"\n\
             install -m 600 {owned} /dev/null \"$home/.ssh/authorized_keys\"\n{}",
            appending(&lines, "\"$home/.ssh/authorized_keys\"")
        )
    })
}

/// The right to become root, then the files, then the commands.
pub fn after_accounts(node: &Node) -> Revealed<'_, Vec<String>> {
    let mut steps: Vec<_> = node.users.iter().zip(1..).filter_map(sudo_rule).collect();
    for file in &*node.files {
        steps.extend(writing(file, content_of(file)?));
    }
    if !node.run.is_empty() {
        let script: String = script_lines(node).map(|line| format!("{line}\n")).collect();
        steps.push(format!("install -m 600 /dev/null {RUN_SCRIPT}\n"));
        steps.extend(pieces(&script).map(|piece| appending(piece, RUN_SCRIPT)));
        steps.push(format!("(cd / && /bin/sh {RUN_SCRIPT} </dev/null)\nrm -f {RUN_SCRIPT}\n"));
    }
    Ok(steps)
}

/// cloud-init joins commands into one script for `/bin/sh`, so the installers do the same.
pub fn script_lines(node: &Node) -> impl Iterator<Item = &str> {
    let stop_at_failure = (!node.run.is_empty()).then_some("set -e");
    stop_at_failure.into_iter().chain(node.run.iter().map(|command| &**command))
}

fn sudo_rule((user, number): (&User, u32)) -> Option<String> {
    (user.sudo && user.name != "root").then(|| {
        format!(
            "printf '%s ALL=(ALL) NOPASSWD: ALL\\n' {} | install -m 440 /dev/stdin /etc/sudoers.d/rackc-{number}\n",
            shell(&user.name)
        )
    })
}

/// As cloud-init does, this writes through a link, and gives new folders to the file's owner.
fn writing(file: &File, content: &str) -> Vec<String> {
    let [path, owner, group, mode] =
        [&file.path, &file.owner, &file.group, &file.mode].map(|text| word(text));
    let folders =
        Path::new(&file.path).ancestors().skip(1).filter(|folder| folder.parent().is_some());
    let mut start: Vec<_> = folders
        .map(|folder| word(&folder.to_string_lossy()))
        .map(|folder| format!("[ -d {folder} ] || install -d -o {owner} -g {group} -- {folder}\n"))
        .collect();
    start.reverse();
    start.push(format!(": >{path}\nchmod -- 600 {path}\n"));
    // A change of owner clears the set-user-ID bit, so the mode comes last.
    let end = format!("chown -- {owner}:{group} {path}\nchmod -- {mode} {path}\n");
    let middle = pieces(content).map(|piece| appending(piece, &path));
    [start.concat()].into_iter().chain(middle).chain([end]).collect()
}

/// An IR file can hold a line break where a project file cannot.
fn word(text: &str) -> String {
    match text.contains(ends_a_line) {
        true => format!("\"$(printf '%b' {})\"", escaped(text)),
        false => shell(text),
    }
}

fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let most = text.floor_char_boundary(LARGEST_PIECE);
        let line_end = text[..most].rfind('\n').filter(|_| most < text.len());
        let (piece, rest) = text.split_at(line_end.map_or(most, |at| at + 1));
        text = rest;
        (!piece.is_empty()).then_some(piece)
    })
}

fn appending(text: &str, quoted_path: &str) -> String {
    let lines: Vec<_> = text.split_inclusive('\n').map(escaped).collect();
    let is_plain = text.is_ascii() && !text.contains(['$', '`', '\\', '~']);
    let excuse =
        if is_plain { "" } else { "# shellcheck disable=SC1003,SC1111,SC1112,SC2016,SC2088\n" };
    let gap = if lines.len() > 1 { " \\\n    " } else { " " };
    format!("{excuse}printf '%b'{gap}{} >>{quoted_path}\n", lines.join(gap))
}

/// Python, which reads kickstart files, breaks lines at more characters than the shell does.
fn ends_a_line(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}')
}

/// One quoted word on one line, from which `printf '%b'` gives the text back.
fn escaped(text: &str) -> String {
    let mut word = String::from("'");
    for letter in text.chars() {
        match letter {
            '\n' => word.push_str(r"\n"),
            '\t' => word.push_str(r"\t"),
            '\\' => word.push_str(r"\\"),
            '\'' => word.push_str(r"'\''"),
            _ if ends_a_line(letter) => {
                letter.to_string().bytes().for_each(|byte| _ = write!(word, "\\0{byte:03o}"))
            }
            _ => word.push(letter),
        }
    }
    word + "'"
}
