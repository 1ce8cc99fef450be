// What all views share: drawing from the model, calling the kernel, drafts, errors and the lines of jobs.
import { h, patch } from "./dom.js";

export { h };

const PATIENCE_MS = 30000;
const LOST = "The kernel was restarted. Run this cell again; runs, comments and drafts are all kept.";
const SILENT = "The kernel has not answered yet. If it was restarted, run this cell again: nothing is lost.";

/** An anywidget module. `draw(view)` gives the content; `start(view)` runs once, before it. */
export function define(label, draw, start) {
  return { render: (context) => new View(context, label, draw, start).dispose };
}

class View {
  local = {};
  error = "";
  #waiting = new Map();
  #queued = false;
  #lost = false;
  #errors = 0; // how many have been shown
  #failures = []; // the ids of the failed jobs, the one that this page learnt of last coming first

  constructor({ model, el, host }, label, draw, start) {
    Object.assign(this, { model, el, host, label, content: draw });
    el.classList.add("as-host", "tex2jax_ignore", "mathjax_ignore");
    // In a notebook, x would cut the cell and 1 would make it a heading.
    el.dataset.lmSuppressShortcuts = "true";
    el.addEventListener("contextmenu", (event) => event.stopPropagation());
    model.on("change", () => this.draw());
    model.on("msg:custom", (reply) => this.#waiting.get(reply.call)?.(reply));
    const kernel = model.widget_manager?.kernel;
    const watch = (_, status) => {
      if (["restarting", "autorestarting", "dead"].includes(status)) this.#lost = true;
      if (this.#lost) this.draw();
    };
    kernel?.statusChanged.connect(watch);
    this.dispose = () => void kernel?.statusChanged.disconnect(watch);
    start?.(this);
    this.#paint();
  }

  get page() {
    return this.model.get("_page");
  }

  get(name) {
    return this.model.get(name);
  }

  set(name, value) {
    this.model.set(name, value);
    this.model.save_changes();
  }

  /** Changes what only this front end knows. */
  keep(values) {
    Object.assign(this.local, values);
    this.draw();
  }

  draw() {
    if (this.#queued) return;
    this.#queued = true;
    queueMicrotask(() => this.#paint());
  }

  #paint() {
    this.#queued = false;
    const problems = [this.#lost && !this.get("_linked") && LOST, this.get("_problem")];
    const frame = h(
      "section.view",
      { "aria-label": this.label, class: this.#lost && "lost" },
      // A new key replays the flash, so the same error twice is seen twice.
      this.error &&
        h(
          ".banner.bad.fresh",
          { key: this.#errors, role: "alert" },
          h("span", this.error),
          button("Close", () => this.fail(""), "quiet"),
        ),
      problems.map((problem) => problem && h(".banner.bad", { role: "alert" }, h("span", problem))),
      this.#failedJobs(),
      h(
        ".jobs",
        { "aria-live": "polite" },
        this.get("_jobs").map((job) => !job.failed && jobLine(this, job)),
      ),
      h(
        ".content",
        { inert: this.#lost },
        Object.keys(this.page).length ? this.content(this) : h("p.empty", "Loading…"),
      ),
    );
    patch(this.el, [frame]);
    this.painted?.();
  }

  /** The newest is on top, and its new key scrolls the list back there. */
  #failedJobs() {
    const failed = new Map(this.get("_jobs").filter((job) => job.failed).map((job) => [job.id, job]));
    const known = this.#failures.filter((id) => failed.has(id));
    const ids = [...[...failed.keys()].filter((id) => !known.includes(id)), ...known];
    this.#failures = ids;
    const closeAll = button("Close all", () => this.call("clear_jobs", { ids }), "quiet");
    return [
      h(".jobs", { key: ids[0] }, ids.map((id) => jobLine(this, failed.get(id)))),
      ids.length > 1 && h(".strip.tally", h("span.note.grow", `${ids.length} errors, the newest first`), closeAll),
    ];
  }

  fail(message) {
    if (message) this.#errors++;
    this.error = message;
    this.draw();
  }

  /** Resolves with `{value}` or `{error}`, and shows nothing. */
  request(action, values = {}, buffers = []) {
    const call = Math.random().toString(36).slice(2);
    return new Promise((resolve) => {
      const timer = setTimeout(() => this.fail(SILENT), PATIENCE_MS);
      this.#waiting.set(call, (reply) => {
        clearTimeout(timer);
        this.#waiting.delete(call);
        if (this.error === SILENT) this.fail("");
        resolve(reply);
      });
      this.model.send({ call, action, values }, undefined, buffers);
    });
  }

  /** Asks the kernel to do something, and shows its error. Resolves with whether it was done. */
  async call(action, values, buffers) {
    this.el.classList.add("as-asking");
    const before = this.#errors;
    const { error } = await this.request(action, values, buffers);
    this.el.classList.remove("as-asking");
    if (error || before === this.#errors) this.fail(error ?? ""); // an error that came meanwhile is still unread
    return !error;
  }

  /** What was typed and not yet sent. It outlives the tab and the kernel. */
  draft(name) {
    this.drafts ??= {};
    if (!(name in this.drafts))
      this.drafts[name] = JSON.parse(this.#storage((s, key) => s.getItem(key), name) ?? "null");
    return this.drafts[name];
  }

  setDraft(name, value) {
    (this.drafts ??= {})[name] = value || null;
    this.#storage((s, key) => (value ? s.setItem(key, JSON.stringify(value)) : s.removeItem(key)), name);
    this.draw();
  }

  #storage(use, name) {
    try {
      return use(localStorage, `ascientist:${this.get("_place").study}:${name}`);
    } catch {
      return null; // it is full, or not allowed here
    }
  }
}

export function button(label, onclick, kind, props) {
  return h("button.button", { type: "button", class: kind, onclick, ...props }, label);
}

/** Leads to a record, in another view where there is one. */
export function link(view, tab, id, text = id) {
  if (!view.get("_linked") && tab !== view.label.toLowerCase()) return h("span", text);
  return h("button.link", { type: "button", onclick: () => view.call("go", { tab, id }) }, text);
}

function jobLine(view, job) {
  const bad = job.failed;
  const made = job.made.map(({ tab, id }, index) => [index ? ", " : "made ", link(view, tab, id)]);
  return h(
    ".banner",
    { key: job.id, class: bad ? "bad" : job.live ? "busy" : "good", role: bad ? "alert" : null },
    job.live && h("span.spinner", { "aria-hidden": true }),
    h(
      "span",
      h("strong", job.title, ": "),
      bad ? job.reason : job.live ? job.activity || "Starting" : [made, job.more ? ` and ${job.more} more` : ""],
      job.notices.length > 0 &&
        h(
          "details.notices",
          h("summary", "Notes"),
          job.notices.map((text) => h("p", text)),
        ),
    ),
    bad && button("Try again", () => view.call("retry_job", { id: job.id }), "quiet"),
    job.live
      ? button("Stop", () => view.call("cancel", { id: job.id }), "quiet", { "aria-label": `Stop ${job.title}` })
      : button("Close", () => view.call("clear_job", { id: job.id }), "quiet"),
  );
}
