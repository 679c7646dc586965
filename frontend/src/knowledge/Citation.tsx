import { Link } from "react-router";
import { useGet } from "@/api/queries";
import { links } from "@/lib/links";
import { nameOf } from "@/lib/paths";
import { citationLink } from "@/references/hitLink";
import { WorkLink } from "@/references/WorkLink";

/**
 * Shows a piece of evidence or a source. It is free text, which becomes a link if it has a known form such as a URL.
 */
export function Citation({ text }: { text: string }) {
  if (/^https?:\/\/\S+$/i.test(text)) {
    return (
      <a href={text} target="_blank" rel="noreferrer" className="link">
        {text.replace(/^https?:\/\//i, "")}
      </a>
    );
  }
  if (/^work_\w+$/.test(text)) return <WorkLink id={text} />;
  const to = citationLink(text);
  if (!to) return /^[^\n]{1,250}\.[a-z]\w{0,7}$/i.test(text) ? <FileName path={text} /> : text;
  return (
    <Link to={to} className="link">
      {text}
    </Link>
  );
}

/**
 * Links to an uploaded (origin) file if the server has one at this path. The path may name a project's file instead.
 */
function FileName({ path }: { path: string }) {
  const { data } = useGet("/api/metas/tree", { params: { query: { candidate: path, limit: 1 } } });
  if (!data?.candidate?.exists) return path;
  return (
    <Link to={links.meta("origin", path)} title={path} className="link">
      {nameOf(path)}
    </Link>
  );
}
