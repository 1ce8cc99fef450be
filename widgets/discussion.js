// What people said of a finding, and the questions that they asked of its rows.
import { badge, composer, opener, pathInJupyter, remark, section } from "./parts.js";
import { h } from "./view.js";

export function comments(view, { id, comments: said }) {
  const field = {
    label: "Comment on the finding",
    placeholder: "The report shows it, and the model that proposes follow-ups reads it.",
    verb: "Comment",
    send: (text) => view.call("comment", { id, text }),
  };
  const list = said.map((comment) => remark(comment));
  return section("Comments", h("ul.plain", list), composer(view, `finding-comment:${id}`, field));
}

function output({ kind, text, columns, rows, png, cut }) {
  const line = (tag, cells) =>
    h(
      "tr",
      cells.map((cell) => h(tag, cell)),
    );
  const body = rows.map((row) => line("td", row));
  return h(
    ".output",
    kind === "png" && h("img.picture", { src: `data:image/png;base64,${png}`, alt: "A figure that the cell drew" }),
    kind === "table" && h(".wide", h("table.results", line("th", columns), body)),
    text && h("pre.printed", text),
    cut && h("p.note.small", cut),
  );
}

function exploration({ question, origin, code, outputs, error }, meaning) {
  return h(
    ".card",
    h(".line", h("strong.prose", question), h("span", { title: meaning }, badge({ text: "exploratory", tone: "warn" }))),
    h("p.note.small", origin),
    h("pre.answer-code", code),
    outputs.map(output),
    error && h("p.callout.bad", h("strong", "The cell failed: "), error),
  );
}

/** Unlike a run's own notebook, this one is to be run, so it opens with a kernel like the workbench's. */
function goOn(view, file) {
  const [label, path] = ["Go on in a notebook", pathInJupyter(view, file)];
  if (path === null) return opener(view, label, file, "link");
  const args = JSON.stringify({ path, kernel: { name: view.model.widget_manager?.kernel?.name } });
  const command = { "data-commandlinker-command": "docmanager:open", "data-commandlinker-args": args };
  return h("button.link", { type: "button", title: file, ...command }, label);
}

export function questions(view, id, { answers, waiting, notebook, meaning }) {
  const codeDraft = `finding-cell:${id}`;
  const code = view.draft(codeDraft) ?? "";
  const field = {
    label: "Question about the finding",
    placeholder: "Such as: in which trials does the treatment lose?",
    verb: code.trim() ? "Run my cell" : "Ask",
    send: async (question) => {
      const sent = await view.call("ask_question", { id, question, code: code.trim() ? code : null });
      if (sent) view.setDraft(codeDraft, null);
      return sent;
    },
  };
  const how = code.trim()
    ? "Your cell runs in the sandbox. No model is called."
    : "A model writes one cell, which runs in the sandbox. It is shown the columns' names, and no value.";
  const editor = {
    rows: 4,
    spellcheck: "false",
    "aria-label": "Your own cell",
    placeholder: "trials.describe()",
    value: code,
    oninput: (event) => view.setDraft(codeDraft, event.target.value),
  };
  return section(
    "Ask the data",
    h("p.note.small", meaning),
    h(
      "div",
      answers.map((item) => exploration(item, meaning)),
      waiting.map((question) => h(".card", h("span.spinner", { "aria-hidden": true }), " ", h("strong", question))),
    ),
    notebook && h(".actions", goOn(view, notebook)),
    composer(view, `finding-question:${id}`, field, h("span.note.small.grow", how)),
    h("details", h("summary.note", "Write the cell yourself"), h("textarea.own-cell", editor)),
  );
}
