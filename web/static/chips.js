// A chip for each ambiguous word of the query: how it was read, and links that switch its sense.

import { CHINESE, h } from "./dom.js";
import { gloss, hue } from "./senses.js";
import { href, wordHref } from "./state.js";
import { percent, t } from "./strings.js";

// The query with these readings' pins replaced. Offsets count code points, not UTF-16 units.
function repinned(query, readings, pin) {
  const characters = [...query];
  for (const { start, end } of [...readings].reverse()) {
    const word = characters
      .slice(start, end)
      .join("")
      .replace(/[#＃].*/u, "");
    // A digit that follows would join the sense's number.
    const gap = pin && /\p{Nd}/u.test(characters[end] ?? "") ? " " : "";
    characters.splice(start, end - start, word + pin + gap);
  }
  return characters.join("");
}

function choice(query, reading, at, sense, count) {
  const chosen = reading.sense?.number === sense.number;
  return h(
    "a",
    {
      id: `sense-${at}-${sense.number}`,
      class: "choice",
      href: href({ q: repinned(query, [reading], `#${sense.number}`) }),
      title: t("pin", gloss(sense)),
      "data-hue": hue(sense),
      "aria-current": chosen && "true",
    },
    h("span", CHINESE, gloss(sense)),
    count != null && h("small", {}, t("briefCount", count)),
  );
}

function manner({ query, readings }, reading) {
  if (!reading.pinned) {
    return h(
      "span",
      { class: "manner" },
      reading.sense ? t("sure", percent(reading.probability)) : t("anySense"),
    );
  }
  // One pin holds for every use of its word.
  const alike = readings.filter((each) => each.word === reading.word);
  const link = href({ q: repinned(query, alike, "") });
  return h("a", { class: "manner removable", href: link, title: t("unpin") }, t("pinned"));
}

export function chips(results, countOf) {
  const chip = (reading, at) =>
    h(
      "div",
      { class: "chip", role: "group", "aria-label": reading.word },
      h(
        "a",
        {
          class: "lemma",
          href: wordHref(reading.word),
          title: t("aboutWord", reading.word),
          ...CHINESE,
        },
        reading.word,
      ),
      reading.senses.map((sense) =>
        choice(results.query, reading, at, sense, countOf(reading.word, sense)),
      ),
      manner(results, reading),
    );
  return h("div", { class: "chips" }, results.readings.map(chip));
}
