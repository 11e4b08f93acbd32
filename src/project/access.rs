//! Who owns a file and who may read it. Only Unix has these to keep.

pub use system::*;

#[cfg(unix)]
mod system {
    use std::fs::{self, File, Metadata, Permissions};
    use std::io;
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
    use std::path::Path;

    pub fn create(path: &Path, is_private: bool) -> io::Result<File> {
        File::options().write(true).create_new(true).mode(if is_private { 0o600 } else { 0o666 }).open(path)
    }

    pub fn is_ours(file: &Metadata) -> bool {
        file.uid() == rustix::process::geteuid().as_raw()
    }

    /// It has another name, or an owner whom we could not give a new file to.
    pub fn is_shared(file: &Metadata) -> bool {
        file.nlink() > 1 || !is_ours(file) && !rustix::process::geteuid().is_root()
    }

    pub fn give_owner(file: &File, like: &Metadata) -> io::Result<()> {
        let own = file.metadata()?;
        if (own.uid(), own.gid()) == (like.uid(), like.gid()) {
            return Ok(());
        }
        fchown(file, Some(like.uid()), Some(like.gid()))
    }

    fn shut_out(folder: &Path, bits: u32) -> io::Result<()> {
        let mode = fs::metadata(folder)?.mode();
        if mode & bits == 0 { Ok(()) } else { fs::set_permissions(folder, Permissions::from_mode(mode & !bits)) }
    }

    pub fn close_to_others(folder: &Path) -> io::Result<()> {
        shut_out(folder, 0o077)
    }

    /// Closes a folder to the group, or to everyone else, if they may not read one of some files.
    pub fn close_like(folder: &Path, files: impl Iterator<Item = Metadata>) -> io::Result<()> {
        let shared = files.fold(0o044, |shared, file| shared & file.mode());
        let [group, others] =
            [(0o040, 0o070), (0o004, 0o007)].map(|(read, all)| if shared & read == 0 { all } else { 0 });
        shut_out(folder, group | others)
    }

    /// What tells a folder from every other, whatever it is called. The number alone is given out again.
    pub fn identity(folder: &Metadata) -> Option<String> {
        Some(format!("{} {:?}", folder.ino(), folder.created().ok()?))
    }
}

#[cfg(not(unix))]
mod system {
    use std::fs::{File, Metadata};
    use std::io;
    use std::path::Path;

    pub fn create(path: &Path, _is_private: bool) -> io::Result<File> {
        File::create_new(path)
    }

    pub fn is_ours(_: &Metadata) -> bool {
        true
    }

    pub fn is_shared(_: &Metadata) -> bool {
        false
    }

    pub fn give_owner(_: &File, _: &Metadata) -> io::Result<()> {
        Ok(())
    }

    pub fn close_to_others(_: &Path) -> io::Result<()> {
        Ok(())
    }

    pub fn close_like(_: &Path, _: impl Iterator<Item = Metadata>) -> io::Result<()> {
        Ok(())
    }

    pub fn identity(_: &Metadata) -> Option<String> {
        None
    }
}
