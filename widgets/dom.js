// Elements as plain values, and bringing the page in line with them. Text only ever becomes a text node.

/** `h("p.note", {title}, ...children)`. A child that is false or null keeps its place, so its siblings stay put. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const first = rest[0];
  const props = first?.constructor === Object && !("tag" in first) ? { ...rest.shift() } : {};
  const names = [...classes, ...[props.class ?? []].flat()].filter(Boolean).map((name) => `as-${name}`);
  return { tag: tag || "div", props: { ...props, class: names.join(" ") || null }, children: rest.flat(Infinity) };
}

const PROPERTIES = new Set(["value", "checked", "indeterminate"]);

/** Changes only what differs, so that focus, selection and scrolling survive. A new `key` makes a new element. */
export function patch(parent, children) {
  children.forEach((child, index) => {
    const node = parent.childNodes[index];
    const isElement = child?.tag !== undefined;
    const text = isElement || child === false || child == null ? "" : String(child);
    const fits = isElement
      ? node?.localName === child.tag && node.asProps.key === child.props.key
      : node?.nodeType === Node.TEXT_NODE;
    const next = fits ? node : isElement ? document.createElement(child.tag) : document.createTextNode("");
    if (!fits) node ? node.replaceWith(next) : parent.append(next);
    if (isElement) update(next, child);
    else if (next.data !== text) next.data = text;
    if (!fits) child?.props?.mounted?.(next);
  });
  while (parent.childNodes.length > children.length) parent.lastChild.remove();
}

function update(element, { props, children }) {
  const old = element.asProps ?? {};
  element.asProps = props;
  if (!props.opaque) patch(element, children);
  for (const name of new Set([...Object.keys(old), ...Object.keys(props)])) {
    const value = props[name];
    if (["key", "mounted", "opaque"].includes(name)) continue;
    if (name.startsWith("on")) element[name] = value ?? null;
    else if (PROPERTIES.has(name) && element.localName !== "progress") {
      if (element[name] !== (value ?? "")) element[name] = value ?? "";
    } else if (value !== old[name]) {
      const absent = value == null || (value === false && !name.startsWith("aria-"));
      absent ? element.removeAttribute(name) : element.setAttribute(name, value);
    }
  }
}
