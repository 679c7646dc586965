import { Plus, Trash2 } from "lucide-react";
import { use, useState } from "react";
import { useWords } from "@/lib/words";
import { Button, IconButton } from "@/ui/button";
import { Section } from "@/ui/page";
import { AddFileDialog } from "./AddFileDialog";
import { Confirm } from "./Confirm";
import { FormContext } from "./context";
import { type Draft, type File, newFile, same } from "./draft";
import { FileFields } from "./FileFields";
import { Fold } from "./Fold";
import { useMessages } from "./messages";
import { type FileRule, shortName } from "./schema";
import { useWording } from "./wording";

type Props = { rule: FileRule; draft: Draft; onChange: (name: string, file?: File) => void };

/** Shows the files that match one of the layer's file rules, other than the rule for the main file. */
export function OtherFiles({ rule, draft, onChange }: Props) {
  const { layer, faults } = use(FormContext);
  const [t, words, wording] = [useMessages(), useWords(), useWording(layer)];
  const [adding, setAdding] = useState(false);
  const [removing, setRemoving] = useState("");
  const label = wording.own(`$file ${rule.label}`)[0] ?? rule.label ?? rule.example;
  const files = Object.entries(draft.files).filter(([, file]) => file.pattern === rule.pattern);
  const add = () => (rule.fixed ? onChange(rule.example, newFile(rule)) : setAdding(true));
  return (
    <Section
      title={label}
      count={rule.fixed ? undefined : files.length}
      actions={
        !(rule.fixed && files.length) && (
          <Button size="sm" aria-label={t.addTo(label)} onClick={add}>
            <Plus />
            {words.add}
          </Button>
        )
      }
    >
      {rule.description && <p className="text-muted-foreground text-xs">{rule.description}</p>}
      {files.map(([name, file]) => (
        <Fold
          key={name}
          title={<span className="truncate">{shortName(rule, name)}</span>}
          startOpen={rule.fixed || !same(file, draft.base?.files[name])}
          holdsError={faults.some((fault) => fault.file === name)}
          actions={
            !(rule.required && rule.fixed) && (
              <IconButton label={t.remove(shortName(rule, name))} onClick={() => setRemoving(name)}>
                <Trash2 />
              </IconButton>
            )
          }
        >
          <FileFields name={name} rule={rule} file={file} onChange={(next) => onChange(name, next)} />
        </Fold>
      ))}
      {adding && (
        <AddFileDialog
          title={t.addTo(label)}
          rule={rule}
          taken={Object.keys(draft.files)}
          onAdd={onChange}
          onClose={() => setAdding(false)}
        />
      )}
      {removing && (
        <Confirm
          title={t.remove(shortName(rule, removing))}
          description={t.removeFileNote}
          submit={t.removeFile}
          onConfirm={() => onChange(removing)}
          onClose={() => setRemoving("")}
        />
      )}
    </Section>
  );
}
