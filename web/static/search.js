// The view of a search: the query's chips, then a page of hits.

import { get } from "./api.js";
import { chips } from "./chips.js";
import { CHINESE, h } from "./dom.js";
import { hitItem } from "./hit.js";
import { nothingFound } from "./notices.js";
import { offsetOf, pager } from "./pager.js";
import { pinned, senseTag } from "./senses.js";
import { scope } from "./state.js";
import { t } from "./strings.js";

const PAGE = 10;
// The API's caps.
const MAX_OFFSET = 1000;
const MAX_COUNTS = 100;

async function counter(readings, state, signal) {
  const names = readings.flatMap(({ word, senses }) => senses.map((sense) => pinned(word, sense)));
  const word = [...new Set(names)].slice(0, MAX_COUNTS);
  const { counts } = word.length
    ? await get("count", { word, ...scope(state) }, signal)
    : { counts: [] };
  return (lemma, sense) => counts[word.indexOf(pinned(lemma, sense))];
}

const list = (hits) => h("ol", { class: "hits" }, hits.map(hitItem));

// A lone ambiguous word finds hits in each of its senses, which then stand apart.
function grouped({ hits, readings }, countOf) {
  if (!hits.some((hit) => hit.sense)) return list(hits);
  const [{ word, senses }] = readings;
  return [...senses, null].map((sense) => {
    const own = hits.filter((hit) => hit.sense?.number === sense?.number);
    const heading = sense
      ? [
          h("span", CHINESE, word),
          senseTag(sense),
          h("small", {}, t("sentenceCount", countOf(word, sense))),
        ]
      : h("small", {}, t("without", word));
    return own.length > 0 && h("section", { class: "group" }, h("h2", {}, heading), list(own));
  });
}

const legend = () =>
  h(
    "p",
    { class: "legend" },
    ["shared", "paired", "other sense"].map((kind) => h("span", { "data-kind": kind }, t(kind))),
  );

export async function searchView(state, signal) {
  const { q, min_score, per_document, fold, page } = state;
  const asked = { q, min_score, per_document, fold, ...scope(state) };
  const offset = offsetOf(page, PAGE);
  const results = await get(
    "search",
    { ...asked, k: PAGE, offset, context: 2, explain: true },
    signal,
  );
  const shown = results.hits.length;
  // Asking for one hit more would not do: a page is sorted by score after it is cut.
  const mayGoOn = shown === PAGE && offset + PAGE <= MAX_OFFSET;
  const [countOf, following] = await Promise.all([
    counter(results.readings, state, signal),
    mayGoOn ? get("search", { ...asked, k: 1, offset: offset + PAGE }, signal) : { hits: [] },
  ]);
  return {
    summary: shown ? t("sentenceCount", shown) : t("noHits"),
    content: [
      h("div", { class: "readings" }, chips(results, countOf), shown > 0 && legend()),
      shown
        ? [grouped(results, countOf), pager(page, PAGE, shown, following.hits.length > 0)]
        : nothingFound(state),
    ],
  };
}
