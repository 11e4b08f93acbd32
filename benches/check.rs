//! A cold `throughline check` beside `gzip -6`: `cargo bench --bench check -- NOVEL.txt ...`.
//! If `SPACY` names a Python that has `en_core_web_sm`, that pipeline is timed too.

mod cost;

use std::process::Command;

use cost::Cost;

const RUNS: usize = 11;
const PIPELINE: &str = "import spacy, sys
paragraphs = open(sys.argv[1], encoding='utf-8').read().split('\\n\\n')
for _ in spacy.load('en_core_web_sm').pipe(' '.join(it.split()) for it in paragraphs): pass";

fn main() -> anyhow::Result<()> {
    for path in std::env::args().skip(1).filter(|arg| !arg.starts_with("--")) {
        let gzip = Cost::of(Command::new("gzip").args(["-6", "-c", &path]), RUNS)?;
        let show =
            |name: &str, cost: Cost| println!("  {name:<8}{cost}, {:.1} times gzip", cost.processor / gzip.processor);
        println!("{path}");
        show("gzip", gzip);
        show("check", Cost::of_check(path.as_ref(), RUNS)?);
        if let Some(python) = std::env::var_os("SPACY") {
            show("spaCy", Cost::of(Command::new(python).args(["-c", PIPELINE, &path]), 1)?);
        }
    }
    Ok(())
}
