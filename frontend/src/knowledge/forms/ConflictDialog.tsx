import type { Difference } from "@/editing/choices";
import { TwoVersions } from "@/editing/TwoVersions";
import { type Draft, tidied, type Version } from "./draft";
import { useMessages } from "./messages";
import { mainRule, type Protocol, placingOf, ruleOf } from "./schema";
import { useWording } from "./wording";

type Props = {
  protocol: Protocol;
  draft: Draft;
  latest: Version;
  onMerge: (draft: Draft) => void;
  onClose: () => void;
};

/** Merges a draft with the latest version, and labels each part as the form does. */
export function ConflictDialog({ protocol, draft, latest, onMerge, onClose }: Props) {
  const [t, wording, { layer }] = [useMessages(), useWording(protocol.layer), protocol];

  function titleOf({ file, part, name }: Difference) {
    if (part === "file") return file;
    if (name && placingOf(layer, name) === "kept") return undefined;
    const { fields } = ruleOf(protocol, draft.files[file]?.pattern).format;
    const label = name ? wording.field(name, fields[name])[0] : t.body;
    return file === mainRule(protocol)?.example ? label : `${file} · ${label}`;
  }
  return (
    <TwoVersions
      {...{ layer, titleOf, onClose }}
      versions={{ base: draft.base?.files ?? {}, mine: tidied(draft).files, theirs: latest.files }}
      onMerge={(files) => onMerge({ ...draft, base: latest, files })}
    />
  );
}
