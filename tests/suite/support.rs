use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_throughline");

pub const SOUND: &str = "# Chapter 1\n\nMara Voss kept the light. Her eyes were grey. “Stay,” Mara said.\n\n\
                         Tom rowed home to Skerry.\n\n# Chapter 2\n\nMara died before dawn.\n\n\
                         # Chapter 3\n\nTom climbed the stairs. Mara’s flat was cold.\n";
pub const CONFIG: &str = ".config/throughline/config.toml";
pub const SLIP: &str = "“Close the door,” said Mara.";

pub struct Desk(TempDir);

pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    pub fn of(child: Child) -> Ran {
        let (output, text) = (child.wait_with_output().unwrap(), |bytes| String::from_utf8(bytes).unwrap());
        Ran { code: output.status.code().unwrap_or(128), out: text(output.stdout), err: text(output.stderr) }
    }
}

/// The variables by which a test would reach the config, or a model, of whoever runs it.
pub fn outside_settings() -> impl Iterator<Item = String> {
    let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    names.filter(|name| name.starts_with("THROUGHLINE_") || name.starts_with("XDG_"))
}

impl Desk {
    pub fn with(files: &[(&str, &str)]) -> Desk {
        let desk = Desk(TempDir::new().unwrap());
        for (name, text) in files.iter() {
            desk.write(name, text);
        }
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// The text of every file on the desk.
    pub fn everything(&self) -> String {
        files_in(self.0.path()).values().map(|bytes| String::from_utf8_lossy(bytes)).collect()
    }

    pub fn copy_in(&self, folder: &Path, to: &str) {
        for (name, bytes) in files_in(folder).iter() {
            self.write(&Path::new(to).join(name).to_string_lossy(), bytes);
        }
    }

    /// A `~` is a space within one argument.
    fn command(&self, args: &str) -> Command {
        let mut command = Command::new(BINARY);
        command
            .args(args.split_whitespace().map(|it| it.replace('~', " ")))
            .current_dir(self.0.path())
            .env("HOME", self.0.path());
        for name in outside_settings() {
            command.env_remove(name);
        }
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn start(&self, args: &str) -> Child {
        self.command(args).spawn().unwrap()
    }

    pub fn run(&self, args: &str) -> Ran {
        self.run_with(args, &[])
    }

    pub fn run_with(&self, args: &str, environment: &[(&str, &str)]) -> Ran {
        Ran::of(self.command(args).envs(environment.iter().copied()).spawn().unwrap())
    }

    pub fn json(&self, args: &str) -> Value {
        let ran = self.run(&format!("{args} --format json"));
        serde_json::from_str(&ran.out).unwrap_or_else(|_| panic!("`{args}` exited {}: {}", ran.code, ran.err))
    }
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

/// One field of every object in a list.
pub fn column<'a>(rows: &'a Value, field: &str) -> Vec<&'a str> {
    list(rows).iter().map(|row| row[field].as_str().unwrap_or("null")).collect()
}

/// Every file under a folder, by its path from there.
pub fn files_in(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in folder.read_dir().unwrap().flatten() {
        let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
        if path.is_dir() {
            files.extend(files_in(&path).into_iter().map(|(inner, bytes)| (format!("{name}/{inner}"), bytes)));
        } else {
            files.extend(std::fs::read(path).map(|bytes| (name, bytes)));
        }
    }
    files
}

/// A number from the environment, by which a seeded test can be made to go further.
pub fn setting(name: &str, usual: u64) -> u64 {
    std::env::var(name).map_or(usual, |it| it.parse().unwrap())
}

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(name)
}

/// To accept a change, run the tests with `UPDATE_SNAPSHOTS=1` and read the difference.
pub fn compare_snapshot(name: &str, now: &str) {
    let path = fixture("snapshots").join(name);
    if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
        std::fs::write(&path, now).unwrap();
    }
    let before = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    assert!(before == now, "{name} has changed: {:#?}", before.lines().zip(now.lines()).find(|(old, new)| old != new));
}
