//! Matching names as people type them.

/// Whether two names are equal but for letter case, spaces, hyphens and underscores.
pub fn alike(a: &str, b: &str) -> bool {
    letters(a).eq(letters(b))
}

fn letters(name: &str) -> impl Iterator<Item = char> {
    (name.chars())
        .filter(|letter| !matches!(letter, '_' | '-') && !letter.is_whitespace())
        .flat_map(char::to_lowercase)
}

/// The position of `typed` among `known`, or a message that lists them. `what` is their kind.
pub fn find(what: &str, typed: &str, known: &[&str]) -> Result<usize, String> {
    let exact = known.iter().position(|name| *name == typed);
    if let Some(index) = exact.or_else(|| known.iter().position(|name| alike(name, typed))) {
        return Ok(index);
    }
    let typed: String = typed.trim().chars().take(40).collect();
    let distance = |name: &str| strsim::osa_distance(&name.to_lowercase(), &typed.to_lowercase());
    let all = known.join(", ");
    let advice = match known.iter().min_by_key(|name| distance(name)) {
        None => "there are none".to_owned(),
        Some(near) if distance(near) <= near.len().div_ceil(3) => {
            format!("did you mean `{near}`? The choices are: {all}")
        }
        Some(_) => format!("the choices are: {all}"),
    };
    Err(format!("there is no {what} `{typed}`; {advice}"))
}
