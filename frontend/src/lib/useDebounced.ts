import { useEffect, useState } from "react";

const PAUSE_MS = 150;

/** Returns the text once typing pauses. It does not update while `held`, as during an input method's composition. */
export function useDebounced(text: string, held = false) {
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    if (held) return;
    const timer = setTimeout(() => setSettled(text), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text, held]);
  return settled;
}
