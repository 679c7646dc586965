// Connect OpenCode, which accepts only JavaScript hooks, to memory.talk. This plugin runs our hook command with the
// payloads that other agents send. OpenCode stores conversations in SQLite, so the plugin also writes each one to a
// JSON Lines transcript in `folder`, which transcript.py reads.
import { spawn } from "node:child_process";
import { appendFileSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";

const EDITING = /^(edit|write|apply_patch)$/;

export const MemoryTalk = async ({ client, directory }, { command, folder }) => {
  // A launch by memory.talk loads its own copy of this plugin, so the copy that `connect` installed then does nothing.
  if (process.env.MEMORY_TALK_NO_HOOKS || (command.includes(" --connected") && process.env.MEMORY_TALK_LAUNCHED)) return {};

  // This maps each session created in this process to its parent, which only a subagent's session has.
  const parents = new Map();
  const sessionCreationTimes = new Map();
  const messagesById = new Map();
  const startedSessions = new Set();
  const writtenPartIds = new Set();
  // This has each slash command as it was typed. The key is the session's id until the command's message exists, and
  // then the message's id.
  const commands = new Map();
  const transcript = (session) => join(folder, `${session}.jsonl`);
  const root = (session) => (parents.get(session) ? root(parents.get(session)) : session);

  // The hook's output may begin with a notice for the person, between two null characters. Show that notice as a toast,
  // and return the rest, which is the text for the model.
  function showNoticeAndGetText(output) {
    const [, message, text = output] = /^\0([^\0]*)\0(.*)$/s.exec(output) ?? [];
    if (message) client.tui.showToast({ body: { message, variant: "info" } }).catch(() => {});
    return text;
  }

  // Run our hook command, and resolve to its text for the model. If the command cannot start, the text is empty.
  function hook(event, session, extraFields = {}) {
    const parent = parents.get(session);
    const ids = parent ? { session_id: parent, agent_id: session } : { session_id: session };
    const payload = { hook_event_name: event, cwd: directory, transcript_path: transcript(session), shows_toasts: true, ...ids, ...extraFields };
    return new Promise((resolve) => {
      const child = spawn("/bin/sh", ["-c", command], { stdio: ["pipe", "pipe", "ignore"] });
      const printed = [];
      child.stdout.on("data", (chunk) => printed.push(chunk));
      child.on("error", () => resolve("")).on("close", () => resolve(Buffer.concat(printed).toString()));
      // The hook may exit without reading its input, and the broken pipe must not crash OpenCode.
      child.stdin.on("error", () => {}).end(JSON.stringify(payload));
    }).then(showNoticeAndGetText);
  }

  // Append a part of a message to its transcript. OpenCode reports a part at every update, so it is written only once,
  // when it is finished. Parts of other types, and the summaries that compaction writes, are left out.
  function appendToTranscript(part) {
    const { role, modelID, summary, time } = messagesById.get(part.messageID) ?? {};
    // Skip the messages that a fork copied from its parent. They keep their times, so they are older than the session.
    if (time?.created < sessionCreationTimes.get(part.sessionID)) return;
    const isFinishedByType = { text: role === "user" || part.time?.end, tool: /completed|error/.test(part.state?.status), subtask: true, "step-finish": true };
    if (!isFinishedByType[part.type] || summary === true || writtenPartIds.has(part.id)) return;
    writtenPartIds.add(part.id);
    const subagent = parents.get(part.sessionID) ? true : undefined;
    const file = subagent ? join(folder, root(part.sessionID), `agent-${part.sessionID}.jsonl`) : transcript(part.sessionID);
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    const record = { time: Date.now(), role, model: modelID, directory, subagent, command: commands.get(part.messageID), part };
    appendFileSync(file, `${JSON.stringify(record)}\n`);
  }

  return {
    async event({ event: { type, properties } }) {
      if (type === "session.created") parents.set(properties.info.id, properties.info.parentID);
      if (type === "session.created") sessionCreationTimes.set(properties.info.id, properties.info.time.created);
      if (type === "message.updated") messagesById.set(properties.info.id, properties.info);
      if (type === "message.part.updated") appendToTranscript(properties.part);
      const hookEventByType = { "session.idle": "Stop", "session.compacted": "PostCompact", "permission.asked": "PermissionRequest" };
      if (hookEventByType[type]) await hook(hookEventByType[type], properties.sessionID);
    },

    async "command.execute.before"({ sessionID, command: name, arguments: rest }) {
      commands.set(sessionID, `/${name} ${rest}`.trim());
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      if (commands.has(sessionID)) commands.set(message.id, commands.get(sessionID)).delete(sessionID);
      const texts = parts.flatMap((part) => (part.type === "text" && !part.synthetic ? [part.text] : []));
      const prompt = commands.get(message.id) ?? texts.join("\n");
      // The session's start is reported at its first message. A session that this process did not create was resumed.
      if (!startedSessions.has(sessionID)) await hook("SessionStart", sessionID, { source: parents.has(sessionID) ? "startup" : "resume" });
      startedSessions.add(sessionID);
      const text = await hook(parents.get(sessionID) ? "SubagentStart" : "UserPromptSubmit", sessionID, { prompt });
      // OpenCode orders parts by id, so extending the last id puts our text at the end.
      if (text) parts.push({ id: `${parts.at(-1).id}m`, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    async "tool.execute.before"({ tool, sessionID }, { args }) {
      const refusal = EDITING.test(tool) && (await hook("PreToolUse", sessionID, { tool_name: tool, tool_input: args }));
      if (refusal) throw new Error(refusal); // OpenCode cancels the call and gives the model this message.
    },

    async "tool.execute.after"({ tool, sessionID, args }, result) {
      const text = await hook("PostToolUse", sessionID, { tool_name: tool, tool_input: args });
      // An MCP tool's result has a list of content blocks, and a built-in tool's has an output string.
      if (text && result.content) result.content.push({ type: "text", text });
      else if (text) result.output += `\n\n${text}`;
    },
  };
};
