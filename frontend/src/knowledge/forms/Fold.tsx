import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";

type Props = { title: ReactNode; startOpen?: boolean; holdsError: boolean; actions?: ReactNode; children: ReactNode };

/** Opens by itself to show an error, and stays open while that is mended. */
export function Fold({ title, startOpen = false, holdsError, actions, children }: Props) {
  const [open, setOpen] = useState(startOpen);
  if (holdsError && !open) setOpen(true);
  return (
    <div className="rounded-lg border">
      <div className="flex items-center pr-1">
        <button
          type="button"
          aria-expanded={open}
          onClick={() => setOpen(!open)}
          className="group flex h-9 min-w-0 flex-1 items-center gap-1.5 rounded-lg px-2.5 font-medium"
        >
          <ChevronRight className="text-muted-foreground transition-transform group-aria-expanded:rotate-90" />
          {title}
        </button>
        {actions}
      </div>
      {open && <div className="grid grid-cols-1 gap-4 border-t p-4">{children}</div>}
    </div>
  );
}
