// What stands in place of results: nothing found, a failure, or the question for the token.

import { get, saveToken, savedToken } from "./api.js";
import { h } from "./dom.js";
import { go, href } from "./state.js";
import { t } from "./strings.js";

const notice = (title, ...rest) => h("div", { class: "notice" }, h("h2", {}, t(title)), rest);
const help = (name) => h("p", {}, t(name));
const again = () => go(location.href);

export function nothingFound({ page, where, sources, min_score }) {
  if (page > 1)
    return notice("noHits", h("a", { class: "button", href: href({}) }, t("firstPage")));
  return notice(
    "noHits",
    help(where.length || sources.length || min_score ? "filteredHelp" : "noHitsHelp"),
  );
}

function tokenForm() {
  const input = h("input", {
    id: "token",
    type: "password",
    required: "",
    // A header can carry nothing else.
    pattern: "\\s*[!-~]+\\s*",
    autocomplete: "current-password",
    "aria-label": t("token"),
  });
  function onsubmit(event) {
    event.preventDefault();
    saveToken(input.value.trim());
    again();
  }
  return h("form", { onsubmit }, input, h("button", { class: "primary" }, t("enter")));
}

async function lacksIndex(status) {
  if (status !== 503) return status === 404;
  return (await get("status", {}).catch((refusal) => refusal)).status === 404;
}

export async function failureView({ status, message }) {
  const view = (title, ...rest) => ({ summary: t(title), content: notice(title, ...rest) });
  const retry = h("button", { id: "retry", onclick: again }, t("retry"));
  const cause = h("p", { lang: "en" }, message);
  if (status === 401)
    return view("needsToken", help(savedToken() ? "wrongToken" : "tokenHelp"), tokenForm());
  if (status === 400) return view("refused", cause);
  if (status === 0) return view("unreachable", help("unreachableHelp"), retry);
  if (await lacksIndex(status))
    return view("noIndex", help("noIndexHelp"), h("code", {}, "duoyi index PATH"), retry);
  return view("failed", cause, retry);
}
