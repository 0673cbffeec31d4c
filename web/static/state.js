// The URL holds the whole state, so any view can be bookmarked and Back undoes a step.

const DEFAULTS = {
  view: "search",
  q: "",
  where: [],
  sources: [],
  min_score: 0,
  per_document: false,
  fold: false,
  sense: 0,
  page: 1,
  lang: "",
};

function read(parameters, name, fallback) {
  if (Array.isArray(fallback)) return parameters.getAll(name);
  const value = parameters.get(name);
  if (typeof fallback === "boolean") return value === "true";
  if (typeof fallback === "number") return Number(value) > 0 ? Number(value) : fallback;
  return value ?? fallback;
}

export function current() {
  const parameters = new URLSearchParams(location.search);
  return Object.fromEntries(
    Object.entries(DEFAULTS).map(([name, fallback]) => [name, read(parameters, name, fallback)]),
  );
}

export const queryString = (values) =>
  new URLSearchParams(
    Object.entries(values).flatMap(([name, value]) => [value].flat().map((each) => [name, each])),
  );

// Any change but one of `page` itself leads to the first page.
export function href(changes) {
  const state = { ...current(), page: 1, ...changes };
  const changed = Object.entries(state).filter(([name, value]) => value !== DEFAULTS[name]);
  return `?${queryString(Object.fromEntries(changed))}`;
}

export const homeHref = () => href({ ...DEFAULTS, lang: current().lang });
export const searchHref = (q) => href({ view: "search", q, sense: 0 });
export const wordHref = (q) => href({ view: "word", q, sense: 0 });

export const scope = ({ where, sources }) => ({ where, sources });

export function go(url, { replace = false } = {}) {
  const same = new URL(url, location).search === location.search;
  history[replace || same ? "replaceState" : "pushState"](null, "", url);
  dispatchEvent(new Event("navigated"));
}
