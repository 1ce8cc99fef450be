// One idea in full, and the form that edits it.
import { openPaper } from "./idea-paper.js";
import { bullets, composer, remark, section, when } from "./parts.js";
import { picture } from "./picture.js";
import { button, h, link } from "./view.js";

const NEW_IDEA = [
  { key: "name", label: "Name", text: "", about: "a few words" },
  { key: "hypothesis", label: "Hypothesis", text: "", about: "one sentence that an experiment could show to be false" },
  { key: "description", label: "Description", text: "", about: "all else that the planner should know" },
];

const ORIGINS = { papers: "drawn from papers", added: "written by a person", direction: "drawn from gaps in the papers" };
const originOf = ({ origin }) => (Object.hasOwn(ORIGINS, origin ?? "") ? ORIGINS[origin] : origin);

function stars(view, idea) {
  const own = idea.ratings[view.get("author")] ?? 0;
  const star = (number) =>
    h(
      "button.star",
      {
        type: "button",
        class: number <= own && "lit",
        "aria-label": `Rate ${number} of 5`,
        "aria-pressed": number === own,
        onclick: () => view.call("rate", { id: idea.id, stars: number === own ? null : number }),
      },
      number <= own ? "★" : "☆",
    );
  const others = Object.entries(idea.ratings).filter(([author]) => author !== view.get("author"));
  return h(
    "span.rating",
    { role: "group", "aria-label": "Your rating" },
    [1, 2, 3, 4, 5].map(star),
    h("span.note", others.map(([author, number]) => `${author} ★${number}`).join(", ")),
  );
}

function changes(view, { from, fields }) {
  const part = ([mark, text]) => (mark === "=" ? text : h(mark === "+" ? "ins" : "del", text));
  return h(
    "details.card",
    { open: true },
    h("summary", "What changed from ", link(view, "ideas", from)),
    fields.length
      ? fields.map(({ label, parts }) => section(label, h("p.prose", parts.map(part))))
      : h("p", "Nothing."),
  );
}

function source(view, id, title) {
  return h("button.link", { type: "button", title: "Read it beside the idea", onclick: () => openPaper(view, id) }, title);
}

function novelty(view, { status, explanation, unreached, nearest }) {
  const near = (hit) =>
    h(
      "li",
      hit.paper ? source(view, hit.paper, hit.title) : h("strong", hit.title),
      h("span.note", ` ${[hit.year, hit.source, hit.url].filter(Boolean).join(" · ")}`),
      h("p.note", hit.passage),
    );
  return section(
    `Novelty: ${status}`,
    h("p.prose", explanation),
    h("p.note", unreached.map((why) => `${why}.`).join(" ")),
    h("ul.plain", nearest.map(near)),
  );
}

function relatives(view, title, tab, items) {
  const item = ({ id, name, depth = 0, origin }) =>
    h(
      "li",
      { style: `margin-left:${depth * 1.1}em` },
      depth > 0 && "↳ ",
      tab === "papers" ? source(view, id, name) : link(view, tab, id, name),
      h("span.note", ` ${[id, originOf({ origin })].filter(Boolean).join(" · ")}`),
    );
  return items.length > 0 && section(title, h("ul.plain.tight", items.map(item)));
}

function thread(view, idea, work) {
  const box = {
    label: "Comment",
    placeholder: "What should change, or what must the planner know?",
    verb: "Comment",
    send: (text) => view.call("comment", { id: idea.id, text }),
  };
  const unsent = view.draft(`comment:${idea.id}`)?.trim();
  const revise = async () => {
    if (unsent && !(await box.send(unsent))) return;
    view.setDraft(`comment:${idea.id}`, null);
    work("revise_idea")();
  };
  return section(
    "Comments",
    h(
      "ul.plain",
      idea.comments.map((comment) => remark(comment)),
    ),
    composer(
      view,
      `comment:${idea.id}`,
      box,
      button("Revise with my comments", revise, null, { disabled: !idea.comments.length && !unsent }),
    ),
  );
}

function toItsTable(view, { exploration, experiments }) {
  const go = () => view.call("go", { tab: "tables", id: exploration });
  return view.get("_linked") && button(experiments.length ? "See it under Tables" : "Test it under Tables", go, "primary");
}

export function ideaDetail(view, idea) {
  const { id } = idea;
  const work = (task) => () => view.call("work_on", { task, ids: [id] });
  const toggle = (action, on, words, kind) =>
    button(words[+on], () => view.call(action, { ids: [id], on: !on }), on && kind, { "aria-pressed": on });
  const text = (value) => (Array.isArray(value) ? bullets(value) : h("p.prose", value));
  return h(
    "article.detail",
    { key: id, "aria-label": "The idea" },
    h("p.note", [id, originOf(idea)].filter(Boolean).join(" · "), idea.created && [" · ", when(idea.created)]),
    h("h3", idea.name),
    h("p.lead", idea.hypothesis),
    h(
      ".actions",
      toggle("select", idea.selected, ["Select", "✓ Selected"], "on"),
      toggle("dismiss", idea.dismissed, ["Dismiss", "Dismissed"], "off"),
      stars(view, idea),
      h("span.grow"),
      button("Edit", () => view.keep({ editing: id }), null, { disabled: !!idea.replaced_by }),
      idea.exploration ? toItsTable(view, idea) : button("Plan it", work("plan"), "primary"),
    ),
    idea.exploration && !idea.experiments.length && h("p.note", "It needs no planner. The selected ideas of its table are tested together under Tables, in one look."),
    idea.replaced_by && h("p.callout.warn", "This is an older version of ", link(view, "ideas", idea.replaced_by), "."),
    idea.duplicate_of &&
      h(
        "p.callout.warn",
        "This looks like a duplicate of ",
        link(view, "ideas", idea.duplicate_of),
        ", so the list leaves it out. ",
        button("It is no duplicate", () => view.call("unfold", { id }), "quiet"),
      ),
    h(
      "div",
      idea.notes.map((note) => h("p.callout", note)),
    ),
    h(
      ".columns",
      h(
        "div",
        idea.changes && changes(view, idea.changes),
        idea.plot && picture(idea.plot),
        h(
          "div",
          idea.sections.map(([label, value]) => section(label, text(value))),
        ),
        idea.scores && section("A model's opinion", h("p.prose", idea.scores)),
        idea.novelty && novelty(view, idea.novelty),
      ),
      h(
        "div",
        relatives(view, "Source papers", "papers", idea.papers),
        thread(view, idea, work),
        relatives(view, "Plans", "plans", idea.experiments),
        relatives(view, "Parents", "ideas", idea.ancestors),
        relatives(view, "Children", "ideas", idea.children),
        relatives(view, "Duplicates", "ideas", idea.duplicates),
        section(
          "Take it further",
          h(
            ".actions",
            !idea.exploration && button("Simplify", work("simplify_idea")),
            !idea.exploration && button("Develop", work("develop_idea"), null, {
              title: "Motivation, method, details and expected outcomes",
            }),
            button("Check novelty", work("check_novelty"), null, {
              title: "Sends its wording to the scholarly services",
            }),
          ),
        ),
      ),
    ),
  );
}

/** For `idea`, or with none for a new one. Only the fields that were changed are sent. */
export function ideaForm(view, idea) {
  const name = `idea:${idea?.id ?? "new"}`;
  const texts = view.draft(name) ?? {};
  const close = () => {
    view.setDraft(name, null);
    view.keep({ editing: null });
  };
  const save = async (id) => (await view.call("save", { id, texts })) && close();
  const field = ({ key, label, text, list, about }, index) => {
    const value = texts[key] ?? text;
    const oninput = (event) => view.setDraft(name, { ...texts, [key]: event.target.value });
    const rows = key === "name" ? 1 : Math.min(10, 1 + value.split("\n").length + Math.floor(value.length / 90));
    const mounted = (element) => index || queueMicrotask(() => element.focus());
    return h(
      "label.field",
      h("span", label, h("span.note", about ? ` (${about})` : list && " (one on each line)")),
      h("textarea", { rows, value, oninput, mounted }),
    );
  };
  const newer = idea?.replaced_by;
  return h(
    "form.detail",
    { key: name, onsubmit: (event) => event.preventDefault() },
    h("h3", idea ? `Edit ${idea.id}` : "Write your own idea"),
    h("p.note", idea && "Saving makes a new version, which keeps the comments. The old one stays."),
    newer &&
      h(
        "p.callout.warn",
        { role: "alert" },
        `Someone has made a newer version, ${newer}. The fields that you changed can go on top of it.`,
      ),
    h("div", (idea?.form ?? NEW_IDEA).map(field)),
    h(
      ".actions",
      button(newer ? `Save on top of ${newer}` : "Save idea", () => save(newer ?? idea?.id ?? null), "primary"),
      button("Discard", close, "quiet"),
    ),
  );
}
