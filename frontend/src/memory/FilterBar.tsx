import { Search } from "lucide-react";
import { type ComponentProps, useEffect, useEffectEvent, useRef, useState } from "react";
import { useGet } from "@/api/queries";
import { cn } from "@/lib/cn";
import { Input, Select } from "@/ui/field";
import { type FilterName, useFilters } from "./filters";
import { useMessages } from "./messages";

const PAUSE_MS = 200;

export function FilterBar() {
  const [t, filters] = [useMessages(), useFilters()];
  const known = useGet("/api/memories/projects").data ?? [];
  const projects = Object.fromEntries(
    ["", ...known, filters.get("project")].map((name) => [name, name || t.anyProject]),
  );
  const { search } = filters.onlyInstructions ? t.instructions : t;
  return (
    <search className="flex flex-wrap gap-2 border-b px-4 py-2.5">
      <div className="relative flex-[1_1_16rem]">
        <Search className="pointer-events-none absolute top-2 left-2.5 text-muted-foreground" />
        <Typed name="q" aria-label={search} placeholder={search} className="pl-8" />
      </div>
      <div className="flex max-w-full gap-2 overflow-x-auto">
        <Choice name="whose" label={t.whose} options={t.owners} />
        <Choice name="project" label={t.project} options={projects} />
        {!filters.onlyInstructions && (
          <>
            <Choice name="type" label={t.type} options={{ "": t.anyType, ...t.types }} />
            <Choice name="notes" label={t.notes} options={t.noteChoices} />
            <Typed name="tag" aria-label={t.tag} placeholder={t.tag} className="w-24 shrink-0" />
          </>
        )}
      </div>
    </search>
  );
}

function Choice({ name, label, options }: { name: FilterName; label: string; options: Record<string, string> }) {
  const filters = useFilters();
  return (
    <Select
      aria-label={label}
      value={filters.get(name)}
      onChange={(event) => filters.set(name, event.target.value)}
      className={cn("w-auto max-w-44 shrink-0", filters.get(name) ? "border-primary" : "text-muted-foreground")}
    >
      {Object.entries(options).map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </Select>
  );
}

/** Shows a text filter, which is applied once typing pauses. */
function Typed({ name, ...props }: ComponentProps<"input"> & { name: FilterName }) {
  const [filters, input] = [useFilters(), useRef<HTMLInputElement>(null)];
  const applied = filters.get(name);
  const [text, setText] = useState(applied);
  const apply = useEffectEvent((value: string) => value !== applied && filters.set(name, value));
  useEffect(() => {
    const timer = setTimeout(() => apply(text.trim()), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  useEffect(() => {
    if (document.activeElement !== input.current) setText(applied);
  }, [applied]);
  return <Input ref={input} type="search" value={text} onChange={(event) => setText(event.target.value)} {...props} />;
}
