import { useQuery } from "@tanstack/react-query";
import { withNames } from "@/api/client";
import { hasIds } from "@/api/names";

/** Returns a message of the server's, with names in the place of its ids once they have been read. */
export const useNames = (text: string) =>
  useQuery({ queryKey: ["/api/works", "names", text], queryFn: () => withNames(text), enabled: hasIds(text) }).data ??
  text;
