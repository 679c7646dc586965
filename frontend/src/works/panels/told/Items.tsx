import { Brain, GitCommitHorizontal, Inbox, Quote } from "lucide-react";
import { Link } from "react-router";
import type { Schemas } from "@/api/client";
import { worded } from "@/api/phrases";
import { useGet } from "@/api/queries";
import { links } from "@/lib/links";
import { useMemoryText } from "@/lib/notes";
import { nameOf, parentOf } from "@/lib/paths";
import { hitLink, kindOf } from "@/references/hitLink";
import { Badge, LayerIcon, StandingBadge } from "@/ui/badges";
import { useMessages } from "./messages";
import { WrongButton } from "./WrongButton";

type Item = Schemas["Omission"] | Schemas["BriefItem"];
type ItemName = Partial<Pick<Schemas["BriefItem"], "id" | "path" | "standing">> & { kind: string };

const TITLE_LINK = "line-clamp-2 font-medium hover:underline";

export function Items({ items, work }: { items: Item[]; work?: string }) {
  const t = useMessages();
  const knowledge = items.filter(({ kind }) => kind !== "inbox");
  const news = items.length - knowledge.length;
  return (
    <ul className="grid grid-cols-1 gap-2.5 p-3">
      {knowledge.map((item, index) =>
        item.kind === "history" && "standing" in item ? (
          <HistoryRow key={index} item={item} />
        ) : (
          <ItemRow key={index} item={item} />
        ),
      )}
      {work && news > 0 && (
        <li className="flex items-center gap-2">
          <Inbox className="text-muted-foreground" />
          <Link to={links.work(work, { panel: "inbox" })} className={TITLE_LINK}>
            {t.news(news)}
          </Link>
        </li>
      )}
    </ul>
  );
}

/** Lists items one to a line, without the reason why each was chosen. */
export function ItemLinks({ items }: { items: ItemName[] }) {
  return (
    <ul className="grid grid-cols-1 gap-1">
      {items.map((item, index) => {
        const { icon, title, name, place, to } = displayOf(item);
        return (
          <li key={index} className="flex gap-2">
            {icon}
            <Link to={to} title={name} className="truncate hover:underline">
              {title}
            </Link>
            <span className="min-w-0 flex-1 truncate text-muted-foreground text-xs leading-5">{place}</span>
            <StandingBadge standing={item.standing} />
          </li>
        );
      })}
    </ul>
  );
}

/** The id of a document's passage is `HASH HEADING`. */
const headingOf = (item: ItemName) => (item.kind === "passage" && item.standing ? item.id?.replace(/^\S+ ?/, "") : "");

/** Scores are hidden, because they tell a reader nothing. `recall --explain` prints them for someone tuning recall. */
const SCORES: unknown[] = ["reason.score", "reason.evidence"];
const reasonFor = ({ why, phrase }: Item) => (SCORES.includes(phrase?.id) ? "" : worded(why, phrase));

/** Returns how to show an item: its icon, title and link, its full `name`, and the folder or file that is its `place`. */
export function displayOf(item: ItemName) {
  const name = item.path ?? item.id ?? "";
  if (item.kind === "history") {
    const [project, commit = ""] = name.split(":commit ");
    const icon = <GitCommitHorizontal className="mt-0.5 text-muted-foreground" />;
    return { name, to: links.why(commit, project), place: "", title: commit, icon };
  }
  if (item.standing === "instructed") {
    const icon = <Quote className="mt-0.5 text-muted-foreground" />;
    return { name, to: links.instructions({ id: name }), place: "", title: <MemoryText id={name} />, icon };
  }
  const kind = kindOf(item.kind);
  const isMemory = kind === "memory" || kind === "note";
  return {
    name,
    to: hitLink({ kind, id: name, layer: item.kind, snippet: headingOf(item) }),
    // A source's id is `PROJECT:NAME`. Show only the name, and omit a conversation's name, which means nothing to a
    // reader.
    place: kind === "passage" ? name.replace(/^[^:]*:(conversation .*)?/, "") : parentOf(name),
    title: isMemory ? <MemoryText id={name} /> : kind === "passage" ? <SourceTitle id={name} /> : nameOf(name),
    icon: isMemory ? (
      <Brain className="mt-0.5 text-muted-foreground" />
    ) : (
      <LayerIcon layer={kind === "position" ? "issue" : kind === "passage" ? "origin" : item.kind} className="mt-0.5" />
    ),
  };
}

function ItemRow({ item }: { item: Item }) {
  const t = useMessages();
  const given = "standing" in item ? item : undefined;
  const { icon, title, name, place, to } = displayOf(item);
  return (
    <li className="flex gap-2">
      {icon}
      <div className="wrap-anywhere min-w-0 flex-1">
        <Link to={to} title={name} className={TITLE_LINK}>
          {title}
        </Link>
        <p className="text-muted-foreground text-xs">{[place, reasonFor(item)].filter(Boolean).join(" · ")}</p>
      </div>
      <div className="flex h-5 items-center gap-1">
        {given && (item.kind === "card" || item.kind === "passage") && given.standing !== "disputed" && (
          <WrongButton id={name} isCard={item.kind === "card"} />
        )}
        {given?.shown === "title" && <Badge>{t.titleOnly}</Badge>}
        <StandingBadge standing={given?.standing} />
      </div>
    </li>
  );
}

/** Shows a commit that the agent was warned about. It links to a page only if the server has indexed that commit. */
function HistoryRow({ item }: { item: Schemas["BriefItem"] }) {
  const id = item.path ?? "";
  const source = useGet("/api/sources", { params: { query: { id } } }).data;
  const commit = id.replace(/^[^:]*:/, "");
  return (
    <li className="flex gap-2">
      <GitCommitHorizontal className="mt-0.5 text-muted-foreground" />
      <div className="wrap-anywhere min-w-0 flex-1">
        {source ? (
          <Link to={links.source(id)} className={TITLE_LINK}>
            {commit}
          </Link>
        ) : (
          <p className="font-medium">{commit}</p>
        )}
        <p className="text-muted-foreground text-xs">{worded(item.why, item.phrase)}</p>
      </div>
      <div className="flex h-5 items-center">{source && <WrongButton id={id} isCard={false} />}</div>
    </li>
  );
}

/** A receipt stores only the id. The memory may since have been erased, or be someone else's. */
function MemoryText({ id }: { id: string }) {
  const [t, textOf] = [useMessages(), useMemoryText()];
  const memory = useGet("/api/memories/{memory_id}", { params: { path: { memory_id: id } } });
  return memory.error ? t.hiddenMemory : memory.data ? textOf(memory.data) : "…";
}

function SourceTitle({ id }: { id: string }) {
  const source = useGet("/api/sources", { params: { query: { id } } });
  return source.isPending ? "…" : (source.data?.title ?? id);
}
