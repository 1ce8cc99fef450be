// A claim's estimate with its interval, and all else that a run found.
import { bullets, section } from "./parts.js";
import { bySetting } from "./settings.js";
import { h } from "./view.js";

const FEW_PARTS = 6;

export const LEGEND =
  "The dot is the estimate and the bar its 95% interval. The solid line is no effect; the dashed one is the least effect that the plan asked for.";

/** A place from 0 to 100 for each value. Zero is in one place for all; claims on one metric share a scale. */
export function scales(claims) {
  const reach = new Map();
  const values = (claim) => [claim.estimate, claim.least, ...claim.ci].filter((value) => value != null);
  for (const claim of claims)
    reach.set(claim.scale, Math.max(reach.get(claim.scale) ?? 0, ...values(claim).map(Math.abs)));
  const shares = claims.flatMap((claim) => values(claim).map((value) => value / (reach.get(claim.scale) || 1)));
  const [low, high] = [Math.min(-0.1, ...shares), Math.max(0.1, ...shares)];
  return (claim, value) => 4 + (92 * (value / (reach.get(claim.scale) || 1) - low)) / (high - low);
}

export function interval(claim, place, tone) {
  const at = (value) => `left:${place(claim, value)}%`;
  const [low, high] = [
    claim.ci[0] == null ? 0 : place(claim, claim.ci[0]),
    claim.ci[1] == null ? 100 : place(claim, claim.ci[1]),
  ];
  return h(
    ".plot",
    { class: tone, role: "img", "aria-label": claim.figures, title: claim.figures },
    h("i.zero", { style: at(0) }),
    claim.least != null && h("i.least", { style: at(claim.least) }),
    h("i.bar", { class: claim.ci.includes(null) && "unbounded", style: `left:${low}%;width:${high - low}%` }),
    h("i.dot", { style: at(claim.estimate) }),
  );
}

/** A claim in each of its settings or categories. They are on a scale of their own, and folded where they are many. */
function parts(claim, tone) {
  const rows = claim.parts.map((part) => ({ ...part, least: claim.least, scale: claim.scale }));
  const place = scales(rows);
  const row = (part) =>
    h(
      ".part",
      h("span", part.setting),
      interval(part, place, tone(part)),
      h("span.note", part.figures),
      h("span.note", part.verdict),
    );
  return h(
    "details.parts",
    { open: rows.length <= FEW_PARTS },
    h("summary.note", claim.tally),
    h("div", rows.map(row)),
    claim.more_parts > 0 && h("p.note", `${claim.more_parts} more are in the run's JSON.`),
  );
}

export function result(view, found, plotted = true) {
  const { outcome, headline, claims, remarks, flags, notes, caveats, deviations } = found;
  const place = scales(claims);
  const blocked = flags.some((flag) => flag.severity === "block");
  const tone = (item) => (blocked ? "bad" : item.verdict === "support" && "busy");
  const claim = (item, index) =>
    h(
      "div",
      item.hypothesis && item.hypothesis !== claims[index - 1]?.hypothesis && h("p.asked", "Asked: ", item.hypothesis),
      h(
        ".claim",
        h(
          "div",
          h("p", item.statement, ": ", h("strong", item.verdict)),
          h("p.note", { title: item.method }, item.figures),
        ),
        plotted && interval(item, place, tone(item)),
      ),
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
    h("p.lead", h("strong", headline)),
    h("div", claims.map(claim)),
    remarks.length > 0 && h("p.note.small", "For each claim: ", remarks.join(" ")),
    plotted && claims.length > 0 && h("p.note.small", LEGEND),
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
