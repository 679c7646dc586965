import { Dialog } from "radix-ui";
import { useState } from "react";
import { useReturnFocus } from "@/ui/dialog";
import { NewWorkDialog } from "@/works/tree/NewWorkDialog";
import { Finder } from "./Finder";
import { useMessages } from "./messages";

export default function Palette({ onClose }: { onClose: () => void }) {
  const t = useMessages();
  const [addingWork, setAddingWork] = useState(false);
  const returnFocus = useReturnFocus();
  if (addingWork) return <NewWorkDialog onClose={onClose} />;
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Overlay className="fixed inset-0 z-50 bg-black/40" />
        <Dialog.Content
          aria-describedby={undefined}
          onEscapeKeyDown={(event) => event.isComposing && event.preventDefault()}
          onCloseAutoFocus={returnFocus}
          className="fixed inset-x-3 top-3 z-50 mx-auto flex max-h-[min(34rem,76dvh)] max-w-2xl flex-col overflow-hidden rounded-xl border bg-card shadow-2xl outline-none md:top-[12dvh]"
        >
          <Dialog.Title className="sr-only">{t.title}</Dialog.Title>
          <Finder onNewWork={() => setAddingWork(true)} onClose={onClose} />
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
