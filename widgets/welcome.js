// What an empty study shows: the tour, and four ways to begin with one's own work.
import { chooser } from "./upload.js";
import { button, h } from "./view.js";

function tour(view, { model }) {
  const starting = view.get("_jobs").some((job) => job.live && job.task === "classroom");
  return h(
    ".card.tour",
    h("h3", "New here? Take the tour"),
    h("p", "It adds a few short papers and ideas to this study. Pick an idea, plan it, run it and read the finding."),
    h(
      "p.note",
      model
        ? `The ideas come from a recording of a model. Your own model, ${model}, stays set and will plan and build them at its usual cost. To use the recording for that too, give recording:tour as the model under Set-up.`
        : "It needs no key and costs nothing: a recording stands in for the model, and study.toml will say so. The experiments really run.",
    ),
    h(".actions", button(starting ? "Setting up the tour…" : "Take the tour", () => view.call("tour"), "primary", { disabled: starting })),
  );
}

export function welcome(view, offer, kinds) {
  const way = (title, text, ...controls) => h(".card", h("h4", title), h("p", text), h(".actions", controls));
  const go = (tab, label) => view.get("_linked") && button(label, () => view.call("go", { tab }));
  return h(
    ".detail.welcome",
    tour(view, offer),
    h(
      ".ways",
      way("Start with a few papers", `Drop two or more here: ${kinds}. A model draws ideas from them.`, chooser(view, "add_dropped", "Choose files")),
      way("Start with a table", "Drop a CSV, Excel, Parquet, Stata or SPSS file here, and find what holds in it. It needs no paper.", go("tables", "Go to the tables")),
      way("Start with your own idea", "Write it in a sentence, or import a file of ideas. Then plan it, with a model or by hand.", go("ideas", "Go to the ideas")),
      way(
        "Start in a notebook",
        ["Run ", h("code", "%load_ext ascientist"), " in any notebook. Write the plan in a ", h("code", "%%plan"), " cell, and each condition as a function."],
        go("plans", "Add a notebook"),
      ),
    ),
  );
}
