//! The example of each diagnostic code, as `rackc explain` prints it, draws that code.

use crate::support::{ardana, devops, project, rackc, root};

#[test]
fn each_example_draws_its_code() {
    let reference = rackc(root(), "explain").stdout;
    let (mut tried, mut wrong) = (0, String::new());
    for section in reference.split("\n## ").skip(1) {
        let code = section.lines().next().unwrap();
        let Some((_, example)) = section.split_once("\nExample, as ") else { continue };
        let (place, text) = example.split_once("```yaml\n").unwrap();
        let text = text.split_once("```").unwrap().0;
        let fixture = match place {
            _ if place.contains("rackc.yaml") => project(text),
            _ if place.contains("devops") => devops(text),
            _ => ardana(text),
        };
        let run = fixture.compile();
        if !run.codes().contains(&code) {
            wrong += &format!("{code} gave:\n{}\n", run.short());
        }
        tried += 1;
    }
    assert!(wrong.is_empty(), "{wrong}");
    assert!(tried > 30, "only {tried} examples were found");
}
