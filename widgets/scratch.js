// An experiment's scratch notebook: opening it in JupyterLab with a kernel, and saving it back.
import { pathInJupyter } from "./parts.js";
import { button, h } from "./view.js";

/** Has the view's kernel make the notebook, by its action `scratch`, and then opens it. */
export async function openScratch(view, id) {
  const { value, error } = await view.request("scratch", { id });
  view.fail(error ?? "");
  if (error) return;
  if (!openWithKernel(view, value)) view.keep({ scratchAt: { id, path: `${view.get("_place").study}/${value}` } });
}

/** Opens a notebook of the study, and says whether JupyterLab can see it. */
export function openWithKernel(view, file) {
  const path = pathInJupyter(view, file);
  if (path === null) return false;
  // JupyterLab takes commands from a widget only as clicks on such an element.
  const link = document.createElement("button");
  const kernel = { name: view.model.widget_manager?.kernel?.name }; // the workbench's, which has ascientist
  Object.assign(link.dataset, { commandlinkerCommand: "docmanager:open", commandlinkerArgs: JSON.stringify({ path, kernel }) });
  view.el.append(link);
  link.click();
  link.remove();
  return true;
}

/** The kernel reads the file, which lacks whatever its tab has not saved. */
export function isUnsaved(view, file) {
  const tabs = [...document.querySelectorAll(".lm-TabBar-tab.jp-mod-dirty")];
  const path = pathInJupyter(view, file);
  return tabs.some((tab) => tab.title.split("\n").some((line) => line.endsWith(`: ${path}`)));
}

export function codeControls(view, { id, code, needs_no_code, scratch, saved }) {
  const open = (label) => h("button.link", { type: "button", onclick: () => openScratch(view, id) }, label);
  const save = () =>
    isUnsaved(view, scratch)
      ? view.fail("The notebook has changes that are not in its file yet. Save it in its tab (Ctrl+S), then press this again.")
      : view.call("save_notebook", { id });
  const elsewhere = view.local.scratchAt?.id === id && view.local.scratchAt.path;
  return h(
    ".own-code",
    h(
      "p.note",
      code ? ["It runs your own code. ", open("Open your code")] : [needs_no_code ? "To add code, " : "A model writes the code, unless you ", open("write it yourself")],
      " in a notebook. ",
      scratch && button("Save it back", save, null, { title: "Makes the notebook's plan and code the experiment's next version" }),
    ),
    elsewhere && h("p.note", "The notebook is outside the folder that this Jupyter shows. Open it yourself: ", h("code", elsewhere)),
    saved.map((notice) => h("p", { role: "status" }, notice)),
  );
}
