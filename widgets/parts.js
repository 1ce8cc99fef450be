// Small pieces that several views draw.
import { button, h } from "./view.js";

export const STATES = { done: "done", busy: "under way", yours: "waits for you", stopped: "stopped here", later: "to come" };
export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const badge = ({ text, tone }) => h("span.badge", { class: tone }, text);
export const section = (title, ...content) => h("section.section", h("h4", title), content);
export const bullets = (items) =>
  h(
    "ul",
    items.map((item) => h("li", item)),
  );

export function empty(title, advice, ...controls) {
  return h(".empty", h("h3", title), h("p", advice), h(".actions", controls));
}

/** A way on to another view, where there is one. */
export function onward(view, tab, label) {
  return view.get("_linked") && button(label, () => view.call("go", { tab }), "primary");
}

export function when(time) {
  const shown = new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  return h("time.note", { datetime: time }, shown);
}

export function remark({ author, time, text }, note) {
  return h(
    "li.remark",
    h("div", h("strong", author), " ", when(time), note && h("span.note", ` · ${note}`)),
    h("p.prose", text),
  );
}

export function meter(label, text, value, max) {
  return h(
    ".meter",
    h("span.note", label),
    h("strong", text),
    h("progress", { value, max: max || 1, "aria-label": label }),
  );
}

/** A row of stages, each with one of the STATES. */
export function stages(steps) {
  const step = ({ name, state }) => h("li", { class: state, "aria-label": `${name}: ${STATES[state]}` }, name);
  return h("ol.steps", { "aria-label": "Stages" }, steps.map(step));
}

/** Lines of code as `[mark, text]`, where "~" stands for lines left out and "@" names a file or a place. */
export function diff(lines, coloured = true) {
  const tags = { "+": "ins", "-": "del", "=": "span", "@": "span.gap" };
  const line = ([mark, text]) => (mark === "~" ? h("span.gap", "⋯") : h(coloured ? tags[mark] : "span", text || " "));
  return h("pre.diff", lines.map(line));
}

export function choice(label, value, options, onchange) {
  const items = Object.entries(options).map(([key, text]) => h("option", { value: key }, text));
  return h(
    "label.choice",
    h("span", label),
    h("select", { value, onchange: (event) => onchange(event.target.value) }, items),
  );
}

/** A box for a comment or the like. Its text is a draft until the kernel has taken it. */
export function composer(view, name, { label, placeholder, send, verb, kind }, ...others) {
  const text = view.draft(name) ?? "";
  const submit = async () => {
    if (!text.trim() || view.local.sending === name) return;
    view.keep({ sending: name });
    const sent = await send(text);
    if (sent && view.draft(name) === text) view.setDraft(name, null);
    view.keep({ sending: null });
  };
  const onkeydown = (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    submit();
  };
  const oninput = (event) => view.setDraft(name, event.target.value);
  return h(
    ".composer",
    h("textarea", { key: name, rows: 2, "aria-label": label, placeholder, value: text, oninput, onkeydown }),
    h(".actions", button(verb, submit, kind, { disabled: !text.trim(), title: "Ctrl+Enter" }), others),
  );
}

/** A list of records, of which the model's `current` is one. The arrow keys move through it. */
export function picker(view, label, rows, content) {
  const index = rows.findIndex((row) => row.id === view.get("current"));
  const onkeydown = (event) => {
    const step = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 }[event.key];
    if (!step || event.target !== event.currentTarget) return;
    event.preventDefault();
    if (!rows[index + step]) return;
    view.set("current", rows[index + step].id);
    event.currentTarget.children[index + step].scrollIntoView({ block: "nearest" });
  };
  const option = (row, place) =>
    h(
      ".row",
      { role: "option", "aria-selected": place === index, onclick: () => view.set("current", row.id) },
      content(row),
    );
  return h(".rows", { role: "listbox", tabindex: 0, "aria-label": label, onkeydown }, rows.map(option));
}

export function titled({ id, title, note }, mark) {
  return [h(".title", title), h(".line", h("span.note.clip", note ? `${id} · ${note}` : id), mark)];
}

/** The path by which JupyterLab knows a file of the study, or null where it cannot see the file. */
export function pathInJupyter(view, file) {
  const { study, home } = view.get("_place");
  const config = JSON.parse(document.getElementById("jupyter-config-data")?.textContent ?? "{}");
  const root = `${config.serverRoot?.replaceAll("\\", "/").replace(/^~/, home).replace(/\/$/, "")}/`;
  const path = `${study}/${file}`;
  return path.startsWith(root) ? path.slice(root.length) : null;
}

/**
 * Opens a file of the study in a JupyterLab tab, or gives its path where no JupyterLab can see it.
 * JupyterLab asks first unless it trusts every cell, so the workbench notebook has no Markdown cell.
 */
export function opener(view, label, file, kind) {
  const path = pathInJupyter(view, file);
  if (path === null) return h("span.note", `${label}: `, h("code", `${view.get("_place").study}/${file}`));
  const args = { path, kernelPreference: { shouldStart: false, shouldReuse: false } };
  if (file.endsWith(".py")) args.factory = "Editor";
  if (/^(runs|searches)\/[^/]+\/report\.html$/.test(file)) {
    // JupyterLab lets no page in its HTML viewer link to a file. In its Markdown preview, such a link opens a tab.
    Object.assign(args, { path: path.replace(/html$/, "md"), factory: "Markdown Preview" });
  }
  const command = { "data-commandlinker-command": "docmanager:open", "data-commandlinker-args": JSON.stringify(args) };
  return h(
    "button",
    { type: "button", class: kind === "link" ? kind : ["button", kind], title: file, ...command },
    label,
  );
}
