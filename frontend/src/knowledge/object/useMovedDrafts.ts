import { useEffect, useEffectEvent } from "react";
import { useMyName } from "@/api/session";
import { stored, useStoredNames } from "@/lib/stored";
import type { Address } from "../meta";
import { locate } from "../useCurrentPath";

// A draft's name is a path, followed by the browser tab for a form's draft, or by the position for an argument's draft.
const PATH_AND_REST = /^(.*?)(\n.*|#p\d+)?$/;

/** Drafts are stored by path. This brings over those that were begun before the object moved to this one. */
export function useMovedDrafts({ layer, path }: Address) {
  const [me, names] = [useMyName(), useStoredNames()];
  const bringOver = useEffectEvent((here: string) => {
    const kinds = [`edit:${layer}`, ...(layer === "issue" ? ["argument", "evidence"] : [])];
    for (const prefix of kinds.map((kind) => `draft:${me}:${kind}:`)) {
      for (const name of names.filter((each) => each.startsWith(prefix))) {
        const [, former = here, rest = ""] = PATH_AND_REST.exec(name.slice(prefix.length)) ?? [];
        if (former === here) continue;
        locate({ layer, path: former }).then(
          (now) => now.path === here && rename(name, prefix + here + rest),
          () => {}, // The draft stays where it is, and the next visit tries again.
        );
      }
    }
  });
  useEffect(() => bringOver(path), [path]);
}

function rename(from: string, to: string) {
  const [old, next] = [stored<unknown>(from, null), stored<unknown>(to, null)];
  if (old.get() === null || next.get() !== null) return;
  next.set(old.get());
  old.set(null);
}
