// The query's words beside the sentence's, with a curve between partners and what each added.

import { CHINESE, h, svg } from "./dom.js";
import { glossed } from "./senses.js";
import { partName, t } from "./strings.js";

// A smaller amount would read as 0.00.
const SLIGHT = 0.005;
const signed = (amount) => `${amount < 0 ? "−" : "+"}${Math.abs(amount).toFixed(2)}`;
const sum = (matches) => matches.reduce((total, match) => total + match.added, 0);

// Each link is [query position, sentence position, match]. Pairs that would be clutter are left
// out: those of a query's word that added little, as 了 does, and a sentence's weak ones.
export function linksOf({ query, sentence }) {
  const least = Math.max(...query.map((match) => match.added)) / 12;
  const links = [
    ...query.map((match, at) => [at, match.partner, match]),
    ...sentence
      .map((match, at) => [match.partner, at, match])
      .filter(([, , match]) => match.kind !== "paired" || match.similarity >= 0.5),
  ].filter(
    ([from, , { partner, kind }]) =>
      partner !== null && (kind !== "paired" || query[from].added >= least),
  );
  return [...new Map(links.map((link) => [`${link[0]} ${link[1]}`, link])).values()];
}

// A row for each linked word, and one for each run of the others.
function rowsOf(matches, linked) {
  const rows = [];
  const rowAt = matches.map((match, at) => {
    if (linked.has(at) || !rows.length || rows.at(-1).linked) {
      rows.push({ linked: linked.has(at), matches: [] });
    }
    rows.at(-1).matches.push(match);
    return rows.length - 1;
  });
  return { rows, height: (at) => ((rowAt[at] + 0.5) / rows.length) * 100 };
}

function column(name, { rows }) {
  const row = ({ linked, matches }) => {
    const [{ token, kind }] = matches;
    const words = matches.map((match) => match.token.word).join(" ");
    return h(
      "li",
      { title: words },
      h(
        "span",
        { class: "term", ...CHINESE },
        linked ? glossed(h("span", { "data-kind": kind }, words), token.sense) : words,
      ),
      h("small", {}, sum(matches) >= SLIGHT && signed(sum(matches))),
    );
  };
  return h("ol", { class: `side of-${name}`, "aria-label": t(name) }, rows.map(row));
}

export function alignment({ explanation, score }) {
  const links = linksOf(explanation);
  const [left, right] = [explanation.query, explanation.sentence].map((matches, side) =>
    rowsOf(matches, new Set(links.map((link) => link[side]))),
  );
  const curve = ([from, to, { kind, similarity }]) => {
    const [a, b] = [left.height(from), right.height(to)];
    const words = [explanation.query[from], explanation.sentence[to]].map(
      ({ token }) => token.word,
    );
    return svg(
      "path",
      { d: `M0 ${a}C50 ${a} 50 ${b} 100 ${b}`, "data-kind": kind, "--strength": similarity },
      svg("title", {}, `${words.join(" · ")}: ${t(kind)} (${similarity.toFixed(2)})`),
    );
  };
  const parts = [
    [t("words"), sum([...explanation.query, ...explanation.sentence])],
    ...Object.entries(explanation.parts).map(([name, amount]) => [partName(name), amount]),
  ].filter(([, amount]) => Math.abs(amount) >= SLIGHT);
  return [
    h(
      "div",
      { class: "alignment" },
      column("query", left),
      h(
        "div",
        { class: "curves" },
        svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, links.map(curve)),
      ),
      column("sentence", right),
    ),
    h(
      "p",
      { class: "sum" },
      parts.map(([name, amount]) => h("span", {}, `${name} ${signed(amount)}`)),
      h("b", {}, `${t("score")} ${score.toFixed(2)}`),
    ),
  ];
}
