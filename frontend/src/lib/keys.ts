import { useEffect, useEffectEvent } from "react";

export const modifier = /Mac|iPhone|iPad/.test(navigator.platform) ? "⌘" : "Ctrl";

const TAKES_KEYS = "input, textarea, select, [contenteditable], [role=dialog], [role=menu]";

/** Single keys, such as `j`. They rest while someone types, or a dialog or menu is open. */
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

/** The Enter that picks a Chinese input method's candidate is not one. Safari tells only by the key code. */
export const isEnter = (event: React.KeyboardEvent) =>
  event.key === "Enter" && !event.nativeEvent.isComposing && event.keyCode !== 229;

export const isSubmit = (event: React.KeyboardEvent) => isEnter(event) && (event.ctrlKey || event.metaKey);
