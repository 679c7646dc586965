import { Bug } from "lucide-react";
import { Component, type ReactNode } from "react";
import { Button } from "@/ui/button";
import { Empty } from "@/ui/feedback";
import { useMessages } from "./messages";

type Props = { at: string; children: ReactNode };

/** Catches an error in a view, so that the rest of the page still works. Navigating elsewhere resets it. */
export class CrashGuard extends Component<Props> {
  state = { crashed: false };

  static getDerivedStateFromError = () => ({ crashed: true });

  componentDidUpdate(before: Props) {
    if (this.state.crashed && before.at !== this.props.at) this.setState({ crashed: false });
  }

  render() {
    return this.state.crashed ? <Crashed /> : this.props.children;
  }
}

function Crashed() {
  const t = useMessages();
  return (
    <Empty icon={Bug} title={t.crashed} next={t.crashedNext}>
      <Button onClick={() => location.reload()}>{t.reload}</Button>
    </Empty>
  );
}
