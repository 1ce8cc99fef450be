// A picture that the kernel sent as the address of an image. It is never put into the page as markup.
import { h } from "./dom.js";

export function picture({ src, alt }) {
  return h("figure.pictured", h("img.picture", { src, alt }), h("figcaption.note.small", `${alt}.`));
}
