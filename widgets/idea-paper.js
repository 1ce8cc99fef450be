// A source paper, read beside its idea.
import { opener, section } from "./parts.js";
import { button, h, link } from "./view.js";

export async function openPaper(view, id) {
  const idea = view.get("current");
  const { value, error } = await view.request("paper", { id });
  if (error) view.fail(error);
  else view.keep({ reading: { idea, paper: value } });
}

export function closePaper(view) {
  view.keep({ reading: null });
  queueMicrotask(() => view.el.querySelector("[role=listbox]")?.focus({ preventScroll: true }));
}

/** The paper that is open. It stays so for another idea only if that came from it too. */
export function paperInView(view) {
  const { reading } = view.local;
  const { idea } = view.page;
  if (reading && idea?.id !== reading.idea && !idea?.papers.some(({ id }) => id === reading.paper.id)) view.local.reading = null;
  return view.local.reading?.paper;
}

export function paperPane(view, paper) {
  const part = ({ title, paragraphs }) => {
    const text = paragraphs.map((paragraph) => h("p.paragraph", paragraph));
    return title ? section(title, text) : text;
  };
  return h(
    "aside.detail.reading",
    { key: paper.id, "aria-label": "The paper", tabindex: -1, mounted: (element) => queueMicrotask(() => element.focus({ preventScroll: true })) },
    h(
      ".line",
      h("p.note", link(view, "papers", paper.id), paper.identifier && ` · ${paper.identifier}`),
      button("Close the paper", () => closePaper(view), "quiet", { title: "Esc" }),
    ),
    h("h3", paper.title),
    h("p.note", paper.byline),
    paper.file && h(".actions", opener(view, "Open its file", paper.file)),
    !paper.full_text && h("p.callout.warn", "Only its title and abstract are known. Drop its PDF under Papers for the rest."),
    h("div", paper.parts.map(part)),
    paper.cut && h("p.callout", "The paper goes on. Open its file for the rest."),
  );
}
