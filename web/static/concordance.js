// A word's occurrences, one a line, with the word itself in a column.

import { get } from "./api.js";
import { CHINESE, h } from "./dom.js";
import { nothingFound } from "./notices.js";
import { offsetOf, pager } from "./pager.js";
import { place } from "./place.js";
import { gloss, hue, pinned, senseTag } from "./senses.js";
import { href, scope } from "./state.js";
import { t } from "./strings.js";

const PAGE = 20;

const line = (each) =>
  h(
    "li",
    { title: each.text },
    h("span", { class: "left", ...CHINESE }, h("span", {}, each.left)),
    h("b", { "data-hue": hue(each.sense), ...CHINESE }, each.word),
    h("span", { class: "right", ...CHINESE }, each.right),
    h("span", { class: "about" }, each.sense && senseTag(each.sense), place(each)),
  );

function tab(sense, chosen) {
  const number = sense?.number ?? 0;
  return h(
    "a",
    {
      id: `tab-${number}`,
      class: "choice",
      href: href({ sense: number }),
      "data-hue": hue(sense),
      "aria-current": sense === chosen && "true",
    },
    sense ? h("span", CHINESE, gloss(sense)) : t("allSenses"),
  );
}

export async function concordance(word, senses, state, signal) {
  // A query that pins a sense has only that one.
  const chosen = senses.find((sense) => sense.number === state.sense || senses.length === 1);
  const asked = { word: pinned(word, chosen), limit: PAGE, offset: offsetOf(state.page, PAGE) };
  const { occurrences, more } = await get("concordance", { ...asked, ...scope(state) }, signal);
  const tabs =
    senses.length > 1 &&
    h(
      "div",
      { class: "chip" },
      [undefined, ...senses].map((sense) => tab(sense, chosen)),
    );
  return h(
    "section",
    { class: "part", "data-paged": "" },
    h("div", { class: "heading" }, h("h2", {}, t("concordance")), tabs),
    occurrences.length
      ? [
          h("ol", { class: "concordance" }, occurrences.map(line)),
          pager(state.page, PAGE, occurrences.length, more),
        ]
      : nothingFound(state),
  );
}
