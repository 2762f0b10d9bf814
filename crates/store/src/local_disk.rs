//! Keeps stores off network file systems. SQLite's write-ahead log is indexed in shared memory, which two machines
//! cannot share, so they would damage the database without any error.

use std::path::Path;

use crate::{Error, Result};
use memcourt_core::NextStep;

/// Fails if `folder`, or where it will be made, is on a network file system.
pub fn require_local_disk(folder: &Path) -> Result<()> {
    match folder.ancestors().find(|folder| folder.exists()).and_then(network_file_system) {
        Some(kind) => Err(Error::failed(format!(
            "{} is on a network file system ({kind}), where SQLite's write-ahead log is not safe, so it was not opened. \
             Set MEMCOURT_HOME to a folder on a local disk, and move any data folder there",
            folder.display()
        )).then(NextStep::Serve)),
        None => Ok(()),
    }
}

#[cfg(target_os = "linux")]
fn network_file_system(folder: &Path) -> Option<String> {
    const FUSE: u32 = 0x6573_5546;
    // Its type is signed on some processors, and wider than the number on others.
    let magic = nix::sys::statfs::statfs(folder).ok()?.filesystem_type().0 as u32;
    if magic != FUSE {
        return by_magic(magic).map(str::to_owned);
    }
    let mounts =
        procfs_core::FromBufRead::from_buf_read(std::fs::read("/proc/self/mountinfo").ok()?.as_slice())
            .ok()?;
    by_mount(&mounts, &folder.canonicalize().ok()?)
}

/// The numbers are those of `statfs(2)`.
#[cfg(target_os = "linux")]
fn by_magic(magic: u32) -> Option<&'static str> {
    Some(match magic {
        0x6969 => "NFS",
        0x517b | 0xff53_4d42 | 0xfe53_4d42 => "SMB",
        0x5346_414f | 0x6b41_4653 => "AFS",
        0x00c3_6400 => "Ceph",
        0x7375_7245 => "Coda",
        0x0bd0_0bd0 => "Lustre",
        0x4750_4653 => "GPFS",
        0x0116_1970 => "GFS2",
        0x7461_636f => "OCFS2",
        0x1983_0326 => "BeeGFS",
        _ => return None,
    })
}

/// FUSE also serves local disks, such as encrypted ones, so only its driver's name or its source tells.
#[cfg(target_os = "linux")]
fn by_mount(mounts: &procfs_core::process::MountInfos, folder: &Path) -> Option<String> {
    const REMOTE_DRIVERS: [&str; 10] = [
        "sshfs",
        "rclone",
        "s3fs",
        "gcsfuse",
        "glusterfs",
        "ceph-fuse",
        "juicefs",
        "davfs",
        "gvfsd-fuse",
        "smbnetfs",
    ];
    let holding = mounts.iter().filter(|mount| folder.starts_with(&mount.mount_point));
    let mount = holding.max_by_key(|mount| mount.mount_point.components().count())?;
    let names_a_host =
        mount.mount_source.as_ref().is_some_and(|source| source.contains(':') && !source.starts_with('/'));
    let driver = mount.fs_type.strip_prefix("fuse.").unwrap_or(&mount.fs_type);
    (names_a_host || REMOTE_DRIVERS.contains(&driver)).then(|| mount.fs_type.clone())
}

#[cfg(target_os = "macos")]
fn network_file_system(folder: &Path) -> Option<String> {
    let found = nix::sys::statfs::statfs(folder).ok()?;
    ["nfs", "smbfs", "afpfs", "webdav"]
        .contains(&found.filesystem_type_name())
        .then(|| found.filesystem_type_name().to_owned())
}

/// A mapped drive resolves to its share.
#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn network_file_system(folder: &Path) -> Option<String> {
    use std::path::{Component, Prefix};
    let real = folder.canonicalize().ok()?;
    let Component::Prefix(start) = real.components().next()? else { return None };
    matches!(start.kind(), Prefix::UNC(..) | Prefix::VerbatimUNC(..)).then(|| "a shared folder".to_owned())
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use procfs_core::FromBufRead;

    use super::*;

    #[test]
    fn a_network_file_system_is_known_by_its_number_or_its_mount() {
        assert_eq!([0x6969, 0xef53].map(by_magic), [Some("NFS"), None]);
        let table = "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n\
            40 22 0:41 / /home rw - fuse.sshfs files:/home rw\n\
            41 40 0:42 / /home/ana/vault rw - fuse.gocryptfs /srv/vault rw\n";
        let mounts = FromBufRead::from_buf_read(table.as_bytes()).unwrap();
        let kind = |folder: &str| by_mount(&mounts, Path::new(folder));
        assert_eq!((kind("/home/ana").as_deref(), kind("/home/ana/vault/data")), (Some("fuse.sshfs"), None));
        assert_eq!(require_local_disk(&std::env::temp_dir().join("not/made/yet")), Ok(()));
    }
}
