import type { Schemas } from "@/api/client";

export type Round = Schemas["Round"];
/** `request` is missing while it lies on a page that has not been fetched. */
export type Call = { id: string; request?: Round; result?: Round };
/** An entry is one row of the list: a round, or a run of tool calls that begins with that round. */
export type Entry = { round: Round; calls?: Call[]; unpaired?: boolean };

/**
 * Groups rounds into rows. In a work, a tool round without a `call` is a shell's command, and has its own row. Outside
 * a work, the server does not pair an agent's calls with their results, so each run of them is one `unpaired` row.
 */
export function toEntries(rounds: Round[], outsideWork = false) {
  const entries: Entry[] = [];
  const calls = new Map<string, Call>();
  for (const round of rounds) {
    if (outsideWork && round.role === "tool" && !round.call) {
      const [last, call] = [entries.at(-1), { id: round.id, result: round }];
      if (last?.unpaired && last.round.subagent === round.subagent) last.calls?.push(call);
      else entries.push({ round, calls: [call], unpaired: true });
      continue;
    }
    if (!round.call) {
      entries.push({ round });
      continue;
    }
    const begun = calls.get(round.call);
    if (begun) {
      begun.result = round;
      continue;
    }
    const call = { id: round.call, [round.tool ? "request" : "result"]: round };
    calls.set(call.id, call);
    const last = entries.at(-1);
    if (last?.calls && !last.unpaired && last.round.subagent === round.subagent) last.calls.push(call);
    else entries.push({ round, calls: [call] });
  }
  return entries;
}

export const holds = (call: Call, round: string) => call.request?.id === round || call.result?.id === round;

export const indexOfRound = (entries: Entry[], id: string) =>
  entries.findIndex(({ round, calls }) => round.id === id || calls?.some((call) => holds(call, id)));

export const inputOf = ({ request }: Call) => request?.text.slice(request.tool?.length).trim() ?? "";

/** Summarises a call by its most informative argument, or else by its first. */
export function gistOf(call: Call) {
  const text = call.request ? inputOf(call) : (call.result?.text ?? "");
  const telling = /^(?:command|cmd|file_path|pattern|query|url): (.+)/m.exec(text);
  return (telling?.[1] ?? text.split("\n", 1)[0] ?? "").slice(0, 200);
}

export type Receipt = Schemas["Receipt"];

/**
 * Assigns each receipt to the entry that it is shown below: the last one before the agent's answer to it. Times are
 * precise only to the second.
 */
export function receiptsByEntry(entries: Entry[], receipts: Receipt[]) {
  const told = new Map<Entry | undefined, Receipt[]>();
  for (const receipt of receipts.toSorted((a, b) => a.id - b.id)) {
    const isBefore = ({ round: { timestamp, role } }: Entry) => {
      const lead = Date.parse(receipt.ts) - Date.parse(timestamp ?? "");
      return receipt.kind === "brief" || receipt.kind === "prompt"
        ? role === "human" && lead >= 0
        : lead > 0 || (lead === 0 && role !== "assistant");
    };
    const entry = entries.findLast(isBefore) ?? entries[0];
    told.set(entry, [...(told.get(entry) ?? []), receipt]);
  }
  return told;
}
