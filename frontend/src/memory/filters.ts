import { useMatch, useSearchParams } from "react-router";
import type { Schemas } from "@/api/client";
import { useMyName } from "@/api/session";
import { links } from "@/lib/links";

const NAMES = ["q", "type", "tag", "project", "whose", "notes"] as const;
export type FilterName = (typeof NAMES)[number];

/** Returns the list's filters and its page number, which are stored in the URL. */
export function useFilters() {
  const [[params, setParams], me] = [useSearchParams(), useMyName()];
  const onlyInstructions = Boolean(useMatch(links.instructions()));
  const get = (name: FilterName) => params.get(name) ?? "";
  const change = (changes: Record<string, string>) => {
    const all = { ...Object.fromEntries(new URLSearchParams(location.search)), page: "", ...changes };
    setParams(
      Object.entries(all).filter(([, value]) => value),
      { replace: true },
    );
  };
  return {
    onlyInstructions,
    get,
    set: (name: FilterName, value: string) => change({ [name]: value }),
    clear: () => change(Object.fromEntries(NAMES.map((name) => [name, ""]))),
    any: NAMES.some(get),
    page: Math.max(1, Number.parseInt(params.get("page") ?? "", 10) || 1),
    turnTo: (page: number) => change({ page: String(page) }),
    /** Opens a memory, and leaves the list as it is. */
    linkTo: (id: string) => `?${new URLSearchParams({ ...Object.fromEntries(params), id })}`,
    query: {
      type: (get("type") || undefined) as Schemas["Memory"]["type"] | undefined,
      tag: get("tag") ? [get("tag").replace(/^[#＃]/, "")] : undefined,
      project: get("project") || undefined,
      owner: get("whose") === "mine" ? me : undefined,
      shared_only: get("whose") === "shared",
      is_note: get("notes") ? get("notes") === "only" : undefined,
      is_instruction: onlyInstructions || undefined,
    },
  };
}
