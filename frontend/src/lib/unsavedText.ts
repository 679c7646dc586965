import { type SyntheticEvent, useEffect, useEffectEvent, useState } from "react";

export type Typed = { label: string; text: string };

/** A dialog registers itself here, to show the unsaved text of a form that has disappeared. */
export const unsaved: { show?: (texts: Typed[]) => void } = {};

/** Makes the browser ask before reloading or closing the tab, whenever `wouldLose` returns true. */
export function useLeaveWarning(wouldLose: () => boolean) {
  const warn = useEffectEvent((event: Event) => wouldLose() && event.preventDefault());
  useEffect(() => {
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, []);
}

const isText = (field: EventTarget): field is HTMLInputElement | HTMLTextAreaElement =>
  field instanceof HTMLTextAreaElement || (field instanceof HTMLInputElement && field.type === "text");

function watch() {
  const labels = new Map<{ value: string }, string>();
  const typing = {
    /** This is set once the text is sent or discarded, so that the form can close without a warning. */
    done: false,
    texts: () => [...labels].flatMap(([{ value }, label]) => (value.trim() ? { label, text: value } : [])),
    onChange({ target }: SyntheticEvent) {
      if (!isText(target)) return;
      labels.set(target, target.labels?.[0]?.textContent ?? target.ariaLabel ?? "");
      typing.done = false;
    },
  };
  return typing;
}

/**
 * Tracks the text typed in a form. If the form disappears unexpectedly, because of the Back button or a teammate's
 * deletion, the text is shown in a dialog so that it is not lost.
 */
export function useUnsavedText(refusal: Error | null) {
  const [typing] = useState(watch);
  useLeaveWarning(() => typing.texts().length > 0);
  useEffect(() => {
    if (refusal) typing.done = false;
  }, [refusal, typing]);
  useEffect(
    () => () => {
      if (!typing.done && typing.texts().length) unsaved.show?.(typing.texts());
    },
    [typing],
  );
  return typing;
}
