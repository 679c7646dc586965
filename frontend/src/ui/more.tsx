import type { UseInfiniteQueryResult } from "@tanstack/react-query";
import { useWords } from "@/lib/words";
import { Button } from "./button";
import { ErrorNote } from "./feedback";

export function ShowMore({ query }: { query: UseInfiniteQueryResult }) {
  const words = useWords();
  if (!query.hasNextPage) return null;
  return (
    <>
      <ErrorNote error={query.error} />
      <Button variant="ghost" className="w-full" busy={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
        {words.showMore}
      </Button>
    </>
  );
}
