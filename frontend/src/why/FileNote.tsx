import { Link } from "react-router";
import type { Schemas } from "@/api/client";
import { links } from "@/lib/links";
import { StandingBadge } from "@/ui/badges";
import { useMessages } from "./messages";

/** Shows a card or an instruction that is about the file in question. */
export function FileNote({ note: { kind, id, text, standing, by, quote } }: { note: Schemas["FileNote"] }) {
  const t = useMessages();
  return (
    <p className="wrap-anywhere">
      <Link className="link" to={kind === "card" ? links.meta("card", id) : links.instructions({ id })}>
        {kind === "card" ? `${t.card} ${id}` : t.instruction(by ?? "")}
      </Link>{" "}
      <StandingBadge standing={standing} /> {text}
      {quote && quote !== text && <q className="ml-1.5 text-muted-foreground">{quote}</q>}
    </p>
  );
}
