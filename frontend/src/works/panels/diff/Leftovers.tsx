import type { Schemas } from "@/api/client";
import { useMessages } from "./messages";

export function Leftovers({ title, found }: { title: string; found: Schemas["Leftover"][] }) {
  const t = useMessages();
  if (!found.length) return null;
  return (
    <div role="note" className="wrap-anywhere rounded-lg border border-warning/25 bg-warning/5 px-3 py-2">
      <p className="font-medium">{title}</p>
      <ul className="text-muted-foreground">
        {found.map(({ kind, names, more }) => (
          <li key={kind}>
            {t.leftovers[kind]} <span className="font-mono text-xs">{names.join(", ")}</span>
            {Boolean(more) && ` +${more}`}
          </li>
        ))}
      </ul>
    </div>
  );
}
