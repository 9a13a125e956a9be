//! Notations of other programs, for families of rules that Lidka does not run.

/// The family that `text` is written in, with its article, if that is one of these.
pub(super) fn family(text: &str) -> Option<&'static str> {
    let text = text.to_ascii_uppercase();
    let is_list = |rest: &str| rest.bytes().filter(|byte| b",;".contains(byte)).count() >= 15;
    // Triangles have 12 neighbours, and X, Y and Z stand for the counts from 10.
    let is_birth_survival = |rest: &str| {
        (rest.contains('/') || rest.starts_with('B') && rest.contains('S'))
            && rest.contains(|character: char| character.is_ascii_digit())
            && rest.bytes().all(|byte| b"0123456789XYZBSCG/ ".contains(&byte))
    };
    let is_triangular = ["L", "LE", "LV", "LI", "LO", "LB", "LR"].into_iter().any(|suffix| {
        let before_states = text.rsplit_once('/').map_or("", |(before, _)| before);
        [&text, before_states]
            .iter()
            .any(|it| it.strip_suffix(suffix).is_some_and(is_birth_survival))
    });
    if text.contains('|') {
        Some("an alternating")
    } else if ["2PCA4", "PCA4", "PCA_"].iter().any(|start| text.starts_with(start)) {
        Some("a partitioned (PCA)")
    } else if text.strip_prefix('M').is_some_and(is_list) {
        Some("a Margolus")
    } else {
        is_triangular.then_some("a triangular")
    }
}
