import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { type ReactNode, useState } from "react";
import { cn } from "@/lib/cn";
import { isSubmit } from "@/lib/keys";
import { useUnsavedText } from "@/lib/unsavedText";
import { useWords } from "@/lib/words";
import { Button, IconButton } from "./button";
import { ErrorNote } from "./feedback";

type Props = { title: string; description?: ReactNode; onClose: () => void; className?: string; children?: ReactNode };

/**
 * Returns an `onCloseAutoFocus` handler that refocuses the element which opened the dialog. Radix does that only for
 * its own trigger, which our dialogs do not have.
 */
export function useReturnFocus() {
  const [opener] = useState(() => {
    // A menu item disappears when its menu closes, so return the focus to the menu's button instead.
    const button = document.activeElement?.closest("[role=menu]")?.getAttribute("aria-labelledby");
    return button ? document.getElementById(button) : document.activeElement;
  });
  return () => {
    if (opener instanceof HTMLElement && document.activeElement === document.body) opener.focus();
  };
}

/**
 * The dialog is open for as long as it is rendered. A click outside does not close it, so a stray click loses nothing.
 */
export function Dialog({ title, description, onClose, className, children }: Props) {
  const [words, returnFocus] = [useWords(), useReturnFocus()];
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="fixed inset-0 z-50 bg-black/40" />
        <Radix.Content
          {...(!description && { "aria-describedby": undefined })}
          onCloseAutoFocus={returnFocus}
          onInteractOutside={(event) => event.preventDefault()}
          onEscapeKeyDown={(event) => event.isComposing && event.preventDefault()}
          className={cn(
            "fixed inset-x-3 top-[10dvh] z-50 mx-auto flex max-h-[82dvh] max-w-lg flex-col gap-4 overflow-y-auto rounded-xl border bg-card p-5 shadow-2xl outline-none",
            className,
          )}
        >
          <header className="grid gap-1 pr-8">
            <Radix.Title className="wrap-anywhere font-semibold text-[15px]">{title}</Radix.Title>
            {description && (
              <Radix.Description className="wrap-anywhere text-muted-foreground">{description}</Radix.Description>
            )}
          </header>
          {children}
          <IconButton label={words.close} onClick={onClose} className="absolute top-4 right-4">
            <X />
          </IconButton>
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

type FormProps = Props & {
  submit: string;
  /** Pass the result of `useAction(…, { inline: true })`. */
  action: { isPending: boolean; error: Error | null };
  onSubmit: () => void;
  danger?: boolean;
  /** While this is true, the form cannot be submitted. */
  held?: boolean;
};

/**
 * With no fields it is a confirmation. Ctrl/⌘-Enter submits from anywhere in it.
 * Escape and the cross are easily hit by accident, so they ask before typed text is dropped.
 */
export function FormDialog({ submit, action, onSubmit, danger, held, children, onClose, ...dialog }: FormProps) {
  const [words, unsavedText] = [useWords(), useUnsavedText(action.error)];
  const [asking, setAsking] = useState(false);
  function discard() {
    unsavedText.done = true;
    onClose();
  }
  return (
    <Dialog {...dialog} onClose={() => (unsavedText.texts().length ? setAsking(true) : onClose())}>
      <form
        className="grid grid-cols-1 gap-4"
        onChange={unsavedText.onChange}
        onSubmit={(event) => {
          event.preventDefault();
          event.stopPropagation();
          if (action.isPending || held) return;
          unsavedText.done = true;
          onSubmit();
        }}
        onKeyDown={(event) => {
          if (!isSubmit(event)) return;
          event.preventDefault();
          event.stopPropagation();
          event.currentTarget.requestSubmit();
        }}
      >
        {children}
        <ErrorNote error={action.error} />
        <div className="flex justify-end gap-2">
          <Button onClick={discard}>{words.cancel}</Button>
          <Button type="submit" variant={danger ? "danger" : "primary"} busy={action.isPending} disabled={held}>
            {submit}
          </Button>
        </div>
      </form>
      {asking && (
        <Dialog title={words.discardTyped} className="top-[16dvh] max-w-sm" onClose={() => setAsking(false)}>
          <div className="flex justify-end gap-2">
            <Button onClick={() => setAsking(false)}>{words.keepEditing}</Button>
            <Button variant="danger" onClick={discard}>
              {words.discard}
            </Button>
          </div>
        </Dialog>
      )}
    </Dialog>
  );
}
