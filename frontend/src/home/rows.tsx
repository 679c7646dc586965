import type { ComponentProps, ReactNode } from "react";
import { Link } from "react-router";
import { cn } from "@/lib/cn";
import { WithCode } from "@/ui/feedback";
import { Row } from "@/ui/page";
import { useMessages } from "./messages";

type Props = ComponentProps<"li"> & { to: string; icon?: ReactNode; text: string; detail?: string };

/** Shows a row that is one large link. A button among its children needs the class `relative` to lie above the link. */
export const LinkRow = ({ to, icon, text, detail, className, children, ...props }: Props) => (
  <Row className={cn("relative hover:bg-muted max-md:min-h-12", className)} {...props}>
    {icon}
    <Link
      to={to}
      className="flex min-w-0 flex-1 gap-x-2 outline-none after:absolute after:inset-0 after:rounded-lg after:outline-primary after:-outline-offset-2 focus-visible:after:outline-2 max-md:flex-col md:items-baseline"
    >
      <span className="max-md:wrap-anywhere max-md:line-clamp-2 md:truncate">
        <WithCode text={text} />
      </span>
      {detail && <span className="shrink-[4] truncate font-normal text-muted-foreground text-xs">{detail}</span>}
    </Link>
    {children}
  </Row>
);

export function MoreRow({ count, to }: { count: number; to?: string }) {
  const [text, look] = [useMessages().more(count), "min-h-8 pl-9.5 text-muted-foreground text-xs"];
  if (count <= 0) return null;
  return to ? <LinkRow to={to} text={text} className={look} /> : <Row className={look}>{text}</Row>;
}
