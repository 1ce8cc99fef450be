// Finding room for the map's labels, so that none covers another.
const GAP = 3;

const meet = (a, b, gap = GAP) =>
  a.left < b.left + b.width + gap && b.left < a.left + a.width + gap && a.top < b.top + b.height + gap && b.top < a.top + a.height + gap;

function covers(box, dots, allowed) {
  let covered = 0;
  return dots.some((dot) => meet(box, dot, -2) && ++covered > allowed);
}

/** A region's name lies on its middle, or as near as it can. A point's name lies beside it. */
function spots({ x, y, width, height, radius }) {
  const [middle, level] = [x - width / 2, y - height / 2];
  if (radius === undefined) return [0, -1, 1, -2, 2].map((rows) => [middle, level + rows * (height + GAP)]);
  const away = radius + GAP + 1;
  return [
    [x + away, level],
    [x - away - width, level],
    [middle, y - away - height],
    [middle, y + away],
  ];
}

/**
 * Gives `left` and `top` to those of the labels that fit in the map, in their order.
 * One with `polite` also keeps clear of the `dots`, each of which is {x, y, radius}.
 */
export function arrange(labels, dots, mapWidth, mapHeight) {
  const boxes = dots.map(({ x, y, radius }) => ({ left: x - radius, top: y - radius, width: 2 * radius, height: 2 * radius }));
  const placed = [];
  for (const label of labels) {
    const inside = (value, size, most) => Math.max(2, Math.min(most - size - 2, value));
    const free = spots(label)
      .map(([left, top]) => ({ ...label, left: inside(left, label.width, mapWidth), top: inside(top, label.height, mapHeight) }))
      .filter((box) => box.width < mapWidth && !placed.some((other) => meet(box, other)));
    const mayCover = (label.size ?? 0) / 2; // a region's name must not hide the region
    const clear = free.find((box) => !covers(box, boxes, mayCover));
    const beside = (box) => label.radius === undefined || !meet(box, { left: label.x, top: label.y, width: 0, height: 0 });
    const chosen = clear ?? (label.polite ? null : free.find(beside));
    if (chosen) placed.push(chosen);
  }
  return placed;
}
