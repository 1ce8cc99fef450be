// The form that starts an exploration. It says what a model would be shown, and asks before anything is sent.
import { button, h } from "./view.js";

const DECLARED = ["cluster", "weights", "randomised"];
const MOST_CODEBOOK = 5 * 1024 * 1024;
const EXAMPLE = `claims:
  - {test: association, outcome: weight, predictor: age, direction: positive}
  - {test: groups, outcome: weight, by: diet, treatment: new, baseline: usual}`;

async function textOf(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return new TextDecoder("utf-16le").decode(bytes);
  if (bytes.includes(0) || /\.(pdf|docx?|xlsx?|ods)$/i.test(file.name)) return null;
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder("windows-1252").decode(bytes);
  }
}

function codebook(view, text, write) {
  const read = async (file) => {
    const content = file.size > MOST_CODEBOOK ? null : await textOf(file).catch(() => null);
    if (content === null) return view.fail(`${file.name} is no plain text of up to 5 MB. Save the codebook as text, Markdown, CSV or JSON, or paste it.`);
    write(content);
  };
  const ondrop = (event) => {
    const [file] = event.dataTransfer.files;
    if (!file) return;
    event.preventDefault();
    event.stopPropagation(); // or it would be added as a table
    view.keep({ dragged: false });
    read(file);
  };
  const placeholder = "What the columns mean. Paste it, or drop a text file on this field.";
  return h("label.field", { ondrop }, h("span", "Codebook", h("span.note", " (optional, for the model)")), h("textarea", { rows: 2, placeholder, value: text, oninput: (event) => write(event.target.value) }));
}

function disclosure(model, name, statedFirst) {
  const shown = statedFirst
    ? `the names of the columns and categories in ${name}, and no row`
    : `values from the open rows of ${name}: a summary of each column, and whatever its cells print. It is sent no sealed row`;
  return [h("strong", model), ` will be shown ${shown}. It also reads your question, your codebook and the abstracts of the study's papers.`];
}

export function tableForm(view, table, close) {
  const { id: name, exploration: earlier } = table;
  const { model } = view.page;
  const before = { cluster: earlier && (earlier.cluster ?? "none"), weights: earlier?.weights, randomised: earlier?.randomised[0] };
  const text = (key) => view.draft(`table:${name}:${key}`) ?? before[key] ?? "";
  const write = (key) => (value) => view.setDraft(`table:${name}:${key}`, value);
  const typed = (key) => ({ value: text(key), oninput: (event) => write(key)(event.target.value) });
  // What was declared earlier still holds, so only a change is sent.
  const changed = (key) => (text(key) === before[key] ? "" : text(key));
  const form = () => ({
    ...Object.fromEntries(["question", "codebook", "budget"].map((key) => [key, text(key)])),
    ...Object.fromEntries(DECLARED.map((key) => [key, changed(key)])),
  });
  const column = (key, label, about, firsts) => {
    // An earlier cluster may be a derived column, such as the periods of a series.
    const names = new Set([...(before[key] && before[key] !== "none" ? [before[key]] : []), ...table.columns]);
    const options = [...firsts.filter(([value]) => value || !before[key]), ...[...names].map((each) => [each, each])];
    const items = options.map(([value, words]) => h("option", { value }, words));
    const list = `as-${key}-${name}`;
    const control = table.has_more_columns
      ? [h("input", { ...typed(key), list, placeholder: firsts[0][1], "aria-label": label }), h("datalist", { id: list }, items)]
      : h("select", { ...typed(key), "aria-label": label }, items);
    return h("label.field", h("span", label), control, h("span.note.small", about));
  };
  const mustState = table.too_few_rows || (earlier && !earlier.is_sealed);
  const mayState = table.too_small && !earlier;
  const statedFirst = !!(mustState || (mayState && view.local.statedFirst === name));
  // An agreement is no draft: it is given anew for each table, model and kind of showing.
  const terms = JSON.stringify([name, model, statedFirst]);
  const agreed = view.local.agreed === terms;
  const start = async (action, values) => {
    const done = await view.call(action, { name, form: form(), ...values });
    if (done) view.keep({ agreed: null, again: null, opening: action === "explore_by_hand" && { name, after: earlier?.id } });
  };
  const onsubmit = (event) => {
    event.preventDefault();
    if (agreed) start("explore", { agreed_to: model, stated_first: statedFirst });
  };
  const tick = (checked, change, label) => h("label.choice.wrapping", h("input", { type: "checkbox", checked, onchange: (event) => change(event.target.checked) }), label);
  const idle = { disabled: table.busy };
  return h(
    "form.table-form",
    { onsubmit },
    !earlier && !statedFirst &&
      h("p.prose", "A random 30% of the rows are sealed. The rest can be explored freely, by a model or by you. You then choose among the ideas, and they are tested once on the sealed rows."),
    (mustState || mayState) &&
      h(
        ".callout.warn",
        h("p", table.too_small ?? `${name} is too small to seal.`, " Hypotheses that are stated before anyone looks can be tested on all its rows. Such a finding can be confirmed, but not established."),
        !mustState && tick(statedFirst, (on) => view.keep({ statedFirst: on && name }), "State the hypotheses first. Or else choose another cluster below."),
      ),
    h("label.field", h("span", "Question", h("span.note", " (optional)")), h("input", { ...typed("question"), placeholder: "What do you want to know?" })),
    model && codebook(view, text("codebook"), write("codebook")),
    h(
      ".table-fields",
      column("cluster", "Cluster", "Marks rows that belong together, such as one patient's visits.", [["", "Automatic"], ["none", "None: all rows are independent"]]),
      column("weights", "Weights", "A survey's weights, which every test then uses.", [["", "None"]]),
      column("randomised", "Randomised", 'A treatment that you assigned at random. Only it is said to "cause".', [["", "None"]]),
      model && h("label.field", h("span", "Budget"), h("input", { ...typed("budget"), inputmode: "decimal", placeholder: "optional", "aria-label": "Budget" }), h("span.note.small", "The most that the model may cost, in US dollars.")),
    ),
    earlier?.is_sealed && changed("cluster") && h("p.callout.warn", "Another cluster divides the rows anew. Some that were open become sealed, which counts as a look, and the ideas so far can no longer be tested together."),
    model
      ? h(
          ".callout.busy",
          table.needs_agreement && h("p", h("strong", "Nothing was sent, since this model needs your agreement.")),
          h("p", disclosure(model, name, statedFirst)),
          tick(agreed, (on) => view.keep({ agreed: on && terms }), "I agree to that"),
        )
      : h("p.note", 'No model is set. You can do without one, or give one under "Set-up".'),
    h(
      ".actions",
      model && h("button.button.primary", { disabled: !agreed || table.busy }, statedFirst ? "Have the model state hypotheses" : "Explore with the model"),
      !statedFirst && button("Explore it myself", () => start("explore_by_hand"), model ? null : "primary", idle),
      !statedFirst && h("span.note", "opens a notebook of the open rows, and sends nothing."),
      close && button("Cancel", close, "quiet"),
    ),
    statedFirst && [
      h("label.field", h("span", "Your own hypotheses", h("span.note", ` (the columns are ${table.columns.join(", ")})`)), h("textarea.own-cell", { ...typed("hypotheses"), rows: 4, spellcheck: "false", placeholder: EXAMPLE })),
      h(".actions", button("Add them as ideas", () => start("state_first", { hypotheses: text("hypotheses") }), model ? null : "primary", { disabled: table.busy || !text("hypotheses").trim() })),
    ],
  );
}
