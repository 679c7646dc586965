import type { ReactNode } from "react";

export const Toolbar = ({ children, actions }: { children: ReactNode; actions?: ReactNode }) => (
  <div className="flex min-h-10 shrink-0 items-center gap-2 border-b px-3 py-1 text-xs">
    <div className="flex min-w-0 flex-1 items-center gap-2 text-muted-foreground">{children}</div>
    {actions}
  </div>
);
