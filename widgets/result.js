// A run's answer, each claim with its data and its estimate, and all else that the run found.
import { estimates } from "./axes.js";
import { observations } from "./observations.js";
import { bullets, section } from "./parts.js";
import { bySetting } from "./settings.js";
import { h } from "./view.js";

const FEW_PARTS = 6;

/** A claim in each of its settings or categories. They are on a scale of their own, and folded where they are many. */
function parts(claim, tone) {
  const rows = claim.parts.map((part) => ({
    ...part,
    least: claim.least,
    scale: claim.scale,
    name: part.setting,
    tone: tone(part),
    remark: part.verdict,
  }));
  return h(
    "details.claim-parts",
    { open: rows.length <= FEW_PARTS },
    h("summary.note", claim.tally),
    estimates(rows, claim.scale),
    claim.more_parts > 0 && h("p.note", `${claim.more_parts} more are in the run's JSON.`),
  );
}

export function answer({ question, lead, rest }) {
  return h(".answer", h("p.note", question), h("p.lead", h("strong", lead), " ", rest));
}

/** With `plots` it shows the observations too, and leaves the answer to its caller. */
export function result(view, found, plots) {
  const { outcome, claims, remarks, flags, notes, caveats, deviations } = found;
  const blocked = flags.some((flag) => flag.severity === "block");
  const tone = (item) => (blocked ? "bad" : item.verdict === "support" && "busy");
  const plotsOf = (number) => (plots ?? []).filter((plot) => plot.claim === number).map(observations);
  const estimate = (item) =>
    estimates([{ ...item, name: "Estimate", tone: tone(item) }], `${item.scale}, with its 95% interval`, item.labels);
  const claim = (item, index) =>
    h(
      ".one-claim",
      item.hypothesis && item.hypothesis !== claims[index - 1]?.hypothesis && h("p.asked", "Asked: ", item.hypothesis),
      h(
        "p",
        h("span.note", claims.length > 1 ? `Claim ${index + 1} · ` : "The claim · "),
        item.statement,
        ": ",
        h("strong", item.verdict),
      ),
      plotsOf(index + 1),
      estimate(item),
      h("p.note", { title: item.method }, `${item.figures}.`),
      item.power && h("p.note", `${item.power}.`),
      item.remarks.length > 0 && h("p.note.small", item.remarks.join(" ")),
      item.parts.length > 0 && parts(item, tone),
    );
  const flag = ({ severity, message }) =>
    h(
      "p.callout",
      { class: { block: "bad", warn: "warn" }[severity] },
      h("strong", { block: "Blocks: ", warn: "Warning: ", note: "Note: " }[severity]),
      message,
    );
  return h(
    "div",
    !plots && answer(found.answer),
    h("div", claims.map(claim), plotsOf(null)),
    remarks.length > 0 && h("p.note.small", "For each claim: ", remarks.join(" ")),
    h("p", claims.length > 1 ? "For the claims together. " : "", "Verdict: ", h("strong", outcome)),
    found.establishment && h("p", found.establishment),
    h(
      "div",
      flags.map(flag),
      notes.map((note) => h("p.callout", note)),
    ),
    found.by_setting && bySetting(view, found.by_setting),
    caveats.length > 0 && section("The builder's doubts", bullets(caveats)),
    deviations.length > 0 && section("Where the code differs from the plan", bullets(deviations)),
  );
}
