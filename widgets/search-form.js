// The form that starts a search, which also says what a search is for.
import { button, h } from "./view.js";

const FIELDS = ["folder", "command", "metric", "edit", "budget", "hours"];

export function searchForm(view) {
  const text = (name) => view.draft(`search:${name}`) ?? "";
  const field = (name, label, props, tag = "input") => {
    const oninput = (event) => view.setDraft(`search:${name}`, event.target.value);
    return h("label.field", h("span", label), h(tag, { spellcheck: "false", ...props, value: text(name), oninput }));
  };
  const ticked = (name) => !!view.draft(`search:${name}`);
  const choice = (name, label) => {
    const onchange = (event) => view.setDraft(`search:${name}`, event.target.checked);
    return h("label.choice", h("input", { type: "checkbox", checked: ticked(name), onchange }), label);
  };
  const onsubmit = async (event) => {
    event.preventDefault();
    const typed = Object.fromEntries(FIELDS.map((name) => [name, text(name)]));
    // The drafts stay, since a search that cannot run the command is started again with one of them corrected.
    if (await view.call("start", { ...typed, lower: ticked("lower"), simulation: ticked("simulation") })) view.keep({ adding: false });
  };
  return h(
    "form.detail",
    { key: "new", onsubmit },
    h("h3", "Improve your code"),
    h(
      "p.prose",
      "Give a folder, the command that runs it, and the score that it prints. A model tries one change at a time on a " +
        "copy, and each change races the best so far on the same seeds. In the end the result meets your original " +
        "once, on new seeds. If the gain holds there, you get a patch for git. Your own files are never changed.",
    ),
    field("folder", "Folder", { required: true, placeholder: "~/projects/my-model" }),
    field("command", "Command, with {seed} where its seed goes", { required: true, placeholder: "python train.py --seed {seed}" }),
    h(
      ".fields",
      field("metric", 'Metric, which the command prints as a line of JSON, such as {"accuracy": 0.91}', { required: true, placeholder: "accuracy" }),
      choice("lower", "Lower is better"),
    ),
    choice("simulation", "Each seed makes new test data, so the finding can be fresh"),
    field("edit", "Files that may be edited, one on each line", { rows: 2, placeholder: "If empty: all code but files that are named like an evaluator or data." }, "textarea"),
    h(
      ".fields",
      field("budget", "Budget for the model, in US dollars", { inputmode: "decimal", placeholder: "optional" }),
      field("hours", "Hours", { inputmode: "decimal", placeholder: "optional" }),
    ),
    h(
      ".actions",
      h("button.button.primary", "Start the search"),
      view.page.rows.length > 0 && button("Cancel", () => view.keep({ adding: false })),
    ),
    h("p.note", "With no budget and no hours it tries 20 changes. It goes on when you close this tab. For your own patches, sealed rows or a notebook, see ", h("code", "ascientist improve --help"), "."),
  );
}
