// The ideas that are ticked, to be selected or dismissed together. Only this front end knows them.
import { button, h } from "./view.js";

export class IdeaTicks {
  #ids = new Set();
  #anchor = null; // the id that a range starts from
  #listing = null;
  pending = 0;
  #work = Promise.resolve();

  constructor(view) {
    this.view = view;
  }

  get size() {
    return this.#ids.size;
  }

  has(id) {
    return this.#ids.has(id);
  }

  /** Another search or filter clears the ticks, so that no idea is changed out of sight. */
  follow() {
    const listing = JSON.stringify([this.view.get("query"), this.view.get("show")]);
    if (listing !== this.#listing) this.#ids = new Set();
    this.#listing = listing;
  }

  clear() {
    this.#ids = new Set();
    this.view.draw();
  }

  toggle(id) {
    if (!this.#ids.delete(id)) this.#ids.add(id);
    this.#anchor = id;
    this.view.draw();
  }

  /** Ticks the rows from the one that was last ticked, or else the one in view, to this one. */
  extendTo(id) {
    return this.#add({ first: this.size && this.#anchor ? this.#anchor : this.view.get("current"), last: id });
  }

  all() {
    return this.#add({});
  }

  #add(range) {
    return this.#inTurn(async () => {
      const { value, error } = await this.view.request("ids", range);
      if (error) return this.view.fail(error);
      for (const id of value) this.#ids.add(id);
      this.#anchor = range.first ?? null;
      this.view.draw();
    });
  }

  /** `action` is select or dismiss. */
  apply(action, on) {
    return this.#inTurn(async () => (await this.view.call(action, { ids: [...this.#ids], on })) && this.clear());
  }

  /** Keys come faster than the kernel answers, and "a" then "x" must act on all that "a" ticks. */
  #inTurn(step) {
    this.pending++;
    this.#work = this.#work.then(step).finally(() => this.pending--);
    return this.#work;
  }

  /** The box that ticks all the listed ideas, or clears the ticks. */
  box() {
    const { listed } = this.view.page;
    const label = this.size ? "Clear the ticks" : `Tick all ${listed.toLocaleString("en")} listed`;
    const onchange = () => (this.size ? this.clear() : this.all());
    return h("input", { type: "checkbox", "aria-label": label, title: label, checked: this.size > 0, indeterminate: this.size > 0 && this.size < listed, disabled: !listed, onchange });
  }

  bar() {
    const act = (label, action, on, kind) => button(label, () => this.apply(action, on), kind);
    const { listed } = this.view.page;
    const show = this.view.get("show");
    return h(
      ".toolbar.bulk",
      { role: "group", "aria-label": "The ticked ideas" },
      h("strong", `${this.size.toLocaleString("en")} ticked`),
      show !== "selected" && act("Select", "select", true, "primary"),
      show !== "dismissed" && act("Dismiss", "dismiss", true),
      show !== "dismissed" && this.view.page.selected > 0 && act("Unselect", "select", false),
      ["dismissed", "all"].includes(show) && act("Bring back", "dismiss", false),
      this.size < listed && button(`Tick all ${listed.toLocaleString("en")}`, () => this.all(), "quiet"),
    );
  }
}
