// A finding's checks, the rivals that it has met, and the questions that were put to it.
import { badge, composer, opener, remark, section } from "./parts.js";
import { picture } from "./picture.js";
import { button, h } from "./view.js";

export function checks({ rows, meaning }) {
  const row = (check) =>
    h("li", h("span.outcome", h("strong", check.name), badge(check.badge)), h("span.note", check.message));
  return section("Checks", h("ul.plain.tight.finding-checks", rows.map(row)), h("p.note.small", meaning));
}

export function specifications(curves) {
  const line = (tag) => (cells) => h("tr", cells.map((text) => h(tag, text)));
  const curve = ({ claim, flips, picture: drawn, rows, not_computed }) =>
    h(
      "div",
      claim && h("p", h("strong", claim)),
      flips.map((flip) => h("p.callout.warn", flip)),
      picture(drawn),
      h("details", h("summary.note", "The numbers"), h(".wide", h("table.results", line("th")(["Analysis", "Estimate", "Rows", "The claim"]), rows.map(line("td"))))),
      not_computed && h("p.note.small", `The rows allowed no estimate ${not_computed}.`),
    );
  return curves.length > 0 && section("The curve of specifications", curves.map(curve));
}

function rival(view, item) {
  return h(
    ".card",
    h(".line", h("span", h("strong", item.name), h("span.note", ` · ${item.origin}`)), badge(item.badge)),
    h("p.note", item.about),
    h("p", item.sentences.join(" ")),
    item.code && h("details", h("summary.note", "Its code"), h("pre", item.code)),
    item.notebook && opener(view, "Open its notebook", item.notebook, "link"),
  );
}

function question(view, id, { number, text, origin, answer }) {
  const field = {
    label: `Answer to question ${number}`,
    placeholder: "Say why this is no fault. If it is one, veto the finding.",
    verb: "Answer",
    send: (typed) => view.call("answer_question", { id, number, text: typed }),
  };
  return h(
    ".card",
    h(
      ".line",
      h("span", h("strong", `Question ${number}`), h("span.note", ` · ${origin}`)),
      badge(answer ? { text: "answered", tone: "good" } : { text: "open", tone: "warn" }),
    ),
    h("p.prose", text),
    answer ? h("ul.plain", remark(answer)) : composer(view, `answer:${id}:${number}`, field),
  );
}

export function challenge(view, id, { rivals, questions, verb, about, under_way, own }) {
  if (!verb && !rivals.length && !questions.length) return false;
  return section(
    "The challenge",
    h(
      "div",
      questions.map((item) => question(view, id, item)),
    ),
    h(
      "div",
      rivals.map((item) => rival(view, item)),
    ),
    verb &&
      h(
        ".actions",
        button(verb, () => view.call("challenge", { id }), null, { disabled: under_way }),
        h("span.note.grow", about),
      ),
    verb && own && h("p.note.small", "A rival of your own needs no model: ", h("code", own)),
  );
}
