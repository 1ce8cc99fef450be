// The list of ideas. It draws only the rows in sight, and fetches them from the kernel a block at a time.
import { h } from "./view.js";

const HEIGHT = 66;
const BLOCK = 40;
const SPARE = 6;

export class IdeaList {
  #rows = new Map(); // by position; those of an older edition are shown until the new ones come
  #asked = new Set();
  #edition = null;
  #followed = null;

  constructor(view) {
    this.view = view;
  }

  /** The row of the idea in view, which is ahead of the kernel's page while keys are held down. */
  get current() {
    return this.#rows.get(this.position);
  }

  get position() {
    const { page } = this.view;
    const id = this.view.get("current");
    if (page.idea?.id === id) return page.position;
    for (const [position, row] of this.#rows) if (row.id === id) return position;
    return null;
  }

  /** With `ticking`, the rows that it passes are ticked. */
  async move(step, ticking = false) {
    const position = Math.max(0, Math.min(this.view.page.listed - 1, (this.position ?? -1) + step));
    if (!this.#rows.has(position)) await this.#fetch(Math.floor(position / BLOCK));
    const row = this.#rows.get(position);
    if (!row) return;
    if (ticking) this.view.ticks.extendTo(row.id);
    this.view.set("current", row.id);
  }

  async #fetch(block) {
    const edition = this.#edition;
    this.#asked.add(block);
    const { value } = await this.view.request("rows", { start: block * BLOCK, count: BLOCK });
    if (edition !== this.#edition) return;
    value?.forEach((row, index) => this.#rows.set(block * BLOCK + index, row));
    this.view.draw();
  }

  /** Brings the idea in view into sight when it changes, and leaves the scrolling alone otherwise. */
  follow() {
    const { element, position } = this;
    const mark = `${this.view.get("current")} ${this.view.page.query} ${this.view.get("show")} ${this.view.get("sort")} ${position}`;
    if (!element?.clientHeight || position === null || mark === this.#followed) return;
    this.#followed = mark;
    const top = position * HEIGHT;
    element.scrollTop = Math.min(top, Math.max(element.scrollTop, top + HEIGHT - element.clientHeight));
  }

  draw() {
    const { view } = this;
    const { page } = view;
    const first = Math.max(0, Math.floor((this.element?.scrollTop ?? 0) / HEIGHT) - SPARE);
    const last = Math.min(page.listed, first + Math.ceil((this.element?.clientHeight || 800) / HEIGHT) + 2 * SPARE);
    if (page.edition !== this.#edition) {
      this.#edition = page.edition;
      this.#asked = new Set([0]);
      for (const position of this.#rows.keys()) if (position < first || position >= last) this.#rows.delete(position);
      page.rows.forEach((row, position) => this.#rows.set(position, row));
    }
    const rows = [];
    for (let position = first; position < last; position++) {
      if (!this.#asked.has(Math.floor(position / BLOCK))) this.#fetch(Math.floor(position / BLOCK));
      rows.push(this.#row(this.#rows.get(position), position));
    }
    const mounted = (element) => {
      this.element = element;
      this.#followed = null;
      new ResizeObserver(() => view.draw()).observe(element);
    };
    const props = {
      key: "list",
      role: "listbox",
      tabindex: 0,
      "aria-label": "Ideas",
      "aria-busy": page.query !== view.get("query"),
      mounted,
      onscroll: () => view.draw(),
    };
    return h(
      ".rows",
      props,
      h(".window", { style: `height:${page.listed * HEIGHT}px;padding-top:${first * HEIGHT}px` }, rows),
    );
  }

  #row(row, position) {
    const { view } = this;
    if (!row) return h(".row", { style: `height:${HEIGHT}px` });
    const props = {
      role: "option",
      class: [view.ticks.has(row.id) && "ticked", (row.dismissed || row.aside) && "aside"],
      style: `height:${HEIGHT}px`,
      "aria-selected": row.id === view.get("current"),
      "aria-posinset": position + 1,
      "aria-setsize": view.page.listed,
      onmousedown: (event) => event.shiftKey && event.preventDefault(), // which would select text
      onclick: (event) => {
        this.element.focus({ preventScroll: true });
        if (event.shiftKey) view.ticks.extendTo(row.id);
        else if (event.ctrlKey || event.metaKey || event.target.closest(".as-tick-box")) view.ticks.toggle(row.id);
        else view.set("current", row.id);
      },
    };
    const box = { type: "checkbox", tabindex: -1, "aria-label": `Tick ${row.id}`, checked: view.ticks.has(row.id) };
    const marks = [
      row.selected && h("span.badge.good", "selected"),
      (row.dismissed || row.aside) && h("span.badge", row.dismissed ? "dismissed" : row.aside),
      row.comments > 0 && h("span.bubble", { title: "Comments" }, row.comments),
      row.rating && h("span.stars", { title: "Mean rating" }, `★${Math.round(row.rating * 10) / 10}`),
    ];
    return h(
      ".row",
      props,
      h("span.tick-box", h("input", box)),
      h(".line", h("span.title.clip", row.name), h("span.marks", marks)),
      h(".note.two", row.hypothesis),
    );
  }
}
