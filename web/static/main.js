// Draws the view that the URL names, again whenever the URL changes.

import { showBox } from "./box.js";
import { byId, h } from "./dom.js";
import { showFilters } from "./filters.js";
import { homeView } from "./home.js";
import { failureView } from "./notices.js";
import { searchView } from "./search.js";
import { current, go, homeHref, href } from "./state.js";
import { isChinese, t } from "./strings.js";
import { wordView } from "./word.js";

const main = byId("view");
let latest = new AbortController();
let drawn = current();

function showFrame(state) {
  const view = state.view === "word" ? "word" : "search";
  document.documentElement.lang = isChinese() ? "zh-Hans" : "en";
  document.title = state.q ? `${state.q} · duoyi` : "duoyi";
  document.body.dataset.view = view;
  for (const element of document.querySelectorAll("[data-text]"))
    element.textContent = t(element.dataset.text);
  for (const name of ["search", "word"]) {
    byId(`view-${name}`).href = href({ view: name, sense: 0 });
    byId(`view-${name}`).ariaCurrent = name === view ? "page" : null;
  }
  byId("home").href = homeHref();
  byId("language").href = href({ lang: isChinese() ? "en" : "zh", page: state.page });
  showBox(state);
  showFilters(state);
}

// Replacing the content would drop a keyboard user's place.
function replaceContent(content) {
  const focused = document.activeElement;
  main.replaceChildren(h("div", {}, content));
  if (byId("token")) byId("token").focus();
  else if (!focused.isConnected) {
    const namesake = byId(focused.id);
    (namesake?.matches("[href], button") ? namesake : main).focus({ preventScroll: true });
  }
}

function scrollFor(state) {
  if (state.q !== drawn.q || state.view !== drawn.view) scrollTo(0, 0);
  else if (state.page !== drawn.page)
    (main.querySelector("[data-paged]") ?? document.body).scrollIntoView();
  drawn = state;
}

async function show() {
  latest.abort();
  const { signal } = (latest = new AbortController());
  const state = current();
  showFrame(state);
  main.ariaBusy = "true";
  main.dataset.loading = t("loading");
  const view = !state.q.trim() ? homeView : state.view === "word" ? wordView : searchView;
  const { content, summary } = await view(state, signal).catch(failureView);
  // A slow answer must not overwrite a later one.
  if (signal.aborted) return;
  replaceContent(content);
  main.ariaBusy = "false";
  byId("announcer").textContent = summary;
  scrollFor(state);
}

addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='?']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  go(link.href);
});
addEventListener("navigated", show);
addEventListener("popstate", show);
show();
