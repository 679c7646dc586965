import { useEffect, useRef, useState } from "react";
import { useEdit } from "@/editing/useEdit";
import { isEnter } from "@/lib/keys";
import { useUnsavedText } from "@/lib/unsavedText";
import { Textarea } from "@/ui/field";
import { toastError } from "@/ui/toast";

type Props = {
  label: string;
  text: string;
  /** This is shown while `text` is empty. */
  placeholder?: string;
  hint: string;
  /** Asks the server for the text. */
  read: () => Promise<string>;
  save: (text: string) => Promise<unknown>;
};

/**
 * Shows text that turns into a field when pressed. Enter or leaving the field saves, and Escape cancels. If saving
 * fails, the draft remains.
 */
export function EditInPlace(props: Props) {
  const [open, setOpen] = useState(false);
  const button = useRef<HTMLButtonElement>(null);
  function close() {
    // Return the focus to the button, unless the person has already moved it elsewhere.
    if (button.current?.parentElement?.contains(document.activeElement)) button.current.focus();
    setOpen(false);
  }
  return (
    <span className="relative flex min-w-0 flex-1">
      <button
        ref={button}
        type="button"
        title={props.hint}
        onClick={() => setOpen(true)}
        className="h-7 min-w-0 truncate rounded-md px-1.5 text-left hover:bg-accent"
      >
        {props.text || props.placeholder}
      </button>
      {open && <Editor {...props} onClose={close} />}
    </span>
  );
}

function Editor({ label, text, placeholder, read, save, onClose }: Props & { onClose: () => void }) {
  const { bind, action, comparison } = useEdit({
    stored: text,
    read,
    valuesOf: (text) => ({ text }),
    labels: { text: label },
    prose: "text",
    write: (changes) => save(changes.text ?? ""),
    onDone: onClose,
  });
  const [unsavedText, field, { error }] = [useUnsavedText(action.error), bind("text"), action];
  const compared = Boolean(comparison);
  useEffect(() => {
    if (error && !compared) toastError(error);
  }, [error, compared]);

  function finish() {
    if (unsavedText.done || compared) return;
    unsavedText.done = true;
    action.mutate();
  }
  return (
    <>
      <Textarea
        autoFocus
        rows={1}
        aria-label={label}
        placeholder={placeholder}
        readOnly={action.isPending}
        value={field.value}
        className="absolute inset-x-0 top-0 z-20 min-h-7 resize-none px-1.5 py-0.75"
        onFocus={(event) => event.target.select()}
        onChange={(event) => {
          unsavedText.onChange(event);
          field.onChange(event);
        }}
        onBlur={finish}
        onKeyDown={(event) => {
          if (isEnter(event) && !event.shiftKey) finish();
          else if (event.key === "Escape" && !event.nativeEvent.isComposing) {
            unsavedText.done = true;
            onClose();
          } else return;
          event.preventDefault();
        }}
      />
      {comparison}
    </>
  );
}
