import { Ellipsis } from "lucide-react";
import { DropdownMenu as Radix } from "radix-ui";
import type { ComponentProps, ReactElement, ReactNode } from "react";
import { cn } from "@/lib/cn";
import { useWords } from "@/lib/words";
import { IconButton } from "./button";

/** Opens from `trigger`, or else from three dots named `label`. */
export function Menu({ trigger, label, children }: { trigger?: ReactElement; label?: string; children: ReactNode }) {
  const words = useWords();
  return (
    <Radix.Root modal={false}>
      <Radix.Trigger asChild>
        {trigger ?? (
          <IconButton label={label ?? words.more}>
            <Ellipsis />
          </IconButton>
        )}
      </Radix.Trigger>
      <Radix.Portal>
        <Radix.Content
          align="end"
          sideOffset={4}
          collisionPadding={8}
          className="z-50 max-h-(--radix-dropdown-menu-content-available-height) min-w-44 max-w-80 overflow-y-auto rounded-lg border bg-card p-1 shadow-lg outline-none"
        >
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

export const MenuItem = ({ danger, ...props }: ComponentProps<typeof Radix.Item> & { danger?: boolean }) => (
  <Radix.Item
    className={cn(
      "flex min-h-7 cursor-pointer items-center gap-2 rounded-md px-2 outline-none data-highlighted:bg-accent data-disabled:opacity-50 max-md:min-h-9",
      danger ? "text-danger" : "[&_svg]:text-muted-foreground",
    )}
    {...props}
  />
);

export const MenuSeparator = () => <Radix.Separator className="my-1 h-px bg-border" />;
