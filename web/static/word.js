// The view of one word: a card for each sense, the plot of its contexts, and the concordance.

import { get } from "./api.js";
import { concordance } from "./concordance.js";
import { CHINESE, h } from "./dom.js";
import { scatter } from "./scatter.js";
import { gloss, hue, pinned } from "./senses.js";
import { scope, searchHref, wordHref } from "./state.js";
import { percent, t } from "./strings.js";

const PER_SENSE = 200;

const bar = (name, share) => [
  h("dt", {}, t(name)),
  h("dd", { class: "bar", "--share": share }, percent(share)),
];

function card({ word, sense, share, sentences, neighbours, examples }, total) {
  const near = [...new Set(neighbours.map((each) => each.word))];
  return h(
    "li",
    { class: "card", "data-hue": hue(sense) },
    h(
      "div",
      { class: "heading" },
      h(
        "h2",
        sense ? CHINESE : {},
        sense ? [h("small", {}, sense.number), gloss(sense)] : t("oneSense"),
      ),
      h(
        "a",
        { class: "onward", href: searchHref(pinned(word, sense)) },
        t("sentenceCount", sentences ?? 0),
      ),
    ),
    sense && h("dl", {}, total > 0 && bar("here", sentences / total), bar("inTraining", share)),
    h("h3", {}, t("neighbours")),
    near.length
      ? h(
          "p",
          { class: "near", ...CHINESE },
          near.map((each) => h("a", { href: wordHref(each) }, each)),
        )
      : h("p", { class: "note" }, t("unknownWord")),
    examples.map(({ text }) => h("blockquote", CHINESE, text)),
  );
}

export async function wordView(state, signal) {
  const asked = { word: state.q, ...scope(state) };
  const [{ word, senses: profiles }, { points }] = await Promise.all([
    get("senses", { ...asked, examples: 1 }, signal),
    get("scatter", { ...asked, per_sense: PER_SENSE }, signal),
  ]);
  const senses = profiles.map((profile) => profile.sense).filter(Boolean);
  const total = profiles.reduce((sum, profile) => sum + profile.sentences, 0);
  const summary = senses.length ? t("senseCount", senses.length) : t("oneSense");
  return {
    summary,
    content: [
      h(
        "h1",
        { class: "headword" },
        h("span", CHINESE, word),
        senses.length > 1 && h("small", {}, summary),
      ),
      h(
        "ol",
        { class: "cards" },
        profiles.map((profile) => card(profile, senses.length > 1 ? total : 0)),
      ),
      points.length > 0 &&
        h(
          "section",
          { class: "part" },
          h(
            "div",
            { class: "heading" },
            h("h2", {}, t("scatter")),
            h("p", { class: "note" }, t("scatterNote", PER_SENSE)),
          ),
          scatter(points, senses),
        ),
      await concordance(word, senses, state, signal),
    ],
  };
}
