import { charts } from "./curves.js";
import { foreign } from "./foreign.js";
import { badge, composer, count, empty, onward, opener, picker, remark, STATES, section, titled } from "./parts.js";
import { button, define, h, link } from "./view.js";

const TABS = { idea: "ideas", exp: "plans", run: "runs" };
const FOUND = { given: "given", link: "linked in a paper", search: "found by search" };
const READERS = {
  repositories: "Its words help to judge which repositories are relevant.",
  idea: "The ideator and the analyst read this.",
  concepts: "The analyst and the development plan read this.",
  plan: "The planner and the builder read this.",
  pilot: "The builder and the advisor read this.",
  full: "This goes to the follow-ups and the paper. The full stage itself can no longer change.",
  ablations: "Those who propose, plan and build the follow-ups read this.",
  judge: "The judges read this.",
  paper: "The writer reads this.",
};

function form(view) {
  const { papers } = view.page;
  const text = (name) => view.draft(`new:${name}`) ?? "";
  const chosen = view.local.chosen ?? (papers.length > 15 ? [] : papers.map((paper) => paper.id));
  const field = (name, label, rows, placeholder) => {
    const oninput = (event) => view.setDraft(`new:${name}`, event.target.value);
    return h("label.field", h("span", label), h("textarea", { rows, placeholder, value: text(name), oninput }));
  };
  const reference = ({ id, title }) => {
    const onchange = ({ target }) =>
      view.keep({ chosen: target.checked ? [...chosen, id] : chosen.filter((other) => other !== id) });
    return h("label", h("input", { type: "checkbox", checked: chosen.includes(id), onchange }), title);
  };
  const start = async () => {
    const names = ["idea", "repositories", "guidance"];
    const typed = Object.fromEntries(names.map((name) => [name, text(name)]));
    if (!(await view.call("new", { papers: chosen, ...typed }))) return;
    for (const name of names) view.setDraft(`new:${name}`, null);
    view.keep({ adding: false, chosen: null });
  };
  return h(
    ".detail",
    { key: "new" },
    h("h3", "A new method"),
    h("p.note", "From reference papers to code, ablations and a manuscript. Add your data set under Set-up."),
    section(`References: ${chosen.length} chosen (10 to 15 work best)`, h(".references", papers.map(reference))),
    field("idea", "Your idea", 3, "In words, or an idea's id. Leave empty to have one proposed."),
    field("repositories", "Repositories", 2, "A git address or a folder on each line. Others are searched for."),
    field("guidance", "Guidance for every step", 1, "Such as: one CPU, and ten minutes in all."),
    h(
      ".actions",
      button("Create", start, "primary", { disabled: !chosen.length }),
      view.page.rows.length > 0 && button("Cancel", () => view.keep({ adding: false })),
    ),
  );
}

function track(view, { steps, step }) {
  const tab = ({ name, title, state, comments }) =>
    h(
      "button",
      {
        type: "button",
        role: "tab",
        class: state,
        "aria-selected": name === step.name,
        "aria-label": `${title}: ${STATES[state]}`,
        onclick: () => view.set("step", name),
      },
      h("span", title, comments > 0 && h("span.note", { title: count(comments, "comment") }, ` (${comments})`)),
    );
  return h(".track", { role: "tablist", "aria-label": "Steps" }, steps.map(tab));
}

/** The last three columns, which are no scores, go under the name. */
function table([head, ...rows]) {
  const row = ([name, ...cells]) => {
    const [commit, licence, found] = cells.splice(-3);
    const about = [commit, licence && `licence: ${licence}`, FOUND[found]].filter(Boolean).join(" · ");
    return h("tr", h("td", name, h("p.note.small", about)), cells.map((cell) => h("td", cell)));
  };
  const names = head.slice(0, -3).map((name) => h("th", name));
  return h(".overflow", h("table.scores", h("thead", h("tr", names)), h("tbody", rows.map(row))));
}

function entry(view, { title, facts, code, record, formula }) {
  const fact = ([label, text]) => [
    h("dt", label),
    formula && label === "Formula" ? foreign("dd.formula", formula) : h("dd.prose", text),
  ];
  return h(
    ".card",
    h(".line", h("strong", title), record && h(".marks", link(view, TABS[record.split("-")[0]], record))),
    h("dl.found", facts.map(fact)),
    code && h("details", h("summary.note", "Show those lines"), h("pre", code)),
  );
}

function content(view, { id, idle, step }) {
  const file = ({ format, label, path }) =>
    path
      ? opener(view, `Open ${label}`, path)
      : button(`Write ${label}`, () => view.call("write", { id, format }), "quiet", { disabled: !idle });
  const box = {
    label: `Comment on: ${step.title}`,
    placeholder: READERS[step.name],
    verb: "Comment",
    send: (text) => view.call("comment", { id, step: step.name, text }),
  };
  const again = {
    disabled: !idle,
    title: "It follows the comments. The later steps must then be done again; their ideas and runs stay in the study.",
  };
  return h(
    "div",
    { key: step.name, role: "tabpanel", "aria-label": step.title },
    step.notes.map((note) => h("p.callout", note)),
    step.table.length > 0 && table(step.table),
    charts(step.curves),
    step.files ? h(".actions", step.files.map(file)) : h("div", step.entries.map((each) => entry(view, each))),
    !step.done && !step.entries.length && h("p.callout", "This step is still to come. You can comment ahead of it."),
    section(
      "Comments",
      h("ul.plain", step.comments.map((comment) => remark(comment))),
      composer(
        view,
        `comment:${id}:${step.name}`,
        box,
        step.done && step.name !== "full" && button("Take this step again", () => view.call("redo", { id, step: step.name }), null, again),
      ),
    ),
  );
}

function detail(view, method) {
  const { id, until } = method;
  const go = (label, step, kind) => button(label, () => view.call("advance", { id, until: step }), kind, { disabled: !method.idle });
  const far = until[1] === "pilot" ? "Go on to the pilot" : until[0] === "full" ? "Approve, and go on to the paper" : "Go on to the paper";
  return h(
    "article.detail",
    { key: id },
    h("p.note", `${id} · from ${count(method.references, "reference")}`),
    h(".line", h("h3", method.title), badge(method.badge)),
    method.guidance && h("p.note.clip", { title: method.guidance }, method.guidance),
    method.next && h(".actions", go(far, until[1], "primary"), until[0] !== until[1] && go(`One step: ${method.next}`, until[0])),
    method.reason && h("p.callout", { class: method.badge.tone }, method.reason),
    track(view, method),
    content(view, method),
  );
}

export default define("Methods", (view) => {
  const { rows, papers, method } = view.page;
  if (!papers.length && !rows.length)
    return empty(
      "A method starts from reference papers",
      "Add 10 to 15. They lead to an implemented method, its ablations and a manuscript.",
      onward(view, "papers", "Go to the papers"),
    );
  if (!rows.length) return form(view);
  return h(
    ".split",
    h(
      ".list.narrow",
      h(".toolbar", button("New method", () => view.keep({ adding: true }))),
      picker(view, "Methods", rows, (row) => titled(row, badge(row.badge))),
    ),
    view.local.adding ? form(view) : method && detail(view, method),
  );
});
