// Where a sentence comes from. Its source and its metadata are links that narrow the view.

import { CHINESE, h } from "./dom.js";
import { current, href } from "./state.js";
import { t } from "./strings.js";

const MOST_FIELDS = 6;

export const fileName = (source) => source.split(/[\\/]/).at(-1) || source;

function narrowing(name, value, label, shown) {
  const values = [...new Set([...current()[name], value])];
  return h("a", { href: href({ [name]: values }), title: t("only", label) }, shown);
}

export function place({ document, source, line, page, row }) {
  const named = !source || !document.startsWith(source);
  const spot =
    (page && t("onPage", page)) || (line && t("onLine", line)) || (row && t("onRow", row));
  return h(
    "span",
    { class: "place" },
    source !== "" && narrowing("sources", source, source, fileName(source)),
    named ? h("span", {}, document) : spot !== 0 && h("span", {}, spot),
  );
}

export const fields = ({ metadata }) =>
  Object.entries(metadata)
    .filter(([key, value]) => typeof value !== "object" && value !== "" && !/[<>=]/.test(key))
    .slice(0, MOST_FIELDS)
    .map(([key, value]) => {
      const condition = `${key}=${value}`;
      const shown = [h("i", {}, key), " ", h("span", CHINESE, String(value))];
      return h("span", { class: "field" }, narrowing("where", condition, condition, shown));
    });
