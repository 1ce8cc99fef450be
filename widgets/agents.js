// What coding agents ask for and do, above the workbench's views.
import { composer, when } from "./parts.js";
import { button, h } from "./view.js";

function request(view, { run, agent, title, what, pilot, blocked }) {
  const declining = view.local.declining === run;
  const box = {
    label: "Why not",
    placeholder: `${agent} is told your reason.`,
    verb: "Decline",
    send: (decline) => view.call("answer_request", { id: run, decline }),
  };
  return h(
    ".request.warn",
    { key: run, role: "alert" },
    h("p", h("strong", `${agent} asks to open sealed rows for ${run}`), `: ${title}`),
    h("p.note", `${what} ${pilot}`),
    declining
      ? composer(view, `decline:${run}`, box, button("Back", () => view.keep({ declining: null }), "quiet"))
      : h(
          ".actions",
          button(blocked ? "Approve despite the block" : "Approve", () => view.call("answer_request", { id: run }), blocked ? "danger" : "primary"),
          button("Decline…", () => view.keep({ declining: run })),
          button("Read the run", () => view.call("show_run", { id: run }), "quiet"),
        ),
  );
}

const doing = ({ agent, text, error, time }) => [h("strong", agent), h("span.grow.clip", { title: error || text }, text, error && h("span.refused", ` · ${error}`)), when(time)];

export function agents(view) {
  const { requests, doings } = view.page;
  const open = !!view.local.doings;
  const toggle = button(open ? "Hide" : "Show all", () => view.keep({ doings: !open }), "quiet", { "aria-expanded": open });
  return h(
    "section.agents",
    { "aria-label": "Coding agents", hidden: !requests.length && !doings.length },
    requests.map((each) => request(view, each)),
    doings.length > 0 && h(".strip", { "aria-live": "polite" }, open ? h("strong.grow", "What agents have done, the latest first") : doing(doings[0]), toggle),
    open && h("ul.plain.doings", doings.map((each) => h("li.line", doing(each)))),
  );
}
