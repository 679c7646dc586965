// OpenCode's hooks are JavaScript. This calls ours as other agents do, and keeps a transcript that can be followed.
import { spawn } from "node:child_process";
import { appendFileSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";

const EDITING = /^(edit|write|apply_patch)$/;

export const MemoryTalk = async ({ client, directory }, { command, folder }) => {
  if (process.env.MEMORY_TALK_NO_HOOKS || (command.includes(" --connected") && process.env.MEMORY_TALK_LAUNCHED)) return {};
  const [parents, births, messages, started, written] = [new Map(), new Map(), new Map(), new Set(), new Set()];
  // A slash command as it was typed: by its session until its message is made, and then by that message.
  const commands = new Map();
  const transcript = (session) => join(folder, `${session}.jsonl`);
  const root = (session) => (parents.get(session) ? root(parents.get(session)) : session);

  // Shows the line for the person, which comes first between two null characters, and returns the model's text.
  function withoutNotice(output) {
    const [, message, text = output] = /^\0([^\0]*)\0(.*)$/s.exec(output) ?? [];
    if (message) client.tui.showToast({ body: { message, variant: "info" } }).catch(() => {});
    return text;
  }

  function hook(event, session, more = {}) {
    const parent = parents.get(session);
    const ids = parent ? { session_id: parent, agent_id: session } : { session_id: session };
    const payload = { hook_event_name: event, cwd: directory, transcript_path: transcript(session), shows_toasts: true, ...ids, ...more };
    return new Promise((resolve) => {
      const [child, printed] = [spawn("/bin/sh", ["-c", command], { stdio: ["pipe", "pipe", "ignore"] }), []];
      child.stdout.on("data", (chunk) => printed.push(chunk));
      child.on("error", () => resolve("")).on("close", () => resolve(Buffer.concat(printed).toString()));
      child.stdin.on("error", () => {}).end(JSON.stringify(payload));
    }).then(withoutNotice);
  }

  function keep(part) {
    const { role, modelID, summary, time } = messages.get(part.messageID) ?? {};
    // A fork starts with copies of its parent's messages, which keep their times.
    if (time?.created < births.get(part.sessionID)) return;
    const isWhole = { text: role === "user" || part.time?.end, tool: /completed|error/.test(part.state?.status), subtask: true, "step-finish": true };
    if (!isWhole[part.type] || summary === true || written.has(part.id)) return;
    written.add(part.id);
    const subagent = parents.get(part.sessionID) ? true : undefined;
    const file = subagent ? join(folder, root(part.sessionID), `agent-${part.sessionID}.jsonl`) : transcript(part.sessionID);
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    const record = { time: Date.now(), role, model: modelID, directory, subagent, command: commands.get(part.messageID), part };
    appendFileSync(file, `${JSON.stringify(record)}\n`);
  }

  return {
    async event({ event: { type, properties } }) {
      if (type === "session.created") parents.set(properties.info.id, properties.info.parentID);
      if (type === "session.created") births.set(properties.info.id, properties.info.time.created);
      if (type === "message.updated") messages.set(properties.info.id, properties.info);
      if (type === "message.part.updated") keep(properties.part);
      const told = { "session.idle": "Stop", "session.compacted": "PostCompact", "permission.asked": "PermissionRequest" };
      if (told[type]) await hook(told[type], properties.sessionID);
    },

    async "command.execute.before"({ sessionID, command: name, arguments: rest }) {
      commands.set(sessionID, `/${name} ${rest}`.trim());
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      if (commands.has(sessionID)) commands.set(message.id, commands.get(sessionID)).delete(sessionID);
      const texts = parts.flatMap((part) => (part.type === "text" && !part.synthetic ? [part.text] : []));
      const prompt = commands.get(message.id) ?? texts.join("\n");
      if (!started.has(sessionID)) await hook("SessionStart", sessionID, { source: parents.has(sessionID) ? "startup" : "resume" });
      started.add(sessionID);
      const text = await hook(parents.get(sessionID) ? "SubagentStart" : "UserPromptSubmit", sessionID, { prompt });
      if (text) parts.push({ id: `${parts.at(-1).id}m`, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    async "tool.execute.before"({ tool, sessionID }, { args }) {
      const refusal = EDITING.test(tool) && (await hook("PreToolUse", sessionID, { tool_name: tool, tool_input: args }));
      if (refusal) throw new Error(refusal);
    },

    async "tool.execute.after"({ tool, sessionID, args }, result) {
      const text = await hook("PostToolUse", sessionID, { tool_name: tool, tool_input: args });
      if (text && result.content) result.content.push({ type: "text", text });
      else if (text) result.output += `\n\n${text}`;
    },
  };
};
