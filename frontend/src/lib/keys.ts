import { useEffect, useEffectEvent } from "react";

export const modifier = /Mac|iPhone|iPad/.test(navigator.platform) ? "⌘" : "Ctrl";

const TAKES_KEYS = "input, textarea, select, [contenteditable], [role=dialog], [role=menu]";

/** Binds single-key shortcuts, such as `j`. They are ignored while someone types, or a dialog or menu is open. */
export function useKeys(actions: Record<string, (() => void) | undefined>) {
  const handle = useEffectEvent((event: KeyboardEvent) => {
    const action = actions[event.key];
    if (!action || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target instanceof Element && event.target.closest(TAKES_KEYS)) return;
    event.preventDefault();
    if (!event.repeat || "jk".includes(event.key)) action(); // A key that is held may move, but acts once.
  });
  useEffect(() => {
    addEventListener("keydown", handle);
    return () => removeEventListener("keydown", handle);
  }, []);
}

/**
 * Returns whether Enter was pressed, other than to pick a candidate in a Chinese input method. Safari signals that case
 * only by the key code 229.
 */
export const isEnter = (event: React.KeyboardEvent) =>
  event.key === "Enter" && !event.nativeEvent.isComposing && event.keyCode !== 229;

export const isSubmit = (event: React.KeyboardEvent) => isEnter(event) && (event.ctrlKey || event.metaKey);
