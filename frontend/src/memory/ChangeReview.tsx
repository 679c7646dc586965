import { useEffect } from "react";
import { Link } from "react-router";
import { api, type Schemas } from "@/api/client";
import { useAction } from "@/api/queries";
import { defineMessages } from "@/lib/i18n";
import { useKeys } from "@/lib/keys";
import { links } from "@/lib/links";
import { useWords } from "@/lib/words";
import { WorkLink } from "@/references/WorkLink";
import { Badge, Kbd } from "@/ui/badges";
import { Button } from "@/ui/button";
import { Patch } from "@/ui/patch";
import { toast } from "@/ui/toast";
import { useQueue } from "./queue";
import { Taken } from "./Taken";

type Item = Schemas["ReviewItem"];
type Ruling = Schemas["ItemRuling"]["ruling"];

const useMessages = defineMessages({
  en: {
    kinds: { card: "Card", decision: "Decision", proposal: "Proposal", memory: "Memory" },
    place: (at: number, total: number) => `${at} of ${total}`,
    keep: "Keep",
    discard: "Discard",
    skip: "Skip",
    keepAll: (count: number) => `Keep these ${count} from this work`,
    round: "In answer to",
    nearest: "Nearest cards",
    toMemories: "Review memories",
    done: { keep: "Kept", discard: "Discarded" },
  },
  zh: {
    kinds: { card: "卡片", decision: "决定", proposal: "提议", memory: "记忆" },
    place: (at: number, total: number) => `第 ${at} 条，共 ${total} 条`,
    keep: "保留",
    discard: "丢弃",
    skip: "跳过",
    keepAll: (count: number) => `保留此工作的这 ${count} 条`,
    round: "所回应的提示",
    nearest: "最相近的卡片",
    toMemories: "审阅记忆",
    done: { keep: "已保留", discard: "已丢弃" },
  },
});

const ruleOn = ({ id, rev }: Item, ruling: Ruling) =>
  api("post", "/api/review/items/{item_id}", { params: { path: { item_id: id } }, body: { ruling, base_rev: rev } });

/** Gives what can be undone, latest first. */
async function rule({ items, ruling }: { items: Item[]; ruling: Exclude<Ruling, "restore"> }) {
  const undoable: Item[] = [];
  for (const item of items) {
    const ruled = await ruleOn(item, ruling);
    for (const warning of ruled.warnings ?? []) toast.warning(warning);
    if (ruled.commit || ruling === "discard") undoable.unshift(ruled);
  }
  return undoable;
}

async function undoRulings(items: Item[]) {
  for (const item of items) {
    await (item.commit ? api("post", "/api/metas/revert", { body: { rev: item.commit } }) : ruleOn(item, "restore"));
  }
}

/** Agents' cards, decisions and proposals, one at a time. */
export function ChangeReview({ items: all, total, onLeave }: Schemas["ReviewQueue"] & { onLeave: () => void }) {
  const [t, words, queue] = [useMessages(), useWords(), useQueue(all, total)];
  const undo = useAction(undoRulings, { onDone: (_, undone) => undone.forEach(queue.reopen) });
  const { entries: items, index: at, current: item, isTaken } = queue;
  const ruling = useAction(rule, {
    onDone: (undoable, ruled) => {
      for (const each of ruled.items) queue.finish(each);
      const action = undoable.length > 0 && { label: words.undo, onClick: () => undo.mutate(undoable) };
      toast(t.done[ruled.ruling], { id: "review", action });
    },
  });
  const onThis = (verdict: "keep" | "discard") => () => {
    if (item && !isTaken && !ruling.isPending) ruling.mutate({ items: [item], ruling: verdict });
  };
  const skip = () => queue.goTo(isTaken ? at : (at + 1) % items.length);
  useKeys({ y: onThis("keep"), x: onThis("discard"), j: skip });
  useEffect(() => {
    if (!item && !all.length) onLeave();
  });
  if (!item) return null;
  const ofWork = items.filter(({ work }) => work && work === item.work);

  return (
    <div className="min-h-0 flex-1 overflow-y-auto">
      <article aria-label={t.kinds[item.kind]} className="mx-auto grid max-w-4xl grid-cols-1 gap-4 p-4 md:p-8">
        <p className="flex flex-wrap items-center gap-2 text-muted-foreground text-xs">
          <Badge tone={item.kind === "proposal" ? "warning" : "primary"}>{t.kinds[item.kind]}</Badge>
          {item.by}
          {item.work && <WorkLink id={item.work} />}
          <span role="status" className="ml-auto">
            {t.place(at + 1, queue.left)}
          </span>
        </p>
        <h2 className="wrap-anywhere font-medium text-base">{item.title}</h2>
        {item.kind === "proposal" ? (
          <Patch patch={item.text} />
        ) : (
          <p className="wrap-anywhere whitespace-pre-wrap">{item.text}</p>
        )}
        {isTaken && !ruling.isPending && <Taken onNext={skip} />}
        <div hidden={isTaken} className="flex flex-wrap gap-2">
          <Button variant="primary" busy={ruling.isPending} onClick={onThis("keep")}>
            {t.keep}
            <Kbd>y</Kbd>
          </Button>
          <Button onClick={onThis("discard")}>
            {t.discard}
            <Kbd>x</Kbd>
          </Button>
          {items.length > 1 && (
            <Button onClick={skip}>
              {t.skip}
              <Kbd>j</Kbd>
            </Button>
          )}
          {ofWork.length > 1 && (
            <Button onClick={() => ruling.mutate({ items: ofWork, ruling: "keep" })}>{t.keepAll(ofWork.length)}</Button>
          )}
          <Button variant="ghost" className="ml-auto" onClick={onLeave}>
            {t.toMemories}
          </Button>
        </div>
        {item.round && (
          <section>
            <h3 className="text-muted-foreground text-xs">{t.round}</h3>
            <blockquote className="wrap-anywhere mt-1 whitespace-pre-wrap border-l-2 pl-3">{item.round}</blockquote>
          </section>
        )}
        {!!item.nearest?.length && (
          <section>
            <h3 className="text-muted-foreground text-xs">{t.nearest}</h3>
            {item.nearest.map(({ path, text }) => (
              <p key={path} className="wrap-anywhere mt-1">
                <Link to={links.meta("card", path)} className="link">
                  {path}
                </Link>{" "}
                {text}
              </p>
            ))}
          </section>
        )}
      </article>
    </div>
  );
}
