import { Link } from "react-router";
import type { Schemas } from "@/api/client";
import { useGet } from "@/api/queries";
import { defineMessages } from "@/lib/i18n";
import { links } from "@/lib/links";
import { StandingBadge } from "@/ui/badges";
import { Button } from "@/ui/button";
import { Loaded } from "@/ui/feedback";
import type { PatchLine } from "@/ui/patch";

const useMessages = defineMessages({
  en: {
    title: "Why this line is here",
    close: "Close",
    states: {
      committed: "Written by",
      uncommitted: "Not committed yet.",
      shallow: "The line may be older than this shallow clone, which starts at",
      partial: "This clone lacks the file's older versions. The last commit that could have written the line is",
    },
    writtenIn: (file: string) => `It was then in ${file}.`,
    passed: "Later moved or reformatted by",
    cites: "Cites",
    wrote: (user: string, agent: string) => `${user}'s ${agent} wrote it.`,
    work: "Work",
    prompt: "Prompt",
    told: "It had been told",
    card: "Card",
    instruction: (user: string) => `Instruction from ${user}`,
  },
  zh: {
    title: "这一行的由来",
    close: "关闭",
    states: {
      committed: "写入它的提交",
      uncommitted: "尚未提交。",
      shallow: "这一行可能早于这个浅克隆，其历史始于",
      partial: "这个克隆缺少该文件的旧版本。可能写入这一行的最后一个提交是",
    },
    writtenIn: (file) => `当时它在 ${file} 中。`,
    passed: "之后移动或重排它的提交",
    cites: "引用",
    wrote: (user, agent) => `由 ${user} 的 ${agent} 写下。`,
    work: "工作",
    prompt: "提示",
    told: "它此前被告知",
    card: "卡片",
    instruction: (user) => `${user} 的指示`,
  },
});

const QUOTE = "max-h-48 overflow-y-auto whitespace-pre-wrap border-l-2 pl-2.5 text-muted-foreground";

/** Why a line of a work's diff is there. */
export function LineStory({ work, line, onClose }: { work: string; line: PatchLine; onClose: () => void }) {
  const t = useMessages();
  const { file, number } = line.before ?? line;
  const query = { target: `${file}:${number}`, before: Boolean(line.before) };
  const story = useGet("/api/works/{work_id}/why", { params: { path: { work_id: work }, query } });
  return (
    <section aria-label={t.title} className="wrap-anywhere grid grid-cols-1 gap-2 border-y bg-muted px-3 py-2">
      <div className="flex items-center justify-between gap-2 font-medium">
        {t.title}
        <Button size="sm" variant="ghost" onClick={onClose}>
          {t.close}
        </Button>
      </div>
      <Loaded query={story}>
        {({ parts, notes, file }) => (
          <>
            {parts.map((part) => (
              <Part key={part.written.commit?.id ?? ""} part={part} file={file} />
            ))}
            {notes.map(({ kind, id, text, standing, by, quote }) => (
              <p key={id}>
                <Link className="link" to={kind === "card" ? links.meta("card", id) : links.memory({ id })}>
                  {kind === "card" ? `${t.card} ${id}` : t.instruction(by ?? "")}
                </Link>{" "}
                <StandingBadge standing={standing} /> {text}
                {quote && quote !== text && <q className="ml-1.5 text-muted-foreground">{quote}</q>}
              </p>
            ))}
          </>
        )}
      </Loaded>
    </section>
  );
}

function Part({ part: { written, records, origins }, file }: { part: Schemas["CodePart"]; file: string | null }) {
  const t = useMessages();
  return (
    <>
      <p>
        {t.states[written.state]} {written.commit && <Commit commit={written.commit} />}
      </p>
      {written.commit?.reason && <blockquote className={QUOTE}>{written.commit.reason}</blockquote>}
      {written.written_in && written.written_in !== file && <p>{t.writtenIn(written.written_in)}</p>}
      {records.map(({ path, source, title, standing }) => (
        <p key={path}>
          {t.cites}{" "}
          {source ? (
            <Link className="link" to={links.source(source)}>
              {title || path}
            </Link>
          ) : (
            path
          )}{" "}
          {standing && <StandingBadge standing={standing} />}
        </p>
      ))}
      {written.passed?.map((commit) => (
        <p key={commit.id}>
          {t.passed} <Commit commit={commit} />
        </p>
      ))}
      {origins.map((origin) => (
        <Origin key={origin.edit?.round ?? origin.work} origin={origin} />
      ))}
    </>
  );
}

const Commit = ({ commit: { id, subject, author, date } }: { commit: Schemas["CommitNote"] }) => (
  <>
    <code>{id.slice(0, 12)}</code> <span className="font-medium">{subject}</span>{" "}
    <span className="text-muted-foreground text-xs">
      {author} {date.slice(0, 10)}
    </span>
  </>
);

function Origin({ origin: { work, goal, edit } }: { origin: Schemas["CodePart"]["origins"][number] }) {
  const t = useMessages();
  return (
    <>
      {edit && <p>{t.wrote(edit.user, edit.agent)}</p>}
      {work && (
        <p>
          {t.work}{" "}
          <Link className="link" to={links.work(work)}>
            {goal || work}
          </Link>
        </p>
      )}
      {edit?.prompt && (
        <blockquote className={QUOTE}>
          <Link className="link" to={links.round(edit.prompt.round)}>
            {t.prompt}
          </Link>{" "}
          {edit.prompt.text}
        </blockquote>
      )}
      {edit && edit.told.length > 0 && (
        <p>
          {t.told}{" "}
          <span className="text-muted-foreground">{edit.told.map((each) => each.text ?? each.ref).join(" · ")}</span>
        </p>
      )}
    </>
  );
}
