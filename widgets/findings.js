import { challenge, checks } from "./challenge.js";
import { badge, choice, composer, count, empty, onward, opener, picker, remark, section } from "./parts.js";
import { LEGEND, interval, result, scales } from "./result.js";
import { button, define, h, link } from "./view.js";

function forest(view, rows) {
  const place = scales(rows.flatMap((row) => row.claims));
  const content = (row) => {
    const claim = (item) =>
      h(
        ".estimate",
        h("span.note.clip", { title: item.statement }, item.statement),
        interval(item, place, [
          row.badge.tone === "bad"
            ? "bad"
            : item.verdict === "support" && (row.badge.tone === "good" ? "good" : "busy"),
          row.pilot && "hollow",
        ]),
        h("span.figures", h("strong", item.shown), h("span.note", ` (${item.interval})`)),
        h("span.note", { title: item.remarks.join("\n") }, item.verdict),
      );
    return [
      h(
        ".line",
        h("span.clip", h("span.title", row.title), h("span.note", ` ${row.id}`)),
        h(
          "span.marks",
          row.flags.length > 0 &&
            h("span.badge.warn", { title: row.flags.join("\n") }, count(row.flags.length, "flag")),
          row.marks.map(badge),
          badge(row.badge),
          row.report && opener(view, "Report", row.report, "link"),
        ),
      ),
      row.claims.map(claim),
    ];
  };
  return picker(view, "Findings", rows, content);
}

function judgement(view, finding, rubric) {
  const { id } = finding;
  const own = finding.ratings.find((rating) => rating.author === view.get("author")) ?? {};
  const scale = (key, label) => {
    const options = {
      ...(own[key] ? {} : { "": "Not rated" }),
      ...Object.fromEntries(rubric[key].map((word) => [word, word])),
    };
    const chosen = view.local.chosen?.[`${id} ${key}`];
    return choice(label, chosen ?? own[key] ?? "", options, async (value) => {
      view.keep({ chosen: { ...view.local.chosen, [`${id} ${key}`]: value } });
      await view.call("rate", { id, [key]: value });
      view.keep({ chosen: { ...view.local.chosen, [`${id} ${key}`]: null } });
    });
  };
  const said = (rating) =>
    remark({
      ...rating,
      text: [rating.soundness, rating.novelty, rating.veto && `vetoed: ${rating.veto}`].filter(Boolean).join("; "),
    });
  const veto = {
    label: "Reason for a veto",
    placeholder: "If you have found a fault, say what it is.",
    verb: "Veto",
    kind: "danger",
    send: (reason) => view.call("veto", { id, reason }),
  };
  return section(
    "Your judgement",
    h(".actions", scale("soundness", "Soundness"), scale("novelty", "Novelty")),
    own.veto
      ? h(
          ".actions",
          button("Withdraw my veto", () => view.call("veto", { id, reason: null })),
        )
      : composer(view, `veto:${id}`, veto),
    h("ul.plain", finding.ratings.map(said)),
  );
}

function detail(view, finding, rubric) {
  const { id, context } = finding;
  const act = (action) => () => view.call(action, { id });
  return h(
    "article.detail",
    { key: id },
    h("p.note", link(view, "runs", id), " · of ", link(view, "plans", finding.experiment)),
    h("h3", finding.title),
    h(
      ".columns",
      h(
        "div",
        h("p", h("span.note", "The question behind it: "), finding.hypothesis),
        h(
          ".actions",
          finding.report
            ? opener(view, "Open report", finding.report, "primary")
            : button("Write report", act("write_report")),
          opener(view, "Open notebook", finding.notebook),
          button("Export a bundle", act("export"), null, { title: "One ZIP that a reviewer can verify with no key" }),
          button("Follow-up ideas", act("follow_up")),
        ),
        finding.bundle && h("p.note", "The bundle is ", h("code", finding.bundle), ", in the study's folder."),
        result(view, finding.result, false),
        context.q &&
          h(
            "p.note",
            `Among the study's ${context.findings} full stages, it counts as a discovery at a false-discovery rate of ${context.q}.`,
          ),
        context.runs > 1 &&
          h(
            ".actions",
            button(`Compare its ${context.runs} runs`, () => view.call("compare", { id: finding.experiment })),
            context.meta && opener(view, "Open the comparison", context.meta, "link"),
          ),
        finding.challenge && challenge(view, id, finding.challenge),
      ),
      h("div", finding.checks && checks(finding.checks), judgement(view, finding, rubric)),
    ),
  );
}

export default define("Findings", (view) => {
  const { page } = view;
  if (!page.any)
    return empty(
      "No findings yet",
      "Each run that ends a stage shows its estimates here. Start one from a plan.",
      onward(view, "plans", "Go to the plans"),
    );
  const pilots = {
    type: "checkbox",
    checked: view.get("pilots"),
    onchange: (event) => view.set("pilots", event.target.checked),
  };
  return [
    h(
      ".forest",
      h(
        ".strip",
        h("span.note.small.grow", `${LEGEND} Claims on one metric share a scale.`),
        h("label.choice", h("input", pilots), h("span", "Pilots too")),
      ),
      forest(view, page.rows),
    ),
    page.finding
      ? detail(view, page.finding, page.rubric)
      : empty(
          "No finding is in view",
          "Choose one above. A pilot becomes a finding when you approve its full stage under Runs.",
        ),
  ];
});
