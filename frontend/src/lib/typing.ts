import { type SyntheticEvent, useEffect, useEffectEvent, useState } from "react";

export type Typed = { label: string; text: string };

/** The dialog that shows the text of a form that has gone puts itself here. */
export const unsaved: { show?: (texts: Typed[]) => void } = {};

/** The browser asks before a reload, or the closing of the tab, for as long as something would be lost. */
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
    /** Set once the text is sent or given up, so that the form may go. */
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

/** What was typed in a form. If the form goes unasked, by Back or with what a teammate deletes, its text is shown. */
export function useTyping(refusal: Error | null) {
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
