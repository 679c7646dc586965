/** The server's messages name works and memories by id, which suits a command line. The page shows their text. */

type Read = (route: string, params: object) => Promise<unknown>;

// An id in backticks is part of a command, and one beside a slash is part of a path or a branch.
const IDS = /`[^`]*`|(?<![\w/])(?:(work_\d{14}[0-9a-f]{8})(?:-(w\d+))?|(mem_[\w-]+))(?![\w/-])/g;
const LONGEST = 40;
// A proposal's id follows its title, in brackets.
const PROPOSAL_IDS = / ?[(（]prop_[0-9a-f]{12}[)）]/g;

export const withoutProposalIds = (text: string) => text.replace(PROPOSAL_IDS, "");

export const hasIds = (text: string) => [...text.matchAll(IDS)].some(([, work, , memory]) => work || memory);

/** Replaces each id with a work's goal or the start of a memory. An id that cannot be read stays as it is. */
export async function replaceIds(text: string, read: Read) {
  const names = await Promise.all([...text.matchAll(IDS)].map((id) => nameOf(id, read).catch(() => id[0])));
  return text.replace(IDS, () => names.shift() ?? "");
}

async function nameOf([whole, work, worklet, memory]: RegExpExecArray, read: Read) {
  if (work) {
    // Use the list route, because fetching the work itself would show this person as viewing it.
    const [{ goal }] = (await read("/api/works", { query: { root: work } })) as [{ goal: string }];
    return worklet ? `${quoted(goal)} ${worklet}` : quoted(goal);
  }
  if (!memory) return whole;
  const { content } = (await read("/api/memories/{memory_id}", { path: { memory_id: memory } })) as { content: string };
  return quoted(content);
}

function quoted(text: string) {
  const letters = [...text.replaceAll("`", "").replace(/\s+/g, " ").trim()];
  return `“${letters.slice(0, LONGEST).join("")}${letters.length > LONGEST ? "…" : ""}”`;
}
