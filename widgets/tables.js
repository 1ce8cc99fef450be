import { badge, bullets, empty, opener, pathInJupyter, picker, section } from "./parts.js";
import { isUnsaved, openWithKernel } from "./scratch.js";
import { digest, ideas } from "./table-digest.js";
import { tableForm } from "./table-form.js";
import { chooser, dropping } from "./upload.js";
import { button, define, h } from "./view.js";

function reading(view, { id: name, notices, doubts, problem }) {
  const settle = (label, mark) => button(label, () => view.call("settle_decimal", { name, mark }));
  return h(
    "div",
    problem && h("p.callout.bad", h("strong", "It could not be read. "), problem),
    notices.map((notice) => h("p.note", notice)),
    doubts.length > 0 &&
      h(
        ".callout.warn",
        doubts.map((doubt) => h("p", h("strong", "In doubt. "), doubt)),
        h(".actions", settle("Decimal point, as in 0.5", "."), settle("Decimal comma, as in 0,5", ",")),
      ),
    [problem, ...notices, ...doubts].some((text) => text.includes(" --")) && h("p.note", "An option that is named here goes with the command ", h("code", "ascientist data add"), "."),
  );
}

function notebookButton(view, file) {
  if (pathInJupyter(view, file) === null) return opener(view, "The notebook", file);
  return button("Open the notebook", () => openWithKernel(view, file));
}

function byHand(view, { id: name, busy, exploration: { hypotheses, ideas: lines, summary } }) {
  const read = () =>
    isUnsaved(view, hypotheses)
      ? view.fail("hypotheses.yaml has changes that are not in its file yet. Save it in its tab (Ctrl+S), then press this again.")
      : view.call("read_hypotheses", { name });
  return section(
    "Your own hypotheses",
    h("p", "Explore the open rows in the notebook, and write what you expect in ", opener(view, "hypotheses.yaml", hypotheses, "link"), ". Do not read the table's own file meanwhile, since nothing can count that look."),
    h(".actions", button("Read my hypotheses", read, lines.length || summary ? null : "primary", { disabled: busy }), h("span.note", "They become ideas, which you then select and test.")),
  );
}

function explored(view, table) {
  const { exploration: found, busy } = table;
  const [division, ...notes] = found.notes;
  const isEmpty = !found.ideas.length && !found.summary && !found.hypotheses;
  return h(
    "div",
    found.question && h("p.lead", h("em", found.question)),
    h("p", division),
    h(".note", bullets(notes)),
    h(
      ".actions",
      found.notebook && notebookButton(view, found.notebook),
      button(found.is_sealed ? "Explore again…" : "State more hypotheses…", () => view.keep({ again: table.id }), null, { disabled: busy }),
      found.notebook && found.notebook_by && h("span.note.grow", `${found.notebook_by} wrote its cells. In JupyterLab they run outside the sandbox, so read them first.`),
    ),
    found.summary && digest(view, found, busy),
    found.hypotheses && byHand(view, table),
    isEmpty && h("p.callout", { role: "status" }, busy ? "The ideas will appear here. The work goes on if you close this tab." : "It has no idea to test. Explore it again, perhaps with a question."),
    found.ideas.length > 0 && ideas(view, table),
    found.set_aside.length > 0 && section("Set aside", bullets(found.set_aside.map(({ hypothesis, reason }) => [hypothesis, " ", h("span.note", reason)]))),
  );
}

function detail(view, table) {
  const again = view.local.again === table.id || (table.needs_agreement && view.local.again !== false);
  const earlier = ({ id, division, report }) => [`${id}: ${division} `, report && opener(view, "Its digest", report, "link")];
  const close = table.exploration && (() => view.keep({ again: false }));
  const isRead = !table.problem && !table.doubts.length;
  return h(
    "article.detail",
    { key: table.id },
    h("p.note", [table.size.join(", "), table.exploration?.id].filter(Boolean).join(" · ")),
    h("h3", table.id),
    reading(view, table),
    table.stopped && !table.busy && h(".callout.warn.line", h("span", "Work on it stopped before its end. Resuming a test is still the same look."), button("Resume", () => view.call("resume", { id: table.stopped }))),
    table.exploration && !again ? explored(view, table) : isRead && tableForm(view, table, close),
    table.earlier.length > 0 && section("Explored with other rows", h("p.note", "The table has changed since, or was divided in another way."), bullets(table.earlier.map(earlier))),
  );
}

function content(view) {
  const { rows, table, adding } = view.page;
  if (!rows.length && adding) return h("p.empty", "Reading the table…");
  if (!rows.length)
    return empty(
      "What is true in your data?",
      "Drop a table here: CSV, Excel, Parquet, Stata or SPSS. A part of its rows is sealed, a model or you explore the rest, and the ideas are tested once on the sealed rows. Adding it sends nothing to a model.",
      chooser(view, "add_dropped", "Choose a table", "primary"),
    );
  const row = ({ id, size, badge: mark }) => [h(".title", id), h(".line", h("span.note.clip", size[0]), mark && badge(mark))];
  return h(".split", h(".list.narrow", h(".toolbar", chooser(view, "add_dropped", "Add a table"), h("span.note", "or drop one")), picker(view, "Tables", rows, row)), table && detail(view, table));
}

/** "Explore it myself" opens the notebook, once its job has written it. */
function openWhenWritten(view) {
  const [{ opening }, { table }] = [view.local, view.page];
  const found = table?.exploration;
  if (!opening || table?.id !== opening.name || table.busy || !found?.notebook || found.id === opening.after) return;
  view.local.opening = null;
  openWithKernel(view, found.notebook);
}

export default define(
  "Tables",
  (view) => h(".content", dropping(view, "add_dropped"), content(view)),
  (view) => (view.painted = () => openWhenWritten(view)),
);
