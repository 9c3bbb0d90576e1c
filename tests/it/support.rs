//! The one way in which tests compile a model.
//!
//! A fixture is the text of one or more files. A line `#> PATH` starts a file, `#> $NAME=VALUE`
//! sets a variable, and the text before either is the model itself.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use rackc::{Compilation, Format, MemoryInputs, Options};

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Removes the indentation that text has in a test.
pub fn dedent(text: &str) -> String {
    let lines = || text.trim_start_matches('\n').trim_end().lines();
    let indent = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let margin = lines().filter(|line| !line.is_empty()).map(indent).min().unwrap_or(0);
    lines().map(|line| format!("{}\n", line.get(margin..).unwrap_or_default())).collect()
}

#[derive(Clone, Default)]
pub struct Fixture {
    pub files: Vec<(PathBuf, Vec<u8>)>,
    pub variables: Vec<(String, String)>,
    pub options: Options,
}

/// The text is `rackc.yaml`.
pub fn project(text: &str) -> Fixture {
    Fixture::default().with("rackc.yaml", text)
}

/// The text is `lab.yaml`, a devops template.
pub fn devops(text: &str) -> Fixture {
    Fixture::default().with("lab.yaml", text).option(|it| it.model = "lab.yaml".into())
}

/// The text is `zz.yml`, one more file in the starter Ardana model.
pub fn ardana(text: &str) -> Fixture {
    folder("stdlib/starters/ardana").with("zz.yml", text)
}

/// A folder of the repository, without its golden output and lock file.
pub fn folder(path: &str) -> Fixture {
    let mut fixture = Fixture::default();
    for entry in walkdir::WalkDir::new(root().join(path)).sort_by_file_name() {
        let full = entry.unwrap().into_path();
        let relative = full.strip_prefix(root().join(path)).unwrap();
        if full.is_file() && !relative.starts_with("out") && relative != "rackc.lock" {
            fixture.files.push((relative.to_owned(), std::fs::read(&full).unwrap()));
        }
    }
    fixture
}

impl Fixture {
    /// Adds or replaces the file, and any further ones that the text starts.
    pub fn with(mut self, path: &str, text: &str) -> Fixture {
        let mut files = vec![(PathBuf::from(path), Vec::new())];
        for line in dedent(text).lines() {
            match line.strip_prefix("#> ") {
                Some(header) => match header.strip_prefix('$').and_then(|it| it.split_once('=')) {
                    Some((name, value)) => self.variables.push((name.into(), value.into())),
                    None => files.push((header.into(), Vec::new())),
                },
                None => files.last_mut().unwrap().1.extend(format!("{line}\n").bytes()),
            }
        }
        self.files.retain(|(old, _)| files.iter().all(|(new, _)| new != old));
        self.files.extend(files);
        self
    }

    /// Replaces the first `old` in a file, which must hold it.
    #[track_caller]
    pub fn edit(mut self, path: &str, old: &str, new: &str) -> Fixture {
        let (_, bytes) = self.files.iter_mut().find(|(it, _)| it == path).expect("no such file");
        let text = String::from_utf8(bytes.clone()).unwrap();
        assert!(text.contains(old), "{path} does not hold {old:?}");
        *bytes = text.replacen(old, new, 1).into_bytes();
        self
    }

    pub fn option(mut self, change: impl FnOnce(&mut Options)) -> Fixture {
        change(&mut self.options);
        self
    }

    pub fn set(self, key: &str, value: &str) -> Fixture {
        self.option(|it| it.settings.push((key.into(), value.into())))
    }

    /// Compiles to the default targets.
    #[track_caller]
    pub fn compile(&self) -> Run {
        let mut inputs = MemoryInputs::default();
        self.files.iter().for_each(|(path, bytes)| _ = inputs.set_file(path, bytes.clone()));
        self.variables.iter().for_each(|(name, value)| _ = inputs.set_variable(name, value));
        Run(rackc::compile(&inputs, &self.options).unwrap())
    }

    /// Compiles to these targets, separated by commas.
    #[track_caller]
    pub fn emit(&self, targets: &str) -> Run {
        let targets = targets.split(',').map(String::from).collect();
        self.clone().option(|it| it.targets = Some(targets)).compile()
    }

    /// Writes the files to a new folder, for tests of the command.
    pub fn on_disk(&self) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        for (path, bytes) in &self.files {
            let path = folder.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, bytes).unwrap();
        }
        folder
    }
}

pub struct Run(pub Compilation);

impl Run {
    pub fn codes(&self) -> Vec<&'static str> {
        self.0.diagnostics().iter().map(|diagnostic| diagnostic.code).collect()
    }

    /// The diagnostics as a person sees them.
    pub fn human(&self) -> String {
        self.0.render(Format::Human)
    }

    /// One line for each diagnostic.
    pub fn short(&self) -> String {
        self.0.render(Format::Short)
    }

    pub fn paths(&self) -> Vec<&str> {
        self.0.files().iter().map(|file| file.path.to_str().unwrap()).collect()
    }

    #[track_caller]
    pub fn file(&self, path: &str) -> &str {
        match self.0.files().iter().find(|file| file.path == Path::new(path)) {
            Some(file) => &file.content,
            None => panic!("no {path} among {:?}\n{}", self.paths(), self.human()),
        }
    }

    /// A JSON or YAML output, read by a parser that rackc itself does not use.
    #[track_caller]
    pub fn data(&self, path: &str) -> serde_json::Value {
        serde_yaml::from_str(self.file(path)).unwrap()
    }

    #[track_caller]
    pub fn ir(&self) -> serde_json::Value {
        serde_json::from_str(self.file("ir/model.json")).unwrap()
    }
}

/// What a run of the command did.
pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Ran {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran {
            status: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

/// The command, to be run in `folder` with an empty environment.
pub fn command(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rackc"));
    command.current_dir(folder).env_clear();
    command
}

/// Runs the command with arguments that are separated by spaces.
pub fn rackc(folder: impl AsRef<Path>, arguments: &str) -> Ran {
    command(folder.as_ref()).args(arguments.split_whitespace()).output().unwrap().into()
}
