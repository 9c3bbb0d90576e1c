//! The reference text for each code, for `rackc explain` and for the manual.

use std::fmt::Write;

use super::{Code, Example};
use crate::source::Text;

/// One code's section, in Markdown.
pub fn section(code: &Code, template_causes: &[Text]) -> String {
    let mut page = format!("## {}\n\nLevel: {}.\n\n", code.name, code.severity.word());
    for line in code.explanation.lines() {
        _ = writeln!(page, "{}", line.strip_prefix(' ').unwrap_or(line));
    }
    let causes = code.causes(template_causes);
    if !causes.is_empty() {
        _ = write!(
            page,
            "\nEach cause can be allowed or denied alone, as `{}/CAUSE`:\n\n",
            code.name
        );
        causes.into_iter().for_each(|cause| _ = writeln!(page, "- `{cause}`"));
    }
    let (place, text) = match code.example {
        Example::Project(text) => ("`rackc.yaml`", text),
        Example::Devops(text) => ("a devops template", text),
        Example::Ardana(text) => ("a file added to the model of `rackc init --from ardana`", text),
        Example::Described => return page,
    };
    _ = write!(page, "\nExample, as {place}:\n\n```yaml\n{}```\n", dedent(text));
    page
}

/// The whole reference page.
pub fn reference(template_causes: &[Text]) -> String {
    let sections: Vec<String> =
        Code::all().into_iter().map(|code| section(code, template_causes)).collect();
    format!(
        "# Diagnostic codes\n\n\
         `rackc explain` writes this page from the compiler's source, and each example runs as a \
         test.\nIn an example, a line `#> PATH` starts a further file.\n\n{}",
        sections.join("\n")
    )
}

/// Removes the indentation that an example has in the source.
fn dedent(text: &str) -> String {
    let lines = || text.trim_start_matches('\n').trim_end().lines();
    let indent = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let margin = lines().filter(|line| !line.is_empty()).map(indent).min().unwrap_or(0);
    lines().map(|line| format!("{}\n", line.get(margin..).unwrap_or_default())).collect()
}
