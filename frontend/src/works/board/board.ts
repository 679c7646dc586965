import { createContext, use } from "react";
import { api, type Schemas } from "@/api/client";
import { useAction } from "@/api/queries";
import { useMessages } from "./messages";

export type Work = Schemas["Work"];

/** A work that was archived with no outcome counts as done. */
export const isDone = ({ status, outcome }: Pick<Work, "status" | "outcome">) =>
  status === "archived" && outcome !== "dropped";
export type Column = Schemas["Column"];
export type Worklet = Schemas["Worklet"];

/** This state is shared by every part of a work's board. */
export type Board = {
  work: Work;
  columns: Column[];
  worklets: Worklet[];
  selected?: Worklet;
  select: (worklet: string) => void;
  /**
   * This worklet's terminal has, or is about to get, the keyboard focus. It regains the focus if a teammate moves it.
   */
  typingIn?: string;
  setTypingIn: (worklet?: string) => void;
  askToOpen: (column?: string) => void;
};

export const BoardContext = createContext<Board | null>(null);

export function useBoard() {
  const board = use(BoardContext);
  if (!board) throw new Error("There is no board around this component.");
  return board;
}

export const atWork = (work: Work) => ({ params: { path: { work_id: work.id } } });

export const atWorklet = (work: Work, worklet: string) => ({
  params: { path: { work_id: work.id, worklet_id: worklet } },
});

/** Returns a worklet's short name, such as `w3`, which the command line also accepts. */
export const numberOf = (worklet: Worklet) => worklet.id.slice(worklet.id.lastIndexOf("-") + 1);

export const nameOf = (worklet: Worklet) => `${worklet.scheme} ${numberOf(worklet)}`;

export const isPage = (worklet: Worklet) => worklet.cwd === null;

export function useColumnName() {
  const t = useMessages();
  return (column: Column) => column.alias || t.column(Number(column.id.slice(1)));
}

export function useMoveWorklet() {
  const { work } = useBoard();
  return useAction(({ worklet, ...body }: Schemas["WorkletMove"] & { worklet: string }) =>
    api("post", "/api/works/{work_id}/worklets/{worklet_id}/move", { ...atWorklet(work, worklet), body }),
  );
}

export function useAddColumn() {
  const { work } = useBoard();
  return useAction((body: Schemas["ColumnCreate"]) =>
    api("post", "/api/works/{work_id}/columns", { ...atWork(work), body }),
  );
}
