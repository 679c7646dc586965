import { useState } from "react";
import { Badge } from "@/ui/badges";
import { Button } from "@/ui/button";
import { FormDialog } from "@/ui/dialog";
import { AT_ONCE } from "./Confirm";
import type { Draft, File, Version } from "./draft";
import { type Choice, type Difference, differences, merged, suggested } from "./merge";
import { useMessages } from "./messages";
import { SideBySide } from "./SideBySide";
import { mainRule, type Protocol, placingOf, ruleOf } from "./schema";
import { useWording } from "./wording";

type Props = {
  protocol: Protocol;
  draft: Draft;
  latest: Version;
  onMerge: (draft: Draft) => void;
  onClose: () => void;
};

/** Moves a draft onto the latest version. Nothing is saved here. */
export function ConflictDialog({ protocol, draft, latest, onMerge, onClose }: Props) {
  const [t, wording] = [useMessages(), useWording(protocol.layer)];
  const [choices, setChoices] = useState<Record<string, Choice>>({});
  const specOf = (file: File | undefined, field: string) => ruleOf(protocol, file?.pattern).format.fields[field];
  const isProse = (file: File, field: string) => specOf(file, field)?.type === "text";
  const found = differences(draft.base?.files ?? {}, draft.files, latest.files, isProse);
  const shown = found.filter(
    ({ part }) => typeof part === "string" || placingOf(protocol.layer, part.field) !== "kept",
  );

  function titleOf({ file, part }: Difference) {
    if (part === "file") return file;
    const label = part === "body" ? t.body : wording.field(part.field, specOf(draft.files[file], part.field))[0];
    return file === mainRule(protocol)?.example ? label : `${file} · ${label}`;
  }
  return (
    <FormDialog
      title={t.conflict}
      description={shown.length ? t.conflictNote : t.noOverlap}
      className="max-w-4xl"
      submit={t.proceed}
      action={AT_ONCE}
      onSubmit={() => onMerge({ ...draft, base: latest, files: merged(draft.files, found, choices) })}
      onClose={onClose}
    >
      {shown.map((difference) => {
        const chosen = choices[difference.key] ?? suggested(difference);
        const offered: Choice[] = difference.both === undefined ? ["mine", "theirs"] : ["mine", "theirs", "both"];
        return (
          <section key={difference.key} aria-label={titleOf(difference)} className="grid grid-cols-1 gap-2">
            <div className="flex flex-wrap items-center gap-2">
              <h3 className="wrap-anywhere font-semibold">{titleOf(difference)}</h3>
              {difference.clash && <Badge tone="warning">{t.clash}</Badge>}
              <div className="ml-auto flex gap-1">
                {offered.map((choice) => (
                  <Button
                    key={choice}
                    size="sm"
                    aria-pressed={choice === chosen}
                    className="aria-pressed:border-primary aria-pressed:bg-primary/10 aria-pressed:text-primary"
                    onClick={() => setChoices({ ...choices, [difference.key]: choice })}
                  >
                    {t.choices[choice]}
                  </Button>
                ))}
              </div>
            </div>
            <SideBySide difference={difference} chosen={chosen} />
          </section>
        );
      })}
    </FormDialog>
  );
}
