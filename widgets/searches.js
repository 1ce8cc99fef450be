import { badge, choice, composer, diff, opener, picker, remark, section, stages, titled, when } from "./parts.js";
import { searchForm } from "./search-form.js";
import { coursePlot, mark } from "./search-plot.js";
import { button, define, h, link } from "./view.js";

const TONES = { kept: "busy", promising: "warn", unfinished: "warn", refused: "bad", failed: "bad" };

function answer({ answer: [lead, rest], final }) {
  const flag = ({ severity, message }) =>
    h("p.callout", { class: severity === "block" ? "bad" : "warn" }, h("strong", severity === "block" ? "Blocks: " : "Warning: "), message);
  return h(
    "div",
    h(".callout", { class: final?.tone }, h("p.lead", h("strong", lead), " ", rest), final?.establishment && h("p", final.establishment)),
    final?.flags.map(flag),
    final?.apply && [
      h("p.note", "In your folder, this adds a commit for each change:"),
      h("pre.apply", final.apply),
      final.commit_first && h("p.callout.warn", final.commit_first),
    ],
  );
}

function controls(view, { id, status, activity, idle, final, report, proposer }) {
  const act = (action) => () => view.call(action, { id });
  if (status === "running")
    return h(".actions", h("span.spinner"), h("span.grow", { role: "status" }, activity), button("Cancel", act("cancel"), "danger"));
  return h(
    ".actions",
    status === "waiting" && h("span.note", { role: "status" }, `It waits for the next change from ${proposer}.`),
    status === "stopped" && button("Resume", act("resume"), "primary", { disabled: !idle }),
    report ? opener(view, "Open report", report) : button("Write report", act("write_report"), null, { disabled: !idle }),
    final && (final.is_a_finding ? link(view, "findings", final.id, `The finding of ${final.id}`) : link(view, "runs", final.id)),
  );
}

/** The newest first. The arrow keys move through it. */
function attemptList(view, { rows, words }, chosen, choose) {
  const only = view.local.only in words ? view.local.only : "";
  const listed = rows.filter((row) => !only || row.outcome === only).reverse();
  const onkeydown = (event) => {
    const step = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const next = listed[listed.findIndex((row) => row.number === chosen) + step];
    if (next) choose(next.number);
  };
  const option = ({ number, name, outcome, gain }) =>
    h(
      ".row",
      { role: "option", "aria-selected": number === chosen, onclick: () => choose(number) },
      h(".title.clip", `${number}. ${name}`),
      h(".note.clip", mark(outcome), words[outcome], gain && ` · ${gain}`),
    );
  const mounted = (element) => (view.attemptList = element);
  return h(
    ".attempt-list",
    h(".toolbar", choice("Show", only, { "": "all", ...words }, (value) => view.keep({ only: value }))),
    h(".rows", { role: "listbox", tabindex: 0, "aria-label": "Attempts", onkeydown, mounted }, listed.map(option)),
  );
}

function attemptDetail(view, { attempt, follows, status }, words) {
  const { number, name, outcome, reason, message, origin, facts, output } = attempt;
  return h(
    ".attempt",
    { key: number, role: "region", "aria-label": "The attempt" },
    h(".line", h("strong", `${number}. ${name}`), badge({ text: words[outcome], tone: TONES[outcome] })),
    h("p.note", origin, !follows && status === "running" && [" ", button("Follow the latest", () => view.set("_chosen", null), "quiet")]),
    reason && h("p.prose", reason),
    message && h("p.callout.prose", { class: TONES[outcome] }, message),
    h("dl.found", facts.map(([label, text]) => [h("dt", label), h("dd", text)])),
    attempt.diff.length > 0 && diff(attempt.diff),
    output && [h("p.note", "The end of what it printed:"), h("pre", output)],
  );
}

/** Scrolls the list, and nothing around it, to an attempt that was chosen in the plot or with a key. */
function reveal(view) {
  const [list, number] = [view.attemptList, view.get("_chosen") ?? view.page.search?.attempt?.number];
  const row = list?.querySelector('[aria-selected="true"]');
  if (!row || !list.clientHeight || view.revealed === number) return;
  view.revealed = number;
  list.scrollTop = Math.min(row.offsetTop, Math.max(list.scrollTop, row.offsetTop + row.offsetHeight - list.clientHeight));
}

function comments(view, { id, comments: said, can_comment, proposer }) {
  const reader = proposer || "the model";
  const box = {
    label: `Comment for ${reader}`,
    placeholder: proposer ? `${proposer} is shown this with the outcome of its next change.` : "The model reads this before it proposes its next change.",
    verb: "Comment",
    send: (text) => view.call("comment", { id, text }),
  };
  const note = ({ read }) => (read ? `read by ${reader}` : can_comment ? "not read yet" : "not read");
  return section(
    `Comments for ${reader}`,
    h("ul.plain", said.map((comment) => remark(comment, note(comment)))),
    can_comment && composer(view, `search-comment:${id}`, box),
  );
}

function detail(view, search) {
  const course = view.get("_course");
  const chosen = view.get("_chosen") ?? search.attempt?.number;
  const choose = (number) => view.set("_chosen", number);
  const figure = ([label, text]) => h("span", h("span.note", `${label} `), h("strong", text));
  return h(
    "article.detail",
    { key: search.id },
    h("p.note.clip", { title: search.command }, `${search.id} · `, when(search.started), " · ", h("code", search.command)),
    h(".line", h("h3", search.question), badge(search.badge)),
    stages(search.steps),
    answer(search),
    h(".search-status", controls(view, search), h(".search-figures", Object.entries(search.figures).map(figure))),
    course.plot && coursePlot(course, chosen, choose),
    course.plot && h("p.note.small", `${search.noise} `, h("strong", course.caution), ` ${search.ending}`),
    h("div", search.notices.map((notice) => h("p.callout.warn", notice))),
    search.attempt &&
      section("Attempts", h(".attempts", attemptList(view, course, chosen, choose), attemptDetail(view, search, course.words))),
    (search.can_comment || search.comments.length > 0) && comments(view, search),
  );
}

export default define(
  "Improve",
  (view) => {
    const { rows, search } = view.page;
    if (!rows.length) return searchForm(view);
    return h(
      ".split",
      h(
        ".list.narrow",
        h(".toolbar", button("New search", () => view.keep({ adding: true }))),
        picker(view, "Searches", rows, (row) => titled(row, badge(row.badge))),
      ),
      view.local.adding ? searchForm(view) : search && detail(view, search),
    );
  },
  (view) => {
    view.painted = () => reveal(view);
    view.model.on("change:current", () => view.keep({ adding: false }));
  },
);
