// Links to the pages before and after this one.

import { h } from "./dom.js";
import { href } from "./state.js";
import { t } from "./strings.js";

export const offsetOf = (page, size) => (Math.ceil(page) - 1) * size;

export function pager(page, size, shown, more) {
  if (page === 1 && !more) return null;
  const link = (name, to, possible) =>
    h("a", { id: name, class: "button", href: possible && href({ page: to }) }, t(name));
  const offset = offsetOf(page, size);
  return h(
    "nav",
    { class: "pager", "aria-label": t("pages") },
    link("previous", page - 1, page > 1),
    h("span", {}, t("shown", offset + 1, offset + shown)),
    link("next", page + 1, more),
  );
}
