import { axis, interval, scales } from "./axes.js";
import { challenge, checks, specifications } from "./challenge.js";
import { comparison } from "./comparison.js";
import { comments, questions } from "./discussion.js";
import { badge, choice, composer, count, empty, onward, opener, picker, remark, section } from "./parts.js";
import { answer, result } from "./result.js";
import { trialPane, trialsButton } from "./trial-pane.js";
import { button, define, h, link } from "./view.js";

const LEGEND =
  "The dot is the estimate and the bar its 95% interval. The solid line is zero; the dashed one is the least effect that the plan asked for.";

function forest(view, rows) {
  const scaleOf = scales(rows.flatMap((row) => row.claims));
  const content = (row) => {
    const tone = (item) => [
      row.badge.tone === "bad" ? "bad" : item.verdict === "support" && (row.badge.tone === "good" ? "good" : "busy"),
      row.pilot && "hollow",
    ];
    const claim = (item) =>
      h(
        ".estimate",
        h("span.note.clip", { title: item.statement }, item.statement),
        h(
          ".scaled",
          interval(item, scaleOf(item), tone(item), { role: "img", "aria-label": item.figures }),
          h("div", { title: item.scale, "aria-hidden": true }, axis(scaleOf(item))),
        ),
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

function compareWith(view, others) {
  const options = { "": "another run", ...Object.fromEntries(others.map(({ id, label }) => [id, label])) };
  const chosen = (id) => view.set("compared", id || null);
  return others.length > 0 && h("span.compare-choice", choice("Compare with", "", options, chosen));
}

function detail(view, finding, rubric) {
  const { id, context } = finding;
  const act = (action) => () => view.call(action, { id });
  return h(
    "article.detail",
    { key: id },
    h("p.note", link(view, "runs", id), " · of ", link(view, "plans", finding.experiment)),
    h("h3", finding.title),
    answer(finding.result.answer),
    h(
      ".actions",
      finding.report
        ? opener(view, "Open report", finding.report, "primary")
        : button("Write report", act("write_report")),
      trialsButton(view, id, `See the ${finding.trials_noun}s`),
      opener(view, "Open notebook", finding.notebook),
      button("Export a bundle", act("export"), null, { title: "One ZIP that a reviewer can verify with no key" }),
      button("Follow-up ideas", act("follow_up")),
      compareWith(view, finding.others),
    ),
    finding.bundle && h("p.note", "The bundle is ", h("code", finding.bundle), ", in the study's folder."),
    h(
      ".columns",
      h(
        "div",
        finding.plots_problem && h("p.callout.warn", "Its data cannot be drawn. ", finding.plots_problem),
        result(view, finding.result, finding.plots),
        context.q &&
          h(
            "p.note",
            `Among the study's ${context.findings} full stages, it counts as a discovery at a false-discovery rate of ${context.q}.`,
          ),
        context.runs > 1 &&
          h(
            ".actions",
            button(`Pool its ${context.runs} runs`, () => view.call("pool", { id: finding.experiment })),
            context.meta && opener(view, "Open the meta-analysis", context.meta, "link"),
          ),
        specifications(finding.curves),
        finding.challenge && challenge(view, id, finding.challenge),
        questions(view, id, finding.explorations),
      ),
      h(
        "div",
        section("The idea behind it", h("p", finding.hypothesis)),
        finding.checks && checks(finding.checks),
        judgement(view, finding, rubric),
        comments(view, finding),
      ),
    ),
  );
}

function inView(view, page) {
  if (page.comparison) return comparison(view, page.comparison);
  if (page.finding) return detail(view, page.finding, page.rubric);
  return empty(
    "No finding is in view",
    "Choose one above. A pilot becomes a finding when you approve its full stage under Runs.",
  );
}

export default define("Findings", (view) => {
  const { page } = view;
  const trials = trialPane(view);
  if (trials) return trials;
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
        h("span.note.small.grow", LEGEND),
        h("label.choice", h("input", pilots), h("span", "Pilots too")),
      ),
      forest(view, page.rows),
    ),
    inView(view, page),
  ];
});
