"""LaTeX formulas as MathML and as Typst. TeX would obey any command in a formula, so only listed ones are let in."""

import html
import re
from functools import lru_cache
from itertools import accumulate
from typing import Any
from xml.etree.ElementTree import Element, tostring

COMMANDS = frozenset(
    """alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi rho varrho sigma
    tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega ell partial nabla
    infty emptyset forall exists neg top bot prime dagger hbar sum prod int iint oint bigcup bigcap lim limsup liminf
    sup inf max min arg det dim exp log ln sin cos tan sinh cosh tanh arcsin arccos arctan Pr gcd deg ker bmod pmod
    operatorname frac dfrac tfrac binom sqrt hat widehat tilde widetilde bar overline underline vec dot ddot check
    underbrace overbrace overset underset stackrel mathbf mathrm mathit mathcal mathbb mathsf mathtt mathfrak boldsymbol
    text textrm textbf textit texttt left right middle big Big bigg Bigg bigl bigr Bigl Bigr biggl biggr lfloor rfloor
    lceil rceil langle rangle lvert rvert lVert rVert vert Vert lbrace rbrace mid parallel perp cdot cdots ldots dots
    vdots ddots times div pm mp ast star circ bullet odot oplus otimes cup cap setminus wedge vee land lor le leq ge geq
    ne neq ll gg approx sim simeq cong equiv propto in notin ni subset subseteq supset supseteq prec succ triangleq to
    gets mapsto rightarrow leftarrow leftrightarrow Rightarrow Leftarrow Leftrightarrow longrightarrow implies iff
    uparrow downarrow quad qquad colon limits displaystyle begin end""".split()  # noqa: SIM905
)
ENVIRONMENTS = frozenset({"aligned", "cases", "matrix", "pmatrix", "bmatrix", "gathered"})
_ACCENTS = {"^": "hat", "~": "tilde", "¯": "macron", "―": "overline", "→": "arrow", "˙": "dot", "¨": "dot.double"}
_ACCENTS |= {"ˇ": "caron", "⏞": "overbrace", "⏟": "underbrace"}
_LIMITS = ("min", "max", "argmin", "argmax", "lim", "sup", "inf")


@lru_cache(maxsize=2000)
def fault(formula: str) -> str | None:
    """Says why the formula cannot be typeset, or returns None if it can."""
    commands = re.findall(r"\\([A-Za-z]+|.|$)", formula, re.DOTALL)
    unknown = [f"\\{name}" for name in commands if name not in COMMANDS and name not in list(r",;:! \{}|%_&#")]
    unknown += [name for name in re.findall(r"\\begin\s*\{(.*?)\}", formula) if name not in ENVIRONMENTS]
    bare = re.sub(r"\\.", "", formula)
    unknown += re.findall(r"\^\^|[%#$]" if "begin" in commands else r"\^\^|[%#$&]", bare)
    unknown += re.findall(r"\\(?:text|textrm|textbf|textit|texttt)\{[^{}]*(?<!\\)[_^][^{}]*\}", formula)
    unknown += [sign for sign in formula if not sign.isascii()]
    if unknown:
        return f"{unknown[0]} cannot be used in it"
    depths = [*accumulate(1 if sign == "{" else -1 for sign in re.findall(r"[{}]", bare)), 0]
    paired = all(commands.count(one) == commands.count(other) for one, other in (("left", "right"), ("begin", "end")))
    try:
        if min(depths) >= 0 and bare.count("{") == bare.count("}") and paired and len(formula) < 3000:
            typst(formula)
            return None
    except Exception:  # latex2mathml's errors have no common class
        pass
    return "it is not well-formed LaTeX"


def mathml(formula: str, display: bool = False) -> str:
    tree = _tree(formula, display)
    for element in tree.iter():
        element.attrib = {key: value for key, value in element.attrib.items() if key not in ("href", "style")}
    return tostring(tree, encoding="unicode")


def elements(formula: str) -> list[Any] | None:
    """Gives its MathML as [tag, attributes, *children], for a page that takes no markup, or None for a fault."""

    def plain(element: Element) -> list[Any]:
        attributes = {key: value for key, value in element.attrib.items() if key not in ("href", "style", "xmlns")}
        return [element.tag, attributes, element.text, *map(plain, element)]

    return None if fault(formula) else plain(_tree(formula, False))


def typst(formula: str) -> str:
    return _typst(_tree(formula, True))


def _tree(formula: str, display: bool) -> Element:
    from latex2mathml.converter import convert_to_element

    formula = re.sub(r"\\(begin|end)\s*\{(?:aligned|gathered)\}", r"\\\1{split}", formula)
    formula = re.sub(r"\\(?:displaystyle|limits|[bB]igg?[lr]?|middle)(?![a-zA-Z])", " ", formula)
    formula = re.sub(r"\\operatorname\*", r"\\operatorname", formula)
    tree: Element = convert_to_element(formula, display="block" if display else "inline")
    for element in tree.iter():
        element.text = html.unescape(element.text or "")
    return tree


def _typst(element: Element) -> str:
    """Writes MathML as Typst. Symbols go in as characters, which every version of Typst knows."""
    parts, text = [_typst(child) for child in element], element.text or ""
    match element.tag, parts:
        case "mi" | "mo" | "mn" | "mtext", _:
            return _symbol(element.tag, text, element.get("mathvariant", ""))
        case "mspace", _:
            width = re.match(r"[\d.]+(?=em)", element.get("width", ""))
            return f"#h({float(width[0])}em)" if width else ""
        case "mfrac", [over, under]:
            return f"{'vec(delim: #none, ' if element.get('linethickness') == '0' else 'frac('}{over}, {under})"
        case "msqrt", _:
            return f"sqrt({' '.join(parts)})"
        case "mroot", [inside, degree]:
            return f"root({degree}, {inside})"
        case "mover" | "munder", [base, _] if element[1].text in _ACCENTS:
            return f"{_ACCENTS[element[1].text].replace('overline', element.tag[1:] + 'line')}({base})"
        case "msub" | "munder" | "msup" | "mover" | "msubsup" | "munderover", [base, *scripts]:
            sides = "t" if element.tag in ("msup", "mover") else "bt"
            placed = ", ".join(f"{side}: {script}" for side, script in zip(sides, scripts, strict=False))
            # Typst puts a sum's limits under it on a line of its own, and beside it in the text.
            own = element.tag[1] == "s" or element[0].text in ("∑", "∏")
            return f"attach({base if own else f'limits({base})'}, {placed})"
        case "mtable", _:
            rows = "; ".join(", ".join(map(_typst, row)) for row in element)
            return f"mat(delim: #none, align: #left, {rows})"
        case "mrow", [_, *_] if element[0].get("fence") == "true":
            return f"lr({' '.join(parts)})"
    return " ".join(parts).strip() or '""'


def _symbol(tag: str, text: str, variant: str) -> str:
    if tag == "mtext" or (len(text) > 1 and not re.fullmatch(r"\d+\.?\d*", text)):
        quoted = '"' + re.sub(r'["\\]', r"\\\g<0>", text) + '"'
        return quoted if tag == "mtext" else f"op({quoted}, limits: #{str(text in _LIMITS).lower()})"
    if text in ("|", "‖"):  # else a bar is spaced as a relation
        return f'class("normal", \\{text})'
    written = f"\\{text}" if text.isascii() and not text.isalnum() and len(text) == 1 else text
    return f"upright({written})" if variant == "normal" and text else written.strip() or '""'
