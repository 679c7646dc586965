import { Command } from "cmdk";
import { LoaderCircle, Search } from "lucide-react";
import { useEffect, useState } from "react";
import { useNavigate } from "react-router";
import type { Schemas } from "@/api/client";
import { useGet } from "@/api/queries";
import { isEnter } from "@/lib/keys";
import { useDebounced } from "@/lib/useDebounced";
import { useWords } from "@/lib/words";
import { hitLink } from "@/references/hitLink";
import { Kbd } from "@/ui/badges";
import { ErrorNote } from "@/ui/feedback";
import { HitRow } from "./HitRow";
import { useMessages } from "./messages";
import { useCommands } from "./useCommands";

const group =
  "p-1.5 pb-0 last:pb-1.5 *:[[cmdk-group-heading]]:px-2 *:[[cmdk-group-heading]]:py-1 *:[[cmdk-group-heading]]:font-medium *:[[cmdk-group-heading]]:text-muted-foreground *:[[cmdk-group-heading]]:text-xs";
const item = "flex min-h-9 cursor-pointer items-center gap-2.5 rounded-md px-2 py-1.5 aria-selected:bg-accent";

const idOf = (hit: Schemas["Hit"]) => JSON.stringify([hit.kind, hit.layer, hit.id]);

export function Finder({ onNewWork, onClose }: { onNewWork: () => void; onClose: () => void }) {
  const [t, words, navigate] = [useMessages(), useWords(), useNavigate()];
  const [typed, setTyped] = useState("");
  const [composing, setComposing] = useState(false);
  const [picked, setPicked] = useState("");
  const q = useDebounced(typed.trim(), composing);
  const search = useGet("/api/search", { params: { query: { q } } }, { enabled: Boolean(q), keepPrevious: true });
  const groups = useCommands(typed, onNewWork, onClose);

  const hits = (typed.trim() && q && search.data?.hits) || [];
  const waiting = Boolean(typed.trim()) && (q !== typed.trim() || search.isPending || search.isPlaceholderData);
  // Enter must not open what an earlier query found, unless the user has moved to it.
  const commandIds = groups.flatMap(({ commands }) => commands.map(({ id }) => id));
  const ids = [...commandIds, ...hits.map(idOf)];
  const selected = ids.includes(picked) ? picked : (ids[0] ?? "");
  const stale = waiting && !commandIds.includes(selected);

  function open(hit: Schemas["Hit"]) {
    void navigate(hitLink(hit));
    onClose();
  }

  // If Enter is pressed before the results arrive, open the first result when they do.
  const [entered, setEntered] = useState(false);
  useEffect(() => {
    if (!entered || waiting) return;
    setEntered(false);
    if (hits[0]) open(hits[0]);
  });

  return (
    <Command
      label={t.title}
      loop
      shouldFilter={false}
      vimBindings={false}
      value={selected}
      onValueChange={(id) => setPicked(id === ids[0] ? "" : id)}
      onKeyDown={(event) => {
        if (event.key !== "Enter" || !stale || picked) return;
        event.preventDefault();
        setEntered(isEnter(event));
      }}
      className="flex min-h-0 flex-col"
    >
      <div className="flex items-center gap-2.5 border-b px-3.5 text-muted-foreground">
        {waiting ? <LoaderCircle className="animate-spin" /> : <Search />}
        <Command.Input
          autoFocus
          placeholder={t.placeholder}
          value={typed}
          onValueChange={(text) => {
            setTyped(text);
            setPicked("");
            setEntered(false);
          }}
          onCompositionStart={() => setComposing(true)}
          onCompositionEnd={() => setComposing(false)}
          className="h-12 min-w-0 flex-1 text-base text-foreground outline-none placeholder:text-muted-foreground"
        />
      </div>
      <ErrorNote error={search.error} onRetry={search.refetch} className="m-2" />
      {!ids.length && !search.error && (
        <p role="status" className="wrap-anywhere px-6 py-10 text-center text-muted-foreground">
          {waiting ? words.loading : t.nothing(q)}
        </p>
      )}
      <Command.List label={t.results} hidden={!ids.length} className="min-h-0 scroll-py-1.5 overflow-y-auto">
        {groups.map(({ heading, commands }) => (
          <Command.Group key={heading} heading={heading} className={group}>
            {commands.map(({ id, label, icon, run }) => (
              <Command.Item key={id} value={id} onSelect={run} className={item}>
                <span className="text-muted-foreground">{icon}</span>
                {label}
              </Command.Item>
            ))}
          </Command.Group>
        ))}
        {hits.length > 0 && (
          <Command.Group heading={t.results} className={group}>
            {hits.map((hit) => (
              <Command.Item key={idOf(hit)} value={idOf(hit)} className={item} onSelect={() => open(hit)}>
                <HitRow hit={hit} query={q} />
              </Command.Item>
            ))}
          </Command.Group>
        )}
      </Command.List>
      <p className="flex items-center gap-1.5 border-t px-3.5 py-2 text-muted-foreground text-xs *:not-first:ml-2 max-md:hidden">
        <Kbd>↑↓</Kbd> {t.keys.move} <Kbd>↵</Kbd> {t.keys.open} <Kbd>Esc</Kbd> {words.close}
      </p>
    </Command>
  );
}
