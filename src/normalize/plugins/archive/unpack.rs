//! Lists an `.fp`, which is a compressed tar file, or an `.rpm`, which holds a compressed cpio file.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::{Member, contained};
use crate::diagnostic::words;

const MOST_MEMBERS: usize = 100_000;
const LONGEST_NAME: usize = 4096;
const MOST_UNPACKED: u64 = 2 << 30;
/// A larger file is a package or an image, of which only the name matters.
const LARGEST_KEPT: u64 = 4 << 20;
const MOST_KEPT: u64 = 256 << 20;
const MOST_XZ_MEMORY_KIB: u32 = 256 << 10;

pub fn members(bytes: &[u8]) -> io::Result<BTreeMap<PathBuf, Member>> {
    let mut listing = Listing::default();
    let rpm_payload = bytes.starts_with(b"\xed\xab\xee\xdb").then(|| past_rpm_headers(bytes));
    let packed = rpm_payload.map_or(Some(bytes), |payload| payload);
    let packed = packed.ok_or_else(|| io::Error::other("the RPM's header is damaged"))?;
    let mut stream = decompressed(packed)?.take(MOST_UNPACKED);
    let listed = match rpm_payload {
        Some(_) => listing.add_cpio(&mut stream),
        None => listing.add_tar(&mut stream),
    };
    // The checksum is at the very end.
    let listed = listed.and_then(|()| io::copy(&mut stream, &mut io::sink()));
    if stream.limit() == 0 {
        return Err(io::Error::other("it unpacks to more than 2 GiB"));
    }
    listed.map(|_| listing.members).map_err(|error| match error.kind() {
        io::ErrorKind::Other => error,
        io::ErrorKind::UnexpectedEof => io::Error::other("the archive is cut short"),
        _ => io::Error::other(format!("the archive is damaged ({error})")),
    })
}

/// After the lead come two headers, each with its count of entries and the size of their data.
fn past_rpm_headers(bytes: &[u8]) -> Option<&[u8]> {
    const LEAD: usize = 96;
    let length = |header: &[u8]| {
        let number =
            |at: usize| Some(u32::from_be_bytes(*header.get(at..)?.first_chunk()?) as usize);
        let length = number(8)?.checked_mul(16)?.checked_add(number(12)?)?.checked_add(16)?;
        header.starts_with(b"\x8e\xad\xe8").then_some(length)
    };
    let signature = bytes.get(LEAD..)?;
    let main = signature.get(length(signature)?.checked_next_multiple_of(8)?..)?;
    main.get(length(main)?..)
}

fn decompressed(bytes: &[u8]) -> io::Result<Box<dyn Read + '_>> {
    Ok(match bytes {
        [0x1f, 0x8b, ..] => Box::new(flate2::bufread::MultiGzDecoder::new(bytes)),
        [0xfd, b'7', b'z', b'X', b'Z', ..] => {
            Box::new(lzma_rust2::XzReader::new_mem_limit(bytes, true, MOST_XZ_MEMORY_KIB))
        }
        [0x28, 0xb5, 0x2f, 0xfd, ..] => {
            Box::new(ruzstd::decoding::StreamingDecoder::new(bytes).map_err(io::Error::other)?)
        }
        _ if bytes.starts_with(b"07070") || bytes.get(257..262) == Some(b"ustar") => {
            Box::new(bytes)
        }
        _ => return Err(io::Error::other("it is no archive that gzip, xz or zstd has packed")),
    })
}

#[derive(Default)]
struct Listing {
    members: BTreeMap<PathBuf, Member>,
    count: usize,
    kept: u64,
}

impl Listing {
    fn add(&mut self, name: &Path, member: Member) -> io::Result<()> {
        self.count += 1;
        let target = if let Member::Link(target) = &member { target } else { name };
        if self.count > MOST_MEMBERS {
            return Err(io::Error::other(format!("it has more than {MOST_MEMBERS} files")));
        }
        if [name, target].iter().any(|path| path.as_os_str().len() > LONGEST_NAME) {
            return Err(io::Error::other(format!("it has a name of over {LONGEST_NAME} bytes")));
        }
        let path = contained(name).ok_or_else(|| {
            let name = words::excerpt(&name.to_string_lossy());
            io::Error::other(format!("its file `{name}` leads out of the archive"))
        })?;
        self.members.insert(path, member);
        Ok(())
    }

    fn file(&mut self, name: &Path, size: u64, mut reader: impl Read) -> io::Result<Member> {
        if name.extension().is_some_and(|extension| extension == "deb" || extension == "rpm") {
            return Ok(Member::Unread("it is a package"));
        }
        if size > LARGEST_KEPT {
            return Ok(Member::Unread("it is larger than 4 MiB"));
        }
        self.kept += size;
        if self.kept > MOST_KEPT {
            return Err(io::Error::other("its small files add up to more than 256 MiB"));
        }
        let mut content = vec![0; size as usize];
        reader.read_exact(&mut content)?;
        Ok(Member::File(content))
    }

    fn add_tar(&mut self, stream: impl Read) -> io::Result<()> {
        for entry in tar::Archive::new(stream).entries()? {
            let entry = entry?;
            let (name, kind) = (entry.path()?.into_owned(), entry.header().entry_type());
            let member = match entry.link_name()?.map(|target| target.into_owned()) {
                Some(target) if kind.is_hard_link() => Member::Link(target),
                Some(target) if kind.is_symlink() => symbolic_link(&name, &target),
                _ if kind.is_dir() => Member::Folder,
                _ if kind.is_file() => self.file(&name, entry.size(), entry)?,
                _ => Member::Unread("it is no regular file"),
            };
            self.add(&name, member)?;
        }
        Ok(())
    }

    fn add_cpio(&mut self, mut stream: impl Read) -> io::Result<()> {
        const FOLDER: u32 = 0o04;
        const FILE: u32 = 0o10;
        const LINK: u32 = 0o12;
        // Of a file's hard links, only the last has the content.
        let mut last_names: FxHashMap<u32, PathBuf> = FxHashMap::default();
        loop {
            let mut reader = cpio::NewcReader::new(&mut stream)?;
            let entry = reader.entry().clone();
            if entry.is_trailer() {
                return Ok(());
            }
            let name = Path::new(entry.name().trim_start_matches('/'));
            let member =
                match (entry.mode() >> 12, self.file(name, entry.file_size().into(), &mut reader)?)
                {
                    (FOLDER, _) => Member::Folder,
                    (FILE, file) => file,
                    (LINK, Member::File(target)) => {
                        symbolic_link(name, Path::new(&*String::from_utf8_lossy(&target)))
                    }
                    _ => Member::Unread("it is no regular file"),
                };
            if entry.nlink() > 1
                && entry.mode() >> 12 == FILE
                && let Some(earlier) = last_names.insert(entry.ino(), name.to_owned())
            {
                self.add(&earlier, Member::Link(name.to_owned()))?;
            }
            self.add(name, member)?;
            reader.finish()?;
        }
    }
}

fn symbolic_link(name: &Path, target: &Path) -> Member {
    Member::Link(name.parent().unwrap_or(name).join(target))
}
