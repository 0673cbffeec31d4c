// The search box: it searches as one types, but never for an input method's unfinished text.

import { byId } from "./dom.js";
import { current, go, href } from "./state.js";
import { t } from "./strings.js";

const PAUSE = 150;
const input = byId("query");
let timer;
let composing = false;
// The URL that typing last led to. Typing on replaces it, so Back skips half-typed queries.
let typed = null;

function ask() {
  clearTimeout(timer);
  if (composing) return;
  const replace = typed === location.search;
  go(href({ q: input.value, sense: 0 }), { replace });
  typed = location.search;
}

function askSoon() {
  clearTimeout(timer);
  timer = setTimeout(() => input.value !== current().q && ask(), PAUSE);
}

input.addEventListener("input", askSoon);
input.addEventListener("compositionstart", () => (composing = true));
input.addEventListener("compositionend", () => {
  composing = false;
  askSoon();
});
byId("box").addEventListener("submit", (event) => {
  event.preventDefault();
  ask();
  typed = null;
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input")) return;
  event.preventDefault();
  input.focus();
  input.select();
});

export function showBox({ q, view }) {
  // Setting the value, even to itself, can move the caret.
  if (input.value !== q) input.value = q;
  input.placeholder = input.ariaLabel = t(view === "word" ? "askWord" : "askSearch");
}
