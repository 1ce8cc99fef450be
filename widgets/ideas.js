import { ideaDetail, ideaForm } from "./idea-detail.js";
import { IdeaList } from "./idea-list.js";
import { IdeaMap } from "./idea-map.js";
import { closePaper, paperInView, paperPane } from "./idea-paper.js";
import { IdeaTicks } from "./idea-ticks.js";
import { choice, count, empty, onward, opener } from "./parts.js";
import { chooser } from "./upload.js";
import { button, define, h } from "./view.js";

const FILTERS = {
  open: "Open",
  unrated: "Not yet rated",
  selected: "Selected",
  shortlist: "A shortlist",
  commented: "Commented",
  dismissed: "Dismissed",
  duplicates: "Duplicates",
  all: "All",
};
const ORDERS = {
  newest: "Newest",
  oldest: "Oldest",
  rating: "Rating",
  score: "The model's score",
  comments: "Comments",
  effort: "Least effort",
  name: "Name",
};
const METHODS = {
  papers: "Pairs of papers",
  parents: "The selected ideas",
  directions: "Gaps in the papers (five ideas)",
};
const DATA_METHODS = { ...METHODS, papers: "The columns of your data", directions: "Open questions in your data (five ideas)" };
const KEYS = { "j k": "move", s: "select", x: "dismiss", "1–5": "rate", c: "comment", e: "edit", space: "tick", a: "tick all", u: "undo", "/": "search" };

function onKey(view, event) {
  const { list, ticks } = view;
  const { commenting } = view.local;
  const focus = (selector) => view.el.querySelector(selector)?.focus();
  const sends = event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.target.ariaLabel === "Comment";
  if (sends) return focus("[role=listbox]"); // so that the triage goes on
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.closest(".as-reading")) return event.key === "Escape" && closePaper(view); // the arrows scroll it
  if (event.key === " " && !commenting && !event.target.matches("[role=listbox]")) return; // it presses a button
  if (event.target.matches("input:not([type=checkbox]), textarea, select")) {
    const leaves =
      event.key === "Escape" || (event.target.type === "search" && ["Enter", "ArrowDown"].includes(event.key));
    if (!leaves) return;
    event.preventDefault();
    return focus("[role=listbox]");
  }
  if (commenting) {
    // A quick typist is ahead of the kernel, and the box of that idea is not there yet.
    event.preventDefault();
    if (event.key === "Escape") view.keep({ commenting: null });
    else if (event.key.length === 1)
      view.setDraft(`comment:${commenting}`, (view.draft(`comment:${commenting}`) ?? "") + event.key);
    return;
  }
  const row = list.current ?? view.page.idea;
  const mark = (action, key) => () => {
    if (ticks.size || ticks.pending) return ticks.apply(action, view.get("show") !== key);
    if (!row) return;
    view.call(action, { ids: [row.id], on: !row[key] });
    if (key === "dismissed" && !row.dismissed) list.move(1);
  };
  const rate = (stars) => () => row && view.call("rate", { id: row.id, stars: stars || null });
  const step = (by) => () => list.move(by, event.shiftKey || ["J", "K"].includes(event.key));
  const act = {
    j: step(1),
    ArrowDown: step(1),
    k: step(-1),
    J: step(1),
    K: step(-1),
    ArrowUp: step(-1),
    PageDown: step(10),
    PageUp: step(-10),
    Home: step(-Infinity),
    End: step(Infinity),
    s: mark("select", "selected"),
    x: mark("dismiss", "dismissed"),
    c: () => row && view.keep({ commenting: row.id, editing: null }),
    e: () => row && view.keep({ editing: row.id }),
    " ": () => row && ticks.toggle(row.id),
    a: () => ticks.all(),
    u: () => view.call("undo"),
    Escape: () => (view.local.reading ? closePaper(view) : ticks.clear()),
    "/": () => focus("input[type=search]"),
    ...Object.fromEntries([0, 1, 2, 3, 4, 5].map((stars) => [stars, rate(stars)])),
  }[event.key];
  if (!act) return;
  event.preventDefault();
  event.stopPropagation();
  // The detail is drawn anew for each idea, and the focus must not go with it.
  list.element?.focus({ preventScroll: true });
  act();
}

function generator(view) {
  const { number = 6, method = "papers" } = view.local;
  const onsubmit = async (event) => {
    event.preventDefault();
    if (method === "parents" && !view.page.selected)
      return view.fail("No idea is selected. First select the ideas that the new ones should build on.");
    const values = { count: number, method, guidance: view.draft("guidance") ?? "" };
    if (await view.call("generate", values)) view.keep({ panel: null });
  };
  const guidance = {
    "aria-label": "Guidance",
    placeholder: "A line of guidance, such as a topic or a constraint (optional)",
    value: view.draft("guidance") ?? "",
    oninput: (event) => view.setDraft("guidance", event.target.value),
  };
  const many = {
    type: "number",
    min: 1,
    required: true,
    value: String(number || ""),
    oninput: (event) => view.keep({ number: +event.target.value }),
  };
  return h(
    "form.toolbar.panel",
    { onsubmit },
    h("input.grow", guidance),
    choice("From", method, view.page.data.length ? DATA_METHODS : METHODS, (method) => view.keep({ method })),
    method !== "directions" && h("label.choice", h("span", "How many"), h("input.number", many)),
    h("button.button.primary", "Generate"),
  );
}

function files(view) {
  const save = (suffix) => async () => {
    const { value, error } = await view.request("export", { suffix });
    view.fail(error ?? "");
    view.keep({ exported: value });
  };
  const none = { disabled: !view.page.listed };
  return h(
    ".toolbar.panel",
    chooser(view, "import", "Import a file"),
    button("Export the list as CSV", save("csv"), null, none),
    button("Export as JSON", save("json"), null, none),
    button("Have the model score the first 100", () => view.call("score"), null, none),
    view.local.exported && opener(view, `Open ${view.local.exported}`, view.local.exported, "link"),
  );
}

function toolbar(view) {
  const { panel } = view.local;
  const opens = (label, name) =>
    button(label, () => view.keep({ panel: panel === name ? null : name }), null, { "aria-expanded": panel === name });
  const search = {
    type: "search",
    "aria-label": "Search the ideas",
    placeholder: 'Search: words, "a phrase", -not',
    value: view.get("query"),
    onfocus: () => view.request("prepare_search"),
    oninput: (event) => view.set("query", event.target.value),
  };
  return h(
    ".toolbar",
    h("input.grow", search),
    choice("Show", view.get("show"), FILTERS, (value) => view.set("show", value)),
    choice("Sort", view.get("sort"), ORDERS, (value) => view.set("sort", value)),
    opens("Generate more…", "generate"),
    button("Write your own", () => view.keep({ editing: "new" })),
    opens("More…", "files"),
  );
}

function browser(view) {
  const { page, local } = view;
  const clear = () => {
    view.set("query", "");
    view.set("show", "all");
  };
  const plan = () => view.call("work_on", { task: "plan", ids: page.to_plan });
  const some = page.unplanned > page.to_plan.length ? `${page.to_plan.length} of ` : "";
  const paper = paperInView(view);
  view.ticks.follow();
  const list = h(
    ".list",
    { class: local.mapped && "wide" },
    h(
      ".strip",
      !local.mapped && view.ticks.box(),
      h("span.note.clip", { role: "status" }, `${page.listed.toLocaleString("en")} of ${count(page.total, "idea")}`),
      h("span.grow"),
      page.unplanned > 0 && button(`Plan ${some}${page.unplanned.toLocaleString("en")} selected`, plan, ["quiet", "shrinks"]),
      page.to_test && view.get("_linked") && button(`Test ${page.to_test.count} under Tables`, () => view.call("go", { tab: "tables", id: page.to_test.exploration }), ["quiet", "shrinks"]),
      button(local.mapped ? "List" : "Map", () => view.keep({ mapped: !local.mapped }), "quiet"),
    ),
    local.mapped ? view.map.draw() : view.list.draw(),
    // Below the rows, which must not move between the clicks of a range.
    !local.mapped && view.ticks.size > 0
      ? view.ticks.bar()
      : page.undo && h(".strip.bulk", h("span.grow.clip", page.undo), button("Undo", () => view.call("undo"), "quiet")),
    !local.mapped &&
      h(
        ".keys",
        Object.entries(KEYS).map(([keys, what]) => h("span", h("kbd", keys), ` ${what}`)),
      ),
  );
  const none = empty(
    "No idea matches",
    "Try other words, or another choice under Show.",
    button("Show all ideas", clear),
  );
  const editing = local.editing && local.editing === page.idea?.id;
  return h(
    ".split",
    { class: paper && "beside" },
    list,
    local.editing === "new"
      ? ideaForm(view)
      : editing
        ? ideaForm(view, page.idea)
        : page.idea
          ? ideaDetail(view, page.idea)
          : none,
    paper && paperPane(view, paper),
  );
}

function start(view) {
  const own = [button("Write your own", () => view.keep({ editing: "new" })), chooser(view, "import", "Import a file")];
  if (view.local.editing) return ideaForm(view);
  if (view.page.papers)
    return [
      generator(view),
      empty("No ideas yet", `Press Generate to draw some from your ${count(view.page.papers, "paper")}.`, own),
    ];
  if (view.page.data.length)
    return [
      generator(view),
      empty("No ideas yet", `Press Generate to draw some from ${view.page.data.join(", ")}. The model sees the columns' names and types, and no row.`, own),
    ];
  return empty(
    "No ideas yet",
    "Ideas are drawn from papers or from a table, so add papers or data first. Or write or import an idea of your own.",
    onward(view, "papers", "Add papers"),
    view.get("_linked") && button("Explore a table", () => view.call("go", { tab: "tables" })),
    own,
  );
}

export default define(
  "Ideas",
  (view) => {
    const panel = { generate: generator, files }[view.local.panel];
    return h(
      ".content",
      { onkeydown: (event) => onKey(view, event) },
      view.page.total ? [toolbar(view), panel?.(view), browser(view)] : start(view),
    );
  },
  (view) => {
    Object.assign(view, { list: new IdeaList(view), map: new IdeaMap(view), ticks: new IdeaTicks(view) });
    view.painted = () => {
      view.local.mapped ? view.map.paint() : view.list.follow();
      const { commenting } = view.local;
      if (commenting && commenting === view.page.idea?.id)
        view.el.querySelector("textarea[aria-label=Comment]")?.focus();
      if (commenting === view.page.idea?.id || commenting !== view.get("current")) view.local.commenting = null;
    };
  },
);
