import { PathInput } from "@/references/PathInput";
import { Field, Input } from "@/ui/field";
import { chosenName, type Draft, type File, newFile, withFile } from "./draft";
import { FileFields } from "./FileFields";
import { Label } from "./Label";
import { useMessages } from "./messages";
import { OtherFiles } from "./OtherFiles";
import { mainRule, type Protocol } from "./schema";
import { useWording } from "./wording";

type Props = {
  protocol: Protocol;
  isNew: boolean;
  nameError?: string;
  folderError?: string;
  draft: Draft;
  onChange: (draft: Draft) => void;
};

/** Shows all of a draft's fields, from the object's name to the reason for the change. */
export function DraftFields({ protocol, isNew, nameError, folderError, draft, onChange }: Props) {
  const [t, wording, main] = [useMessages(), useWording(protocol.layer), mainRule(protocol)];
  const setFile = (name: string, file?: File) => onChange({ ...draft, files: withFile(draft.files, name, file) });
  const [nameLabel = protocol.object?.name ?? t.name, nameHint] = wording.own("$name");
  const needsName = protocol.layer !== "issue";

  const place = isNew && (
    <div className="grid grid-cols-1 gap-4 md:grid-cols-[2fr_1fr]">
      <Field label={<Label text={nameLabel} required={needsName} />} hint={nameHint} error={nameError}>
        <Input
          autoFocus={needsName}
          aria-required={needsName}
          autoComplete="off"
          placeholder={chosenName(protocol, draft)}
          value={draft.name}
          onChange={(event) => onChange({ ...draft, name: event.target.value })}
        />
      </Field>
      <Field label={t.folder} error={folderError}>
        <PathInput
          placeholder={t.topFolder}
          value={draft.folder}
          onChange={(folder) => onChange({ ...draft, folder })}
        />
      </Field>
    </div>
  );
  return (
    <>
      {main ? (
        <FileFields
          name={main.example}
          rule={main}
          file={draft.files[main.example] ?? newFile(main)}
          autoFocus={isNew}
          onChange={(file) => setFile(main.example, file)}
        >
          {place}
        </FileFields>
      ) : (
        place
      )}
      {protocol.files.map(
        (rule) => rule !== main && <OtherFiles key={rule.pattern} rule={rule} draft={draft} onChange={setFile} />,
      )}
      <Field label={t.reason} className="border-t pt-4">
        <Input
          placeholder={t.reasonHint}
          value={draft.reason}
          onChange={(event) => onChange({ ...draft, reason: event.target.value })}
        />
      </Field>
    </>
  );
}
