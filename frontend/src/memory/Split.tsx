import { ArrowLeft } from "lucide-react";
import { type ComponentProps, type ReactNode, useEffect, useRef } from "react";
import { Link } from "react-router";
import { cn } from "@/lib/cn";
import { Button } from "@/ui/button";
import { useMessages } from "./messages";

/** Shows a list beside its open item. If there is no room for both, the item replaces the list. */
export const Split = ({ children }: { children: ReactNode }) => (
  <div className="@container flex min-h-0 flex-1">{children}</div>
);

export const ListPane = ({ covered, className, ...props }: ComponentProps<"section"> & { covered: boolean }) => (
  <section className={cn("flex min-w-0 flex-1 flex-col", covered && "@max-3xl:hidden", className)} {...props} />
);

export const BackButton = ({ onClick }: { onClick: () => void }) => (
  <Button variant="ghost" size="icon" aria-label={useMessages().back} onClick={onClick} className="@3xl:hidden">
    <ArrowLeft />
  </Button>
);

export function ListLink({ to, current, children }: { to: string; current: boolean; children: ReactNode }) {
  const item = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (current) item.current?.scrollIntoView({ block: "nearest" });
  }, [current]);
  return (
    <li ref={item} className="border-b">
      <Link
        to={to}
        aria-current={current}
        className={cn(
          "grid grid-cols-1 gap-1 border-l-2 py-2.5 pr-4 pl-3.5",
          current ? "border-primary bg-muted" : "border-transparent hover:bg-muted",
        )}
      >
        {children}
      </Link>
    </li>
  );
}
