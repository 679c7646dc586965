import {
  BetweenVerticalEnd,
  BetweenVerticalStart,
  ChevronsLeftRight,
  ChevronsRightLeft,
  Plus,
  Trash2,
} from "lucide-react";
import { Fragment } from "react";
import { api, type Schemas } from "@/api/client";
import { useAction } from "@/api/queries";
import { cn } from "@/lib/cn";
import { StateDot } from "@/ui/badges";
import { IconButton } from "@/ui/button";
import { Menu, MenuItem, MenuSeparator } from "@/ui/menu";
import { type Column, useAddColumn, useBoard, useColumnName } from "./board";
import { EditInPlace } from "./EditInPlace";
import { useMessages } from "./messages";
import { Tile } from "./Tile";
import type { Arrangement } from "./useArrangement";

const ROUTE = "/api/works/{work_id}/columns/{column_id}";

export function BoardColumn({ column, arrangement }: { column: Column; arrangement: Arrangement }) {
  const [t, name, add] = [useMessages(), useColumnName()(column), useAddColumn()];
  const { work, columns, worklets: all, askToOpen } = useBoard();
  const worklets = all.filter((worklet) => worklet.column === column.id);
  const params = { path: { work_id: work.id, column_id: column.id } };
  const update = (body: Schemas["ColumnUpdate"]) => api("patch", ROUTE, { params, body });
  const readAlias = async () =>
    (await api("get", "/api/works/{work_id}/columns", { params })).find(({ id }) => id === column.id)?.alias ??
    column.alias;
  const collapse = useAction((collapsed: boolean) => update({ collapsed }));
  const remove = useAction(() => api("delete", ROUTE, { params }));
  const landing = arrangement.spot?.column === column.id ? arrangement.spot.index : undefined;
  const marker = <div className="-my-1.25 h-0.5 shrink-0 rounded-full bg-primary" />;

  if (column.collapsed) {
    return (
      <button
        type="button"
        aria-label={t.expandColumn(name)}
        onClick={() => collapse.mutate(false)}
        className={cn(
          "my-2 flex w-9 shrink-0 flex-col items-center gap-3 rounded-lg border bg-card py-2.5 text-muted-foreground hover:bg-accent",
          landing !== undefined && "border-primary",
        )}
        {...arrangement.targetOf(column)}
      >
        <ChevronsLeftRight />
        <span className="max-h-60 truncate font-medium [writing-mode:vertical-rl]">{name}</span>
        {worklets.map(({ id, state }) => (
          <StateDot key={id} state={state} />
        ))}
      </button>
    );
  }

  return (
    <section
      aria-label={name}
      className={cn("flex flex-col", worklets.length ? "min-w-72 flex-3" : "min-w-44 flex-1")}
      {...arrangement.targetOf(column)}
    >
      <div className="mt-1.5 flex shrink-0 items-center">
        <h2 className="flex min-w-0 flex-1 font-medium text-muted-foreground">
          <EditInPlace
            label={t.columnName}
            hint={t.rename}
            text={column.alias}
            placeholder={name}
            read={readAlias}
            save={(alias) => update({ alias })}
          />
        </h2>
        {work.status === "running" && (
          <IconButton label={t.openHere} onClick={() => askToOpen(column.id)}>
            <Plus />
          </IconButton>
        )}
        <Menu label={t.columnMenu}>
          <MenuItem onSelect={() => add.mutate({ beside: column.id, side: "left" })}>
            <BetweenVerticalStart /> {t.addLeft}
          </MenuItem>
          <MenuItem onSelect={() => add.mutate({ beside: column.id, side: "right" })}>
            <BetweenVerticalEnd /> {t.addRight}
          </MenuItem>
          <MenuItem onSelect={() => collapse.mutate(true)}>
            <ChevronsRightLeft /> {t.collapse}
          </MenuItem>
          {columns.length > 1 && (
            <>
              <MenuSeparator />
              <MenuItem danger disabled={worklets.length > 0} onSelect={() => remove.mutate()}>
                <Trash2 /> {worklets.length ? t.emptyItFirst : t.removeColumn}
              </MenuItem>
            </>
          )}
        </Menu>
      </div>
      <div className="flex min-h-0 flex-1 flex-col gap-2 overflow-y-auto pt-1.5 pb-2">
        {worklets.map((worklet, index) => (
          <Fragment key={worklet.id}>
            {landing === index && marker}
            <Tile worklet={worklet} arrangement={arrangement} />
          </Fragment>
        ))}
        {landing === worklets.length && marker}
        {!worklets.length && (
          <p className="grid flex-1 place-items-center rounded-lg border border-input border-dashed p-4 text-center text-muted-foreground">
            {t.dropHere}
          </p>
        )}
      </div>
    </section>
  );
}
