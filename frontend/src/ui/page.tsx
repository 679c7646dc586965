import { PanelLeft } from "lucide-react";
import { type ComponentProps, createContext, type ReactNode, use } from "react";
import { cn } from "@/lib/cn";
import { defineMessages } from "@/lib/i18n";
import { IconButton } from "./button";

const useMessages = defineMessages({ en: { sidebar: "Show or hide the sidebar" }, zh: { sidebar: "显示或隐藏侧栏" } });

export const ToggleSidebar = createContext(() => {});

/** Shows the bar at the top of every view, with the current location on the left and `actions` on the right. */
export function PageHeader({ children, actions }: { children: ReactNode; actions?: ReactNode }) {
  return (
    <header className="flex h-12 shrink-0 items-center gap-2 border-b px-2.5">
      <IconButton label={useMessages().sidebar} onClick={use(ToggleSidebar)}>
        <PanelLeft />
      </IconButton>
      <div className="flex min-w-0 flex-1 items-center gap-2 [&_h1]:truncate [&_h1]:font-semibold">{children}</div>
      <div className="flex shrink-0 items-center gap-1.5">{actions}</div>
    </header>
  );
}

/** Shows the scrolling part of a view, at a width that is comfortable to read. */
export const PageBody = ({ className, ...props }: ComponentProps<"div">) => (
  <div className="relative min-h-0 flex-1 overflow-y-auto">
    <div className={cn("mx-auto flex max-w-4xl flex-col gap-6 p-4 md:p-8", className)} {...props} />
  </div>
);

type SectionProps = { title: string; count?: number; actions?: ReactNode; children: ReactNode };

export const Section = ({ title, count, actions, children }: SectionProps) => (
  <section aria-label={title} className="flex min-w-0 flex-col gap-2">
    <div className="flex min-h-7 items-center gap-2">
      <h2 className="font-semibold">{title}</h2>
      {count !== undefined && <span className="text-muted-foreground tabular-nums">{count}</span>}
      <div className="ml-auto flex items-center gap-1.5">{actions}</div>
    </div>
    {children}
  </section>
);

export const List = ({ className, ...props }: ComponentProps<"ul">) => (
  <ul className={cn("divide-y overflow-hidden rounded-lg border bg-card", className)} {...props} />
);

export const Row = ({ className, ...props }: ComponentProps<"li">) => (
  <li className={cn("flex min-h-10 items-center gap-2.5 px-3 py-1.5", className)} {...props} />
);
