import { Link } from "react-router";
import { useGet } from "@/api/queries";
import { links } from "@/lib/links";

export function WorkLink({ id }: { id: string }) {
  // Use the list route, because fetching the work itself would show this person as viewing it.
  const works = useGet("/api/works", { params: { query: { root: id } } });
  return (
    <Link to={links.work(id)} className="link">
      {works.isPending ? "…" : works.data?.[0]?.goal || id}
    </Link>
  );
}
