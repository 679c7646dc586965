import { Brain, ChevronLeft, ChevronRight, Quote, SearchX } from "lucide-react";
import { useEffect } from "react";
import type { Schemas } from "@/api/client";
import { useGet } from "@/api/queries";
import { cn } from "@/lib/cn";
import { useMemoryText } from "@/lib/notes";
import { Button, IconButton } from "@/ui/button";
import { Empty, ErrorNote, Loading, WithCode } from "@/ui/feedback";
import { Time } from "@/ui/time";
import { useFilters } from "./filters";
import { Instruction, isInstruction } from "./Instruction";
import { MemoryFlags } from "./MemoryFlags";
import { useMessages } from "./messages";
import { ListLink } from "./Split";

const PAGE = 50;

export function MemoryList({ openId }: { openId: string }) {
  const [t, filters] = [useMessages(), useFilters()];
  const [q, offset] = [filters.get("q"), (filters.page - 1) * PAGE];
  const listed = useGet(
    "/api/memories",
    { params: { query: { ...filters.query, limit: PAGE, offset } } },
    { enabled: !q, keepPrevious: true },
  );
  const found = useGet(
    "/api/memories/search",
    { params: { query: { ...filters.query, limit: PAGE, q } } },
    { enabled: Boolean(q), keepPrevious: true },
  );
  const { data, error, refetch } = q ? found : listed;
  // Leave a page that has become empty because its last memory has gone.
  useEffect(() => {
    if (!q && offset && !listed.isPlaceholderData && listed.data?.memories.length === 0)
      filters.turnTo(Math.ceil(listed.data.total / PAGE));
  });
  if (!data) return error ? <ErrorNote error={error} onRetry={refetch} className="m-4" /> : <Loading />;

  const [count, total] = [data.memories.length, listed.data?.total ?? 0];
  const { icon, title, none, noneNext } = filters.onlyInstructions
    ? { ...t.instructions, icon: Quote }
    : { ...t, title: t.tabs.memories, icon: Brain };
  if (!count && !filters.any && !offset) return <Empty icon={icon} title={none} next={noneNext} />;
  if (!count) {
    return (
      <Empty icon={SearchX} title={t.noMatch} next={t.noMatchNext}>
        <Button onClick={filters.clear}>{t.clear}</Button>
      </Empty>
    );
  }
  return (
    <>
      <ul key={offset} aria-label={title} className="min-h-0 flex-1 overflow-y-auto">
        {data.memories.map((memory) => (
          <ListLink key={memory.id} to={filters.linkTo(memory.id)} current={memory.id === openId}>
            <Summary memory={memory} />
          </ListLink>
        ))}
      </ul>
      <footer className="flex h-10 shrink-0 items-center gap-1 border-t px-4 text-muted-foreground text-xs">
        <span role="status" className="mr-auto tabular-nums">
          {q ? t.best(count) : t.range(offset + 1, offset + count, total)}
        </span>
        {filters.any && (
          <Button variant="ghost" size="sm" onClick={filters.clear}>
            {t.clear}
          </Button>
        )}
        {!q && total > PAGE && (
          <>
            <IconButton repeats label={t.previous} disabled={!offset} onClick={() => filters.turnTo(filters.page - 1)}>
              <ChevronLeft />
            </IconButton>
            <IconButton
              repeats
              label={t.next}
              disabled={offset + PAGE >= total}
              onClick={() => filters.turnTo(filters.page + 1)}
            >
              <ChevronRight />
            </IconButton>
          </>
        )}
      </footer>
    </>
  );
}

function Summary({ memory }: { memory: Schemas["Memory"] }) {
  const tags = memory.tags.map((tag) => tag.replace(/^[#＃]?/, "#")).join(" ");
  const [t, text] = [useMessages(), useMemoryText()(memory)];
  const about = [!isInstruction(memory) && t.types[memory.type], memory.project, tags];
  return (
    <>
      {isInstruction(memory) ? (
        <Instruction memory={memory} inLink />
      ) : (
        <span className={cn("wrap-anywhere line-clamp-2", memory.replaced_by && "text-muted-foreground line-through")}>
          <WithCode text={text} />
        </span>
      )}
      <span className="flex items-center gap-1.5">
        <MemoryFlags memory={memory} />
        <span className="flex-1 truncate text-muted-foreground text-xs">{about.filter(Boolean).join(" · ")}</span>
        {!isInstruction(memory) && <Time at={memory.created_at} />}
      </span>
    </>
  );
}
