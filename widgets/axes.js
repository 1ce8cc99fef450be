// Scales with round ticks, and an estimate with its interval on one.
import { h } from "./view.js";

/** Maps `low` to `high` onto a plot's width in percent, with a margin, and has about so many round ticks. */
export function scale(low, high, steps = 5) {
  if (!(high - low > 1e-9 * Math.abs(high))) {
    const room = Math.abs(high) / 10 || 1;
    [low, high] = [low - room, high + room];
  }
  const margin = (high - low) / 25;
  const [from, to] = [low - margin, high + margin];
  const power = 10 ** Math.floor(Math.log10((to - from) / steps));
  const step = power * [1, 2, 5, 10].find((size) => size * power * 1.4 >= (to - from) / steps);
  const first = Math.ceil(from / step);
  const ticks = Array.from({ length: Math.floor(to / step) - first + 1 }, (_, index) => (first + index) * step);
  return { ticks, at: (value) => (100 * (value - from)) / (to - from) };
}

export const spanning = (values, steps) => scale(Math.min(...values), Math.max(...values), steps);

/** Gives each claim its scale. Zero is in one place for all, and claims on one quantity share their ticks. */
export function scales(claims, steps) {
  const reach = new Map();
  const values = (claim) => [claim.estimate, claim.least, ...claim.ci].filter((value) => value != null);
  for (const claim of claims)
    reach.set(claim.scale, Math.max(reach.get(claim.scale) ?? 0, ...values(claim).map(Math.abs)));
  const size = (claim) => reach.get(claim.scale) || 1;
  const shares = claims.flatMap((claim) => values(claim).map((value) => value / size(claim)));
  const [low, high] = [Math.min(-0.1, ...shares), Math.max(0.1, ...shares)];
  return (claim) => scale(low * size(claim), high * size(claim), steps);
}

export function tickText(value) {
  const size = Math.abs(value);
  if (size >= 1e7 || (size > 0 && size < 1e-4)) return Number(value.toPrecision(10)).toExponential().replace("-", "−");
  return (value + 0).toLocaleString("en", { maximumSignificantDigits: 10 }).replace("-", "−");
}

export function axis({ ticks, at }, title) {
  const tick = (value) => h("span.axis-tick", { style: `left:${at(value)}%` }, tickText(value));
  return h(".axis", h(".axis-ticks", ticks.map(tick)), title && h(".axis-title", title));
}

export const grid = ({ ticks, at }) => ticks.map((value) => h("i.gridline", { style: `left:${at(value)}%` }));

/** An estimate, its interval, zero and the least effect. `more` is drawn behind them. */
export function interval(claim, { at }, tone, props, ...more) {
  const place = (value) => `left:${at(value)}%`;
  const [low, high] = [claim.ci[0] == null ? 0 : at(claim.ci[0]), claim.ci[1] == null ? 100 : at(claim.ci[1])];
  return h(
    ".plot",
    { class: tone, title: claim.figures, ...props },
    more,
    h("i.zero", { style: place(0) }),
    claim.least > 0 && h("i.least", { style: place(claim.least) }),
    h("i.bar", { class: claim.ci.includes(null) && "unbounded", style: `left:${low}%;width:${high - low}%` }),
    h("i.dot", { style: place(claim.estimate) }),
  );
}

/** One line of a graph: a name, the plot, and its figures. */
export const graphLine = (name, plot, beside) =>
  h(".graph-line", h(".graph-name", name), plot, h(".graph-figures", beside));

/** A number, with a remark on it, and a smaller line below. */
export const figures = (shown, remark, below) => [
  h("div", h("strong", shown), remark && h("span.note", ` ${remark}`)),
  h(".note.small", below),
];

/** Estimates on one axis. Each has a `name`, a `tone`, and may have a `remark`. */
export function estimates(rows, title, labels) {
  const own = scales(rows)(rows[0]);
  const label = (value, side, text) => h("span.line-label", { class: side, style: `left:${own.at(value)}%` }, text);
  const marks = labels && [
    label(0, "before", labels.zero),
    labels.least && rows[0].least > 0 && label(rows[0].least, "after", labels.least),
  ];
  return h(
    "figure.graph",
    { "aria-label": title },
    marks && graphLine("", h(".line-labels", marks), ""),
    rows.map((row) =>
      graphLine(row.name, interval(row, own, row.tone, {}, grid(own)), figures(row.shown, row.remark, row.interval)),
    ),
    graphLine("", axis(own, title), ""),
  );
}
