import { useEffect, useEffectEvent, useRef, useState } from "react";
import { stored, useStoredNames } from "@/lib/stored";
import { useLeaveWarning } from "@/lib/unsavedText";
import type { Draft } from "./draft";

const slot = (name: string) => stored<Draft | null>(name, null);

/**
 * Null until something is typed. From then on it outlasts the page, until it is saved or discarded.
 * Two tabs may have the same form open, so each keeps its draft under a name of its own.
 */
export function useKeptDraft(key: string) {
  const form = `draft:${key}`;
  // No path contains a line break, so this prefix matches only this form's drafts.
  const names = useStoredNames().filter((name) => name === form || name.startsWith(`${form}\n`));
  const freshName = () => `${form}\n${Date.now()}.${Math.random()}`;
  const taking = (name = "") => ({ name, draft: slot(name).get() });
  const [held, setHeld] = useState(() => taking(names.find((name) => name === sessionStorage[form]) ?? names.at(-1)));
  const [restored, setRestored] = useState(held.draft !== null);
  const [tooLarge, setTooLarge] = useState(false);
  // This is a ref and not state, because several keys may be typed before the next render.
  const own = useRef<string>(undefined);
  useLeaveWarning(() => tooLarge);

  function keep(draft: Draft | null) {
    // Save under a new name, because the tab that this draft came from may still be editing it.
    own.current ??= freshName();
    const name = own.current;
    const superseded = name !== held.name && JSON.stringify(slot(held.name).get()) === JSON.stringify(held.draft);
    setHeld({ name, draft });
    if (!draft) setRestored(false);
    try {
      slot(name).set(draft);
      sessionStorage[form] = name;
      if (superseded) slot(held.name).set(null);
      setTooLarge(false);
    } catch {
      setTooLarge(true);
    }
  }
  // Another tab may continue this draft and remove it, not knowing that it is still open here. If so, store it again.
  const keepAgain = useEffectEvent(() => {
    if (held.name === sessionStorage[form] && held.draft) keep(held.draft);
  });
  const listed = names.includes(held.name);
  useEffect(() => {
    if (!listed) keepAgain();
  }, [listed]);

  const others = names.filter((name) => name !== held.name);
  function showOther() {
    const name = others.find((other) => other > held.name) ?? others[0];
    own.current = undefined;
    setHeld(taking(name));
    setRestored(true);
  }
  return { draft: held.draft, keep, restored, tooLarge, others: tooLarge ? 0 : others.length, showOther };
}
