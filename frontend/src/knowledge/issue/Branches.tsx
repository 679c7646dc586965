import { cn } from "@/lib/cn";
import type { Meta } from "../meta";
import { fieldsOf } from "./issue";
import { useMessages } from "./messages";
import { PositionCard } from "./PositionCard";

/** Shows the positions side by side below one bar. They stack on a phone, and scroll sideways if there are too many. */
export function Branches({ issue, readOnly }: { issue: Meta; readOnly?: boolean }) {
  const t = useMessages();
  const [positions, chosen] = [issue.positions ?? [], fieldsOf(issue).decision?.position];
  const last = positions.length - 1;
  return (
    <ol aria-label={t.positions} className="-mx-2 flex pb-2 max-md:flex-col md:justify-center-safe md:overflow-x-auto">
      {positions.map((position, index) => (
        <li key={position.id} className="relative flex min-w-0 px-2 pt-5 md:min-w-56 md:max-w-md md:flex-1">
          <div aria-hidden className="absolute inset-x-0 top-0 flex h-5 *:flex-1 *:border-input max-md:hidden">
            <span
              className={cn(
                index > 0 && "border-t",
                index === last && "border-r",
                index > 0 && index === last && "rounded-tr-xl",
              )}
            />
            <span className={cn(index < last && "border-t border-l", index === 0 && "rounded-tl-xl")} />
          </div>
          <span aria-hidden className="absolute top-0 left-1/2 h-5 border-input border-l md:hidden" />
          <span
            aria-hidden
            className={cn(
              "absolute top-4 left-1/2 size-2.25 -translate-x-1 rounded-full border",
              position.id === chosen ? "border-success bg-success" : "border-input bg-card",
            )}
          />
          <PositionCard issue={issue} position={position} readOnly={readOnly} />
        </li>
      ))}
    </ol>
  );
}
