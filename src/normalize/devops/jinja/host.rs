//! Gives the engine its files and variables, and turns what it returns into spans.

use std::path::{Component, Path, PathBuf};
use std::sync::mpsc::channel;

use indexmap::{IndexMap, IndexSet};
use minijinja::{Error, ErrorKind, OutputSpan, OutputSpanKind};

use super::aliases;
use super::engine::{self, Asker, MOST_STEPS, Question};
use crate::diagnostic::{Diagnostic, Reported, codes};
use crate::load::LIMIT_EXCEEDED;
use crate::resolve::UNSET_VARIABLE;
use crate::session::{Session, UNREADABLE_FILE};
use crate::source::{FileId, Piece, Span, tidy_path};

codes! {
    /// A devops template that is written in Jinja cannot be rendered. It can use Jinja's own tags
    /// and filters, Python's string methods, `os_env(NAME, default)` and `config`.
    JINJA_ERROR: Error = "jinja-error" => Devops("
        {% for name in ['a', 'b'] %}
        env_name: {{ name }}
    ");
}

/// No import can have this name, because it leaves its folder.
const MAIN: &str = "..";
const MOST_IMPORTS: usize = 1000;
const STACK: usize = 64 << 20;

struct Host<'s, 'i> {
    session: &'s mut Session<'i>,
    /// By the name under which each was asked for. The first is the model.
    templates: IndexMap<String, FileId>,
    unset: IndexSet<String>,
    /// An import was refused, and the reason has been reported.
    has_refused: bool,
}

/// Gives the rendered text as a file of its own.
pub fn render(
    main: FileId,
    ssh_keys: &[&str],
    session: &mut Session<'_>,
) -> Result<FileId, Reported> {
    check_aliases(main, session)?;
    let text = session.sources.file(main).text.clone();
    let templates = IndexMap::from([(MAIN.into(), main)]);
    let mut host = Host { session, templates, unset: IndexSet::new(), has_refused: false };
    let outcome = std::thread::scope(|scope| {
        let (asker, questions) = channel();
        let work = move || {
            let outcome = engine::render(MAIN, &text, ssh_keys, Asker(asker.clone()));
            _ = asker.send(None);
            outcome
        };
        let engine =
            std::thread::Builder::new().stack_size(STACK).spawn_scoped(scope, work).ok()?;
        for (question, reply) in questions.into_iter().map_while(|asked| asked) {
            _ = reply.send(host.answer(question));
        }
        engine.join().ok()
    });
    let stopped = || Err(Error::new(ErrorKind::InvalidOperation, "the engine stopped"));
    host.finish(outcome.unwrap_or_else(stopped), ssh_keys)
}

fn check_aliases(template: FileId, session: &mut Session<'_>) -> Result<(), Reported> {
    let Some(range) = aliases::find_invalid(&session.sources.file(template).text) else {
        return Ok(());
    };
    let diagnostic = JINJA_ERROR
        .at(Span::new(template, range), "cannot render the template: an import needs `as NAME`")
        .help("write it like `{% import 'seed.yaml' as SEED with context %}`");
    Err(session.report(diagnostic))
}

impl Host<'_, '_> {
    fn answer(&mut self, question: Question) -> Option<String> {
        match question {
            Question::Template(name) => {
                let file = self.import(&name).inspect_err(|_| self.has_refused = true).ok()??;
                self.templates.insert(name, file);
                Some(self.session.sources.file(file).text.to_string())
            }
            Question::Variable { name, has_default } => {
                let value = self.session.inputs.variable(&name);
                self.unset.extend((value.is_none() && !has_default).then_some(name));
                value
            }
        }
    }

    /// The model's folder, its parent, and then the search path of `!include`.
    fn folders(&self) -> Vec<PathBuf> {
        let main = &self.session.sources.file(self.templates[0]).path;
        let own = tidy_path(main.parent().unwrap_or(main));
        let parent = own.file_name().and(own.parent()).map_or(own.join(".."), Path::to_owned);
        [&[own, parent], &self.session.access.include_dirs[..]].concat()
    }

    fn import(&mut self, name: &str) -> Result<Option<FileId>, Reported> {
        let named_at = self.mention(name);
        if self.templates.len() > MOST_IMPORTS {
            let message = format!("the template imports more than {MOST_IMPORTS} files");
            let diagnostic = LIMIT_EXCEEDED.at(named_at, message);
            return Err(self.session.report(diagnostic.help("join some of them")));
        }
        // Jinja2 finds no such name either.
        if !Path::new(name)
            .components()
            .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
        {
            return Ok(None);
        }
        let session = &*self.session;
        let paths = self.folders().into_iter().map(|folder| folder.join(name));
        let (permitted, barred): (Vec<_>, Vec<_>) =
            paths.partition(|path| session.access.permits(&session.inputs.locate(path)));
        // A confined model must not learn what exists outside, so reading gets to refuse those.
        let found = permitted.iter().find(|path| !session.is_missing(path)).or(barred.first());
        let Some(path) = found else { return Ok(None) };
        let file = self.session.read_file(path, named_at, true)?;
        check_aliases(file, self.session)?;
        Ok(Some(file))
    }

    /// Where a template first has this word in quotes, or else the start of the model.
    fn mention(&self, word: &str) -> Span {
        let found = self.templates.values().find_map(|&file| {
            let text = &self.session.sources.file(file).text;
            let starts = ['\'', '"'].map(|quote| text.find(&format!("{quote}{word}{quote}")));
            let start = starts.into_iter().flatten().min()? + 1;
            Some(Span::new(file, start..start + word.len()))
        });
        found.unwrap_or(Span::new(self.templates[0], 0..0))
    }

    fn finish(
        self,
        outcome: Result<(String, Vec<OutputSpan>), Error>,
        ssh_keys: &[&str],
    ) -> Result<FileId, Reported> {
        for name in &self.unset {
            let diagnostic = UNSET_VARIABLE
                .at(self.mention(name), format!("the variable `{name}` is not set"))
                .help(format!(
                    "pass `--env {name}=VALUE`, or give a default: `os_env('{name}', 'VALUE')`"
                ));
            self.session.doubts.push(diagnostic);
        }
        match outcome {
            _ if self.has_refused || !self.unset.is_empty() => Err(Reported),
            Err(error) => Err(self.session.report(self.describe(&error))),
            Ok((mut text, spans)) => {
                let mut pieces: Vec<_> = spans.iter().filter_map(|span| self.piece(span)).collect();
                ssh_keys.iter().for_each(|key| correct_key_type(key, &mut text, &mut pieces));
                Ok(self.session.sources.add_rendered(self.templates[0], &text, pieces))
            }
        }
    }

    fn piece(&self, span: &OutputSpan) -> Option<Piece> {
        Some(Piece {
            range: span.output_range(),
            origin: Span::new(*self.templates.get(span.name())?, span.source_range()),
            is_literal: span.kind() == OutputSpanKind::Raw,
        })
    }

    fn describe(&self, outer: &Error) -> Diagnostic {
        let error = std::iter::successors(Some(outer), |&error| {
            std::error::Error::source(error)?.downcast_ref()
        })
        .last()
        .unwrap_or(outer);
        let file = error.name().and_then(|name| self.templates.get(name));
        let place = file.zip(error.range()).map(|(file, range)| Span::new(*file, range));
        let at = place.unwrap_or(Span::new(self.templates[0], 0..0));
        let reason = error.detail().map_or_else(|| error.kind().to_string(), str::to_owned);
        match error.kind() {
            ErrorKind::OutOfFuel => LIMIT_EXCEEDED
                .at(at, format!("rendering takes more than {MOST_STEPS} steps"))
                .help("look for a loop or a text that grows without end"),
            ErrorKind::TemplateNotFound => UNREADABLE_FILE
                .at(at, format!("cannot import: {reason}"))
                .help("write a path without `..` from the model's folder, its parent or an `--include-dir`"),
            _ => JINJA_ERROR
                .at(at, format!("cannot render the template: {reason}"))
                .help("correct it, or put text that is no Jinja between `{% raw %}` and `{% endraw %}`"),
        }
    }
}

/// tcp-qa has only RSA keys, so its templates write that type before each. No other would work.
fn correct_key_type(key: &str, text: &mut String, pieces: &mut [Piece]) {
    let written = format!("ssh-rsa {}", engine::split_key(key).1);
    let starts: Vec<usize> = text.match_indices(&written).map(|(start, _)| start).collect();
    let growth = key.len() as isize - written.len() as isize;
    for bound in pieces.iter_mut().flat_map(|piece| [&mut piece.range.start, &mut piece.range.end])
    {
        let before = starts.partition_point(|start| start < bound);
        *bound = bound.saturating_add_signed(growth * before as isize);
    }
    *text = text.replace(&written, key);
}
