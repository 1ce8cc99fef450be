// The map of ideas: near ones lie near each other, and a line joins each to its parents.
import { patch } from "./dom.js";
import { arrange } from "./idea-labels.js";
import { h } from "./view.js";

const MARGIN = 18;
const MOST_TRIED = 250; // points whose names are tried for room
const FEW = 25; // so few points that a name may cover a dot
const FONTS = { topic: "600 12px", point: "400 11px", current: "600 11px" };
const LINE = 16;

export class IdeaMap {
  #points = [];
  #topics = [];
  #edition = null;

  constructor(view) {
    this.view = view;
  }

  draw() {
    const { view } = this;
    const edition = `${view.page.edition} ${view.page.mapped}`;
    if (edition !== this.#edition) {
      this.#edition = edition;
      this.#load();
    }
    const mounted = (canvas) => {
      this.canvas = canvas;
      new ResizeObserver(() => this.paint()).observe(canvas);
    };
    const hover = (event) => {
      const near = this.#nearest(event);
      if (near !== view.local.near) view.keep({ near });
    };
    const onclick = (event) => this.#nearest(event) && view.set("current", this.#nearest(event).id);
    const label = "A map of the listed ideas. The list has the same ideas, and takes the keyboard.";
    return h(
      ".map",
      { key: "map" },
      h(
        ".map-area",
        h("canvas", { role: "img", "aria-label": label, mounted, onmousemove: hover, onclick }),
        h(".map-labels", { opaque: true, mounted: (element) => (this.labels = element) }),
      ),
      h(
        "p.note",
        view.page.mapped === 0
          ? "The map is being laid out, which takes a while the first time."
          : (view.local.near?.name ??
              "Similar ideas lie close together. Green ones are selected, larger ones are better rated, and lines lead to parents."),
      ),
    );
  }

  async #load() {
    const { view } = this;
    if (view.page.mapped !== view.page.total && this.asked !== view.page.total) {
      this.asked = view.page.total;
      await view.call("map");
    }
    const [{ value = [] }, topics] = await Promise.all([view.request("points"), view.request("topics")]);
    if (topics.error) view.fail(topics.error);
    this.#topics = topics.value ?? [];
    this.#points = value.map(([id, x, y, name, selected, dismissed, rating, parents]) => ({
      id,
      x,
      y,
      name,
      selected,
      dismissed,
      rating,
      parents,
    }));
    this.paint();
  }

  #place({ x, y }) {
    return [MARGIN + x * (this.canvas.clientWidth - 2 * MARGIN), MARGIN + y * (this.canvas.clientHeight - 2 * MARGIN)];
  }

  #nearest({ offsetX, offsetY }) {
    let [best, least] = [null, 14];
    for (const point of this.#points) {
      const [x, y] = this.#place(point);
      const distance = Math.hypot(x - offsetX, y - offsetY);
      if (distance < least) [best, least] = [point, distance];
    }
    return best;
  }

  paint() {
    const { canvas } = this;
    if (!canvas?.isConnected) return;
    [canvas.width, canvas.height] = [canvas.clientWidth * devicePixelRatio, canvas.clientHeight * devicePixelRatio];
    const pen = canvas.getContext("2d");
    const style = getComputedStyle(canvas);
    const [accent, good, soft, text] = ["accent", "good", "soft", "text"].map((name) =>
      style.getPropertyValue(`--as-${name}`),
    );
    const byId = new Map(this.#points.map((point) => [point.id, point]));
    const current = byId.get(this.view.get("current"));
    const size = this.#points.length > 2000 ? 1.5 : this.#points.length > 200 ? 2.5 : 4.5;
    const radiusOf = (point) => size + (point.rating ?? 0) * 0.6 + point.selected;
    pen.scale(devicePixelRatio, devicePixelRatio);
    for (const point of this.#points) {
      for (const parent of point.parents.map((id) => byId.get(id)).filter(Boolean)) {
        const lit = point === current || parent === current;
        Object.assign(pen, { strokeStyle: lit ? accent : soft, globalAlpha: lit ? 1 : 0.15 });
        pen.stroke(new Path2D(`M${this.#place(point)}L${this.#place(parent)}`));
      }
    }
    const dot = (point, radius) => {
      pen.beginPath();
      pen.arc(...this.#place(point), radius, 0, 7);
    };
    for (const point of [...this.#points].sort((a, b) => a.selected - b.selected)) {
      Object.assign(pen, {
        fillStyle: point.selected ? good : point.dismissed ? soft : accent,
        globalAlpha: point.selected ? 1 : point.dismissed ? 0.25 : 0.55,
      });
      dot(point, radiusOf(point));
      pen.fill();
    }
    if (current) {
      Object.assign(pen, { globalAlpha: 1, strokeStyle: text, lineWidth: 2 });
      dot(current, size + 6);
      pen.stroke();
    }
    this.#label(pen, style.fontFamily, current, (point) => (point === current ? size + 6 : radiusOf(point)));
  }

  /** The idea in view and the regions get their names first, then the selected and best rated ideas. */
  #label(pen, family, current, radiusOf) {
    const { clientWidth, clientHeight } = this.canvas;
    const dotOf = (point) => {
      const [x, y] = this.#place(point);
      return { x, y, radius: radiusOf(point) };
    };
    const sized = (kind, name, rest) => {
      const most = kind === "point" && this.#points.length > FEW ? 30 : 44;
      const text = [...name].length > most ? `${[...name].slice(0, most - 1).join("").trimEnd()}…` : name;
      const font = `${FONTS[kind]}/${LINE}px ${family}`;
      pen.font = font;
      return { kind, text, font, width: Math.ceil(pen.measureText(text).width) + 8, height: LINE, ...rest };
    };
    const worth = (point) => 10 * point.selected - 10 * point.dismissed + (point.rating ?? 0);
    const others = this.#points.filter((point) => point !== current).sort((a, b) => worth(b) - worth(a));
    const crowded = this.#points.length > FEW;
    const wanted = [
      ...(current ? [sized("current", current.name, dotOf(current))] : []),
      ...this.#topics.map((topic) => {
        const [x, y] = this.#place(topic);
        return sized("topic", topic.name, { x, y, size: topic.size });
      }),
      ...others.slice(0, MOST_TRIED).map((point) => sized("point", point.name, { ...dotOf(point), polite: crowded })),
    ];
    const label = ({ kind, text, font, left, top, width }) =>
      h("span", { class: `map-${kind}`, style: `left:${left}px;top:${top}px;width:${width}px;font:${font}` }, text);
    patch(this.labels, arrange(wanted, this.#points.map(dotOf), clientWidth, clientHeight).map(label));
  }
}
