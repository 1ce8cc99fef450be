// A table's ideas, the button that tests them, and what came of that.
import { badge, bullets, opener, section } from "./parts.js";
import { picture } from "./picture.js";
import { button, h, link } from "./view.js";

const warning = (text) => h("p.callout.warn", text);

/** They are fetched when they are first opened, and again when `key` changes. */
function figures(view, label, key, values, open) {
  const fetch = async ({ target }) => {
    if (!target.open || view.local.figures?.[key]) return;
    const { value, error } = await view.request("figures", values);
    view.keep({ figures: { ...view.local.figures, [key]: { value, error } } });
  };
  const { value, error } = view.local.figures?.[key] ?? {};
  const shown = value?.length ? value.map(picture) : h("p.note", error ?? (value ? "There is none." : "Drawing…"));
  return h("details", { key, ontoggle: fetch, mounted: (element) => (element.open = open) }, h("summary.note", label), h(".table-figures", shown));
}

function idea(view, line, why, busy) {
  const select = (event) => view.call("select", { ids: [line.idea], on: event.target.checked });
  return h(
    "li.card.table-idea",
    { key: line.idea },
    h("input", { type: "checkbox", checked: line.selected, disabled: busy, onchange: select, "aria-label": `Select ${line.idea}` }),
    h(
      ".grow",
      h("p", h("strong", line.hypothesis), " ", link(view, "ideas", line.idea)),
      h("p.note", line.details.join(" ")),
      h("div", [...line.warnings, why && `It could not be tested: ${why}`].filter(Boolean).map(warning)),
      line.has_plot && figures(view, "Its plot", line.idea, { idea: line.idea }, false),
    ),
  );
}

export function ideas(view, { id: name, busy, exploration }) {
  const { ideas: lines, selected, looks, is_sealed, untested } = exploration;
  const all = selected.length === lines.length;
  const rows = is_sealed ? "the sealed rows" : "all rows";
  const again = `This would be look ${looks + 1} at ${rows}, which multiplies each p-value by ${((looks + 1) * (looks + 2)) / 2}. It cannot be undone.`;
  const first = `This is one look at ${rows}, and it cannot be undone. Select all that you care about now: a second look triples every p-value.`;
  return section(
    exploration.summary ? "Ideas that are not tested" : "Ideas",
    button(all ? "Select none" : "Select all", () => view.call("select", { ids: lines.map((line) => line.idea), on: !all }), "quiet", { disabled: busy }),
    h("ul.plain", lines.map((line) => idea(view, line, untested[line.idea], busy))),
    h(
      ".actions",
      button(`Test the ${selected.length} selected on ${rows}`, () => view.call("test", { name, ids: selected }), "primary", { disabled: busy || !selected.length }),
      h("span.grow.table-look", looks ? again : first),
    ),
  );
}

function tested(view, line, open) {
  const tab = line.is_a_finding ? "findings" : "runs";
  const words = line.asks ? `Answer its question in ${line.run}` : line.is_a_finding ? `The finding of ${line.run}` : line.run;
  return h(
    "li.card",
    { key: line.idea },
    h(".line", h("strong", line.hypothesis), badge(line.badge)),
    h("p", line.answer),
    h("div", line.warnings.map(warning)),
    h(".note", bullets(line.details)),
    h("p", link(view, tab, line.run, words), " · ", link(view, "ideas", line.idea)),
    line.is_a_finding && figures(view, "Figures", `${line.run} ${line.curves}`, { idea: line.idea, run: line.run }, open),
  );
}

export function digest(view, { summary, outcomes, report }, busy) {
  // A run that has not ended has no outcome yet, and calling it "not tested" would mislead.
  const pending = busy ? outcomes.flatMap(({ lines }) => lines).filter((line) => line.is_pending) : [];
  const ended = outcomes.map((each) => ({ ...each, lines: each.lines.filter((line) => !pending.includes(line)) }));
  const outcome = ({ name, meaning, lines }) =>
    section(name, h("p.note", `Here ${meaning}.`), h("ul.plain", lines.map((line, place) => tested(view, line, name === "held" && place < 10))));
  return h(
    "div",
    { role: "group", "aria-label": "The digest" },
    pending.length
      ? h(".callout.busy", { role: "status" }, h("strong", "Still being tested:"), bullets(pending.map((line) => line.hypothesis)))
      : h(".callout.line", h("p.lead", h("strong", summary)), report && opener(view, "Open the digest", report)),
    ended.filter(({ lines }) => lines.length).map(outcome),
  );
}
