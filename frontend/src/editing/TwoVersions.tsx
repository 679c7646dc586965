import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "@/api/client";
import { FormDialog } from "@/ui/dialog";
import { Loading } from "@/ui/feedback";
import { toast } from "@/ui/toast";
import { type Choices, type Difference, type Document, isSettled, placeOf, withChoices } from "./choices";
import { useMessages } from "./messages";
import { Part } from "./Part";

const MERGED_TOAST = "merged";
export const dismissMergedNote = () => toast.dismiss(MERGED_TOAST);

type Props<D> = {
  layer?: string;
  versions: Record<"base" | "mine" | "theirs", Record<string, D>>;
  /** Returns a part's title, or undefined if the form does not show that part. */
  titleOf: (difference: Difference) => string | undefined;
  describe?: (value: string) => string | undefined;
  onMerge: (files: Record<string, D>) => void;
  onClose: () => void;
};

const bare = (files: Record<string, Document>) =>
  Object.fromEntries(Object.entries(files).map(([name, { fields, body }]) => [name, { fields, body }]));

/** Merges an edit with the version that someone saved meanwhile. The caller saves the result. */
export function TwoVersions<D extends Document>({ layer, versions, titleOf, describe, onMerge, onClose }: Props<D>) {
  const t = useMessages();
  const body = { layer, base: bare(versions.base), mine: bare(versions.mine), theirs: bare(versions.theirs) };
  const { data: found, error } = useQuery({
    queryKey: ["/api/combine", body],
    queryFn: () => api("post", "/api/combine", { body }),
    gcTime: 0,
  });
  // A choice is about the texts that were on the screen, so it lapses when yet another version arrives.
  const [made, setMade] = useState({ about: found, choices: {} as Choices });
  const choices = made.about === found ? made.choices : {};
  const shown = found?.filter((difference) => titleOf(difference) || difference.outcome === "clash");
  return (
    <FormDialog
      title={t.conflict}
      description={shown?.length === 0 ? t.noOverlap : t.conflictNote}
      className="max-w-4xl"
      submit={t.proceed}
      held={!found?.every((difference) => isSettled(difference, choices))}
      action={{ isPending: false, error }}
      onSubmit={() => {
        onMerge(withChoices(versions, found ?? [], choices));
        toast(t.merged, { id: MERGED_TOAST });
      }}
      onClose={onClose}
    >
      {!found && !error && <Loading />}
      {shown?.map((difference) => (
        <Part
          key={placeOf(difference)}
          title={titleOf(difference) ?? difference.name ?? difference.file}
          {...{ difference, choices, describe }}
          onChoose={(choices) => setMade({ about: found, choices })}
        />
      ))}
    </FormDialog>
  );
}
