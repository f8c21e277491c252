//! Plain text as LaTeX that pdflatex sets with no package, in any font encoding.

use super::text::one_line;

/// Characters that LaTeX reads as they are, beyond ASCII.
const ACCENTED: &str = "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿ\
    ĀāĂăĆćĈĉČčĎďĒēĖėĚěĞğĪīİıŁłŃńŇňŌōŐőŒœŘřŚśŞşŠšŤťŪūŮůŰűŹźŻżŽž‘’“”";

/// Characters, and what stands for them in mathematics.
const SYMBOLS: &str = r"α\alpha β\beta γ\gamma δ\delta ε\varepsilon ϵ\epsilon ζ\zeta η\eta θ\theta
    ϑ\vartheta ι\iota κ\kappa λ\lambda μ\mu µ\mu ν\nu ξ\xi οo π\pi ρ\rho σ\sigma ς\varsigma τ\tau
    υ\upsilon φ\varphi ϕ\phi χ\chi ψ\psi ω\omega Γ\Gamma Δ\Delta Θ\Theta Λ\Lambda Ξ\Xi Π\Pi Σ\Sigma
    Υ\Upsilon Φ\Phi Ψ\Psi Ω\Omega ℓ\ell ±\pm ×\times ÷\div −- ·\cdot √\surd ∞\infty ≤\leq ≥\geq ≠\neq
    ≈\approx ∼\sim ∝\propto ∈\in ∂\partial ∇\nabla ∑\Sigma ∫\int ‖\| ←\leftarrow →\rightarrow ↦\mapsto
    ⌈\lceil ⌉\rceil ⌊\lfloor ⌋\rfloor ⟨\langle ⟩\rangle …\ldots †\dagger °^\circ ′^\prime
    ½\frac12 ¼\frac14 ¾\frac34 Ẽ\tilde{E} $\$";

/// Raised and lowered characters, each followed by its plain form.
const SUPERSCRIPTS: &str =
    "⁰0 ¹1 ²2 ³3 ⁴4 ⁵5 ⁶6 ⁷7 ⁸8 ⁹9 ⁺+ ⁻- ⁽( ⁾) ⁿn ⁱi ᵃa ᵈd ʰh ʲj ᵏk ᵗt ᴴH ᵀT";
const SUBSCRIPTS: &str = "₀0 ₁1 ₂2 ₃3 ₄4 ₅5 ₆6 ₇7 ₈8 ₉9 ₊+ ₋- ₐa ᵢi ⱼj ₖk ₙn ₜt";

/// The first line of a file that needs this package.
pub(in crate::harness) fn preamble(package: &str) -> String {
    comment(&format!(
        "Written by manyarms {}. It needs \\usepackage{{{package}}}.",
        env!("CARGO_PKG_VERSION")
    ))
}

pub(in crate::harness) fn comment(text: &str) -> String {
    format!("% {}", one_line(text))
}

/// Source that prints this text. A character that has no glyph is printed as its code, `[U+4E2D]`.
pub(in crate::harness) fn text(text: &str) -> String {
    let (text, mut source) = (one_line(text), String::new());
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        let scripts = [('^', SUPERSCRIPTS), ('_', SUBSCRIPTS)];
        if let Some((sign, table)) = scripts.into_iter().find(|(_, all)| look_up(all, c).is_some())
        {
            let rest = std::iter::from_fn(|| chars.next_if(|&c| look_up(table, c).is_some()));
            let run: String =
                [c].into_iter().chain(rest).filter_map(|c| look_up(table, c)).collect();
            source += &format!("${sign}{{{run}}}$");
        } else if let Some(accent) = chars.next_if(|next| matches!(next, '\u{302}'..='\u{304}')) {
            let accent = ["hat", "tilde", "bar"][accent as usize - 0x302];
            source += &format!("$\\{accent}{{\\mbox{{{}}}}}$", character(c));
        } else {
            source += &character(c);
            // Two of these would join into a dash or a quotation mark.
            if matches!(
                (c, chars.peek()),
                ('-' | '–', Some('-' | '–' | '—')) | (',', Some(',')) | ('\'', Some('\''))
            ) {
                source += "{}";
            }
        }
    }
    source
}

fn character(c: char) -> String {
    match c {
        '_' | '%' | '&' | '#' | '{' | '}' => format!("\\{c}"),
        // At the start of a table's row, these would be read as an option of the line break.
        '[' | ']' | '*' => format!("{{{c}}}"),
        '\\' => r"\textbackslash{}".into(),
        '~' => r"\textasciitilde{}".into(),
        '^' => r"\textasciicircum{}".into(),
        '<' => r"\textless{}".into(),
        '>' => r"\textgreater{}".into(),
        '|' => r"\textbar{}".into(),
        '"' => r"\texttt{\char34}".into(),
        '`' => r"\`{}".into(),
        '–' => "--".into(),
        '—' => "---".into(),
        '\u{a0}' | '\u{2009}' | '\u{202f}' => "~".into(),
        _ => match look_up(SYMBOLS, c) {
            Some(symbol) => format!("${symbol}$"),
            None if c.is_ascii() || ACCENTED.contains(c) => c.into(),
            None => format!("{{[}}U+{:04X}{{]}}", u32::from(c)),
        },
    }
}

fn look_up(table: &'static str, c: char) -> Option<&'static str> {
    table.split_ascii_whitespace().find_map(|entry| entry.strip_prefix(c))
}
