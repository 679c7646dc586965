import { Brain, CircleDot, FileText, GitCommitHorizontal, MessageSquare, User } from "lucide-react";
import type { Schemas } from "@/api/client";
import { useNoteText } from "@/lib/notes";
import { parentOf } from "@/lib/paths";
import { useLayerName } from "@/lib/words";
import { LayerIcon, StandingBadge } from "@/ui/badges";
import { useMessages } from "./messages";

const ICONS: Record<string, typeof Brain> = {
  work: CircleDot,
  round: MessageSquare,
  chat: MessageSquare,
  document: FileText,
  commit: GitCommitHorizontal,
  user: User,
};

/** A passage's id is `PROJECT:PATH` or `PROJECT:commit HASH`. */
function kindAndPlace({ kind, layer, id }: Schemas["Hit"]): [kind: string, place?: string] {
  if (kind !== "passage") return [kind, layer ? parentOf(id) : undefined];
  const [, project] = /^([^:]*):commit [0-9a-f]+$/.exec(id) ?? [];
  return project ? ["commit", project] : ["document", id];
}

export function HitRow({ hit, query }: { hit: Schemas["Hit"]; query: string }) {
  const [kind, place] = kindAndPlace(hit);
  const [t, layerName, Icon] = [useMessages(), useLayerName(), ICONS[kind] ?? Brain];
  const noteText = useNoteText();
  const shown = (text: string) => (kind === "note" ? noteText(text) : text);
  return (
    <>
      {hit.layer ? <LayerIcon layer={hit.layer} /> : <Icon className="text-muted-foreground" />}
      <div className="min-w-0 flex-1">
        <div className="flex items-center gap-2">
          <span className="truncate font-medium">
            <Marked text={shown(hit.title)} query={query} />
          </span>
          <StandingBadge standing={hit.standing} />
          <span className="ml-auto max-w-1/3 shrink-0 truncate text-muted-foreground text-xs">
            {[hit.layer ? layerName(hit.layer) : t.kinds[kind], place].filter(Boolean).join(" · ")}
          </span>
        </div>
        {hit.snippet !== hit.title && (
          <p className="truncate text-muted-foreground text-xs">
            <Marked text={shown(hit.snippet)} query={query} />
          </p>
        )}
      </div>
    </>
  );
}

function Marked({ text, query }: { text: string; query: string }) {
  const terms = query.match(/[\p{L}\p{N}]+/gu);
  return (terms ? text.split(new RegExp(`(${terms.join("|")})`, "iu")) : [text]).map((part, index) =>
    index % 2 ? (
      <mark key={index} className="bg-transparent font-semibold text-primary">
        {part}
      </mark>
    ) : (
      part
    ),
  );
}
