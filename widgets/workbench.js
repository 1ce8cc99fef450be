import { opener, section } from "./parts.js";
import { chooser, dropping } from "./upload.js";
import { button, define, h } from "./view.js";

const TABS = { papers: "Papers", ideas: "Ideas", plans: "Plans", runs: "Runs", findings: "Findings", methods: "Methods" };

function dataset(view, { name, parts, notices, doubts }) {
  const settle = (label, mark) => button(label, () => view.call("settle_decimal", { name, mark }));
  return h(
    "li",
    h("code", name),
    parts.map((part) => h("p.note.clip", { title: part }, part)),
    notices.map((notice) => h("p.note", notice)),
    doubts.map((doubt) => h("p", h("strong", "In doubt. "), doubt)),
    doubts.length > 0 && h(".actions", settle("Decimal point, as in 0.5", "."), settle("Decimal comma, as in 0,5", ",")),
  );
}

function tabs(view) {
  const { counts, busy, awaiting } = view.page;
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
    if (await view.call("connect", Object.fromEntries(new FormData(form)))) form.elements.key.value = "";
  };
  const field = (label, props) => h("label.field", h("span", label), h("input", props));
  const rename = ({ target }) => {
    if (!target.value.trim()) return;
    view.set("author", target.value.trim());
    view.setDraft("author", target.value.trim());
  };
  const check = ({ name, status, message }) => h("p.callout", { class: { ok: "good", warn: "warn", fail: "bad" }[status] }, h("strong", `${name} (${status}): `), message);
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
          field("Model", { name: "model", required: true, placeholder: page.suggested_model, mounted: (input) => (input.value = page.model ?? "") }),
          field("API key", { name: "key", type: "password", autocomplete: "off", placeholder: "Leave empty if it is in the environment" }),
          field("Server address, for an OpenAI-compatible server", { name: "address", type: "url", placeholder: "Leave empty for OpenAI and Anthropic" }),
          h("p.note", "These are kept in this kernel's memory until it restarts, and are written nowhere."),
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
            h("p.note", "Drop files or folders here. The planner sees their columns, and experiments read them with lab.table or lab.data. The options named below go with the command ascientist data add."),
            h("ul.plain", page.data.map((item) => dataset(view, item))),
            h(".actions", chooser(view, "add_data", "Add data")),
          ),
        ),
        section("Limits and the sandbox", h("p", "Spending limits, a model for each role and the sandbox are set in ", opener(view, "study.toml", "study.toml", "link"), ". A saved change counts at once.")),
      ),
    ),
  );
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
    return [
      h(
        "header.header",
        h("strong.name.clip", { title: view.get("_place").study }, page.name),
        tabs(view),
        h("span.note.spent", { title: "What the study has spent on models, and its limit" }, page.spending.text),
        button(page.model ? "Set-up" : "Set-up: no model yet", () => view.keep({ setUp: !view.local.setUp }), page.model ? "quiet" : "notice", {
          "aria-expanded": !!view.local.setUp,
          title: `${page.model ?? "No model"}, as ${view.get("author")}`,
        }),
      ),
      view.local.setUp && setUp(view),
      Object.keys(TABS).map((name) => pane(view, name)),
    ];
  },
  (view) => {
    if (view.draft("author")) view.set("author", view.draft("author"));
    view.el.addEventListener("click", (event) => event.target.closest("[role=tab]") && view.keep({ setUp: false }));
  },
);
