import { Link } from "react-router";
import { useGet } from "@/api/queries";
import { useCredit } from "@/lib/credit";
import { links } from "@/lib/links";
import { WorkLink } from "@/references/WorkLink";
import { Badge } from "@/ui/badges";
import { Patch } from "@/ui/patch";
import { Evidence } from "../Evidence";
import { Instruction } from "../Instruction";
import { MemoryFacts } from "../MemoryFacts";
import { Actions } from "./Actions";
import { useMessages } from "./messages";
import type { Item, Queue } from "./queue";

export function ItemView({ item, queue }: { item: Item; queue: Queue }) {
  const [t, credit, { memory }] = [useMessages(), useCredit(), item];
  return (
    <article aria-label={t.kinds[item.kind]} className="mx-auto grid max-w-4xl grid-cols-1 gap-5 p-4 md:p-8">
      <p className="flex flex-wrap items-center gap-2 text-muted-foreground text-xs">
        <Badge tone={item.kind === "proposal" ? "warning" : "primary"}>{t.kinds[item.kind]}</Badge>
        {credit(item.by)}
        {item.work && !memory && <WorkLink id={item.work} />}
      </p>
      <div aria-live="polite" className="grid grid-cols-1 gap-4">
        <Content item={item} />
      </div>
      <Actions item={item} queue={queue} />
      <Context item={item} />
      {memory && <MemoryFacts memory={memory} />}
    </article>
  );
}

function Content({ item: { kind, title, text, memory } }: { item: Item }) {
  const t = useMessages();
  if (memory && kind === "instruction") {
    return (
      <>
        <Instruction memory={memory} />
        {memory.offers?.map((offer) => (
          <p key={offer} className="text-muted-foreground">
            {t.offers[offer]}
          </p>
        ))}
      </>
    );
  }
  if (memory) {
    return (
      <>
        <p className="wrap-anywhere whitespace-pre-wrap font-medium text-base leading-relaxed">{text}</p>
        <Evidence memory={memory} />
      </>
    );
  }
  return (
    <>
      <h2 className="wrap-anywhere font-medium text-base">{title}</h2>
      {kind === "proposal" ? <Patch patch={text} /> : <p className="wrap-anywhere whitespace-pre-wrap">{text}</p>}
    </>
  );
}

/** The prompt and the nearest cards cost a search, so they are read only for the item that is shown. */
function Context({ item }: { item: Item }) {
  const t = useMessages();
  const { round, nearest } =
    useGet("/api/review/items/{item_id}", { params: { path: { item_id: item.id } } }).data ?? {};
  return (
    <>
      {round && !item.memory && (
        <section>
          <h3 className="text-muted-foreground text-xs">{t.round}</h3>
          <blockquote className="wrap-anywhere mt-1 whitespace-pre-wrap border-l-2 pl-3">{round}</blockquote>
        </section>
      )}
      {!!nearest?.length && (
        <section>
          <h3 className="text-muted-foreground text-xs">{t.nearest}</h3>
          {nearest.map(({ path, text }) => (
            <p key={path} className="wrap-anywhere mt-1">
              <Link to={links.meta("card", path)} className="link">
                {path}
              </Link>{" "}
              {text}
            </p>
          ))}
        </section>
      )}
    </>
  );
}
