import { useParam } from "@/lib/params";
import { FilterBar } from "./FilterBar";
import { MemoryDetail } from "./MemoryDetail";
import { MemoryList } from "./MemoryList";
import { ListPane, Split } from "./Split";

export function Memories() {
  const [id, setId] = useParam("id");
  return (
    <Split>
      <ListPane covered={Boolean(id)}>
        <FilterBar />
        <MemoryList openId={id} />
      </ListPane>
      {id && <MemoryDetail key={id} id={id} onClose={() => setId("")} />}
    </Split>
  );
}
