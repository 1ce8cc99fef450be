import { agents } from "./agents.js";
import { count, opener, section } from "./parts.js";
import { chooser, dropping } from "./upload.js";
import { button, define, h } from "./view.js";

const TABS = { papers: "Papers", tables: "Tables", ideas: "Ideas", plans: "Plans", runs: "Runs", findings: "Findings", methods: "Methods", searches: "Improve" };
const CHECKED = { study: "The study", model: "The model", sandbox: "The sandbox", jupyterlab: "JupyterLab" };
const OUTCOMES = { ok: "is ready", warn: "needs a look", fail: "does not work" };

function dataset(view, { name, parts, table, notices, doubts }) {
  const explore = async () => (await view.call("show_table", { name: table })) && view.keep({ setUp: false });
  const settle = (label, mark) => button(label, () => view.call("settle_decimal", { name, mark }));
  return h(
    "li",
    h("code", name),
    table && button("Explore it", explore, "quiet", { "aria-label": `Explore ${table}` }),
    parts.map((part) => h("p.note.clip", { title: part }, part)),
    notices.map((notice) => h("p.note", notice)),
    doubts.map((doubt) => h("p", h("strong", "In doubt. "), doubt)),
    doubts.length > 0 && h(".actions", settle("Decimal point, as in 0.5", "."), settle("Decimal comma, as in 0,5", ",")),
  );
}

function tabs(view) {
  const { counts, busy, searching, exploring, awaiting, failures } = view.page;
  const names = Object.keys(TABS);
  const onkeydown = (event) => {
    const step = { ArrowRight: 1, ArrowLeft: names.length - 1 }[event.key];
    if (!step) return;
    const index = (names.indexOf(view.get("tab")) + step) % names.length;
    view.set("tab", names[index]);
    event.currentTarget.children[index].focus();
  };
  const tab = (name) => {
    const open = view.get("tab") === name;
    return h(
      "button.tab",
      { type: "button", role: "tab", "aria-selected": open, tabindex: open ? 0 : -1, onclick: () => view.set("tab", name) },
      TABS[name],
      counts[name] > 0 && h("span.count", counts[name].toLocaleString("en")),
      failures[name] > 0 && h("span.failure", { title: `${count(failures[name], "error")} to read` }, "!"),
      name === "tables" && exploring && h("span.spinner", { title: "Work on a table is under way" }),
      name === "searches" && searching && h("span.spinner", { title: "A search is under way" }),
      name === "runs" && (busy ? h("span.spinner", { title: "A run is under way" }) : awaiting > 0 && h("span.attention", { title: "A pilot waits for your approval" })),
    );
  };
  return h(".tabs", { role: "tablist", "aria-label": "Views", onkeydown }, names.map(tab));
}

function setUp(view) {
  const { page } = view;
  // The key goes to the kernel in a message. It is in no trait and no draft, so no file can keep it.
  const onsubmit = async (event) => {
    event.preventDefault();
    const form = event.target;
    if (await view.call("connect", Object.fromEntries(new FormData(form)))) form.elements.key.value = form.elements.address.value = "";
  };
  const field = (label, props) => h("label.field", h("span", label), h("input", props));
  const rename = ({ target }) => {
    if (!target.value.trim()) return;
    view.set("author", target.value.trim());
    view.setDraft("author", target.value.trim());
  };
  const check = ({ name, status, message }) => h("p.callout", { class: { ok: "good", warn: "warn", fail: "bad" }[status] }, h("strong", `${CHECKED[name] ?? name} ${OUTCOMES[status]}: `), message);
  return h(
    ".detail",
    { key: "set-up" },
    h(".line", h("h3", "Set-up"), button("Back to the study", () => view.keep({ setUp: false }))),
    h(
      ".columns",
      section(
        "The model",
        h(
          "form",
          { onsubmit },
          page.missing_key && h("p.callout.warn", `Only the key is missing. The model, ${page.model}, is saved. Paste its key below, or set ${page.missing_key} before you start Jupyter.`),
          field("Model", { key: page.model, name: "model", required: true, placeholder: page.suggested_model, mounted: (input) => (input.value = page.model ?? "") }),
          field("API key", { name: "key", type: "password", autocomplete: "off", placeholder: "Leave empty if it is in the environment, or if none is needed" }),
          field("Server address, for an OpenAI-compatible server", { name: "address", type: "url", placeholder: "Leave empty for OpenAI and Anthropic" }),
          h("p.note", "The model and the address are saved in study.toml. The key is written nowhere: it stays in this kernel's memory until that restarts."),
          page.model_from_environment && h("p.note", "ASCIENTIST_MODEL was set when Jupyter started. After a restart it takes the saved model's place again."),
          h(".actions", h("button.button.primary", "Use this model"), button("Check the set-up", () => view.call("doctor"))),
        ),
        h("div", (page.checks ?? []).map(check)),
      ),
      h(
        "div",
        section("You", field("Your name, on comments and ratings", { onchange: rename, mounted: (input) => (input.value = view.get("author")) })),
        h(
          "div",
          dropping(view, "add_data"),
          section(
            "Your data",
            h("p.note", "Drop files or folders here. The planner sees their columns, and a plan can name them as its data."),
            page.data.some((item) => item.notices.length + item.doubts.length) && h("p.note", "An option that is named below goes with the command ", h("code", "ascientist data add"), "."),
            h("ul.plain", page.data.map((item) => dataset(view, item))),
            h(".actions", chooser(view, "add_data", "Add data")),
          ),
        ),
        section("Limits and the sandbox", h("p", "Spending limits, a model for each role and the sandbox are set in ", opener(view, "study.toml", "study.toml", "link"), ". A saved change counts at once.")),
      ),
    ),
  );
}

/** What the user must know of the model, wherever they are. */
function modelNote(view) {
  const { model, missing_key, recording } = view.page;
  const setUp = (label) => button(label, () => view.keep({ setUp: true }), "quiet");
  const note = (tone, text, ...controls) => h(".banner", { class: tone, role: "note" }, h("span", text), controls);
  if (missing_key) return note("warn", `Only the key is missing: ${model} is set, but a key is never saved.`, setUp("Give the key"));
  if (!recording || view.draft("recording-known")) return false;
  const text = "A recording stands in for the model. It can plan and build only the tour's ideas; the experiments really run.";
  return note("busy", text, setUp("Use a live model"), button("Hide", () => view.setDraft("recording-known", true), "quiet"));
}

function setUpLabel({ model, recording }) {
  if (!model) return "Set-up: no model yet";
  return recording ? "Set-up: a recording" : "Set-up";
}

/** A view is drawn when its tab is first opened, and then kept, with its scrolling and all. */
function pane(view, name) {
  const open = view.get("tab") === name && !view.local.setUp;
  if (open) view.local[name] = true;
  const mounted = async (element) => (await view.host.getWidget(view.get(name))).render({ el: element });
  return h(".pane", { role: "tabpanel", "aria-label": TABS[name], hidden: !open }, view.local[name] && h("div", { opaque: true, mounted }));
}

export default define(
  "Workbench",
  (view) => {
    const { page } = view;
    return h(
      ".content",
      // It has no outline while a file is dragged, since a view within may take the drop.
      { ...dropping(view, "add_dropped"), class: null },
      h(
        "header.header",
        h("strong.name.clip", { title: view.get("_place").study }, page.name),
        tabs(view),
        h("span.note.spent", { title: "What the study has spent on models, and its limit" }, page.spending.text),
        button(setUpLabel(page), () => view.keep({ setUp: !view.local.setUp }), page.model ? "quiet" : "notice", {
          "aria-expanded": !!view.local.setUp,
          title: `${page.model ?? "No model"}, as ${view.get("author")}`,
        }),
      ),
      agents(view),
      view.local.setUp ? setUp(view) : modelNote(view),
      Object.keys(TABS).map((name) => pane(view, name)),
    );
  },
  (view) => {
    if (view.draft("author")) view.set("author", view.draft("author"));
    view.model.on("change:tab", () => view.keep({ setUp: false }));
    view.el.addEventListener("click", (event) => event.target.closest("[role=tab]") && view.keep({ setUp: false }));
  },
);
