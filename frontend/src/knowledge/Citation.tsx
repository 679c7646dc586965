import { Link } from "react-router";
import { useGet } from "@/api/queries";
import { links } from "@/lib/links";

/** Evidence or a source: any text, and a link where its form says what it names. */
export function Citation({ text }: { text: string }) {
  if (/^https?:\/\/\S+$/i.test(text)) {
    return (
      <a href={text} target="_blank" rel="noreferrer" className="link">
        {text.replace(/^https?:\/\//i, "")}
      </a>
    );
  }
  if (/^work_\w+$/.test(text)) return <WorkLink id={text} />;
  if (!text.startsWith("memory:")) return text;
  return (
    <Link to={links.memory({ id: text.slice("memory:".length) })} className="link">
      {text}
    </Link>
  );
}

export function WorkLink({ id }: { id: string }) {
  const work = useGet("/api/works/{work_id}", { params: { path: { work_id: id } } });
  return (
    <Link to={links.work(id)} className="link">
      {work.data?.goal ?? id}
    </Link>
  );
}
