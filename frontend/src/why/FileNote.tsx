import { Link } from "react-router";
import type { Schemas } from "@/api/client";
import { StandingBadge } from "@/ui/badges";
import { WithCode } from "@/ui/feedback";
import { Row } from "@/ui/page";
import { displayOf } from "@/works/panels/told/Items";
import { useMessages } from "./messages";

/** Shows a card or an instruction that is about the file in question. */
export function FileNote({ note: { kind, id, text, standing, by, quote } }: { note: Schemas["FileNote"] }) {
  const t = useMessages();
  // An instruction is displayed as one even while its standing is "disputed".
  const { icon, title, place, to } = displayOf({ kind, id, standing: kind === "card" ? standing : "instructed" });
  return (
    <Row className="items-start gap-2 py-2.5">
      {icon}
      <div className="wrap-anywhere min-w-0 flex-1">
        <Link to={to} className="mr-2 font-medium hover:underline">
          {kind === "card" ? title : t.instruction(by ?? "")}
        </Link>{" "}
        <span className="inline-block text-muted-foreground text-xs">{place}</span>
        <p>
          <WithCode text={text} />
        </p>
        {quote && quote !== text && <q className="text-muted-foreground">{quote}</q>}
      </div>
      <StandingBadge standing={standing} />
    </Row>
  );
}
