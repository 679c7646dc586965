import type { ReactNode } from "react";
import { Link } from "react-router";
import type { Schemas } from "@/api/client";
import { useMyName } from "@/api/session";
import { cn } from "@/lib/cn";
import { defineMessages } from "@/lib/i18n";
import { links } from "@/lib/links";
import { Time } from "@/ui/time";

type Memory = Schemas["Memory"];

const useMessages = defineMessages({
  en: {
    wordsOf: (name: string) => `In the words of ${name}`,
    agentsSentence: "As the agent put it",
    editedBy: (name: string) => `As edited by ${name}`,
    saidBy: (name: string) => `Said by ${name}`,
    saidIn: (count: number) => `In ${count} conversations`,
    given: (count: number): string => ["Never given", "Given once"][count] ?? `Given ${count} times`,
    whereSaid: "See where it was said",
    atFiles: "Given at files:",
    card: "It is now the card",
    replaced: "It was replaced by",
    newer: "a newer instruction",
    overtaken: "It was overtaken by the card",
    disputed: "It is disputed in the issue",
    challenges: "It disagrees with a teammate's instruction or a card. Sharing it raises an issue.",
  },
  zh: {
    wordsOf: (name) => `${name} 的原话`,
    agentsSentence: "智能体的概括",
    editedBy: (name) => `${name} 修改后的内容`,
    saidBy: (name) => `由 ${name} 提出`,
    saidIn: (count) => `在 ${count} 段对话中说过`,
    given: (count) => (count ? `已给出 ${count} 次` : "从未给出"),
    whereSaid: "查看原对话",
    atFiles: "相关文件：",
    card: "已成为卡片",
    replaced: "已被取代，见",
    newer: "较新的指示",
    overtaken: "已让位于较新的卡片",
    disputed: "有争议，见议题",
    challenges: "它与队友的指示或某张卡片不一致，共享后会提为议题。",
  },
});

export const isInstruction = ({ said_at, review }: Memory) => Boolean(said_at) && review !== "pending";

/**
 * Shows the person's own words and the agent's rewording, each with a caption, and then who said it and when.
 * With `inLink`, the texts are cut short and have no links, because a link cannot contain another.
 */
export function Instruction({ memory, inLink }: { memory: Memory; inLink?: boolean }) {
  const [t, me] = [useMessages(), useMyName()];
  // A teammate's shared instruction may come from a conversation that is private to them.
  const round = memory.work || memory.owner === me ? memory.round : null;
  const { quote, content, edited_by: editor, paths = [], times_said: conversations = 0, times_given: given } = memory;
  return (
    <div className={cn("grid min-w-0 grid-cols-1 gap-2", inLink && "[&_figure_p]:line-clamp-2")}>
      {quote && (
        <Captioned caption={t.wordsOf(memory.owner)} className="border-input border-l-2 pl-3">
          {quote}
        </Captioned>
      )}
      {!quote?.toLowerCase().includes(content.toLowerCase()) && (
        <Captioned caption={quote ? t.agentsSentence : editor && t.editedBy(editor)}>{content}</Captioned>
      )}
      {paths.length > 0 && (
        <p className="wrap-anywhere text-muted-foreground text-xs">
          {t.atFiles} <code className="text-foreground">{paths.join(", ")}</code>
        </p>
      )}
      {!inLink && <WhyNotInForce memory={memory} />}
      <p className="flex flex-wrap gap-x-3 text-muted-foreground text-xs">
        <span className="wrap-anywhere">{t.saidBy(memory.owner)}</span>
        {memory.said_at && <Time at={memory.said_at} />}
        {conversations > 1 && <span>{t.saidIn(conversations)}</span>}
        {round && !inLink && (
          <Link to={links.round(round)} className="link underline">
            {t.whereSaid}
          </Link>
        )}
        {given && !inLink ? (
          <Link to={links.instructions({ id: memory.id })} className="link underline">
            {t.given(given)}
          </Link>
        ) : (
          typeof given === "number" && <span>{t.given(given)}</span>
        )}
      </p>
    </div>
  );
}

type CaptionedProps = { caption: string | null; className?: string; children: ReactNode };

const Captioned = ({ caption, className, children }: CaptionedProps) => (
  <figure aria-label={caption ?? undefined} className={cn("grid grid-cols-1 gap-0.5", className)}>
    {caption && <figcaption className="wrap-anywhere font-medium text-muted-foreground text-xs">{caption}</figcaption>}
    <p className="wrap-anywhere whitespace-pre-wrap">{children}</p>
  </figure>
);

/** Shows why an instruction is no longer given to agents, or is in doubt. */
function WhyNotInForce({ memory: { card, replaced_by, overtaken_by, issue, challenges } }: { memory: Memory }) {
  const t = useMessages();
  const note = (text: string, to: string, name: string) => (
    <p className="wrap-anywhere">
      {text}{" "}
      <Link to={to} className="link underline">
        {name}
      </Link>
    </p>
  );
  if (card) return note(t.card, links.meta("card", card), card);
  if (replaced_by) return note(t.replaced, links.instructions({ id: replaced_by }), t.newer);
  if (overtaken_by) return note(t.overtaken, links.meta("card", overtaken_by), overtaken_by);
  if (issue) return note(t.disputed, links.meta("issue", issue), issue);
  return challenges ? <p>{t.challenges}</p> : null;
}
