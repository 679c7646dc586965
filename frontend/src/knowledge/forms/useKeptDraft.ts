import { useState } from "react";
import { stored } from "@/lib/stored";
import type { Draft } from "./draft";

/** Null until something is typed. From then on it outlasts the page, until it is saved or discarded. */
export function useKeptDraft(key: string) {
  const kept = stored<Draft | null>(`draft:${key}`, null);
  const [draft, setDraft] = useState(kept.get);
  const [restored, setRestored] = useState(draft !== null);
  const [tooLarge, setTooLarge] = useState(false);

  function keep(next: Draft | null) {
    setDraft(next);
    if (!next) setRestored(false);
    try {
      kept.set(next);
      setTooLarge(false);
    } catch {
      setTooLarge(true);
    }
  }
  return { draft, keep, restored, tooLarge };
}
