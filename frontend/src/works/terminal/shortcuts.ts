import type { Terminal } from "@xterm/xterm";
import { modifier } from "@/lib/keys";

const IS_APPLE = modifier === "⌘";

/** Binds the few keys that are not passed to the program unchanged. */
export function bindShortcuts(terminal: Terminal, leave: () => void) {
  function actionOf({ key, ctrlKey, shiftKey, altKey, metaKey, isComposing }: KeyboardEvent) {
    if (altKey || metaKey || isComposing) return undefined;
    const letter = ctrlKey ? key.toLowerCase() : "";
    if (letter === "x" && shiftKey) return leave;
    if (letter === "c" && (shiftKey || (!IS_APPLE && terminal.hasSelection()))) return copy;
    // Send Shift-Enter as Alt-Enter, which agents read as a new line in the prompt.
    if (key === "Enter" && shiftKey && !ctrlKey) return () => terminal.input("\x1b\r");
    return undefined;
  }

  function copy() {
    // Unlike navigator.clipboard, this works on a plain-HTTP address too.
    document.execCommand("copy");
    terminal.clearSelection();
  }

  terminal.attachCustomKeyEventHandler((event) => {
    const isPaste = !IS_APPLE && event.ctrlKey && !event.altKey && event.key.toLowerCase() === "v";
    if (isPaste) return false;
    const action = actionOf(event);
    if (action && event.type === "keydown") {
      event.preventDefault();
      action();
    }
    return !action;
  });
}
