//! The flags of every command that reads a model.

use std::path::{Path, PathBuf};

use clap::builder::{EnumValueParser, TypedValueParser};

use crate::compile::Options;
use crate::diagnostic::render::Format;
use crate::disk::DiskInputs;
use crate::failure::Failure;

#[derive(clap::Args)]
#[command(next_help_heading = "Reading the model")]
pub struct ModelArgs {
    /// How to print diagnostics
    #[arg(long, value_parser = formats(), default_value = "human")]
    pub format: Format,
    #[command(flatten)]
    pub input: InputArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Reading the model")]
pub struct InputArgs {
    /// Set a variable for `!os_env`
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    env: Vec<(String, String)>,
    /// Read variables from a file of NAME=VALUE lines
    #[arg(long, value_name = "FILE")]
    pub env_file: Vec<PathBuf>,
    /// Also look here for `!include` files
    #[arg(long, value_name = "DIR")]
    include_dir: Vec<PathBuf>,
    /// The images, flavors and disk sizes for an Ardana model
    #[arg(long, value_name = "FILE")]
    virt_config: Option<PathBuf>,
    /// A site's own Ardana service definitions
    #[arg(long, value_name = "DIR")]
    services: Option<PathBuf>,
    /// Set one key of the project file or the virtual configuration, such as libvirt.hypervisor=qemu
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
    /// Build the model from fuel-devops's variables, in place of MODEL
    #[arg(long)]
    legacy_env: bool,
    /// For untrusted models: read only the model's folder, and only variables given with --env
    #[arg(long)]
    confine: bool,
    /// Treat warnings as errors
    #[arg(long)]
    deny_warnings: bool,
}

/// [`Format`] is public, and deriving this there would make clap part of the library's interface.
#[derive(Clone, Copy, clap::ValueEnum)]
enum FormatName {
    /// Source excerpts with labels and help
    Human,
    /// One line each
    Short,
    /// An array of LSP PublishDiagnosticsParams
    Json,
    /// A SARIF 2.1.0 log
    Sarif,
    /// GitHub Actions workflow annotations
    Github,
}

pub fn formats() -> impl TypedValueParser<Value = Format> {
    EnumValueParser::<FormatName>::new().map(|name| match name {
        FormatName::Human => Format::Human,
        FormatName::Short => Format::Short,
        FormatName::Json => Format::Json,
        FormatName::Sarif => Format::Sarif,
        FormatName::Github => Format::Github,
    })
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=') {
        Some((name, value)) if !name.trim().is_empty() => {
            Ok((name.trim().to_owned(), value.to_owned()))
        }
        _ => Err("expected a name, `=` and a value"),
    }
}

impl InputArgs {
    pub fn options(&self, model: Option<&Path>) -> Result<Options, Failure> {
        if self.legacy_env && model.is_some() {
            return Err(Failure::new("`--legacy-env` stands in place of a model")
                .help("give one or the other"));
        }
        Ok(Options {
            model: model.map(Path::to_owned).unwrap_or_default(),
            legacy_env: self.legacy_env,
            include_dirs: self.include_dir.clone(),
            virt_config: self.virt_config.clone(),
            services: self.services.clone(),
            settings: self.set.clone(),
            deny_warnings: self.deny_warnings,
            confine: self.confine,
            ..Options::default()
        })
    }

    /// `--env` beats `--env-file`, which beats the environment.
    pub fn inputs(&self) -> Result<DiskInputs, Failure> {
        let mut inputs =
            DiskInputs { variables: Default::default(), sees_environment: !self.confine };
        for path in &self.env_file {
            let bytes = std::fs::read(path).map_err(|error| Failure::io("read", path, &error))?;
            for (index, line) in crate::source::decode(&bytes).text.lines().enumerate() {
                let wrong =
                    |reason| Failure::new(format!("{}:{}: {reason}", path.display(), index + 1));
                inputs.variables.extend(variable_line(line).map_err(wrong)?);
            }
        }
        inputs.variables.extend(self.env.iter().cloned());
        Ok(inputs)
    }
}

/// A line as a shell's `export` or a `.env` file has it. Nothing in it is expanded.
fn variable_line(line: &str) -> Result<Option<(String, String)>, &'static str> {
    let line = line.trim();
    if line.is_empty() || line.starts_with('#') {
        return Ok(None);
    }
    let (name, value) = assignment(line.strip_prefix("export ").unwrap_or(line))?;
    let value = value.trim();
    let quoted =
        ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote));
    Ok(Some((name, quoted.unwrap_or(value).to_owned())))
}
