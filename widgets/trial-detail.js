// One trial or item: what it is, its settings and repeats, and its conditions side by side.
import { badge, section } from "./parts.js";
import { button, h } from "./view.js";

const SHORT = 40; // characters of a field that shares a line with others
const figure = (number) => number.toLocaleString("en");
const mark = (right) => right !== null && h("span", { class: right ? "tick" : "cross", title: right ? "right" : "wrong" }, right ? "✓ " : "✗ ");

export function subjectDetail(page, change, pending) {
  const { subject, selection } = page;
  const { gap, turns, arms } = subject;
  const chosen = turns?.rows.find((row) => row.chosen);
  const average = turns?.rows.length > 1 ? " on average" : "";
  return h(
    "article.detail",
    { key: subject.place, tabindex: 0, "aria-label": subject.title },
    h(
      ".line",
      h("h3", subject.title),
      gap &&
        h(
          ".marks",
          h("span.note", `${selection.metric}${average}, ${selection.treatment} against ${selection.baseline}`),
          badge(gap),
        ),
    ),
    fields(subject),
    turns && turnTable(page, turns, change),
    arms.length > 0 && section(chosen ? `Side by side: ${chosen.title}` : "Side by side", sideBySide(arms)),
    subject.notes.map((note) => h("p.callout", note)),
    subject.test_rows && testRows(subject.test_rows, arms, change, pending),
  );
}

function fields({ fields, expected }) {
  const field = ({ name, text }, kind) => h("div", { class: kind }, h(".note", name), h(".value", text || h("span.note", "(empty)")));
  const long = fields.filter(({ text }) => text.length > SHORT);
  return h(
    ".trial-fields",
    long.map((each) => field(each, "long")),
    fields.filter((each) => !long.includes(each)).map((each) => field(each)),
    expected !== null && field({ name: "expected answer", text: expected }, ["expected", expected.length > SHORT && "long"]),
  );
}

function turnTable(page, { rows, left_out }, change) {
  const row = ({ turn, chosen, title, scores, gap }) =>
    h(
      "tr",
      { class: chosen && "chosen", onclick: () => change({ turn }) },
      h("td", h("button.link", { type: "button", "aria-pressed": chosen }, title)),
      scores.map((score) => h("td", score)),
      h("td", gap && badge(gap)),
    );
  return h(
    ".section.turns",
    table([page.selection.metric, ...page.conditions, ""], rows.map(row)),
    left_out > 0 && h("p.note", `${figure(left_out)} more are not listed. Choose a setting above.`),
  );
}

function table(head, rows) {
  const cells = head.map((name) => h("th", { scope: "col" }, name));
  return h("table.results", h("thead", h("tr", cells)), h("tbody", rows));
}

/** A band for each kind of output, so that like stands beside like. */
function sideBySide(arms) {
  const band = (label, has, content) =>
    arms.some(has) &&
    h(
      "tr",
      arms.map((arm) => h("td", label && h("h4", label), has(arm) ? content(arm) : h("span.note", arm.off && label !== "Model calls" ? "Not kept for a knock-out" : "None"))),
    );
  const head = (arm) => h("th", { scope: "col" }, h(".title", arm.name), h(".note.about", { title: arm.about }, arm.about));
  return h(
    ".wide",
    h(
      "table.sides",
      { style: `min-width: ${arms.length * 13}em` },
      h("thead", h("tr", arms.map(head))),
      h(
        "tbody",
        band(null, () => true, (arm) => arm.scores.map(score)),
        band("Prediction", (arm) => arm.prediction !== null, (arm) => h(".said", arm.prediction || h("span.note", "(empty)"))),
        band("Model calls", (arm) => arm.calls.length, (arm) => arm.calls.map(call)),
        band("Figures", (arm) => arm.figures.length, (arm) => arm.figures.map((png) => picture(arm, png))),
        band("Log", (arm) => arm.log, (arm) => h("pre.said", { tabindex: 0 }, arm.log)),
      ),
    ),
  );
}

function score({ name, text, best, right }) {
  const value = best ? h("strong", { title: "The best of the conditions" }, text) : text;
  return h(".line.score", h("span.note", name), h("span", { class: best && "best" }, mark(right), value));
}

function call({ messages, reply, facts }) {
  const message = (role, text, kind) => h(".message", { class: kind }, h(".note.small", role), h(".said", text || h("span.note", "(empty)")));
  return h(
    ".call",
    messages.map(({ role, text }) => message(role, text)),
    message("reply", reply, "reply"),
    h("p.note.small", facts),
  );
}

function picture(arm, png) {
  const onclick = ({ currentTarget }) => currentTarget.toggleAttribute("data-enlarged");
  const image = h("img", { src: `data:image/png;base64,${png}`, alt: `A figure of ${arm.name}` });
  return h("button.trial-figure", { type: "button", "aria-label": `Enlarge a figure of ${arm.name}`, onclick }, image);
}

function testRows(tested, arms, change, pending) {
  const { first, size, count, total, disagreeing, differing, of_classes } = tested;
  const row = ({ row, truth, predictions, features }) =>
    h(
      "tr",
      h("td.note", figure(row)),
      h("td", h("strong", truth)),
      predictions.map(({ text, right, note }) => h("td", mark(right), text, note && h("span.note", ` (${note})`))),
      features.map((value) => h("td.note", value)),
    );
  const turn = (label, name, first_row, disabled) => button(label, () => change({ first_row }), "quiet", { "aria-label": name, disabled });
  const onchange = ({ target }) => change({ differing_rows: target.checked, first_row: 0 });
  return section(
    "Test rows",
    h(
      ".actions",
      arms.length > 1 &&
        h(
          "label.choice",
          h("input", { type: "checkbox", checked: pending?.differing_rows ?? differing, onchange }),
          `Only where they disagree (${figure(disagreeing)} of ${figure(total)})${of_classes ? "" : ", the widest apart first"}`,
        ),
      h("span.grow"),
      count > size && [
        turn("‹", "Previous test rows", first - size, first === 0),
        h("span.note", `${figure(first + 1)}–${figure(Math.min(first + size, count))} of ${figure(count)}`),
        turn("›", "Next test rows", first + size, first + size >= count),
      ],
    ),
    tested.note && h("p.callout", tested.note),
    h(".wide", table(["row", `true ${tested.target}`, ...arms.map((arm) => arm.name), ...tested.features], tested.rows.map(row))),
    tested.rows[0]?.predictions[0].note && h("p.note.small", of_classes ? "In brackets: the probability given to the predicted class." : "In brackets: the error."),
  );
}
