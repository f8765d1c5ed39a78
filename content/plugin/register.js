// Written by advisor-setup, which makes every decision. This only carries it out, between requests.
const COMMAND = {command};
let session, stopped = false, calls = [];

export function register(on) {
  on("turn.step", async function* ($, event, next) {
    try {
      const session_id = await $.session.id();
      if (calls.length || session_id !== session || (stopped && event.index === 0)) {
        const stdin = JSON.stringify({ hook_event_name: "Request", session_id, calls });
        [session, calls] = [session_id, []];
        const { stop } = JSON.parse((await $.process.run(COMMAND, { stdin, timeoutMs: 5000 })).stdout);
        if (stop !== stopped) await $.env.set("CLAUDE_CODE_DISABLE_ADVISOR_TOOL", stop ? "1" : undefined);
        await $.env.set("ADVISOR_SETUP_BUDGET", stop ? "stopped" : "watching");
        stopped = stop;
      }
    } catch {}
    const result = yield* next(event);
    for (const use of result?.serverToolUses ?? []) if (use.name === "advisor") calls.push(use.id);
    return result;
  });
}
