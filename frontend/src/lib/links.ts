/**
 * This module builds every view's URL. An object's path goes in the query, where `%`, `#` and `?` survive unchanged.
 */

type Query = Record<string, string | null | undefined>;

function url(path: string, query: Query = {}) {
  const given = Object.entries(query).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return given.length ? `${path}?${new URLSearchParams(given).toString().replaceAll("%2F", "/")}` : path;
}

/** Makes a link open on a passage of its text. The passage goes in the fragment, which no server or proxy logs. */
export const atPassage = (link: string, passage?: string) =>
  passage ? `${link}#${new URLSearchParams({ at: passage })}` : link;

export const passageIn = (hash: string) => new URLSearchParams(hash.slice(1)).get("at");

export const links = {
  home: "/",
  work: (id: string, query?: { worklet?: string; panel?: string; round?: string }) => url(`/works/${id}`, query),
  folder: (path = "", layer?: string) => url("/knowledge", { path, layer }),
  meta: (layer: string, path: string, query?: { tab?: string; rev?: string }) =>
    url(`/knowledge/${layer}`, { path, ...query }),
  editMeta: (layer: string, path: string) => url(`/knowledge/${layer}/edit`, { path }),
  newMeta: (layer: string, under = "") => url(`/knowledge/${layer}/new`, { under }),
  memory: (query?: { id?: string; q?: string; project?: string }) => url("/memory", query),
  instructions: (query?: { id?: string; project?: string }) => url("/instructions", query),
  why: (target?: string, project?: string | null) => url("/why", { project, target }),
  project: (name?: string) => url("/projects", { name }),
  review: "/memory/review",
  round: (id: string) => url("/round", { id }),
  source: (id: string) => url("/source", { id }),
  savedConversation: (id?: string) => url("/conversations/saved", { id }),
  ownConversation: (id?: string, round?: string) => url("/conversations", { id, round }),
  settings: (section = "people") => `/settings/${section}`,
};
