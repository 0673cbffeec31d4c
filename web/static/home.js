// What stands under an empty box.

import { get } from "./api.js";
import { CHINESE, h } from "./dom.js";
import { searchHref, wordHref } from "./state.js";
import { t } from "./strings.js";

const QUERIES = ["苹果发布新手机", "苹果又脆又甜", "工作压力太大", "水管的压力"];
const WORDS = ["苹果", "窗口", "粉丝", "病毒", "包袱"];

const suggestions = (name, texts, link) => [
  h("dt", {}, t(name)),
  h(
    "dd",
    CHINESE,
    texts.map((text) => h("a", { class: "button", href: link(text) }, text)),
  ),
];

export async function homeView(_, signal) {
  const { sentences, documents } = await get("status", {}, signal);
  return {
    summary: "",
    content: h(
      "div",
      { class: "home" },
      h("h1", {}, t("headline")),
      h("p", {}, t("pitch")),
      h(
        "dl",
        {},
        suggestions("trySearch", QUERIES, searchHref),
        suggestions("tryWord", WORDS, wordHref),
      ),
      h("p", { class: "note" }, t("holds", sentences, documents)),
    ),
  };
}
