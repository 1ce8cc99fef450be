import { count, empty, onward, opener, picker, section, titled } from "./parts.js";
import { chooser, dropping } from "./upload.js";
import { button, define, h, link } from "./view.js";
import { welcome } from "./welcome.js";

const KINDS = "PDF, LaTeX, Markdown, text, or a BibTeX, RIS, PubMed, EndNote or CSL-JSON export";

function field(view, name, label, placeholder, ...controls) {
  const oninput = (event) => view.setDraft(name, event.target.value);
  // A pasted column of identifiers would lose its line ends in a one-line field.
  const onpaste = (event) => {
    event.preventDefault();
    const pasted = event.clipboardData
      .getData("text")
      .trim()
      .replace(/\s*\n\s*/g, " ");
    event.target.setRangeText(pasted, event.target.selectionStart, event.target.selectionEnd, "end");
    oninput(event);
  };
  return [
    h("input.grow", { "aria-label": label, placeholder, value: view.draft(name) ?? "", oninput, onpaste }),
    controls,
  ];
}

function adder(view) {
  const onsubmit = async (event) => {
    event.preventDefault();
    if (await view.call("add", { text: view.draft("sources") ?? "" })) view.setDraft("sources", null);
  };
  const add = h("button.button", { disabled: !view.draft("sources") }, "Add");
  return h(
    "form.actions.grow",
    { onsubmit },
    field(view, "sources", "Identifiers", "Paste arXiv ids, DOIs or URLs", add),
  );
}

function searcher(view) {
  const text = view.draft("words") ?? "";
  const own = view.page.total > 0;
  const onsubmit = (event) => {
    event.preventDefault();
    view.call(own ? "search" : "find", { text });
  };
  const find = button("Find online", () => view.call("find", { text }), null, {
    disabled: !text,
    title: "Sends these words to arXiv, Semantic Scholar, OpenAlex, Crossref and PubMed",
  });
  const search = own && h("button.button", { disabled: !text }, "Search these papers");
  return h("form.actions.grow", { onsubmit }, field(view, "words", "Topic", "A topic or a question", search, find));
}

function found(view, { rows, notices }) {
  const item = (paper) =>
    h(
      "li.card",
      h(
        ".line",
        h("strong", paper.title),
        button(paper.added ? "In the study" : "Add", () => view.call("add", { text: paper.identifier }), null, {
          disabled: paper.added || !paper.identifier,
          "aria-label": paper.added ? null : `Add ${paper.title}`,
        }),
      ),
      h("p.note", paper.note),
      h("p", paper.abstract),
    );
  return h(
    ".detail",
    h(
      ".line",
      h("h3", "Found online"),
      button("Close", () => view.call("forget", { task: "find_papers" }), "quiet"),
    ),
    notices.map((text) => h("p.note", text)),
    rows.length ? h("ul.plain", rows.map(item)) : h("p", "Nothing was found. Try fewer or other words."),
  );
}

function detail(view, paper) {
  const idea = ({ id, name, hypothesis }) => h("li", link(view, "ideas", id, name), h("p.note", hypothesis));
  const passage = (hit) => h("blockquote", h("p.note", hit.section), h("p", hit.text));
  return h(
    "article.detail",
    { key: paper.id },
    h("p.note", [paper.id, paper.identifier].filter(Boolean).join(" · ")),
    h("h3", paper.title),
    h("p.note", paper.byline),
    h(
      ".actions",
      paper.file && opener(view, "Open the paper", paper.file),
      !paper.ideas.length &&
        (view.local.removing === paper.id
          ? button("Remove it and its file", () => view.call("remove", { id: paper.id }), "danger")
          : button("Remove…", () => view.keep({ removing: paper.id }), "quiet")),
    ),
    !paper.full_text && h("p.callout.warn", "Only its title and abstract are known. Drop its PDF here for the rest."),
    paper.passages.length > 0 && section("Passages that match", paper.passages.map(passage)),
    section(
      "Ideas that it inspired",
      paper.ideas.length
        ? [
            h("ul.plain", paper.ideas.map(idea)),
            paper.more > 0 && h("p.note", `For ${paper.more} more, search the ideas for ${paper.id}.`),
          ]
        : h(".actions", h("span.note", "None yet."), onward(view, "ideas", "Go on to ideas")),
    ),
    paper.abstract && section("Abstract", h("p.prose", paper.abstract)),
  );
}

export default define("Papers", (view) => {
  const page = view.page;
  const choose = chooser(view, "add_dropped", "Choose files", page.total ? null : "primary");
  const list = h(
    ".list",
    h(
      ".strip",
      h(
        "span.note",
        page.searched === false
          ? `${count(page.total, "paper")} · drop more here`
          : `${count(page.rows.length, "paper")} found. ${page.searched}`,
      ),
      page.searched !== false && button("Show all", () => view.call("forget", { task: "search_papers" }), "quiet"),
    ),
    picker(view, "Papers", page.rows, (row) => titled(row, row.ideas > 0 && h("span.note.unbroken", count(row.ideas, "idea")))),
  );
  return h(
    ".content",
    dropping(view, "add_dropped"),
    h(".toolbar", page.total > 0 && choose, adder(view), searcher(view)),
    page.total
      ? h(".split", list, page.found ? found(view, page.found) : page.paper && detail(view, page.paper))
      : page.found
        ? found(view, page.found)
        : page.welcome
          ? welcome(view, page.welcome, KINDS)
          : empty(
              "Start with a few papers",
              `Drop files or folders here: ${KINDS}. Ideas come from pairs of papers, so add at least two.`,
              choose,
            ),
  );
});
