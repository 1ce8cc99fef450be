// Each metric by setting and category. The tables are read from the run's trials, so they are fetched on request.
import { button, h } from "./view.js";

function table({ caption, head, rows }) {
  const cell = (value) => h("td", value.best ? h("strong", value.text) : (value.text ?? value));
  const names = head.map((name) => h("th", name));
  const lines = rows.map((row) => h("tr", row.map(cell)));
  return [h(".wide", h("table.results", h("tr", names), lines)), h("p.note.small", caption)];
}

function exhibit({ heading, tables, sentences, picture }) {
  return h(
    "div",
    h("p", h("strong", heading)),
    tables.map(table),
    h("p", sentences.join(" ")),
    picture && [h("img.picture", picture), h("p.note.small", `${picture.alt}.`)],
  );
}

export function bySetting(view, { id, key }) {
  const shown = view.local.settings?.key === key ? view.local.settings.exhibits : null;
  const show = async () => {
    const { value, error } = await view.request("by_setting", { id });
    view.fail(error ?? "");
    view.keep({ settings: value && { key, exhibits: value } });
  };
  const hide = () => view.keep({ settings: null });
  return h(
    "div",
    h(".actions", shown ? button("Hide the tables", hide, "quiet") : button("Show all results as tables", show)),
    shown && (shown.length ? shown.map(exhibit) : h("p.note", "Its claims have all its results.")),
  );
}
