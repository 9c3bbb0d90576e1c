//! Each case makes one mistake in a sound model. Its snapshot shows all that the mistake draws.

mod ardana_defects;
mod ardana_hardware;
mod ardana_networks;
mod ardana_output;
mod ardana_services;
mod causes;
mod places;
mod secrets;
mod site;
mod slips;

use crate::support::{Fixture, ardana, folder};

/// The diagnostics of each case, under its name. None may pass in silence.
fn findings(cases: impl IntoIterator<Item = (&'static str, Fixture)>) -> String {
    let found = cases.into_iter().map(|(name, fixture)| {
        let run = fixture.emit("ir");
        assert!(!run.codes().is_empty(), "nothing is said about: {name}");
        assert!(run.human().matches("= help: ").count() >= run.codes().len(), "{}", run.human());
        format!("# {name}\n{}", run.short())
    });
    found.collect()
}

fn starter() -> Fixture {
    ardana("")
}

fn racks() -> Fixture {
    folder("testdata/ardana-racks")
}

fn planes() -> Fixture {
    folder("testdata/ardana-planes")
}

#[test]
fn the_sound_models_draw_nothing() {
    let starters = ["ardana", "devops", "rackc"].map(|it| folder(&format!("stdlib/starters/{it}")));
    // Their servers run SLES, for which no kickstart file is right.
    let of_sles = [racks(), planes()].map(|model| model.set("emit.except", "[kickstart]"));
    for fixture in starters.into_iter().chain(of_sles) {
        assert_eq!(fixture.compile().short(), "");
    }
}

/// Any word of a model may be the wrong one, and the checks run on whatever is left.
#[test]
fn swapped_words_never_panic() {
    let (mut random, mut refused) = (fastrand::Rng::with_seed(6), 0);
    for round in 0..60 {
        let mut fixture = if round % 2 == 0 { racks() } else { planes() };
        let file = random.usize(..fixture.files.len());
        let text = String::from_utf8(fixture.files[file].1.clone()).unwrap();
        let words: Vec<_> = text
            .split([' ', '\n', ',', '[', ']', '{', '}'])
            .filter(|it| !it.is_empty() && !it.ends_with(':'))
            .collect();
        let [old, new] = [(); 2].map(|()| words[random.usize(..words.len())]);
        fixture.files[file].1 = text.replacen(old, new, 1).into_bytes();
        refused += usize::from(fixture.emit("heat").0.has_errors());
    }
    assert!((15..60).contains(&refused), "{refused} were refused");
}
