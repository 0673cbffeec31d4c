// One hit: its sentence with the matching words marked, and on opening, why it matched.

import { alignment, linksOf } from "./alignment.js";
import { CHINESE, h } from "./dom.js";
import { fields, place } from "./place.js";
import { glossed } from "./senses.js";
import { searchHref } from "./state.js";
import { t } from "./strings.js";

function marked({ text, explanation }) {
  // Offsets count code points, not UTF-16 units.
  const characters = [...text];
  const slice = (start, end) => characters.slice(start, end).join("");
  const linked = new Set(linksOf(explanation).map(([, at]) => at));
  const pieces = [];
  let last = 0;
  explanation.sentence.forEach(({ token, kind }, at) => {
    if (!linked.has(at) || kind === "unmatched" || token.start < last) return;
    const mark = h("mark", { "data-kind": kind, title: t(kind) }, slice(token.start, token.end));
    pieces.push(slice(last, token.start), glossed(mark, kind !== "paired" && token.sense));
    last = token.end;
  });
  return [...pieces, slice(last)];
}

const reasons = (hit) =>
  h(
    "div",
    { class: "reasons" },
    h("section", {}, h("h3", {}, t("alignment")), alignment(hit)),
    h(
      "section",
      {},
      h("h3", {}, t("inContext")),
      h(
        "p",
        { class: "context", ...CHINESE },
        hit.before.join(" "),
        " ",
        h("b", {}, hit.text),
        " ",
        hit.after.join(" "),
      ),
      h("a", { class: "onward", href: searchHref(hit.text) }, t("moreLikeThis")),
    ),
  );

export function hitItem(hit) {
  function toggle() {
    const open = item.classList.toggle("open");
    opener.setAttribute("aria-expanded", open);
    if (open) item.append(reasons(hit));
    else item.lastChild.remove();
  }
  const opener = h(
    "button",
    { class: "opener", "aria-expanded": "false", onclick: toggle },
    t("details"),
  );
  const item = h(
    "li",
    { class: "hit" },
    h("span", { class: "score", title: t("score"), "--share": hit.score }, hit.score.toFixed(2)),
    h(
      "p",
      { class: "text", onclick: () => getSelection().isCollapsed && toggle(), ...CHINESE },
      marked(hit),
    ),
    h(
      "div",
      { class: "about" },
      place(hit),
      fields(hit),
      hit.repeats > 1 && h("span", {}, t("repeats", hit.repeats)),
      opener,
    ),
  );
  return item;
}
