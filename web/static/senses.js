// How a sense is named and coloured, alike in every view.

import { CHINESE, h } from "./dom.js";

const COLOURS = 6;

export const hue = (sense) => (sense ? (sense.number - 1) % COLOURS : "none");

// A sense that was induced from text has no gloss.
export const gloss = (sense) => sense.gloss || `#${sense.number}`;

export const pinned = (word, sense) => (sense ? `${word}#${sense.number}` : word);

// A word with its gloss above it. The style sheet draws the gloss, so that copying leaves it out.
export const glossed = (word, sense) =>
  sense
    ? h("ruby", {}, word, h("rt", { "data-hue": hue(sense), "data-gloss": gloss(sense) }))
    : word;

export const senseTag = (sense) =>
  h("span", { class: "sense", "data-hue": hue(sense), ...CHINESE }, gloss(sense));
