// The observations behind a claim: a strip for each condition or group, or one quantity against another.
import { axis, figures, graphLine, grid, spanning, tickText } from "./axes.js";
import { h } from "./view.js";

const jitter = (index) => 18 + 64 * ((0.5 + index * 0.618034) % 1);

function strip({ name, size, mean, shown_mean, dots, bars }, across, tallest, threshold) {
  const { at } = across;
  const total = bars.reduce((sum, bar) => sum + bar[2], 0);
  const bar = ([from, to, count]) => {
    const width = from === to ? Math.min(4, 70 / bars.length) : at(to) - at(from);
    const place = `left:${(at(from) + at(to) - width) / 2}%;width:${width}%`;
    const values = [...new Set([from, to])].map((end) => tickText(Number(end.toPrecision(4)))).join(" to ");
    return h("i.bin", {
      style: `${place};height:${(88 * count) / total / tallest}%`,
      title: `${values}: ${count.toLocaleString("en")}`,
    });
  };
  const dot = (value, index) =>
    h("i.point", { style: `left:${at(value)}%;top:${jitter(index)}%`, title: tickText(Number(value.toPrecision(4))) });
  const plot = h(
    ".observations",
    { class: bars.length > 0 && "binned" },
    grid(across),
    threshold != null && h("i.least", { style: `left:${at(threshold)}%` }),
    bars.map(bar),
    dots.map(dot),
    h("i.mean", { style: `left:${at(mean)}%`, title: `mean ${shown_mean}` }),
  );
  return graphLine(name, plot, figures(shown_mean, null, size));
}

function strips({ title, strips: rows, threshold }) {
  const ends = rows.flatMap((row) => [row.mean, ...row.dots, ...row.bars.flatMap(([from, to]) => [from, to])]);
  const across = spanning(threshold == null ? ends : [...ends, threshold]);
  const peak = (counts) => Math.max(0, ...counts) / (counts.reduce((sum, count) => sum + count, 0) || 1);
  const tallest = Math.max(...rows.map((row) => peak(row.bars.map((bar) => bar[2]))));
  const label = h("span.line-label.after", { style: `left:${across.at(threshold)}%` }, "the threshold");
  return [
    threshold != null && graphLine("", h(".line-labels", label), ""),
    rows.map((row) => strip(row, across, tallest, threshold)),
    graphLine("", axis(across, title), ""),
  ];
}

function scatter({ title, scatter: { y_title, points, line } }) {
  const every = [...points, ...line];
  const across = spanning(every.map(([x]) => x));
  const up = spanning(every.map(([, y]) => y));
  const top = (y) => 100 - up.at(y);
  const edge = ([x, y], shift) => `${across.at(x)}% calc(${top(y)}% + ${shift}px)`;
  const fitted = [edge(line[0], -1.2), edge(line[1], -1.2), edge(line[1], 1.2), edge(line[0], 1.2)];
  const plot = h(
    ".scatter",
    grid(across),
    up.ticks.map((y) => h("i.level", { style: `top:${top(y)}%` }, h("span", tickText(y)))),
    points.map(([x, y]) => h("i.point", { style: `left:${across.at(x)}%;top:${top(y)}%` })),
    h("i.fitted", { style: `clip-path:polygon(${fitted.join(",")})` }),
  );
  return [graphLine(h("span.y-title", y_title), plot, ""), graphLine("", axis(across, title), "")];
}

export function observations(plot) {
  return h(
    "figure.graph",
    { "aria-label": `The observations of ${plot.title}` },
    plot.scatter ? scatter(plot) : strips(plot),
    h("figcaption.note.small", plot.caption),
  );
}
