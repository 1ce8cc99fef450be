// Two runs side by side: their answers, estimates and checks, and what differs in their plans and code.
import { estimates } from "./axes.js";
import { badge, section } from "./parts.js";
import { button, h } from "./view.js";

function side(run) {
  return h(
    ".card",
    h(".line", h("span", h("strong", run.id), h("span.note", ` · of ${run.experiment}`)), badge(run.badge)),
    h("p.title", run.title),
    h("p.note", run.question),
    h("p", run.answer),
  );
}

function axis({ title, rows }) {
  const drawn = rows.map((row) => ({
    ...row,
    name: h("span", { title: row.statement }, row.label),
    tone: [row.blocked ? "bad" : row.verdict === "support" && "busy", row.pilot && "hollow"],
    remark: row.standing,
  }));
  const claim = (statement) => {
    const labels = rows.filter((row) => row.statement === statement).map((row) => row.label);
    return h("li", h("span.note", `${labels.join(" and ")} · `), statement);
  };
  const claims = [...new Set(rows.map((row) => row.statement))].map(claim);
  const labels = { zero: "zero", least: rows.every((row) => row.least === rows[0].least) && "least effect" };
  return h(".one-claim", h("ul.plain.tight", claims), estimates(drawn, `${title}, with its 95% interval`, labels));
}

function table(heading, runs, rows) {
  const head = h("tr", h("th"), runs.map((run) => h("th", run.id)));
  const line = ([name, ...values]) =>
    h(
      "tr",
      { class: values[0] !== values[1] && "differs" },
      h("td", name),
      values.map((value) => h("td", value)),
    );
  return rows.length > 0 && section(heading, h(".wide", h("table.results", head, rows.map(line))));
}

function changes([heading, found]) {
  const line = ([mark, text]) =>
    mark === "~" ? h("span.gap", "⋯") : h({ "+": "ins", "-": "del", "=": "span" }[mark], text || " ");
  const change = ({ title, lines }) => h(".cell", h("p.note", title), h("pre.diff", lines.map(line)));
  return section(heading, found.length > 0 ? found.map(change) : h("p.note", "The same."));
}

export function comparison(view, { runs, axes, note, checks, circumstances, legend, differences }) {
  return h(
    "article.detail",
    { key: "comparison" },
    h(
      ".line",
      h("h3", runs.map((run) => run.id).join(" and ")),
      button(`Back to ${runs[0].id}`, () => view.set("compared", null)),
    ),
    h(".two-runs", runs.map(side)),
    axes.length > 0 && section("Estimates", axes.map(axis), h("p.callout", note)),
    h(".two-runs", table("Checks", runs, checks), table("What else differs", runs, circumstances)),
    differences.some(([, found]) => found.length > 0) && h(".note.section", legend),
    differences.map(changes),
  );
}
