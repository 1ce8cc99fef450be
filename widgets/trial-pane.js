// The trial viewer, for any view whose Python side extends TrialPane (ui/trial_pane.py).
import { badge, choice, count } from "./parts.js";
import { subjectDetail } from "./trial-detail.js";
import { button, h } from "./view.js";

const SEARCH_PAUSE_MS = 150;
const figure = (number) => number.toLocaleString("en");

/** Opens the trials of the run `id`. `start` may name a `stage`, and the `key` of a trial: its seed, item or row. */
export function trialsButton(view, id, label = "View the trials", kind = null, start = {}) {
  return button(label, () => openTrials(view, id, start), kind);
}

function openTrials(view, id, start = {}) {
  view.local.trials = { focus: true };
  return view.call("open_trials", { id, ...start });
}

/** The open trials, to be drawn in place of the view's own content. False while none are open. */
export function trialPane(view, { alone = false } = {}) {
  const page = view.get("_trials");
  if (!page?.run) return false;
  const local = (view.local.trials ??= {});
  const change = (choices) => browse(view, local, choices);
  const close = !alone && (() => view.call("close_trials"));
  // While the kernel is asked, the list and the controls already show what the reader has chosen.
  const position = local.pending?.position ?? page.position;
  const go = (to) => page.count > 0 && change({ position: Math.max(0, Math.min(to, page.count - 1)) });
  const onkeydown = (event) => shortcut(event, { page, position, go, change, close });
  return h(
    ".trials",
    { key: `${page.run} ${page.stage}`, tabindex: -1, onkeydown, "aria-busy": !!local.asking },
    heading(view, page, close),
    controls(page, local, change),
    h(
      ".split",
      h(".list", lines(page, local, position, go), pager(page, position, go)),
      page.subject ? subjectDetail(page, change, local.pending) : nothing(page, local, change),
    ),
  );
}

/** One request at a time. What is chosen meanwhile goes into the next, so a held key never falls behind. */
async function browse(view, local, choices) {
  local.waiting = { ...local.waiting, position: null, ...choices };
  local.pending = { ...local.pending, ...local.waiting };
  view.draw();
  if (local.asking) return;
  local.asking = true;
  while (local.waiting) {
    const next = local.waiting;
    local.waiting = null;
    await view.call("browse_trials", next);
  }
  local.asking = false;
  local.pending = null;
  view.draw();
  requestAnimationFrame(() => reveal(view.el.querySelector(".as-trials .as-rows")));
}

/** Scrolls the list alone, and never the notebook. */
function reveal(list) {
  const row = list?.querySelector("[aria-selected=true]")?.getBoundingClientRect();
  if (!row) return;
  const box = list.getBoundingClientRect();
  list.scrollTop += Math.min(0, row.top - box.top) + Math.max(0, row.bottom - box.bottom);
}

function shortcut(event, { page, position, go, change, close }) {
  const { target, currentTarget: pane } = event;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (target.matches("input:not([type=checkbox]), select")) {
    if (!["Enter", "Escape"].includes(event.key) || target.matches("select")) return;
    return pane.querySelector(".as-rows").focus({ preventScroll: true });
  }
  const anywhere = {
    j: () => go(position + 1),
    k: () => go(position - 1),
    d: page.conditions.length > 1 && (() => change({ show: page.selection.show === "disagree" ? "all" : "disagree" })),
    "/": () => pane.querySelector("input[type=search]").focus(),
    Escape: close,
  };
  const inList = {
    ArrowDown: anywhere.j,
    ArrowUp: anywhere.k,
    PageDown: () => go(position + page.size),
    PageUp: () => go(position - page.size),
    Home: () => go(0),
    End: () => go(page.count),
  };
  const act = anywhere[event.key] || (target.matches(".as-rows") && inList[event.key]);
  if (!act) return;
  event.preventDefault();
  // What has the focus may be gone from the next trial.
  if (event.key !== "/") pane.querySelector(".as-rows").focus({ preventScroll: true });
  act();
}

function heading(view, page, close) {
  const several = Object.keys(page.stages).length > 1;
  return h(
    ".strip",
    close && button("‹ Back", close, "quiet", { title: "Esc" }),
    h("strong.clip", { title: page.title }, page.title),
    h("span.note.grow.clip.about-run", `${page.run} · ${count(page.total, page.noun)}${several ? "" : ` of the ${page.stages[page.stage]}`}`),
    h("span.note.small.clip.trial-keys", h("kbd", "j k"), " move · ", page.conditions.length > 1 && [h("kbd", "d"), " disagree · "], h("kbd", "/"), " search"),
    several && choice("Stage", page.stage, page.stages, (stage) => openTrials(view, page.run, { stage })),
  );
}

function controls(page, local, change) {
  const { counts, conditions } = page;
  const chosen = { ...page.selection, knockouts: page.knockouts, ...local.pending };
  const named = (names) => Object.fromEntries(names.map((name) => [name, name]));
  const select = (label, key, options) => choice(label, chosen[key], options, (value) => change({ [key]: value }));
  const oninput = ({ target }) => {
    clearTimeout(local.typing);
    local.search = target.value;
    local.typing = setTimeout(async () => {
      const search = local.search;
      await change({ search });
      if (local.search === search) local.search = null;
    }, SEARCH_PAUSE_MS);
  };
  const shows = conditions.length > 1 && {
    all: `all (${figure(counts.all)})`,
    disagree: `where they disagree (${figure(counts.disagree)})`,
    wins: `where ${chosen.treatment} wins (${figure(counts.wins)})`,
    losses: `where ${chosen.treatment} loses (${figure(counts.losses)})`,
  };
  const sorts = { order: "as run", ...(shows && { gap: "largest gap first" }), worst: `${chosen.treatment}'s worst first` };
  const settings = { all: "all", ...Object.fromEntries(page.settings.map((words, place) => [`at ${place}`, words])) };
  return h(
    ".toolbar",
    h("input.grow", {
      type: "search",
      "aria-label": `Search the ${page.noun}s`,
      placeholder: conditions.length ? `Search ${page.noun}s, replies and logs` : "Search the rows",
      value: local.search ?? chosen.search,
      oninput,
    }),
    shows && select("Show", "show", shows),
    conditions.length > 0 && select("Sort", "sort", sorts),
    page.metrics.length > 1 && select("Metric", "metric", named(page.metrics)),
    conditions.length > 2 && [
      select("Compare", "treatment", named(conditions.filter((name) => name !== chosen.baseline))),
      select("with", "baseline", named(conditions.filter((name) => name !== chosen.treatment))),
    ],
    page.settings.length > 1 &&
      choice("Setting", chosen.setting === null ? "all" : `at ${chosen.setting}`, settings, (value) =>
        change({ setting: value === "all" ? null : Number(value.slice(3)) }),
      ),
    page.has_knockouts &&
      h(
        "label.choice",
        { title: "The treatment again, with a mechanism switched off" },
        h("input", { type: "checkbox", checked: chosen.knockouts, onchange: ({ target }) => change({ knockouts: target.checked }) }),
        h("span", "Knock-outs"),
      ),
  );
}

function lines(page, local, position, go) {
  const line = ({ title, text, scores, gap }, index) =>
    h(
      ".row",
      { role: "option", "aria-selected": page.first + index === position, onclick: () => go(page.first + index) },
      h(".line", h("span.title.clip", title), gap && badge(gap)),
      (page.noun === "item" || !scores) && h(".clip", text),
      scores && h(".note.clip", scores),
    );
  const mounted = (list) =>
    requestAnimationFrame(() => {
      reveal(list);
      if (local.focus) list.focus({ preventScroll: true });
    });
  return h(".rows", { role: "listbox", tabindex: 0, "aria-label": `The ${page.noun}s`, mounted }, page.lines.map(line));
}

function pager(page, position, go) {
  const turn = (label, name, to, disabled) => button(label, () => go(to), "quiet", { "aria-label": name, title: name, disabled });
  const onchange = ({ target }) => Number.isFinite(target.valueAsNumber) && go(Math.round(target.valueAsNumber) - 1);
  return h(
    ".pager",
    turn("‹", `Previous ${page.size}`, page.first - page.size, page.first === 0),
    // It is left alone while the position stands, so that a new page cannot undo what is being typed.
    h("input", {
      type: "number",
      min: 1,
      max: page.count,
      "aria-label": "Go to position",
      disabled: !page.count,
      key: position,
      mounted: (input) => (input.value = position === null ? "" : position + 1),
      onchange,
    }),
    h("span.note", `of ${figure(page.count)}`),
    turn("›", `Next ${page.size}`, page.first + page.size, page.first + page.size >= page.count),
  );
}

function nothing(page, local, change) {
  const { search, show, metric } = page.selection;
  const agree = show === "disagree" && !search;
  const clear = () => {
    local.search = null;
    change({ show: "all", search: "" });
  };
  return h(
    ".empty",
    h("h3", agree ? `The conditions have the same ${metric} in every ${page.noun}` : `No ${page.noun} fits`),
    page.total > 0 && h(".actions", button(`Show all ${count(page.total, page.noun)}`, clear)),
  );
}
