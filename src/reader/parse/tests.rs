use super::*;

/// Each clause as `subject:verb:object`.
fn clauses(text: &str) -> String {
    let parse = Parse::new(text);
    let head = |phrase: Option<usize>| phrase.map_or("", |phrase| parse.head(phrase).term());
    let line =
        |clause: &Clause| format!("{}:{}:{}", head(clause.subject), parse.verb(clause).term(), head(clause.object));
    parse.clauses.iter().map(line).collect::<Vec<_>>().join(" ")
}

fn speech(text: &str) -> Vec<&str> {
    let parse = Parse::new(text);
    let bytes = |it: &Quote| parse.tokens[it.tokens.start].start as usize..parse.tokens[it.tokens.end - 1].end as usize;
    parse.quotes.iter().map(|quote| &text[bytes(quote)]).collect()
}

#[test]
fn finds_subjects_verbs_and_objects() {
    for (text, expected) in [
        ("Mara narrowed her green eyes.", "mara:narrow:eye"),
        ("The keeper of the light lit the lamp and sat down.", "keeper:light:lamp keeper:sit:"),
        ("Odile, who hated dogs, opened the gate.", "odile:hate:dog odile:open:gate"),
        ("Her husband, Farid, follows the car.", "husband:follow:car"),
        ("“Go,” said Mr. Holt.", ":go: holt:say:"),
        ("She knew Tom was dead.", "she:know: tom:be:"),
        ("Rose rose.", "rose:rise:"),
        ("Will nodded.", "will:nod:"),
        ("The horn he had carried was broken.", "he:carry:horn horn:break:"),
        ("She picked up the key with her left hand.", "she:pick:key"),
    ] {
        assert_eq!(clauses(text), expected, "{text}");
    }
}

#[test]
fn marks_what_is_not_asserted() {
    let last = |text: &str| Parse::new(text).clauses.pop().map(|clause| (clause.mood, clause.negated));
    assert_eq!(last("Tom died."), Some((Mood::Real, false)));
    assert_eq!(last("Tom hadn’t died."), Some((Mood::Real, true)));
    assert_eq!(last("She thought that Tom had died."), Some((Mood::Believed, false)));
    assert_eq!(last("She dreamed that Tom died."), Some((Mood::Recalled, false)));
    for text in
        ["Had Tom died?", "Tom would die.", "She feared Tom had died.", "Tom nearly died.", "He lay as if he had died."]
    {
        assert_eq!(last(text), Some((Mood::Unreal, false)), "{text}");
    }
}

#[test]
fn finds_speech_in_every_style() {
    assert_eq!(speech("“Go,” she said. “Now.”"), ["Go,", "Now."]);
    assert_eq!(speech("\"Go,\" she said."), ["Go,"]);
    assert_eq!(speech("'It's the boys' boat,' he said. 'Leave 'em be.'"), ["It's the boys' boat,", "Leave 'em be."]);
    assert_eq!(speech("— Go home, said Mara. It is late."), ["Go home,", "It is late."]);
    assert_eq!(speech("The so-called “cure” failed."), [""; 0]);
}

#[test]
fn reads_numbers_in_words() {
    for (text, value) in
        [("two hundred and twelve", 212), ("four-and-twenty", 24), ("a dozen", 12), ("1,200", 1200), ("forty one", 41)]
    {
        let parse = Parse::new(text);
        assert_eq!(parse.tokens.iter().map(|token| token.number).collect::<Vec<_>>(), [Some(value)], "{text}");
    }
}
