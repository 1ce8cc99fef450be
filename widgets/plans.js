import { badge, bullets, empty, onward, picker, section, titled } from "./parts.js";
import { codeControls } from "./scratch.js";
import { chooser, dropping } from "./upload.js";
import { button, define, h, link } from "./view.js";

const PAUSE_MS = 350;

function readable(plan) {
  const pair = ([name, about]) => [h("dt", name), h("dd", about)];
  const claim = ({ statement, hypothesis }) => h("li", statement, hypothesis && h("p.note", `It tests: ${hypothesis}`));
  return h(
    "div",
    section("The question", h("p.lead", plan.hypothesis)),
    section(
      "Claims",
      plan.claims.length ? h("ul", plan.claims.map(claim)) : h("p", "None: the plan is exploratory, and gets no verdict."),
    ),
    plan.design && section("Design", h("p", plan.design)),
    section(plan.unit_title, h("p", plan.unit)),
    h(
      "div",
      plan.tables.map(([title, rows]) => rows.length > 0 && section(title, h("dl", rows.map(pair)))),
    ),
    plan.method && section("Method", h("p.prose", plan.method)),
    plan.limits.length > 0 && section("Limits", bullets(plan.limits)),
  );
}

async function check(view, id, text) {
  const { value, error } = await view.request("check", { text });
  view.keep({ checked: { id, text, faults: value ?? [{ line: 0, message: error }] } });
}

function editor(view, experiment) {
  const { id } = experiment;
  const name = `plan:${id}`;
  const draft = view.draft(name);
  const { text, base } = draft ?? { text: experiment.text, base: experiment.text };
  const checked = view.local.checked?.id === id ? view.local.checked : null;
  const faults = text === experiment.text ? experiment.faults : (checked?.faults ?? []);
  const settled = text === experiment.text || checked?.text === text;
  if (!settled && view.local.checking !== text) {
    view.local.checking = text;
    clearTimeout(view.local.timer);
    view.local.timer = setTimeout(() => check(view, id, text), PAUSE_MS);
  }
  const overtaken = base !== experiment.text && text !== experiment.text;
  const close = () => {
    view.setDraft(name, null);
    view.keep({ editing: null });
  };
  const save = async () => (await view.call("save", { id, text, base: overtaken ? experiment.text : base })) && close();
  const jump = (line) => () => {
    const area = view.el.querySelector("textarea");
    const start = text
      .split("\n")
      .slice(0, Math.max(0, line - 1))
      .reduce((sum, part) => sum + part.length + 1, 0);
    area.focus({ preventScroll: true });
    area.setSelectionRange(start, start);
    view.el.querySelectorAll(".as-source-line")[line - 1]?.scrollIntoView({ block: "center" });
  };
  // The lines lie under the text box, wrapped alike, to carry the numbers and the marks.
  const line = (content, index) => {
    const here = faults.filter((fault) => fault.line === index + 1);
    return h(
      ".source-line",
      { class: here.length > 0 && "faulty" },
      content || " ",
      here.length > 0 && h("span.margin", here.map((fault) => fault.message).join(" ")),
    );
  };
  const area = {
    "aria-label": "plan.yaml",
    "aria-invalid": faults.length > 0,
    spellcheck: "false",
    value: text,
    oninput: (event) => view.setDraft(name, { text: event.target.value, base }),
    onkeydown: (event) => {
      if (!(event.ctrlKey || event.metaKey) || !["s", "Enter"].includes(event.key)) return;
      event.preventDefault();
      if (!overtaken) save();
    },
  };
  return h(
    ".editing",
    overtaken &&
      h(
        "details.callout.warn",
        { role: "alert" },
        h("summary", "Someone saved another version while you were editing. Show theirs"),
        h("pre", experiment.text),
      ),
    h(".source", h(".sheet", h("div", { "aria-hidden": true }, text.split("\n").map(line)), h("textarea", area))),
    h(
      "ul.plain.faults",
      { "aria-live": "polite", "aria-label": "Faults" },
      faults.map((fault) =>
        h(
          "li",
          fault.line > 0 && [
            h("button.link", { type: "button", onclick: jump(fault.line) }, `Line ${fault.line}`),
            ": ",
          ],
          fault.message,
        ),
      ),
    ),
    h(
      ".actions",
      button(overtaken ? "Replace theirs with mine" : "Save plan", save, "primary", {
        disabled: text === experiment.text,
      }),
      button(draft ? "Discard my changes" : "Close", close, "quiet", { disabled: !draft && !experiment.plan }),
      h(
        "span.note",
        !settled ? "Checking…" : faults.length ? "A plan with faults can be saved, but not run." : "No faults.",
      ),
    ),
  );
}

function launcher(view, experiment) {
  const { id, cost } = experiment;
  const repeats = view.local.repeats ?? 1;
  const many = {
    type: "number",
    min: 1,
    max: 100,
    required: true,
    value: String(repeats || ""),
    oninput: (event) => view.keep({ repeats: +event.target.value }),
  };
  const onsubmit = (event) => {
    event.preventDefault();
    view.call("start", { id, repeats });
  };
  return h(
    "form.card.launcher",
    { onsubmit },
    h(
      ".grow",
      h("div", h("span.note", "Likely cost of one run: "), h("strong", cost.likely)),
      h("p.note", `${cost.basis} The study has spent ${experiment.study_spent}.`),
      codeControls(view, experiment),
      experiment.exploration && h("p.note", "Its idea is tested with the others ", link(view, "tables", experiment.exploration, "under Tables"), ". A full stage from here is a further look at the sealed rows."),
    ),
    h(
      "label.choice",
      { title: "How many independent runs to start. Each gets its own code and seeds" },
      h("span", "Runs"),
      h("input.number", many),
    ),
    h("button.button.primary", "Run the pilot"),
  );
}

function detail(view, experiment) {
  const { id } = experiment;
  const editing = view.local.editing === id || view.draft(`plan:${id}`) || !experiment.plan;
  return h(
    "article.detail",
    { key: id, class: editing && "filled" },
    h(
      "p.note",
      id,
      experiment.idea && [" · from ", link(view, "ideas", experiment.idea)],
      experiment.runs.map((run) => [" · ", link(view, "runs", run.id), " ", badge(run.badge)]),
    ),
    h(".line", h("h3", experiment.title), !editing && button("Edit plan", () => view.keep({ editing: id }))),
    editing ? editor(view, experiment) : [launcher(view, experiment), readable(experiment.plan)],
  );
}

function waiting(view, ideas, outline) {
  const more = view.page.more_waiting;
  const item = ({ id, name, planning }) =>
    h(
      "li",
      h(".title.clip", name),
      h(
        ".actions",
        button(planning ? "Planning…" : "Plan it", () => view.call("plan", { ids: [id] }), null, {
          disabled: planning,
          "aria-label": `Plan ${name}`,
        }),
        button("By hand", () => outline(id), "quiet", { "aria-label": `Write the plan of ${name} by hand` }),
      ),
    );
  return ideas.length > 0 && h(".waiting", h("h4", "Selected, with no plan yet"), h("ul.plain", ideas.map(item), more > 0 && h("li.note", `${more.toLocaleString("en")} more are under Ideas.`)));
}

function content(view) {
  const { page } = view;
  const outline = async (idea) => {
    const { value, error } = await view.request("outline", { idea });
    view.fail(error ?? "");
    view.keep({ editing: value });
  };
  const own = (kind) => button("Write a plan by hand", () => outline(null), kind);
  const add = (kind) => chooser(view, "add_dropped", "Add a notebook", kind);
  const advice = "A plan states the conditions, metrics and claims before any code runs.";
  if (!page.rows.length && !page.waiting.length) {
    return empty(
      "No plans yet",
      `${advice} Open an idea and press "Plan it", or drop a notebook here whose %%plan cell holds its plan.`,
      onward(view, "ideas", "Go to the ideas"),
      own(),
      add(),
    );
  }
  return h(
    ".split",
    h(
      ".list",
      h(".strip.adding", add("quiet"), own("quiet")),
      waiting(view, page.waiting, outline),
      picker(view, "Plans", page.rows, (row) => titled(row, badge(row.badge))),
    ),
    page.experiment
      ? detail(view, page.experiment)
      : empty("No plans yet", `${advice} Press "Plan it" beside a selected idea.`),
  );
}

export default define("Plans", (view) => h(".content", dropping(view, "add_dropped"), content(view)));
