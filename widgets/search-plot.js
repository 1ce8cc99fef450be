// The course of a search: the best so far with its noise, each attempt, and the final run in a panel of its own.
import { scale, tickText } from "./axes.js";
import { h } from "./view.js";

const MANY = 120; // attempts, above which the marks are small
const within = (percent) => Math.max(0, Math.min(100, percent));
const shown = (value) => tickText(Number(value.toPrecision(4)));

/** The mark of an outcome, which the plot, its legend and the list share. */
export const mark = (outcome, props) => h("i.attempt-mark", { ...props, class: [`is-${outcome}`, props?.class].flat() });

/** The level stretches of the best so far, each from one winner to the next. */
function stretches({ start, points }, end) {
  const found = [{ from: 0, to: end, level: start }];
  for (const { number, best } of points) {
    if (best === found.at(-1).level) continue;
    found.at(-1).to = number;
    found.push({ from: number, to: end, level: best });
  }
  return found;
}

function column(up, low, high) {
  const [bottom, top] = [within(up.at(Math.min(low, high))), within(up.at(Math.max(low, high)))];
  return `bottom:${bottom}%;height:${top - bottom}%`;
}

function finalRun({ original, result, interval, confirmed }, up) {
  const diamond = (left, value, name) =>
    h("i.diamond", { class: name, style: `left:${left}%;bottom:${up.at(value)}%`, title: `The ${name}: ${shown(value)}` });
  return h(
    ".final-run",
    { class: confirmed && "good" },
    h(
      ".course-area",
      h("i.unchanged", { style: `bottom:${up.at(original)}%` }),
      diamond(27, original, "original"),
      interval && h("i.whisker", { style: `left:73%;${column(up, ...interval)}` }),
      diamond(73, result, "result"),
    ),
    h(".final-names", h("span", "original"), h("span", "result")),
    h(".final-title", "Final run", h("strong", confirmed ? "confirmed" : "not confirmed")),
  );
}

function legend(words) {
  return h(
    ".course-legend",
    h("span", h("i.band-key"), "best so far ± noise"),
    Object.entries(words).map(([outcome, text]) => h("span", mark(outcome), text)),
  );
}

/** `choose` is called with the number of an attempt that was clicked. The list does the same from the keyboard. */
export function coursePlot({ plot, title, words, rows }, chosen, choose) {
  const { points, noise, final } = plot;
  const end = Math.max(points.length, 5) + 0.8;
  const across = (number) => (100 * number) / end;
  const up = scale(plot.low, plot.high);
  const best = stretches(plot, end).map(({ from, to, level }, index, all) => {
    const span = `left:${across(from)}%;width:${across(to - from)}%`;
    return [
      h("i.band", { style: `${span};${column(up, level - noise, level + noise)}` }),
      h("i.best-line", { style: `${span};bottom:${up.at(level)}%` }),
      index > 0 && h("i.rise", { style: `left:${across(from)}%;${column(up, all[index - 1].level, level)}` }),
    ];
  });
  const attempt = ({ number, outcome, score, interval }) => {
    const { name, gain } = rows[number - 1];
    const left = `left:${across(number)}%`;
    const height = score === null ? 50 : up.at(score);
    const beyond = (height < 0 && "below") || (height > 100 && "above");
    return [
      interval && !beyond && h("i.whisker", { class: `is-${outcome}`, style: `${left};${column(up, ...interval)}` }),
      mark(outcome, {
        class: [beyond, number === chosen && "in-view"],
        style: `${left};bottom:${within(height)}%`,
        title: `${number}. ${name}: ${words[outcome]}${gain && `, ${gain}`}${beyond ? ", beyond the axis" : ""}`,
        onclick: () => choose(number),
      }),
    ];
  };
  const numbers = scale(0, end, 8).ticks.filter((tick) => Number.isInteger(tick) && tick >= 1 && tick <= points.length);
  return h(
    "figure.course",
    { role: "img", "aria-label": `${title}, by attempt`, class: points.length > MANY && "crowded" },
    legend(words),
    h(
      ".course-panels",
      h(".course-title", title),
      h(
        ".course-search",
        h(
          ".course-area",
          h("div", up.ticks.map((tick) => h("i.level", { style: `bottom:${up.at(tick)}%` }, h("span", tickText(tick))))),
          h("div", best),
          h("div", points.filter((point) => point.score !== null).map(attempt)),
        ),
        h(".course-strip", h("span", "no score"), points.filter((point) => point.score === null).map(attempt)),
        h(
          ".axis",
          h(".axis-ticks", numbers.map((tick) => h("span.axis-tick", { style: `left:${across(tick)}%` }, tickText(tick)))),
          h(".course-below", "Attempt"),
        ),
      ),
      final && finalRun(final, up),
    ),
  );
}
