import { Tabs as Radix } from "radix-ui";
import type { ReactNode } from "react";
import { cn } from "@/lib/cn";

type Props = {
  label: string;
  tabs: { id: string; label: string; count?: number }[];
  value: string;
  onChange: (id: string) => void;
  className?: string;
  listClassName?: string;
  /** This is the content of the chosen tab. */
  children: ReactNode;
};

/** On a narrow screen the list of tabs scrolls sideways, and the chosen tab may be beyond its edge. */
function scrollToTab(tab: HTMLElement | null) {
  const list = tab?.parentElement;
  if (!list) return;
  const [inner, outer] = [tab.getBoundingClientRect(), list.getBoundingClientRect()];
  if (inner.left < outer.left || inner.right > outer.right)
    list.scrollLeft += inner.left - outer.left - outer.width / 3;
}

export function Tabs({ label, tabs, value, onChange, className, listClassName, children }: Props) {
  return (
    <Radix.Root value={value} onValueChange={onChange} className={cn("flex min-h-0 min-w-0 flex-col", className)}>
      <Radix.List aria-label={label} className={cn("flex shrink-0 gap-4 overflow-x-auto border-b", listClassName)}>
        {tabs.map((tab) => (
          <Radix.Trigger
            key={tab.id}
            ref={tab.id === value ? scrollToTab : undefined}
            value={tab.id}
            className="flex h-9 shrink-0 items-center gap-1 border-transparent border-b-2 pt-0.5 font-medium text-muted-foreground hover:text-foreground aria-selected:border-primary aria-selected:text-foreground"
          >
            {tab.label}
            {Boolean(tab.count) && <span className="rounded-full bg-accent px-1.5 text-xs">{tab.count}</span>}
          </Radix.Trigger>
        ))}
      </Radix.List>
      <Radix.Content value={value} className="flex min-h-0 flex-1 flex-col">
        {children}
      </Radix.Content>
    </Radix.Root>
  );
}
