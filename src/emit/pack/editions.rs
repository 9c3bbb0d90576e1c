//! Keeps a user's copy of a released template working after the templates around it have changed.
//!
//! The parts of `lab.sh` call each other's functions, so a part works only beside those of its own
//! edition. The released ones are kept in the pack's folder `edition-1`, and are never edited.

use super::Pack;
use super::folder::built_in_files;
use crate::diagnostic::{Reported, codes};
use crate::session::Session;
use crate::source::{FileId, Span};

codes! {
    /// An overriding part of `lab.sh` lacks the line `{# edition 2 -#}`, so it is taken for a copy
    /// from the first release. It would not work beside today's parts, and rackc builds `lab.sh`
    /// from that release's. To get today's script, print the current part with
    /// `rackc targets libvirt FILE`, and make your changes in that.
    EARLIER_TEMPLATE: Note = "earlier-template" => Project("
        nodes: {web: {}}
        targets: [own/libvirt]
        #> own/libvirt/bmcs.sh.tera
        check_hardware() { :; }
    ");

    /// Some overriding parts of `lab.sh` have the line `{# edition 2 -#}`, and others are copies from
    /// the first release. They call functions that the others lack. Make your changes again in the
    /// current form of each older part, which `rackc targets libvirt FILE` prints.
    MIXED_TEMPLATES: Error = "mixed-templates" => Project("
        nodes: {web: {}}
        targets: [own/libvirt]
        #> own/libvirt/bmcs.sh.tera
        check_hardware() { :; }
        #> own/libvirt/redfish.sh.tera
        {# edition 2 -#}
    ");
}

/// The words of the mark. The dashes of a Tera comment may come and go as it is retyped.
const CURRENT_MARK: &str = " edition 2 ";

impl Pack {
    /// Puts the released templates beside any that the user copied from the release.
    pub(super) fn match_editions(
        &mut self,
        target: &str,
        session: &mut Session<'_>,
    ) -> Result<(), Reported> {
        let folder = format!("{target}/edition-1");
        let is_own = |file: &FileId| session.sources.file(*file).location.is_some();
        let mark_in = |file: FileId| {
            let text = &session.sources.file(file).text;
            let mut starts = text.match_indices(CURRENT_MARK).map(|(at, _)| at);
            let start = starts.find(|at| text[..*at].trim_end_matches('-').ends_with("{#"))?;
            Some(Span::new(file, start..start + CURRENT_MARK.len()))
        };
        let (overridden, others): (Vec<_>, Vec<_>) = built_in_files(&folder)
            .partition(|(name, _)| self.templates.get(name).is_some_and(is_own));
        let mut copies = overridden.iter().map(|(name, _)| (name, self.templates[name]));
        let Some((name, file)) = copies.find(|(_, file)| mark_in(*file).is_none()) else {
            return Ok(());
        };
        let at = Span::new(file, 0..0);
        let help =
            format!("make your changes again in what `rackc targets {target} {name}` prints");
        if let Some(mark) = self.templates.values().copied().filter(is_own).find_map(mark_in) {
            let message = format!("`{name}` is from the first release, and another part is not");
            let diagnostic = MIXED_TEMPLATES.at(at, message).also(mark, "this part is current");
            return Err(session.report(diagnostic.help(help)));
        }
        let message = format!(
            "`{name}` lacks the line `{{# edition 2 -#}}`, so it is used with the first release's parts"
        );
        let note = "that script lacks later fixes, and ignores Redfish, forwarded ports and catalogue images";
        session.report(EARLIER_TEMPLATE.at(at, message).note(note).help(help));
        for (name, text) in others {
            let file = session.sources.add_text(&format!("built-in {folder}/{name}"), text);
            self.templates.insert(name, file);
        }
        Ok(())
    }
}
