import { Dialog } from "radix-ui";
import { useReturnFocus } from "@/ui/dialog";
import { useMessages } from "./messages";
import { SignIn } from "./SignIn";

/**
 * Focuses the password field once the dialog has opened. `autoFocus` acts too early, and a dialog underneath would take
 * the focus back.
 */
function focusPassword(event: Event) {
  event.preventDefault();
  (event.currentTarget as HTMLElement).querySelector<HTMLElement>("[type=password]")?.focus();
}

/** Covers the views rather than replacing them, so that what is typed in them is still there afterwards. */
export function SignInAgain() {
  const [t, returnFocus] = [useMessages(), useReturnFocus()];
  return (
    <Dialog.Root open>
      <Dialog.Portal>
        <Dialog.Overlay className="fixed inset-0 z-60 overflow-y-auto">
          <Dialog.Content
            onOpenAutoFocus={focusPassword}
            aria-describedby={undefined}
            onCloseAutoFocus={returnFocus}
            className="outline-none"
          >
            <Dialog.Title className="sr-only">{t.signIn}</Dialog.Title>
            <SignIn keepsText />
          </Dialog.Content>
        </Dialog.Overlay>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
