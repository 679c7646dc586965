import { Link } from "react-router";
import { useGet } from "@/api/queries";
import { links } from "@/lib/links";

export function WorkLink({ id }: { id: string }) {
  // Use the list route, because fetching the work itself would show this person as viewing it.
  const work = useGet("/api/works", { params: { query: { root: id } } }).data?.[0];
  return (
    <Link to={links.work(id)} className="link">
      {work?.goal || id}
    </Link>
  );
}
