import type { Schemas } from "@/api/client";
import { defineMessages } from "@/lib/i18n";
import { Time } from "@/ui/time";

type Finding = NonNullable<Schemas["WorkDiff"]["history"]>[number];

const useMessages = defineMessages({
  en: {
    title: "What history says about this change",
    undoes: (place: string, commit: string) => `${place} undoes commit ${commit}`,
    removed: (name: string, commit: string) => `${name} was removed by commit ${commit}`,
    renamed: (name: string, commit: string, to: string) => `${name} was renamed to ${to} by commit ${commit}`,
  },
  zh: {
    title: "与这份改动有关的历史",
    undoes: (place, commit) => `${place} 撤销了提交 ${commit} 的改动`,
    removed: (name, commit) => `${name} 已被提交 ${commit} 删除`,
    renamed: (name, commit, to) => `${name} 已被提交 ${commit} 重命名为 ${to}`,
  },
});

/** Lists the fixes that a change undoes, and the removed code that it names. */
export function Findings({ found = [] }: { found?: Finding[] }) {
  const t = useMessages();
  if (!found.length) return null;
  return (
    <section aria-label={t.title} className="wrap-anywhere rounded-lg border border-warning/25 bg-warning/5 px-3 py-2">
      <p className="font-medium">{t.title}</p>
      <ul className="flex flex-col gap-2 pt-1">
        {found.map(({ kind, commit, file, line, name, new_name }) => (
          <li key={`${commit.id} ${file} ${name}`}>
            <p>
              {t[kind](name ?? (line ? `${file}:${line}` : file), commit.id.slice(0, 12), new_name ?? "")}{" "}
              {commit.date && <Time at={commit.date} />}
            </p>
            <blockquote className="border-l-2 pl-2 text-muted-foreground">
              <p className="font-medium">{commit.subject}</p>
              <p title={commit.reason} className="line-clamp-3">
                {commit.reason}
              </p>
            </blockquote>
          </li>
        ))}
      </ul>
    </section>
  );
}
