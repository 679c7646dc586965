import { useEffect, useState } from "react";
import { type Typed, unsaved } from "@/lib/unsavedText";
import { CopyButton } from "@/ui/copy";
import { Dialog } from "@/ui/dialog";
import { Field, Textarea } from "@/ui/field";
import { useMessages } from "./messages";

export function UnsavedDialog() {
  const t = useMessages();
  const [texts, setTexts] = useState<Typed[]>([]);
  useEffect(() => {
    unsaved.show = (more) => setTexts((earlier) => [...earlier, ...more]);
    return () => {
      unsaved.show = undefined;
    };
  }, []);
  if (!texts.length) return null;
  return (
    <Dialog title={t.unsaved} description={t.unsavedNote} onClose={() => setTexts([])}>
      {texts.map(({ label, text }, index) => (
        <div key={index} className="flex items-end gap-2">
          <Field label={label} className="min-w-0 flex-1">
            <Textarea readOnly value={text} className="min-h-8" />
          </Field>
          <CopyButton text={text} />
        </div>
      ))}
    </Dialog>
  );
}
