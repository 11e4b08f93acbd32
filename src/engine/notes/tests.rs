use super::*;

/// Each fact as `entity: attribute = value`, sorted.
fn facts(path: &str, text: &str) -> Vec<String> {
    let shown = |it: &CanonFact| format!("{}: {} = {}", it.entity.as_deref().unwrap(), it.attribute, it.value);
    let mut all: Vec<String> = learn(path, &Arc::new(text.into())).facts.iter().map(shown).collect();
    all.sort();
    all.dedup();
    all
}

#[test]
fn a_sheet_says_the_same_however_it_is_laid_out() {
    for (path, text) in [
        ("characters/Mara Voss.md", "- Age: 31\n- Eyes: grey\n"),
        ("characters/mara-voss.md", "# Mara Voss\n\n**Age:** thirty-one\n**Eye colour:** Grey\n"),
        ("people/m.md", "---\nname: Mara Voss\nage: 31\neye_color: grey\n---\n"),
        ("Mara Voss.md", "age:: 31\neyes:: grey\n"),
        ("Mara Voss.md", "| | |\n|---|---|\n| Age | 31 |\n| Eyes | grey |\n"),
        ("cast.md", "| Name | Age | Eyes |\n|---|---|---|\n| Mara Voss | 31 | grey |\n"),
        ("cast.md", "# Cast\n\n## Mara Voss (the keeper)\n\nAge: 31 | Eyes: grey\n"),
        ("cast/Mara Voss.md", "**Age**\n31\n\n## Eyes\nGrey\n"),
        ("cast/Mara Voss.md", "## Basics\n\n**Likes:**\n- rain\n\n**Age:** 31\n\n- Looks:\n  - Eyes: grey\n"),
        ("cast/Mara Voss.md", "She lives on Skerry. She is 31. Her eyes are grey.\n"),
        ("cast.md", "- **Mara Voss**: 31, grey eyes\n"),
        ("characters/Mara Voss.md", "She is thirty-one years old. Her eyes are grey.\n"),
    ] {
        for ending in ["\n", "\r\n"] {
            let said = facts(path, &text.replace('\n', ending));
            assert_eq!(said, ["Mara Voss: age = 31", "Mara Voss: eye_color = grey"], "{text:?}");
        }
    }
}

#[test]
fn what_is_undecided_or_of_someone_else_or_another_time_is_no_fact() {
    for text in [
        "- Age: 30-35\n- Eyes: green?\n- Hair: TBD\n",
        "- Age: [age]\n- Eyes: {{eyes}}\n",
        "Maybe her eyes are green. She pretends that her hair is red.\n",
        "## Backstory\n\n- Age: 9\n\nHer hair is red.\n",
        "---\nstages:\n  - age: 9\n  - age: 40\n---\n",
        "# Mara Voss\n\n## Dog\nName: Biscuit\nAge: 4\n",
        "---\nfather:\n  age: 70\n  status: dead before the story\n---\n",
        "- Dog: Rex\n  - Age: 4\n\n## Pepper\n\n- Eyes: amber\n\n## Love interest\n\n- Hair: red\n",
        "Mara keeps a cat, Biscuit. She is 12. Her eyes are yellow.\n\nHer mother is a widow. She has white hair.\n",
        "## Mother\n\n- Eyes: green\n",
        "She is in love with Tom. His eyes are blue. She hates green eyes.\n",
        "Her mother had green eyes and red hair.\n",
        "## Pet\n\n- Eyes: yellow\n",
        "<!-- Eyes: green -->\n\n~~Hair: red~~\n",
    ] {
        assert_eq!(facts("characters/Mara Voss.md", text), [""; 0], "{text:?}");
    }
}

#[test]
fn a_death_holds_from_the_first_page_only_if_the_sheet_says_so() {
    assert_eq!(facts("cast/Amos Hulse.md", "Status: dies in chapter 5"), ["Amos Hulse: fate = dies in chapter 5"]);
    assert_eq!(facts("cast/Amos Hulse.md", "Status: dead before the story"), ["Amos Hulse: status = dead"]);
}

#[test]
fn a_sheet_gives_names_and_kin() {
    let text =
        "---\naliases: [the Keeper, Mags]\n---\n# Mara \"Red\" Voss\n\n- Pronouns: she/her\n- Brother: Tom Voss\n";
    let learnt = learn("characters/Mara.md", &Arc::new(text.into()));
    let (mara, _) = &learnt.entities[0];
    assert_eq!((mara.name.as_str(), mara.gender), ("Mara Voss", Some(crate::ledger::Gender::Female)));
    assert!(["Red", "Mags"].iter().all(|name| mara.aliases.iter().any(|it| it == name)), "{:?}", mara.aliases);
    assert_eq!(facts("characters/Mara.md", text), ["Tom Voss: relation to Mara Voss = brother"]);
}

#[test]
fn a_place_has_no_kin() {
    let said = facts("places/North Bend.md", "---\nparent: Coldreach\npopulation: 200\n---\n");
    assert_eq!(said, ["North Bend: population = 200"]);
}

#[test]
fn plans_give_no_facts_unless_they_are_a_bible() {
    let text = "## Continuity Flags\n\n**Mara Voss**\n\n- Eyes: grey\n";
    assert_eq!(facts("plot/Sequel.md", text), [""; 0]);
    assert_eq!(facts("plot/Story Bible.md", text), ["Mara Voss: eye_color = grey"]);
}
