import { charts } from "./curves.js";
import { badge, composer, diff, empty, meter, onward, opener, picker, remark, section, stages, titled, when } from "./parts.js";
import { result } from "./result.js";
import { trialPane, trialsButton } from "./trial-pane.js";
import { button, define, h, link } from "./view.js";
import { openScratch } from "./scratch.js";

function meters(run) {
  const [done, total] = run.trials_done ?? [run.status === "completed" ? run.trials : 0, run.trials];
  const progress = `${done.toLocaleString("en")} of ${total ? total.toLocaleString("en") : "all"}`;
  return h(
    ".meters",
    run.iterations && meter("Iteration", `${run.iterations[0]} of at most ${run.iterations[1]}`, ...run.iterations),
    run.counted && meter(`${run.counted} of the ${run.stage}`, progress, done, total || 1),
    meter("Spent", run.spending.text, run.spending.value, run.spending.max),
  );
}

function version(view, { iteration, title, reason, cells, attempts }) {
  const code = cells.map((cell) => h(".cell", h("p.note", cell.title), diff(cell.lines, iteration > 1)));
  const attempt = ({ stage, seconds, notebook, problem, detail }) =>
    h(
      "li",
      h("span", { class: problem ? "cross" : "tick" }, problem ? "✗ " : "✓ "),
      opener(view, stage, notebook, "link"),
      h("span.note", ` ${Math.round(seconds)} s `),
      problem,
      detail && h("details", h("summary.note", "Traceback"), h("pre", detail)),
    );
  return h(
    "li.card",
    { key: iteration },
    h("p", h("strong", title), reason && `: ${reason}`),
    iteration > 1 ? h("div", code) : h("details", h("summary.note", "Show the cells"), code),
    h("ul.plain.tight", attempts.map(attempt)),
  );
}

function hints(view, run) {
  const resumes = run.status !== "running";
  const box = {
    label: "Hint for the builder",
    placeholder: resumes
      ? "The builder goes back to its code with this, and the pilot runs again."
      : "The builder reads this at its next step.",
    verb: resumes ? "Send hint and resume" : "Send hint",
    send: (text) => view.call("hint", { id: run.id, text }),
  };
  return section(
    "Hints for the builder",
    h(
      "ul.plain",
      run.hints.map((hint) => remark(hint, hint.read ? "read" : "not read yet")),
    ),
    run.can_hint && composer(view, `hint:${run.id}`, box),
  );
}

function detail(view, run) {
  const { id, approval } = run;
  const act = (action) => () => view.call(action, { id });
  const wait = { disabled: !run.idle };
  return h(
    "article.detail",
    { key: id },
    h("p.note", `${id} · of `, link(view, "plans", run.experiment), ` · code by ${run.author} · `, when(run.started)),
    h(".line", h("h3", run.title), badge(run.badge)),
    stages(run.steps),
    meters(run),
    h(
      ".actions",
      run.status === "running" && [
        h("span.spinner"),
        h("span.grow", { role: "status" }, run.activity),
        button("Cancel", act("cancel"), "danger"),
      ],
      run.proposed.length > 0 &&
        button(`Install ${run.proposed.join(", ")}`, act("install"), "danger", {
          ...wait,
          title: "Check first that this is the package you mean",
        }),
      run.code && [
        button("Open your code", () => openScratch(view, id), null, { title: "In a notebook, whose last cell saves it back" }),
        button("Run it as it is now", act("run_again"), "primary", wait),
      ],
      run.can_resume &&
        button("Resume", act("resume"), run.code ? null : "primary", {
          ...wait,
          title: "Goes on with the plan and the code that this run began with",
        }),
      run.to_view && !approval && trialsButton(view, id, run.to_view),
      run.notebook && opener(view, "Open notebook", run.notebook),
      run.report ? opener(view, "Open report", run.report) : run.idle && button("Write report", act("write_report")),
      run.result && view.get("_linked") && link(view, "findings", id, "Rate or veto"),
    ),
    run.reason &&
      h(
        "p.callout",
        { class: run.status === "failed" ? "bad" : "warn" },
        run.reason,
        run.reason.includes("study.toml") && [" ", opener(view, "Open study.toml", "study.toml", "link")],
      ),
    run.result &&
      h(
        "section.card",
        h("h4", `The ${run.stage}'s result`),
        result(view, run.result),
        approval &&
          h(
            ".actions.approval",
            h("span.note.grow", approval.text),
            trialsButton(view, id, run.to_view),
            approval.advice && button(approval.advice, act("take_advice"), "primary", wait),
            button(
              approval.blocked ? "Approve despite the block" : "Approve the full stage",
              act("approve"),
              approval.blocked ? "danger" : approval.advice ? "" : "primary",
              wait,
            ),
          ),
      ),
    charts(run.curves),
    (run.can_hint || run.hints.length > 0) && hints(view, run),
    run.history.length > 0 &&
      section(
        "The code, newest first",
        h(
          "ul.plain",
          run.history.map((item) => version(view, item)),
        ),
      ),
  );
}

export default define("Runs", (view) => {
  const { rows, run } = view.page;
  const trials = trialPane(view);
  if (trials) return trials;
  if (!rows.length && view.get("_jobs").some((job) => job.live)) {
    return empty(
      "The run is starting",
      "It appears here once the sandbox is ready, which takes a minute or two the first time.",
    );
  }
  if (!rows.length)
    return empty(
      "No runs yet",
      'Open a plan and press "Run the pilot". A run goes on when you close this tab.',
      onward(view, "plans", "Go to the plans"),
    );
  return h(
    ".split",
    h(
      ".list",
      picker(view, "Runs", rows, (row) => titled(row, badge(row.badge))),
    ),
    run && detail(view, run),
  );
});
