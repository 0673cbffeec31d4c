// The panel of filters, and under it a removable label for each one in force.

import { byId, h } from "./dom.js";
import { fileName } from "./place.js";
import { current, go, href } from "./state.js";
import { t } from "./strings.js";

const panel = byId("filters");
const toggle = byId("filters-toggle");
const { condition, min_score, per_document, fold } = panel.elements;

toggle.addEventListener("click", () => {
  panel.hidden = !panel.hidden;
  toggle.setAttribute("aria-expanded", !panel.hidden);
});
panel.addEventListener("submit", (event) => {
  event.preventDefault();
  go(href({ where: [...new Set([...current().where, condition.value.trim()])] }));
  condition.value = "";
});
panel.addEventListener("change", ({ target }) => {
  if (target === condition) return;
  go(href({ [target.name]: target === min_score ? target.valueAsNumber : target.checked }));
});

const label = (text, changes) =>
  h("a", { class: "removable", href: href(changes), "aria-label": t("remove", text) }, text);

export function showFilters(state) {
  min_score.value = state.min_score;
  per_document.checked = state.per_document;
  fold.checked = state.fold;
  const listed = (name, shown) =>
    state[name].map((value) =>
      label(shown(value), { [name]: state[name].filter((each) => each !== value) }),
    );
  const ofSearch = [
    state.min_score && label(`${t("score")} ≥ ${state.min_score}`, { min_score: 0 }),
    state.per_document && label(t("perDocument"), { per_document: false }),
    state.fold && label(t("fold"), { fold: false }),
  ].filter((each) => each && state.view !== "word");
  byId("chosen").replaceChildren(
    ...listed("where", String),
    ...listed("sources", fileName),
    ...ofSearch,
  );
}
