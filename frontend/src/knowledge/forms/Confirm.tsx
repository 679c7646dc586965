import { FormDialog } from "@/ui/dialog";

/** This is the `action` of a dialog that changes only the draft, and so is never pending and never fails. */
export const AT_ONCE = { isPending: false, error: null };

type Props = { title: string; description: string; submit: string; onConfirm: () => void; onClose: () => void };

export const Confirm = ({ onConfirm, ...dialog }: Props) => (
  <FormDialog
    danger
    {...dialog}
    action={AT_ONCE}
    onSubmit={() => {
      onConfirm();
      dialog.onClose();
    }}
  />
);
