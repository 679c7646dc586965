import { useRef, useState } from "react";
import { useAction } from "@/api/queries";
import { isEnter } from "@/lib/keys";
import { Textarea } from "@/ui/field";

type Props = {
  label: string;
  text: string;
  /** What to show while `text` is empty. */
  placeholder?: string;
  hint: string;
  save: (text: string) => Promise<unknown>;
};

/** Text that turns into a field when pressed. Enter or leaving saves, Escape gives up, and a refusal keeps the draft. */
export function EditInPlace({ label, text, placeholder, hint, save }: Props) {
  const [draft, setDraft] = useState<string | null>(null);
  const button = useRef<HTMLButtonElement>(null);
  const saving = useAction(save, { onDone: () => setDraft(null) });

  function finish() {
    if (draft === text) setDraft(null);
    else if (draft !== null && !saving.isPending) saving.mutate(draft);
  }

  return (
    <span className="relative flex min-w-0 flex-1">
      <button
        ref={button}
        type="button"
        title={hint}
        onClick={() => setDraft(text)}
        className="h-7 min-w-0 truncate rounded-md px-1.5 text-left hover:bg-accent"
      >
        {text || placeholder}
      </button>
      {draft !== null && (
        <Textarea
          autoFocus
          rows={1}
          aria-label={label}
          placeholder={placeholder}
          value={draft}
          className="absolute inset-x-0 top-0 z-20 min-h-7 resize-none px-1.5 py-0.75"
          onFocus={(event) => event.target.select()}
          onChange={(event) => setDraft(event.target.value)}
          onBlur={(event) => event.relatedTarget !== button.current && finish()}
          onKeyDown={(event) => {
            if (isEnter(event) && !event.shiftKey) finish();
            else if (event.key === "Escape" && !event.nativeEvent.isComposing) setDraft(null);
            else return;
            event.preventDefault();
            button.current?.focus();
          }}
        />
      )}
    </span>
  );
}
