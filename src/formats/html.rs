//! A page that stands alone: it has no script, and fetches nothing.

use super::xml::escaped;

const STYLE: &str = include_str!("page.css");

/// `body` is HTML already.
pub fn page(title: &str, body: &str) -> String {
    let policy =
        r#"<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"#;
    let view = r#"<meta name="viewport" content="width=device-width, initial-scale=1">"#;
    let head = format!(
        "<meta charset=\"utf-8\">\n{view}\n{policy}\n<title>{}</title>\n<style>\n{STYLE}</style>",
        escaped(title)
    );
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n{head}\n</head>\n<body>\n<main>\n{body}\n</main>\n</body>\n</html>\n"
    )
}

/// The first row is its head.
pub fn table(rows: &[Vec<String>]) -> String {
    let row = |(at, cells): (usize, &Vec<String>)| {
        let tag = if at == 0 { "th" } else { "td" };
        format!("<tr>{}</tr>\n", cells.iter().map(|it| format!("<{tag}>{}</{tag}>", escaped(it))).collect::<String>())
    };
    format!("<div class=\"wide\"><table>\n{}</table></div>\n", rows.iter().enumerate().map(row).collect::<String>())
}
