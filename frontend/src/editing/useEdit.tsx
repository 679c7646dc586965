import { useRef, useState } from "react";
import { Refusal } from "@/api/client";
import { useAction } from "@/api/queries";
import type { Document } from "./choices";
import { useMessages } from "./messages";
import { dismissMergedNote, TwoVersions } from "./TwoVersions";

export const splitList = (text: string) => text.split(/[,，、]/).flatMap((entry) => entry.trim() || []);

export type Binding = { value: string; onChange: (event: { target: { value: string } }) => void };

type Options<Item, Name extends string, Output> = {
  /** This is the stored item, as the page last fetched it. */
  stored: Item;
  /** Asks the server, since news of a teammate's change may not have arrived. */
  read: () => Promise<Item>;
  valuesOf: (item: Item) => Record<Name, string>;
  labels: Record<NoInfer<Name>, string>;
  /** `prose` names the field that is merged line by line, and `lists` names the comma-separated fields. */
  prose?: NoInfer<Name>;
  lists?: NoInfer<Name>[];
  describe?: (value: string) => string | undefined;
  write: (changes: Partial<Record<NoInfer<Name>, string>>, latest: Item) => Promise<Output>;
  /** If nothing was edited, this is called instead of `write`. */
  unedited?: (shown: Item, latest: Item) => Promise<Output>;
  onDone?: (output?: Output) => void;
};

/**
 * The fields of a small form over something stored. One that is not edited follows the stored value and is never
 * written. One that a teammate has changed too is written only after `comparison`, which the caller renders.
 */
export function useEdit<Item, Name extends string, Output>(options: Options<Item, Name, Output>) {
  const { stored, valuesOf, labels, prose, lists = [] } = options;
  const t = useMessages();
  const [edits, setEdits] = useState<[Name, { from: string; to: string }][]>([]);
  const [comparing, setComparing] = useState(false);
  const [reread, setReread] = useState<{ over: string; item: Item }>();
  // `sent` has the values of the save in progress, and `saved` has those of the last save that succeeded.
  const [sent, saved] = [useRef(new Map<Name, string>()), useRef(new Map<Name, string>())];
  const heard = JSON.stringify(stored);
  if (reread && reread.over !== heard) setReread(undefined);
  const shown = reread?.item ?? stored;
  const [current, edited] = [valuesOf(shown), new Map(edits)];
  const values = { ...current, ...Object.fromEntries(edits.map(([name, { to }]) => [name, to])) };

  const action = useAction(
    async () => {
      dismissMergedNote();
      sent.current = new Map(edits.map(([name, { to }]) => [name, to]));
      if (!edits.length && !options.unedited) return;
      const latest = await options.read();
      setReread({ over: heard, item: latest });
      const now = valuesOf(latest);
      const changes = edits.filter(([name, { to }]) => to !== now[name]);
      if (!changes.length) return options.unedited?.(edits.length ? latest : shown, latest);
      // An edit may begin before the page has heard of this person's own last save, which is no conflict.
      if (changes.some(([name, { from }]) => from !== now[name] && saved.current.get(name) !== now[name])) {
        setComparing(true);
        throw new Refusal("conflict", t.changed, t.changedHint);
      }
      const named = Object.fromEntries(changes.map(([name, { to }]) => [name, to]));
      return options.write(named as Partial<Record<Name, string>>, latest);
    },
    {
      inline: true,
      onDone(output) {
        saved.current = sent.current;
        // Text that was typed during the save remains an edit.
        setEdits((latest) => latest.filter(([name, { to }]) => to !== saved.current.get(name)));
        setReread(undefined);
        options.onDone?.(output);
      },
    },
  );

  function filesOf(read: (name: Name) => string) {
    const form: Document = { fields: {}, body: "" };
    for (const name of edited.keys()) {
      if (name === prose) form.body = read(name);
      else form.fields[name] = lists.includes(name) ? splitList(read(name)) : read(name);
    }
    return { form };
  }
  function takeMerged({ form }: Record<string, Document>) {
    const textOf = (name: Name) => [(name === prose ? form?.body : form?.fields[name]) ?? ""].flat().join(", ");
    setEdits(edits.map(([name]) => [name, { from: current[name], to: textOf(name) }]));
    setComparing(false);
    action.reset();
  }
  const comparison = comparing && (
    <TwoVersions
      versions={{
        base: filesOf((name) => edited.get(name)?.from ?? ""),
        mine: filesOf((name) => values[name]),
        theirs: filesOf((name) => current[name]),
      }}
      titleOf={({ name }) => labels[(name ?? prose) as Name]}
      describe={options.describe}
      onMerge={takeMerged}
      onClose={() => setComparing(false)}
    />
  );
  const bind = (name: Name): Binding => ({
    value: values[name],
    onChange: ({ target }) =>
      setEdits([...edited.set(name, { from: edited.get(name)?.from ?? current[name], to: target.value })]),
  });
  return { shown, bind, action, comparison, isEdited: edits.length > 0 };
}
