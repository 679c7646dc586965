import { useEdit } from "@/editing/useEdit";
import { useWords } from "@/lib/words";
import { Button } from "@/ui/button";
import { ErrorNote } from "@/ui/feedback";
import { Field, LiteralInput } from "@/ui/field";

type Props = {
  label: string;
  hint: string;
  value: string;
  /** Asks the server for the latest value. */
  read: () => Promise<string>;
  save: (text: string) => Promise<unknown>;
};

/** Shows one setting, which is saved by itself. If a teammate has changed it too, both versions are shown first. */
export function Setting({ label, hint, value, read, save }: Props) {
  const words = useWords();
  const { bind, action, comparison, isEdited } = useEdit({
    stored: value,
    read,
    valuesOf: (text) => ({ text }),
    labels: { text: label },
    write: ({ text = "" }) => save(text),
  });
  return (
    <form
      className="grid grid-cols-[1fr_auto] items-start gap-2"
      onSubmit={(event) => {
        event.preventDefault();
        action.mutate();
      }}
    >
      <Field label={label} hint={hint}>
        <LiteralInput {...bind("text")} />
      </Field>
      <Button type="submit" className="mt-5" busy={action.isPending} disabled={!isEdited}>
        {words.save}
      </Button>
      <ErrorNote error={action.error} className="col-span-2" />
      {comparison}
    </form>
  );
}
