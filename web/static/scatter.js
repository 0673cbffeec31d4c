// The plot of a word's occurrences. Senses differ in shape as well as in colour.

import { CHINESE, h, svg } from "./dom.js";
import { place } from "./place.js";
import { gloss, glossed, hue } from "./senses.js";
import { t } from "./strings.js";

const SHAPES = [
  "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0",
  "M-4.5-4.5h9v9h-9z",
  "M0-6l6 10.5h-12z",
  "M0-6.2l6.2 6.2l-6.2 6.2l-6.2-6.2z",
  "M0 6l6-10.5h-12z",
  "M-2-6h4v4h4v4h-4v4h-4v-4h-4v-4h4z",
];
const STEPS = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 };
const FEW = 60;

const symbol = (sense, properties) =>
  svg(
    "svg",
    { ...properties, "data-hue": hue(sense) },
    svg("path", { d: SHAPES[hue(sense)] ?? SHAPES[0] }),
  );

const quoted = (occurrence) => [
  h(
    "p",
    { class: "text", ...CHINESE },
    occurrence.left,
    glossed(h("b", { "data-hue": hue(occurrence.sense) }, occurrence.word), occurrence.sense),
    occurrence.right,
  ),
  h("div", { class: "about" }, place(occurrence)),
];

export function scatter(unordered, senses) {
  const points = [...unordered].sort((a, b) => a.x - b.x);
  const marks = points.map(({ x, y, occurrence }) =>
    symbol(occurrence.sense, { class: "point", x: `${50 + 46 * x}%`, y: `${50 - 42 * y}%` }),
  );
  const caption = h(
    "figcaption",
    { "aria-live": "polite" },
    h("p", { class: "note" }, t("scatterHint")),
  );
  let chosen = -1;

  function choose(at) {
    if (at === chosen) return;
    marks[chosen]?.classList.remove("chosen");
    marks[(chosen = at)].classList.add("chosen");
    caption.replaceChildren(...quoted(points[at].occurrence));
  }

  // The nearest point, since a finger cannot hit one exactly.
  function point({ clientX, clientY }) {
    const { left, top } = plot.getBoundingClientRect();
    const distances = marks.map(({ x, y }) =>
      Math.hypot(left + x.baseVal.value - clientX, top + y.baseVal.value - clientY),
    );
    const least = Math.min(...distances);
    if (least < 28) choose(distances.indexOf(least));
  }

  function step(event) {
    if (!(event.key in STEPS)) return;
    event.preventDefault();
    choose(Math.min(Math.max(chosen + STEPS[event.key], 0), points.length - 1));
  }

  const plot = svg(
    "svg",
    {
      class: "plot",
      tabindex: 0,
      role: "application",
      "aria-label": t("scatterHint"),
      "--size": points.length > FEW ? 0.8 : 1.3,
      onpointermove: point,
      onpointerdown: point,
      onkeydown: step,
    },
    marks,
  );
  const key = (sense) =>
    h(
      "span",
      CHINESE,
      svg("svg", { viewBox: "-7 -7 14 14" }, symbol(sense, { class: "swatch" })),
      gloss(sense),
    );
  return h(
    "figure",
    { class: "scatter" },
    h("div", { class: "keys" }, senses.map(key)),
    plot,
    caption,
  );
}
