//! Handing text to the author's own editor.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};

use super::terminal::Screen;
use crate::manuscript::decode;

/// These take `+LINE` before the file.
const TAKE_A_LINE: [&str; 10] = ["vi", "vim", "nvim", "nano", "emacs", "emacsclient", "micro", "kak", "hx", "joe"];

fn command(path: &Path, line: usize) -> (Command, String) {
    let chosen =
        ["VISUAL", "EDITOR"].iter().find_map(|name| std::env::var(name).ok().filter(|it| !it.trim().is_empty()));
    let editor = chosen.unwrap_or_else(|| if cfg!(windows) { "notepad" } else { "vi" }.into());
    // The shell reads the editor's own arguments. The file's name is passed apart, so it is never read as code.
    let mut command = Command::new(if cfg!(windows) { "cmd" } else { "sh" });
    match cfg!(windows) {
        true => command.args(["/C", &editor]),
        false if Path::new(&editor).is_file() => command.args(["-c", "exec \"$0\" \"$@\"", &editor]),
        false => command.args(["-c", &format!("{editor} \"$@\""), "editor"]),
    };
    let program = editor.split_whitespace().next().and_then(|it| it.rsplit('/').next()).unwrap_or_default();
    command.args(TAKE_A_LINE.contains(&program).then(|| format!("+{line}")));
    command.arg(std::path::absolute(path).unwrap_or_else(|_| path.to_owned()));
    (command, editor)
}

/// Says whether the editor has closed, which it has not if we were told to close first.
pub async fn edit_file(screen: &mut Screen, path: &Path, line: usize) -> Result<bool> {
    let (command, editor) = command(path, line);
    let Some(status) = screen.lend(command).await else { return Ok(false) };
    if matches!(status.with_context(|| format!("cannot start `{editor}`"))?.code(), Some(126 | 127)) {
        bail!("`{editor}` could not be run. Set EDITOR to the editor that you use, and start throughline again");
    }
    Ok(true)
}

/// Has a copy of some text edited, and gives back what was last saved. The copy is kept if that may not be all.
pub async fn edit_text(screen: &mut Screen, text: &str, line: usize) -> Result<String> {
    let made = tempfile::Builder::new().prefix("throughline-").tempdir();
    let mut scratch = made.context("cannot make a copy for the editor. Check TMPDIR")?;
    let path: PathBuf = scratch.path().join("chapter.md");
    std::fs::write(&path, text).context("cannot make a copy for the editor. Check that TMPDIR has room")?;
    let has_closed = edit_file(screen, &path, line).await?;
    let read = std::fs::read(&path).map_err(anyhow::Error::from).and_then(|bytes| Ok(decode(&bytes)?.0));
    scratch.disable_cleanup(!has_closed || read.is_err());
    read.map_err(|cause| anyhow::anyhow!("cannot take the chapter back from {}: {cause}", path.display()))
}

/// Opens the user's config, starting it from a template if there is none.
pub async fn edit_config(screen: &mut Screen, path: &Path, template: &str) -> Result<()> {
    if !path.exists() {
        let written =
            path.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| std::fs::write(path, template));
        written.with_context(|| format!("cannot write {}. Check that its folder is writable", path.display()))?;
    }
    edit_file(screen, path, 1).await.map(drop)
}
